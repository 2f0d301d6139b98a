package http1

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// ExpectAcks has the kernel drop the connection once a write goes unacknowledged for the
// timeout. An event stream has no pong, and by default Linux would retry for a quarter of an hour.
func (c *Conn) ExpectAcks() {
	conn, ok := c.Conn.Conn.(syscall.Conn)
	if !ok {
		return
	}
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, int(c.config.ClientTimeout.Milliseconds()))
		})
	}
}
