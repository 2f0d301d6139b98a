package http1

import (
	"bytes"
	"errors"
	"net"
	"os"
	"sync"
	"time"
)

const (
	// writeChunk is how much a client must take within one timeout, so that a slow link can still take a large reply.
	writeChunk = 128 << 10
	// writeTimeouts bounds a whole reply, which holds its memory meanwhile.
	writeTimeouts = 6
	// heldBytes is the most that a cork holds back.
	heldBytes = 8 << 10
)

var heldBuffers = sync.Pool{New: func() any { return bytes.NewBuffer(make([]byte, 0, heldBytes)) }}

func (c *Conn) Write(p []byte) (int, error) {
	if err := c.write(nil, p, nil); err != nil {
		return 0, err
	}
	return len(p), nil
}

// write sends a text in its frame, unless a cork holds them back.
func (c *Conn) write(before, text, after []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.corks == 0:
		return c.send(before, text, after)
	case c.held.Len()+len(before)+len(text)+len(after) > heldBytes:
		defer c.held.Reset()
		return c.send(c.held.Bytes(), before, text, after)
	}
	c.held.Write(before)
	c.held.Write(text)
	c.held.Write(after)
	return nil
}

// send writes pieces in one system call if the client keeps up, and closes the connection if it fails to.
func (c *Conn) send(pieces ...[]byte) error {
	unsent := c.Offer(pieces...)
	if len(unsent) == 0 {
		return nil
	}
	return c.sendSlowly(unsent)
}

func (c *Conn) sendSlowly(unsent net.Buffers) error {
	timeout, began := c.config.ClientTimeout, time.Now()
	now, chunkBegan, taken := began, began, int64(0)
	for {
		_ = c.SetWriteDeadline(now.Add(min(timeout, tightTimeout))) // fails only if the write will
		n, err := unsent.WriteTo(c.Conn.Conn)
		if err == nil {
			return nil
		}
		now = time.Now()
		taken += n
		if taken >= writeChunk {
			chunkBegan, taken = now, 0
		}
		overdue := now.Sub(chunkBegan) >= timeout || now.Sub(began) >= writeTimeouts*timeout
		if overdue || c.config.Memory.Tight() || !errors.Is(err, os.ErrDeadlineExceeded) {
			_ = c.Close() // whoever wrote the held bytes took it for a success, and would go on
			return err
		}
	}
}

// Cork holds small writes back until the matching Uncork, which sends them in one system call.
func (c *Conn) Cork() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.corks++
	if c.corks == 1 {
		c.held = heldBuffers.Get().(*bytes.Buffer)
	}
}

// Uncork sends what is held, even while another cork remains. If that fails, so will the next write.
func (c *Conn) Uncork() {
	c.mu.Lock()
	defer c.mu.Unlock()
	_ = c.send(c.held.Bytes())
	c.held.Reset()
	c.corks--
	if c.corks == 0 {
		heldBuffers.Put(c.held)
		c.held = nil
	}
}
