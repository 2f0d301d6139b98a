// Package tcp makes a TCP connection cheaper for many small exchanges.
//
// Go announces each read and write to its scheduler, in case the call blocks. On a network socket none does, but the
// announcement wakes the thread that watches for blocked calls, which then polls every 20 µs and hands work to other threads.
// A Conn makes those calls directly where the system allows it, and waits for the socket in the usual way.
package tcp

import "net"

// Conn is a net.Conn. It allows one read and one write at a time.
type Conn struct {
	net.Conn
	direct
}

// Wrap takes over conn. One that is not plain TCP gets ordinary calls.
func Wrap(conn net.Conn) *Conn {
	c := &Conn{Conn: conn}
	c.attach(conn)
	return c
}

func (c *Conn) Write(p []byte) (int, error) {
	unsent := c.Offer(p)
	if len(unsent) == 0 {
		return len(p), nil
	}
	n, err := c.Conn.Write(unsent[0])
	return len(p) - len(unsent[0]) + n, err
}
