package http1

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"zfeed/internal/budget"
	"zfeed/internal/feed"
	"zfeed/internal/tcp"
)

const (
	// connectionBytes is a goroutine, a buffer and ordinary headers.
	connectionBytes = 20 << 10
	bufferBytes     = 4 << 10
	// maxHeaderBytes bounds a request's URL and headers together.
	maxHeaderBytes = 64 << 10
	// Headers are taken to hold a multiple of their text, and an entry for each line.
	bytesPerHeaderByte, bytesPerHeaderLine = 3, 128
	ordinaryHeaderBytes                    = 4 << 10
	// lingerTime lets a refusal reach a client that is still sending. Closing at once would reset the connection, and lose it.
	lingerTime = 500 * time.Millisecond
)

// Conn is a client's connection. It counts its own memory, gives every write a deadline, and can merge writes.
type Conn struct {
	*tcp.Conn
	// Peer is the address at the other end.
	Peer netip.Addr

	config *Config
	state  atomic.Uint64
	// heard is set whenever the client has sent something, until the sweep clears it.
	heard  atomic.Bool
	reader *bufio.Reader
	// headerBytes is what the present request's headers hold. Past the ordinary, headers claims it.
	headerBytes int
	headers     *budget.Claim
	closing     sync.Once

	mu sync.Mutex
	// held collects writes while there are corks.
	held  *bytes.Buffer
	corks int
}

func newConn(accepted net.Conn, config *Config) *Conn {
	c := &Conn{Conn: tcp.Wrap(accepted), config: config, headers: config.Memory.Claim(feed.Actor{})}
	c.reader = bufio.NewReaderSize(c, bufferBytes)
	if peer, ok := accepted.RemoteAddr().(*net.TCPAddr); ok {
		c.Peer = peer.AddrPort().Addr().Unmap().WithZone("")
	}
	return c
}

// awaitRequest reports whether one has begun to arrive.
func (c *Conn) awaitRequest() bool {
	_, err := c.reader.Peek(1)
	arrived, _ := c.reader.Peek(c.reader.Buffered())
	return err == nil && c.enter(readingHead) && c.countHeaders(weigh(arrived)) == nil
}

func (c *Conn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.heard.Store(true)
	if err == nil && phase(c.state.Load()) == readingHead {
		err = c.countHeaders(weigh(p[:n]))
		if err != nil {
			n = 0
		}
	}
	return n, err
}

// growReader doubles the buffer for headers that have filled it, and reports whether it could.
func (c *Conn) growReader() bool {
	size := c.reader.Size()
	if size >= maxHeaderBytes {
		return false
	}
	arrived, _ := c.reader.Peek(c.reader.Buffered())
	c.reader = bufio.NewReaderSize(io.MultiReader(bytes.NewReader(arrived), c), 2*size)
	return true
}

func weigh(headers []byte) int {
	return len(headers)*bytesPerHeaderByte + bytes.Count(headers, []byte("\n"))*bytesPerHeaderLine
}

// countHeaders closes the connection if there is no memory for so many more bytes.
func (c *Conn) countHeaders(more int) error {
	c.headerBytes += more
	if c.headerBytes > ordinaryHeaderBytes && c.headers.Receive(c.headerBytes) != nil {
		_ = c.Close()
		return net.ErrClosed
	}
	return nil
}

// endRequest gives back what large headers took.
func (c *Conn) endRequest() {
	if c.reader.Size() > bufferBytes && c.reader.Buffered() == 0 {
		c.reader = bufio.NewReaderSize(c, bufferBytes)
	}
	if c.headerBytes > ordinaryHeaderBytes {
		_ = c.headers.Hold(0)
	}
	c.headerBytes = 0
}

// Close may be called from any goroutine, and more than once.
func (c *Conn) Close() error {
	c.closing.Do(func() {
		c.headers.Close()
		c.config.Memory.Release(connectionBytes)
	})
	return c.Conn.Close()
}

func (c *Conn) closeGently() {
	if conn, ok := c.Conn.Conn.(*net.TCPConn); ok && phase(c.state.Load()) == busy && conn.CloseWrite() == nil {
		_ = conn.SetReadDeadline(time.Now().Add(lingerTime))
		_, _ = io.Copy(io.Discard, conn)
	}
	_ = c.Close()
}
