package httpapi_test

import (
	"bufio"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/feed"
	"zfeed/internal/httpapi"
)

const completeEvent = "event: complete\ndata:"

type eventStream struct{ *bufio.Reader }

func (f *fixture) openStream(method, path, body string, headers ...string) eventStream {
	f.t.Helper()
	response := f.open(method, path, body, append(headers, "Accept", "text/event-stream")...)
	f.t.Cleanup(func() { _ = response.Body.Close() })
	require.Equal(f.t, http.StatusOK, response.StatusCode)
	require.Contains(f.t, response.Header.Get("Content-Type"), "text/event-stream")
	return eventStream{bufio.NewReader(response.Body)}
}

func (f *fixture) listen(query string, headers ...string) eventStream {
	f.t.Helper()
	return f.openStream(http.MethodPost, "/graphql", queryBody(query), headers...)
}

// block returns the next event or comment, or "" at the end of the stream.
func (e eventStream) block() string {
	var block strings.Builder
	for {
		line, err := e.ReadString('\n')
		if err != nil || line == "\n" {
			return strings.TrimSuffix(block.String(), "\n")
		}
		block.WriteString(line)
	}
}

func (e eventStream) next() string {
	for {
		if block := e.block(); block != ":" {
			return block
		}
	}
}

func TestEventsStreamByGetAndPost(t *testing.T) {
	f := start(t, httpapi.Options{})
	streams := []eventStream{f.listen(news), f.openStream(http.MethodGet, queryPath(news), "")}
	f.publish("a")
	f.endStreams()
	for _, events := range streams {
		assert.Equal(t, "event: next\ndata: "+`{"data":{"news":{"text":"a"}}}`, events.next())
		assert.Equal(t, completeEvent, events.next())
		assert.Empty(t, events.next())
	}
}

func TestAQueryOrAnErrorIsOneEvent(t *testing.T) {
	f := start(t, httpapi.Options{})
	for query, want := range map[string]string{
		`{ echo(id: 1) }`: `"echo":"1"`,
		`{ nothing }`:     "GRAPHQL_VALIDATION_FAILED",
		`subscription { news(topic: "hidden") { text } }`: "NOT_FOUND",
	} {
		events := f.listen(query)
		assert.Regexp(t, "^event: next\ndata: .*"+want, events.next())
		assert.Equal(t, completeEvent, events.next())
	}
}

func TestAFailedEventStreamSaysWhy(t *testing.T) {
	f := start(t, httpapi.Options{})
	events := f.listen(news)
	f.emit(&event{Err: feed.Missing("channel")})
	assert.Contains(t, events.next(), "no such channel")
	assert.Equal(t, completeEvent, events.next())
}

func TestAnIdleEventStreamOutlivesRequestTimeouts(t *testing.T) {
	f := start(t, httpapi.Options{Limits: httpapi.Limits{KeepAlive: 100 * time.Millisecond, ClientTimeout: 500 * time.Millisecond, Duration: time.Millisecond}})
	events := f.listen(news)
	for range 8 {
		require.Equal(t, ":", events.block())
	}
	f.publish("a")
	assert.Contains(t, events.next(), `"a"`)
}
