package apptest

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// Transport is a way to carry a subscription.
type Transport string

// The transports, as /metrics names them.
const (
	WebSocket Transport = "websocket"
	SSE       Transport = "sse"
)

// Transports lists them all.
var Transports = []Transport{WebSocket, SSE}

const (
	// streamPatience bounds a wait for the server. It is generous because tests share few cores.
	streamPatience = 30 * time.Second
	maxEventBytes  = 32 << 20
	unreadReplies  = 2048
)

// Subscription is one subscription on a connection of its own. It is closed when the test ends.
type Subscription struct {
	client *Client
	// replies closes when the stream ends.
	replies chan Reply
	cancel  context.CancelFunc
	stalled atomic.Bool
}

// Subscribe starts a subscription. A refusal arrives as its only reply.
func (c *Client) Subscribe(transport Transport, query string, vars Vars) *Subscription {
	c.T.Helper()
	ctx, cancel := context.WithCancel(c.T.Context())
	s := &Subscription{client: c, replies: make(chan Reply, unreadReplies), cancel: cancel}
	open := c.openSocket
	if transport == SSE {
		open = c.openEventStream
	}
	receive, hangUp := open(ctx, Vars{"query": query, "variables": vars})
	go func() {
		defer close(s.replies)
		defer hangUp()
		for !s.stalled.Load() {
			reply, more := receive()
			if !more {
				return
			}
			select {
			case s.replies <- Reply{Result: gjson.Parse(reply)}:
			case <-ctx.Done():
			}
		}
		<-ctx.Done()
	}()
	c.T.Cleanup(s.Close)
	return s
}

// A receiver waits for a stream's next reply, and reports false at its end.
type receiver func() (reply string, more bool)

func (c *Client) openSocket(ctx context.Context, operation Vars) (receive receiver, hangUp func()) {
	c.T.Helper()
	//nolint:bodyclose // the library owns the handshake's body
	conn, _, err := websocket.Dial(ctx, c.URL+"/graphql", &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}})
	require.NoError(c.T, err)
	conn.SetReadLimit(maxEventBytes)
	init := Vars{}
	if c.Token != "" {
		init["Authorization"] = "Bearer " + c.Token
	}
	require.NoError(c.T, wsjson.Write(ctx, conn, Vars{"type": "connection_init", "payload": init}))
	_, ack, err := conn.Read(ctx)
	require.NoError(c.T, err)
	require.Equal(c.T, "connection_ack", gjson.GetBytes(ack, "type").Str)
	require.NoError(c.T, wsjson.Write(ctx, conn, Vars{"type": "subscribe", "id": "1", "payload": operation}))

	failed := false
	return func() (string, bool) {
		for !failed {
			_, text, err := conn.Read(ctx)
			message := gjson.ParseBytes(text)
			switch kind := message.Get("type").Str; {
			case err != nil || kind == "complete":
				return "", false
			case kind == "next":
				return message.Get("payload").Raw, true
			case kind == "error":
				failed = true
				return `{"errors":` + message.Get("payload").Raw + `}`, true
			case kind == "ping":
				_ = wsjson.Write(ctx, conn, Vars{"type": "pong"}) // the next read reports a broken connection
			}
		}
		return "", false
	}, func() { _ = conn.CloseNow() }
}

var streamClient = &http.Client{Transport: &http.Transport{DisableKeepAlives: true, ResponseHeaderTimeout: streamPatience}}

func (c *Client) openEventStream(ctx context.Context, operation Vars) (receive receiver, hangUp func()) {
	c.T.Helper()
	body, err := json.Marshal(operation)
	require.NoError(c.T, err)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL+"/graphql", bytes.NewReader(body))
	require.NoError(c.T, err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "text/event-stream")
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := streamClient.Do(request) //nolint:bodyclose // hangUp closes it
	require.NoError(c.T, err)
	require.Equal(c.T, http.StatusOK, response.StatusCode)

	lines := bufio.NewScanner(response.Body)
	lines.Buffer(nil, maxEventBytes)
	return func() (string, bool) {
		for lines.Scan() {
			if reply, isData := strings.CutPrefix(lines.Text(), "data: "); isData {
				return reply, true
			}
		}
		return "", false
	}, func() { _ = response.Body.Close() }
}

// Next waits for an event without errors, and returns the value of its one field.
func (s *Subscription) Next() gjson.Result {
	t := s.client.T
	t.Helper()
	reply, more := s.receive()
	require.True(t, more, "the stream ended")
	require.False(t, reply.Get("errors").Exists(), reply.Raw)
	return reply.Get("data.*")
}

// Pending counts the replies that have arrived and not been taken.
func (s *Subscription) Pending() int { return len(s.replies) }

// Rest waits for the server to end the stream, and returns the replies not yet taken.
func (s *Subscription) Rest() (replies []Reply) {
	s.client.T.Helper()
	for reply, more := s.receive(); more; reply, more = s.receive() {
		replies = append(replies, reply)
	}
	return replies
}

func (s *Subscription) receive() (reply Reply, more bool) {
	s.client.T.Helper()
	select {
	case reply, more = <-s.replies:
	case <-time.After(streamPatience):
		require.FailNow(s.client.T, "the stream is silent")
	}
	return reply, more
}

// Stall reads at most one more reply, and leaves the connection open.
func (s *Subscription) Stall() { s.stalled.Store(true) }

// Close drops the connection without a farewell, and the replies not yet taken.
func (s *Subscription) Close() {
	s.cancel()
	s.Rest()
}
