package httpapi

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"time"
)

// writeChunk is how much a client must take within one timeout, so that a slow link can still take a large reply.
const writeChunk = 128 << 10

// writeTimeouts bounds a whole reply, which holds one of the request slots meanwhile.
const writeTimeouts = 6

type clientListener struct {
	net.Listener
	timeout time.Duration
}

func (l clientListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	client := &clientConn{Conn: conn, timeout: l.timeout}
	if peer, ok := conn.RemoteAddr().(*net.TCPAddr); ok {
		client.peer = peer.AddrPort().Addr().Unmap().WithZone("")
	}
	client.address = callerAddress(client.peer)
	return client, nil
}

// clientConn gives every write a deadline, whatever the transport, and can merge writes.
type clientConn struct {
	net.Conn
	timeout time.Duration
	peer    netip.Addr
	// address is the peer as feed.Actor.Address.
	address string

	mu sync.Mutex
	// held collects writes while there are corks.
	held  *buffer
	corks int
}

type connKey struct{}

func withConn(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, conn)
}

func connOf(r *http.Request) *clientConn { return r.Context().Value(connKey{}).(*clientConn) }

func (c *clientConn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.corks > 0 && len(c.held.bytes)+len(p) <= writeChunk {
		c.held.bytes = append(c.held.bytes, p...)
		return len(p), nil
	}
	if c.corks > 0 {
		c.flush()
	}
	return c.send(p)
}

func (c *clientConn) send(p []byte) (written int, err error) {
	began := time.Now()
	for chunk := range slices.Chunk(p, writeChunk) {
		if err := c.SetWriteDeadline(began.Add(min(time.Since(began)+c.timeout, writeTimeouts*c.timeout))); err != nil {
			return written, err
		}
		n, err := c.Conn.Write(chunk)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}

// cork holds writes back until the matching uncork, which sends them in one system call.
func (c *clientConn) cork() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.corks++; c.corks == 1 {
		c.held = newBuffer()
	}
}

func (c *clientConn) uncork() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.flush()
	if c.corks--; c.corks == 0 {
		c.held.free()
		c.held = nil
	}
}

func (c *clientConn) flush() {
	if _, err := c.send(c.held.bytes); err != nil {
		_ = c.Close() // the writers took it for a success, and would go on
	}
	c.held.bytes = c.held.bytes[:0]
}

// writeMerged sends the header and body together. Left alone, net/http makes
// two system calls for a reply that overflows its 4 KiB buffer, as most pages do.
func (c *clientConn) writeMerged(w http.ResponseWriter, body []byte) {
	c.cork()
	defer c.uncork()
	_, _ = w.Write(body)
	w.(http.Flusher).Flush()
}

// CloseWrite lets net/http deliver a refusal to a client that is still sending its body.
func (c *clientConn) CloseWrite() error {
	if conn, ok := c.Conn.(interface{ CloseWrite() error }); ok {
		return conn.CloseWrite()
	}
	return errors.ErrUnsupported
}
