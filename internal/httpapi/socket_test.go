package httpapi_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/feed"
	"zfeed/internal/httpapi"
)

const initMessage = `{"type":"connection_init"}`

var subprotocols = []string{"graphql-transport-ws"}

type socket struct {
	t testing.TB
	*websocket.Conn
}

func (f *fixture) dialWith(options *websocket.DialOptions) (socket, error) {
	conn, _, err := websocket.Dial(f.t.Context(), f.base+"/graphql", options) //nolint:bodyclose // Dial closes it.
	if err == nil {
		conn.SetReadLimit(-1)
		f.t.Cleanup(func() { _ = conn.CloseNow() })
	}
	return socket{f.t, conn}, err
}

func (f *fixture) dial() socket {
	f.t.Helper()
	s, err := f.dialWith(&websocket.DialOptions{Subprotocols: subprotocols})
	require.NoError(f.t, err)
	return s
}

func (f *fixture) connect(authorization string) socket {
	f.t.Helper()
	s := f.dial()
	s.send(fmt.Sprintf(`{"type":"connection_init","payload":{"Authorization":%q}}`, authorization))
	s.expect(`{"type":"connection_ack"}`)
	return s
}

func subscribeMessage(id, query string) string {
	return fmt.Sprintf(`{"type":"subscribe","id":%q,"payload":%s}`, id, queryBody(query))
}

func (s socket) send(text string) {
	s.t.Helper()
	require.NoError(s.t, s.Write(s.t.Context(), websocket.MessageText, []byte(text)))
}

func (s socket) subscribe(id, query string) { s.send(subscribeMessage(id, query)) }

func (s socket) tryRead() (string, error) {
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	_, text, err := s.Read(ctx)
	return string(text), err
}

func (s socket) read() string {
	s.t.Helper()
	text, err := s.tryRead()
	require.NoError(s.t, err)
	return text
}

func (s socket) expect(want string) {
	s.t.Helper()
	require.JSONEq(s.t, want, s.read())
}

func (s socket) expectClose(code websocket.StatusCode, mention string) {
	s.t.Helper()
	text, err := s.tryRead()
	require.Equal(s.t, code, websocket.CloseStatus(err), "got %q, %v", text, err)
	require.ErrorContains(s.t, err, mention)
}

func TestASocketRunsQueriesAndMutationsAsItsCaller(t *testing.T) {
	f := start(t, httpapi.Options{})
	s := f.connect(bearer(t, "alice", inAnHour()))
	s.subscribe(`"1`, `{ caller }`)
	s.expect(`{"id":"\"1","type":"next","payload":{"data":{"caller":"alice"}}}`)
	s.expect(`{"id":"\"1","type":"complete"}`)
	s.subscribe(`"1`, `mutation { write }`)
	s.expect(`{"id":"\"1","type":"next","payload":{"data":{"write":"1"}}}`)
	s.expect(`{"id":"\"1","type":"complete"}`)
	s.send(`{"type":"ping"}`)
	s.expect(`{"type":"pong"}`)
}

func TestASocketTakesItsTokenInLowerCaseOrFromTheUpgrade(t *testing.T) {
	f := start(t, httpapi.Options{})
	for payload, want := range map[string]string{
		`null`: "alice",
		`{}`:   "alice",
		fmt.Sprintf(`{"authorization":%q}`, bearer(t, "bob", inAnHour())): "bob",
	} {
		s, err := f.dialWith(&websocket.DialOptions{Subprotocols: subprotocols, HTTPHeader: http.Header{"Authorization": {bearer(t, "alice", inAnHour())}}})
		require.NoError(t, err)
		s.send(`{"type":"connection_init","payload":` + payload + `}`)
		s.read()
		s.subscribe("1", `{ caller }`)
		assert.Contains(t, s.read(), want)
	}
}

func TestASubscriptionDeliversInOrderUntilEitherSideEndsIt(t *testing.T) {
	f := start(t, httpapi.Options{})
	s := f.connect("")
	s.subscribe("1", news)
	f.awaitMetric("zfeed_subscribers 1")
	f.publish("a")
	f.publish("b")
	s.expect(`{"id":"1","type":"next","payload":{"data":{"news":{"text":"a"}}}}`)
	s.expect(`{"id":"1","type":"next","payload":{"data":{"news":{"text":"b"}}}}`)
	s.send(`{"type":"complete","id":"1"}`)
	f.awaitSubscribers(0)

	s.subscribe("1", news)
	f.awaitSubscribers(1)
	f.endStreams()
	s.expect(`{"id":"1","type":"complete"}`)
	f.awaitMetric("zfeed_subscribers 0")
}

