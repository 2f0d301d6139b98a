package http1

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
)

// What fasthttp gives as the length of a body that is chunked, or of which the headers say nothing.
const chunked, unstated = -1, -2

// maxWear bounds what a reused Exchange holds, whose headers keep room for the longest value that each has ever had.
const maxWear = 64 << 10

// Exchange is one request and its reply.
type Exchange struct {
	Conn *Conn
	// Path is decoded, and RawQuery is not.
	Method, Path, RawQuery string
	// Reply holds the headers to send. Its status and length are set for it.
	Reply fasthttp.ResponseHeader

	request  fasthttp.RequestHeader
	body     body
	retiring *atomic.Bool
	// reusable is set once a whole reply has gone out that did not end the connection.
	reusable bool
	// wear adds up the memory of the headers of all its requests.
	wear int
}

var exchanges = sync.Pool{New: func() any { return new(Exchange) }}

func newExchange(conn *Conn, retiring *atomic.Bool) *Exchange {
	x := exchanges.Get().(*Exchange)
	x.Conn, x.retiring = conn, retiring
	x.Reply.SetNoDefaultContentType(true)
	return x
}

func (x *Exchange) end() {
	x.wear += x.Conn.headerBytes
	x.Conn.endRequest()
	if x.wear > maxWear {
		return
	}
	x.Reply.Reset()
	x.Conn, x.body, x.reusable = nil, body{}, false
	x.Method, x.Path, x.RawQuery = "", "", ""
	exchanges.Put(x)
}

// readHead reads a request up to its body. It refuses one that is malformed, and reports false.
func (x *Exchange) readHead() bool {
	err := x.request.Read(x.Conn.reader)
	for isTooLong(err) && x.Conn.growReader() {
		err = x.request.Read(x.Conn.reader)
	}
	if !x.Conn.enter(busy) {
		return false
	}
	if err == nil {
		err = errors.Join(x.readTarget(), x.body.begin(x))
	}
	switch {
	case err == nil:
		return true
	case isTooLong(err):
		x.refuse(http.StatusRequestHeaderFieldsTooLarge, "the URL and headers must be at most 64 KiB\n")
	case !errors.Is(err, io.EOF):
		x.refuse(http.StatusBadRequest, "this is not a well-formed HTTP/1.1 request\n")
	}
	return false
}

func isTooLong(err error) bool {
	_, is := errors.AsType[*fasthttp.ErrSmallBuffer](err)
	return is
}

func (x *Exchange) readTarget() error {
	x.Method = string(x.request.Method())
	target := string(x.request.RequestURI())
	x.Path, x.RawQuery, _ = strings.Cut(target, "?")
	if x.Path != "" && x.Path[0] == '/' && !strings.Contains(x.Path, "%") {
		return nil
	}
	parsed, err := url.ParseRequestURI(target)
	if err == nil {
		x.Path = parsed.Path
	}
	return err
}

func (x *Exchange) refuse(status int, reason string) {
	x.Reply.SetConnectionClose()
	x.Reply.SetContentType("text/plain; charset=utf-8")
	x.Send(status, []byte(reason))
}

// Header returns the first of a request's headers by a name, or "".
func (x *Exchange) Header(name string) string { return string(x.request.Peek(name)) }

// HeaderList returns all of a request's headers by a name, joined by commas.
func (x *Exchange) HeaderList(name string) string {
	lines := x.request.PeekAll(name)
	if len(lines) == 1 {
		return string(lines[0])
	}
	return string(bytes.Join(lines, []byte(",")))
}

// Body returns the request's body, and its length if that is stated, or else -1.
func (x *Exchange) Body() (io.Reader, int) {
	if x.body.chunks != nil {
		return &x.body, -1
	}
	return &x.body, max(0, x.request.ContentLength())
}

// Send writes a whole reply, and returns once the client has taken it.
func (x *Exchange) Send(status int, body []byte) {
	x.Reply.SetStatusCode(status)
	x.Reply.SetContentLength(len(body))
	if x.Method == http.MethodHead {
		body = nil
	}
	x.reusable = x.Conn.send(x.replyHead(), body) == nil && !x.Reply.ConnectionClose()
}

// replyHead settles whether the connection goes on.
func (x *Exchange) replyHead() []byte {
	aligned := x.body.skip()
	switch {
	case x.Reply.StatusCode() == http.StatusSwitchingProtocols:
	case !aligned || x.request.ConnectionClose() || x.Reply.ConnectionClose() || x.retiring.Load():
		x.Reply.SetConnectionClose()
	case !x.request.IsHTTP11():
		x.Reply.Set("Connection", "keep-alive")
	}
	return x.Reply.Header()
}

// Watch calls gone if the client hangs up before stop is called. Nothing else may read the request meanwhile.
func (x *Exchange) Watch(gone func()) (stop func()) {
	var watching sync.WaitGroup
	var stopped atomic.Bool
	watching.Go(func() {
		// Whatever else the client sends stays in the buffer.
		_, err := x.Conn.reader.Peek(x.Conn.reader.Size())
		if err != nil && !stopped.Load() {
			gone()
		}
	})
	return func() {
		stopped.Store(true)
		_ = x.Conn.SetReadDeadline(time.Unix(1, 0))
		watching.Wait()
		_ = x.Conn.SetReadDeadline(time.Time{})
	}
}
