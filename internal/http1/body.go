package http1

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http/httputil"
)

// A body reads what follows a request's headers, and no further.
type body struct {
	exchange *Exchange
	// left is how many bytes of a stated length are unread. chunks is set instead if no length was stated.
	left           int
	chunks         io.Reader
	started, ended bool
}

var errCoding = errors.New("the transfer coding is not chunked")

func (b *body) begin(x *Exchange) error {
	b.exchange = x
	switch length := x.request.ContentLength(); {
	case length == chunked:
		b.chunks = httputil.NewChunkedReader(x.Conn.reader)
	case length == unstated && namesCoding(x.request.RawHeaders()):
		return errCoding
	default:
		b.left, b.ended = max(0, length), length <= 0
	}
	return nil
}

// namesCoding finds what fasthttp passes over: the coding "identity", whose body would be taken for the next request.
func namesCoding(headers []byte) bool {
	name := []byte("Transfer-Encoding:")
	for line := range bytes.Lines(headers) {
		if len(line) >= len(name) && bytes.EqualFold(line[:len(name)], name) {
			return true
		}
	}
	return false
}

func (b *body) Read(p []byte) (n int, err error) {
	if b.ended {
		return 0, io.EOF
	}
	if !b.started {
		b.start()
	}
	if b.chunks != nil {
		n, err = b.readChunks(p)
	} else {
		n, err = b.readStated(p)
	}
	if err != nil && !b.exchange.Conn.enter(busy) {
		return 0, net.ErrClosed
	}
	b.ended = errors.Is(err, io.EOF)
	return n, err
}

func (b *body) start() {
	x := b.exchange
	b.started = true
	x.Conn.enter(readingBody)
	if x.request.IsHTTP11() && bytes.EqualFold(x.request.Peek("Expect"), []byte("100-continue")) {
		_ = x.Conn.send([]byte("HTTP/1.1 100 Continue\r\n\r\n")) // if this fails, so will the read
	}
}

func (b *body) readStated(p []byte) (int, error) {
	n, err := b.exchange.Conn.reader.Read(p[:min(len(p), b.left)])
	b.left -= n
	switch {
	case b.left == 0:
		return n, io.EOF
	case errors.Is(err, io.EOF):
		return n, io.ErrUnexpectedEOF
	}
	return n, err
}

// readChunks ends past the trailers, which nobody needs.
func (b *body) readChunks(p []byte) (int, error) {
	n, err := b.chunks.Read(p)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	for {
		line, err := b.exchange.Conn.reader.ReadSlice('\n')
		switch {
		case err != nil || !bytes.HasSuffix(line, lineEnd):
			return n, io.ErrUnexpectedEOF
		case len(line) == len(lineEnd):
			return n, io.EOF
		}
	}
}

var lineEnd = []byte("\r\n")

// skip passes over what is left if that takes no waiting, and reports whether the next request comes next.
func (b *body) skip() bool {
	x := b.exchange
	if b.ended || x == nil {
		return b.ended
	}
	x.Conn.enter(busy)
	if b.chunks == nil && b.left <= x.Conn.reader.Buffered() {
		_, _ = x.Conn.reader.Discard(b.left)
		b.ended = true
	}
	return b.ended
}