func TestAFailedOperationLeavesItsSocketOpen(t *testing.T) {
	f := start(t, httpapi.Options{})
	s := f.connect("")
	s.subscribe("1", `{ nothing }`)
	assert.Regexp(t, `"type":"error".*GRAPHQL_VALIDATION_FAILED`, s.read())
	s.subscribe("1", `subscription { news(topic: "hidden") { text } }`)
	assert.Regexp(t, `"type":"error".*NOT_FOUND`, s.read())
	s.subscribe("1", news)
	f.awaitSubscribers(1)
	f.emit(&event{Err: feed.Missing("channel")})
	assert.Regexp(t, `"type":"error".*no such channel`, s.read())
}

func TestASocketHoldsExactlyMaxSubscriptions(t *testing.T) {
	f := start(t, httpapi.Options{Limits: httpapi.Limits{Subscriptions: 2}})
	s := f.connect("")
	for _, id := range []string{"1", "2", "3"} {
		s.subscribe(id, news)
	}
	assert.Regexp(t, `"id":"3","type":"error".*max-subscriptions.*TOO_COMPLEX`, s.read())
	s.send(`{"type":"complete","id":"1"}`)
	s.subscribe("3", `{ caller }`)
	assert.Contains(t, s.read(), `"data"`)
}

func TestProtocolViolationsCloseWithTheirCode(t *testing.T) {
	f := start(t, httpapi.Options{Limits: httpapi.Limits{Body: 1000}})
	for _, c := range []struct {
		code    websocket.StatusCode
		mention string
		sent    []string
	}{
		{4400, "not valid JSON", []string{`{"type":"` + strings.Repeat("é", 200)}},
		{4400, "unknown message type", []string{`{"type":"start"}`}},
		{4400, "wrong type", []string{`{"type":"connection_init","payload":{"Authorization":7}}`}},
		{4400, "id must be", []string{initMessage, subscribeMessage("", news)}},
		{4400, "payload", []string{initMessage, `{"type":"subscribe","id":"1"}`}},
		{4401, "connection_init first", []string{subscribeMessage("1", news)}},
		{4403, "token", []string{`{"type":"connection_init","payload":{"Authorization":"Bearer bad"}}`}},
		{4409, "already exists", []string{initMessage, subscribeMessage("1", news), subscribeMessage("1", news)}},
		{4429, "twice", []string{initMessage, initMessage}},
		{1009, "max-body", []string{fmt.Sprintf("%-1000s", initMessage), strings.Repeat(" ", 1001)}},
	} {
		s := f.dial()
		for _, text := range c.sent {
			s.send(text)
			if strings.TrimSpace(text) == initMessage && c.code != 4429 {
				s.read()
			}
		}
		if c.code == 4429 {
			s.read()
		}
		s.expectClose(c.code, c.mention)
	}
	bare, err := f.dialWith(nil)
	require.NoError(t, err)
	bare.expectClose(4406, "graphql-transport-ws")
	f.awaitMetric(`zfeed_streams{transport="websocket"} 0`)
}

func TestASocketThatNeverInitialisesIsClosed(t *testing.T) {
	f := start(t, httpapi.Options{Limits: httpapi.Limits{ClientTimeout: 500 * time.Millisecond}})
	f.dial().expectClose(4408, "connection_init")
}

func TestASocketClosesOnceAdmitTurnsItsCallerAway(t *testing.T) {
	var deleted atomic.Bool
	f := start(t, httpapi.Options{Admit: func(context.Context, feed.Actor) error {
		if deleted.Load() {
			return feed.Errorf(feed.Unauthenticated, "the account is deleted")
		}
		return nil
	}})
	s := f.connect(bearer(t, "alice", inAnHour()))
	deleted.Store(true)
	s.subscribe("1", `mutation { write }`)
	s.expectClose(4403, "deleted")
	assert.Zero(t, f.writes.Load())
}
