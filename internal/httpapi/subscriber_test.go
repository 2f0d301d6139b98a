package httpapi_test

import (
	"net"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/httpapi"
)

func dialTCP(t testing.TB, base string) net.Conn {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(base, "http://"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func TestIdleStreamsEndWhenTheirTokenExpires(t *testing.T) {
	expires := inAnHour().Truncate(time.Second)
	f := start(t, httpapi.Options{Now: func() time.Time { return expires.Add(-200 * time.Millisecond) }})
	token := bearer(t, "alice", expires)
	assert.Empty(t, f.listen(news, "Authorization", token).next())
	f.connect(token).expectClose(4403, "expired")
	f.awaitSubscribers(0)
}

func TestNoEventFollowsATokensExpiry(t *testing.T) {
	var clock shiftedClock
	f := start(t, httpapi.Options{Now: clock.now})
	token := bearer(t, "alice", inAnHour())
	events, subscribed, idle := f.listen(news, "Authorization", token), f.connect(token), f.connect(token)
	subscribed.subscribe("1", news)
	f.awaitSubscribers(2)

	clock.shift.Store(int64(2 * time.Hour))
	f.publish("late")
	assert.Empty(t, events.next())
	subscribed.expectClose(4403, "expired")
	idle.subscribe("1", `mutation { write }`)
	idle.expectClose(4403, "expired")
	assert.Zero(t, f.writes.Load())
}

func TestSubscribersWhoNeverReadAreFreedAndTheRestMissNothing(t *testing.T) {
	f := start(t, httpapi.Options{Limits: httpapi.Limits{ClientTimeout: 2 * time.Second}})
	reader := f.connect("")
	reader.subscribe("1", news)
	f.connect("").subscribe("1", news)
	f.listen(news)
	f.awaitSubscribers(3)

	// Together the events are more than the kernel buffers for a connection.
	padding := strings.Repeat("x", 256<<10)
	for i := range 100 {
		f.publish(strconv.Itoa(i) + padding)
		require.Contains(t, reader.read()[:100], `"text":"`+strconv.Itoa(i)+"x")
	}
	f.awaitSubscribers(1)
	f.awaitMetric(`zfeed_streams{transport="websocket"} 1`)
	f.awaitMetric(`zfeed_streams{transport="sse"} 0`)
}

func TestASocketThatAnswersNoPingIsFreed(t *testing.T) {
	f := start(t, httpapi.Options{Limits: httpapi.Limits{KeepAlive: 50 * time.Millisecond, ClientTimeout: time.Second}})
	alive := f.connect("")
	alive.subscribe("1", news)
	received := make(chan string)
	go func() {
		text, _ := alive.tryRead()
		received <- text
	}()
	f.connect("").subscribe("1", news)
	f.awaitSubscribers(2)
	f.awaitSubscribers(1)
	f.publish("a")
	assert.Contains(t, <-received, `"a"`)
}

func TestSubscribersWhoHangUpAreFreed(t *testing.T) {
	f := start(t, httpapi.Options{})
	s := f.connect("")
	s.subscribe("1", news)
	response := f.open("POST", "/graphql", queryBody(news), "Accept", "text/event-stream")
	f.awaitSubscribers(2)
	require.NoError(t, s.CloseNow())
	require.NoError(t, response.Body.Close())
	f.awaitSubscribers(0)
	f.awaitMetric("zfeed_subscribers 0")
}
