package httpapi

import (
	"errors"
	"net"
	"net/http"
	"os"
	"time"
)

const (
	// writeChunk is how much a client must take within one timeout, so that a slow link can still take a large reply.
	writeChunk = 128 << 10
	// writeTimeouts bounds a whole reply, which holds its memory meanwhile.
	writeTimeouts = 6
	// tightTimeout is all the time that a write gets while memory is tight.
	tightTimeout = time.Second
)

func (c *clientConn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var err error
	switch {
	case c.corks == 0:
		err = c.send(p)
	case len(c.held.bytes)+len(p) <= cap(c.held.bytes):
		c.held.bytes = append(c.held.bytes, p...)
	default:
		err = c.send(c.held.bytes, p)
		c.held.bytes = c.held.bytes[:0]
	}
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

// send writes pieces in one system call if the client keeps up, and closes the connection if it fails to.
func (c *clientConn) send(pieces ...[]byte) error {
	unsent := c.Offer(pieces...)
	if len(unsent) == 0 {
		return nil
	}
	return c.sendSlowly(unsent)
}

func (c *clientConn) sendSlowly(unsent net.Buffers) error {
	began := time.Now()
	now, chunkBegan, taken := began, began, int64(0)
	for {
		_ = c.SetWriteDeadline(now.Add(min(c.timeout, tightTimeout))) // fails only if the write will
		n, err := unsent.WriteTo(c.Conn.Conn)
		if err == nil {
			return nil
		}
		now = time.Now()
		taken += n
		if taken >= writeChunk {
			chunkBegan, taken = now, 0
		}
		overdue := now.Sub(chunkBegan) >= c.timeout || now.Sub(began) >= writeTimeouts*c.timeout
		if overdue || c.memory.Tight() || !errors.Is(err, os.ErrDeadlineExceeded) {
			_ = c.Close() // whoever wrote the held bytes took it for a success, and would go on
			return err
		}
	}
}

// cork holds small writes back until the matching uncork, which sends them in one system call.
func (c *clientConn) cork() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.corks++
	if c.corks == 1 {
		c.held = scratch.get()
	}
}

func (c *clientConn) uncork() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.held.bytes) > 0 {
		_ = c.send(c.held.bytes)
		c.held.bytes = c.held.bytes[:0]
	}
	c.corks--
	if c.corks == 0 {
		c.held.free()
		c.held = nil
	}
}

// writeMerged sends the header and body together. Left alone, net/http makes
// two system calls for a reply that overflows its 4 KiB buffer, as most pages do.
func (c *clientConn) writeMerged(w http.ResponseWriter, body []byte) {
	c.cork()
	defer c.uncork()
	_, _ = w.Write(body)
	w.(http.Flusher).Flush()
}
