package httpapi

import (
	"bytes"
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"zfeed/internal/budget"
	"zfeed/internal/feed"
	"zfeed/internal/tcp"
)

const (
	// connectionBytes is a goroutine, net/http's buffers and ordinary headers. A stream adds streamBytes.
	connectionBytes, streamBytes = 20 << 10, 12 << 10
	// Headers are taken to hold a multiple of their text, and a map entry for each line.
	bytesPerHeaderByte, bytesPerHeaderLine = 3, 128
	ordinaryHeaderBytes                    = 4 << 10
)

type clientListener struct {
	net.Listener
	timeout time.Duration
	memory  *budget.Budget
}

// Accept closes the connections that there is no memory for.
func (l clientListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		if l.memory.Reserve(budget.Connections, connectionBytes) == nil {
			return l.wrap(conn), nil
		}
		_ = conn.Close()
	}
}

func (l clientListener) wrap(conn net.Conn) *clientConn {
	client := &clientConn{Conn: tcp.Wrap(conn), timeout: l.timeout, memory: l.memory, headers: l.memory.Claim(feed.Actor{})}
	if peer, ok := conn.RemoteAddr().(*net.TCPAddr); ok {
		client.peer = peer.AddrPort().Addr().Unmap().WithZone("")
	}
	client.address = callerAddress(client.peer)
	return client
}

// clientConn counts its own memory, gives every write a deadline, whatever the transport, and can merge writes.
type clientConn struct {
	*tcp.Conn
	timeout time.Duration
	peer    netip.Addr
	// address is the peer as feed.Actor.Address.
	address string

	memory  *budget.Budget
	closing sync.Once
	// serving is set while a handler runs. What is read at other times is headers, which net/http holds meanwhile.
	serving     atomic.Bool
	headerBytes atomic.Int64
	headers     *budget.Claim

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

func (c *clientConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n == 0 || c.serving.Load() {
		return n, err
	}
	held := c.headerBytes.Add(int64(n*bytesPerHeaderByte + bytes.Count(p[:n], []byte("\n"))*bytesPerHeaderLine))
	if held > ordinaryHeaderBytes && c.headers.Receive(int(held)) != nil {
		_ = c.Close()
		return 0, net.ErrClosed
	}
	return n, err
}

func (c *clientConn) beginRequest() { c.serving.Store(true) }

func (c *clientConn) endRequest() {
	if c.headerBytes.Swap(0) > ordinaryHeaderBytes {
		_ = c.headers.Hold(0)
	}
	c.serving.Store(false)
}

func (c *clientConn) Close() error {
	c.closing.Do(func() {
		c.headers.Close()
		c.memory.Release(connectionBytes)
	})
	return c.Conn.Close()
}

// CloseWrite lets net/http deliver a refusal to a client that is still sending its body.
func (c *clientConn) CloseWrite() error {
	if conn, ok := c.Conn.Conn.(interface{ CloseWrite() error }); ok {
		return conn.CloseWrite()
	}
	return errors.ErrUnsupported
}
