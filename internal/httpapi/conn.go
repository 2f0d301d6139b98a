package httpapi

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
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
	// held collects writes during writeMerged.
	held *buffer
}

type connKey struct{}

func withConn(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, conn)
}

func connOf(r *http.Request) *clientConn { return r.Context().Value(connKey{}).(*clientConn) }

func (c *clientConn) Write(p []byte) (written int, err error) {
	if c.held != nil {
		c.held.bytes = append(c.held.bytes, p...)
		return len(p), nil
	}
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

// writeMerged sends the header and body in one system call. Left alone,
// net/http makes two for a reply that overflows its 4 KiB buffer, as most pages do.
func (c *clientConn) writeMerged(w http.ResponseWriter, body []byte) {
	held := newBuffer()
	defer held.free()
	c.held = held
	_, _ = w.Write(body)
	w.(http.Flusher).Flush()
	c.held = nil
	if _, err := c.Write(held.bytes); err != nil {
		// net/http took the write for a success, and would go on to the next request.
		_ = c.Close()
	}
}

// CloseWrite lets net/http deliver a refusal to a client that is still sending its body.
func (c *clientConn) CloseWrite() error {
	if conn, ok := c.Conn.(interface{ CloseWrite() error }); ok {
		return conn.CloseWrite()
	}
	return errors.ErrUnsupported
}
