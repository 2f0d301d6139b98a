//go:build unix

package testenv

import (
	"os"
	"os/user"
	"strconv"
	"syscall"
)

const (
	supported    = true
	pauseSignal  = syscall.SIGSTOP
	resumeSignal = syscall.SIGCONT
)

// unprivileged hands dir to the user nobody and returns the attributes that run
// a program as that user. For anyone but root it does nothing.
func unprivileged(t TB, dir string) *syscall.SysProcAttr {
	t.Helper()
	if os.Geteuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	check(t, "find an unprivileged user", err)
	uid, err := strconv.Atoi(nobody.Uid)
	check(t, "read the user id", err)
	gid, err := strconv.Atoi(nobody.Gid)
	check(t, "read the group id", err)
	check(t, "hand over the directory", os.Chown(dir, uid, gid))
	return &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
}
