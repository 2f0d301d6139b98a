//go:build !unix

package testenv

import "syscall"

// No server starts on these systems, so the rest is never used.
const (
	supported    = false
	pauseSignal  = syscall.Signal(0)
	resumeSignal = syscall.Signal(0)
)

func unprivileged(TB, string) *syscall.SysProcAttr { return nil }
