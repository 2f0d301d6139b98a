package http1_test

import (
	"bufio"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/budget"
	"zfeed/internal/http1"
)

const patience = 20 * time.Second

// fixture is a running server. It repeats each request's method, path, query and body, but for the paths in handle.
type fixture struct {
	*http1.Server
	listener net.Listener
	// A request for /hold sends on entered, then waits for release to close or its client to go, which it reports on left.
	entered, release, left chan struct{}
	served                 chan struct{}
}

func start(t testing.TB, memory int, clientTimeout time.Duration) *fixture {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	f := &fixture{
		listener: listener, served: make(chan struct{}),
		entered: make(chan struct{}, 1), release: make(chan struct{}), left: make(chan struct{}),
	}
	f.Server = http1.New(http1.Config{Handle: f.handle, Memory: budget.New(memory), ClientTimeout: clientTimeout, Log: slog.New(slog.DiscardHandler)})
	go func() {
		defer close(f.served)
		f.Serve(listener, patience)
	}()
	t.Cleanup(func() {
		_ = listener.Close()
		<-f.served
		assert.Zero(t, f.Memory.Used())
	})
	return f
}

func startPlain(t testing.TB) *fixture { return start(t, 64<<20, patience) }

func (f *fixture) handle(x *http1.Exchange) {
	switch x.Path {
	case "/unread":
		x.Send(http.StatusForbidden, []byte("unread"))
	case "/panic":
		panic("a fault")
	case "/pieces":
		x.Stream(func(w http.ResponseWriter) {
			_, _ = io.WriteString(w, "one ")
			_, _ = io.WriteString(w, strings.Repeat("two", 5000))
		})
	case "/hold":
		stop := x.Watch(func() { close(f.left) })
		f.entered <- struct{}{}
		select {
		case <-f.release:
		case <-f.left:
		}
		stop()
		x.Send(http.StatusOK, []byte("released"))
	default:
		source, _ := x.Body()
		body, err := io.ReadAll(source)
		if err != nil {
			x.Send(http.StatusBadRequest, nil)
			return
		}
		x.Send(http.StatusOK, fmt.Appendf(nil, "%s %s %s %s", x.Method, x.Path, x.RawQuery, body))
	}
}

type client struct {
	*net.TCPConn
	t       testing.TB
	replies *bufio.Reader
}

// send writes to a new connection.
func (f *fixture) send(t testing.TB, text string) *client {
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", f.listener.Addr().String())
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(patience)))
	c := &client{conn.(*net.TCPConn), t, bufio.NewReader(conn)}
	c.send(text)
	return c
}

// send may be refused part way.
func (c *client) send(text string) { _, _ = io.WriteString(c, text) }

type reply struct {
	status int
	body   string
	last   bool
}

func (c *client) read() (reply, error) {
	response, err := http.ReadResponse(c.replies, nil)
	if err != nil {
		return reply{}, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, string(body), response.Close}, err
}

func (c *client) reply() reply {
	c.t.Helper()
	got, err := c.read()
	require.NoError(c.t, err)
	return got
}

func (c *client) expectEnd() {
	c.t.Helper()
	rest, err := io.ReadAll(c.replies)
	require.NoError(c.t, err)
	require.Empty(c.t, string(rest))
}

func get(target string, headers ...string) string { return head("GET", target, headers...) }

func head(method, target string, headers ...string) string {
	return strings.Join(append([]string{method + " " + target + " HTTP/1.1", "Host: zfeed"}, headers...), "\r\n") + "\r\n\r\n"
}

func post(target, body string, headers ...string) string {
	return head("POST", target, append(headers, fmt.Sprint("Content-Length: ", len(body)))...) + body
}

func ok(body string) reply { return reply{status: http.StatusOK, body: body} }
