//go:build !race

package tcp

import (
	"io"
	"net"
	"os"
	"syscall"
	"unsafe"
)

// direct holds the arguments and results of the calls, whose functions are bound once so that a call allocates nothing.
type direct struct {
	raw syscall.RawConn

	read     func(fd uintptr) bool
	into     []byte
	received int
	failure  syscall.Errno

	write  func(fd uintptr)
	vector []syscall.Iovec
	sent   int
}

func (d *direct) attach(conn net.Conn) {
	if plain, isPlain := conn.(*net.TCPConn); isPlain {
		d.raw, _ = plain.SyscallConn() // fails only for a zero TCPConn
		d.read, d.write = d.readNow, d.writeNow
	}
}

func (c *Conn) Read(p []byte) (int, error) {
	if c.raw == nil || len(p) == 0 {
		return c.Conn.Read(p)
	}
	c.into = p
	err := c.raw.Read(c.read)
	c.into = nil
	switch {
	case err != nil:
		err = err.(*net.OpError).Err //nolint:errorlint // a RawConn returns no other kind
	case c.failure != 0:
		err = os.NewSyscallError("read", c.failure)
	case c.received == 0:
		return 0, io.EOF
	default:
		return c.received, nil
	}
	// Callers tell a broken connection from a timeout by the form that package net gives its errors.
	return 0, &net.OpError{Op: "read", Net: "tcp", Source: c.LocalAddr(), Addr: c.RemoteAddr(), Err: err}
}

func (d *direct) readNow(fd uintptr) (done bool) {
	n, _, errno := syscall.RawSyscall(syscall.SYS_READ, fd, uintptr(unsafe.Pointer(&d.into[0])), uintptr(len(d.into)))
	d.received, d.failure = int(n), errno
	return errno != syscall.EAGAIN
}

// Offer writes, in one system call, what the socket takes at once, and returns the rest. Any error is left for the next write to meet.
func (d *direct) Offer(pieces ...[]byte) (unsent net.Buffers) {
	d.vector, d.sent = d.vector[:0], 0
	for _, piece := range pieces {
		if len(piece) > 0 {
			d.vector = append(d.vector, syscall.Iovec{Base: &piece[0]})
			d.vector[len(d.vector)-1].SetLen(len(piece))
		}
	}
	if d.raw != nil && len(d.vector) > 0 {
		_ = d.raw.Control(d.write)
	}
	clear(d.vector)
	for _, piece := range pieces {
		if d.sent < len(piece) {
			unsent = append(unsent, piece[d.sent:])
		}
		d.sent = max(0, d.sent-len(piece))
	}
	return unsent
}

func (d *direct) writeNow(fd uintptr) {
	sent, _, errno := syscall.RawSyscall(syscall.SYS_WRITEV, fd, uintptr(unsafe.Pointer(&d.vector[0])), uintptr(len(d.vector)))
	if errno == 0 {
		d.sent = int(sent)
	}
}

func yieldCore() { _, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_YIELD, 0, 0, 0) }
