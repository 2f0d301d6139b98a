package http1

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
)

// Request returns the request, less its body, in the form that libraries for net/http take.
func (x *Exchange) Request() *http.Request {
	r := &http.Request{
		Method: x.Method, URL: &url.URL{Path: x.Path, RawQuery: x.RawQuery}, Host: string(x.request.Host()),
		Proto: string(x.request.Protocol()), Header: http.Header{}, Body: http.NoBody,
	}
	r.ProtoMajor, r.ProtoMinor, _ = http.ParseHTTPVersion(r.Proto)
	for name, value := range x.request.All() {
		r.Header.Add(string(name), string(value))
	}
	return r
}

// AddHeaders adds to those of the reply.
func (x *Exchange) AddHeaders(headers http.Header) {
	for name, values := range headers {
		for _, value := range values {
			x.Reply.Add(name, value)
		}
	}
}

// Stream has write send the reply piece by piece. The writer holds nothing back, and is an http.Hijacker.
func (x *Exchange) Stream(write func(http.ResponseWriter)) {
	w := &streamWriter{exchange: x, headers: http.Header{}}
	write(w)
	w.WriteHeader(http.StatusOK)
	if w.chunks != nil {
		w.fail(x.Conn.send([]byte("0\r\n\r\n")))
	}
	x.reusable = w.err == nil && !x.Reply.ConnectionClose() && x.Reply.StatusCode() != http.StatusSwitchingProtocols
}

type streamWriter struct {
	exchange *Exchange
	headers  http.Header
	// out is nil until the headers are sent. It is chunks if they state no length.
	out, chunks io.Writer
	// err is the first failure.
	err error
}

func (w *streamWriter) Header() http.Header { return w.headers }

func (w *streamWriter) WriteHeader(status int) {
	if w.out != nil {
		return
	}
	const chunked = -1
	x := w.exchange
	x.Reply.SetStatusCode(status)
	x.AddHeaders(w.headers)
	switch {
	case x.Method == http.MethodHead || status < http.StatusOK || status == http.StatusNoContent || status == http.StatusNotModified:
		w.out = io.Discard
	case w.headers.Get("Content-Length") != "":
		w.out = x.Conn
	case x.request.IsHTTP11():
		x.Reply.SetContentLength(chunked)
		w.chunks = httputil.NewChunkedWriter(x.Conn)
		w.out = w.chunks
	default:
		x.Reply.SetConnectionClose()
		w.out = x.Conn
	}
	_, w.err = x.Conn.Write(x.replyHead())
}

func (w *streamWriter) Write(p []byte) (int, error) {
	conn := w.exchange.Conn
	conn.Cork()
	w.WriteHeader(http.StatusOK)
	n, err := w.out.Write(p)
	w.fail(err)
	w.fail(conn.Uncork())
	return n, w.err
}

func (w *streamWriter) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

// Hijack follows the status 101.
func (w *streamWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	x := w.exchange
	return x.Conn, bufio.NewReadWriter(x.reader, bufio.NewWriterSize(x.Conn, bufferBytes)), nil
}
