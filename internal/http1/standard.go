package http1

import (
	"bufio"
	"cmp"
	"fmt"
	"net"
	"net/http"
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
	if w.framing == inChunks {
		w.send(nil)
	}
	x.reusable = w.err == nil && !x.Reply.ConnectionClose() && x.Reply.StatusCode() != http.StatusSwitchingProtocols
}

// A framing is how a reply's body goes out.
type framing int

const (
	// undecided lasts until the headers are sent.
	undecided framing = iota
	omitted
	asItIs
	inChunks
)

type streamWriter struct {
	exchange *Exchange
	headers  http.Header
	framing  framing
	// err is the first failure.
	err error
}

func (w *streamWriter) Header() http.Header { return w.headers }

func (w *streamWriter) WriteHeader(status int) {
	if w.framing != undecided {
		return
	}
	x := w.exchange
	x.Reply.SetStatusCode(status)
	x.AddHeaders(w.headers)
	switch {
	case x.Method == http.MethodHead || status < http.StatusOK || status == http.StatusNoContent || status == http.StatusNotModified:
		w.framing = omitted
	case w.headers.Get("Content-Length") != "":
		w.framing = asItIs
	case x.request.IsHTTP11():
		x.Reply.SetContentLength(chunked)
		w.framing = inChunks
	default:
		x.Reply.SetConnectionClose()
		w.framing = asItIs
	}
	_, w.err = x.Conn.Write(x.replyHead())
}

func (w *streamWriter) Write(p []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	if len(p) > 0 && w.framing != omitted {
		w.send(p)
	}
	if w.err != nil {
		return 0, w.err
	}
	return len(p), nil
}

// send writes a piece of the body. An empty chunk ends it.
func (w *streamWriter) send(piece []byte) {
	var size, end []byte
	if w.framing == inChunks {
		size, end = fmt.Appendf(nil, "%x\r\n", len(piece)), lineEnd
	}
	w.err = cmp.Or(w.err, w.exchange.Conn.write(size, piece, end))
}

// Hijack follows the status 101.
func (w *streamWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	x := w.exchange
	return x.Conn, bufio.NewReadWriter(x.Conn.reader, bufio.NewWriterSize(x.Conn, bufferBytes)), nil
}
