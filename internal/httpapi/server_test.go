package httpapi_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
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

func TestABadSettingIsNamed(t *testing.T) {
	for setting, options := range map[string]httpapi.Options{
		"max-body":        {Limits: httpapi.Limits{Body: -1}},
		"cors-origin":     {CORSOrigins: []string{"https://app.example.com/"}},
		"trusted-proxy":   {TrustedProxies: []string{"proxy"}},
		"graphiql-assets": {GraphiQLAssets: t.TempDir()},
	} {
		_, err := httpapi.New((&fixture{t: t}).wire(options))
		assert.ErrorContains(t, err, setting)
	}
}

func TestRequestsPastMaxRequestsAreShed(t *testing.T) {
	f := start(t, httpapi.Options{Limits: httpapi.Limits{Requests: 2}})
	f.listen(news)
	first, second := f.hold(), f.hold()
	shed := f.post(`{ caller }`)
	shed.requireError(t, http.StatusServiceUnavailable, feed.Unavailable, "max-requests")
	assert.Equal(t, "1", shed.header.Get("Retry-After"))
	socket := f.connect("")
	socket.subscribe("1", `{ caller }`)
	assert.Contains(t, socket.read(), "max-requests")
	assert.Equal(t, http.StatusOK, f.do(http.MethodGet, "/healthz", "").status)

	close(f.release)
	assert.Contains(t, (<-first).body, "released")
	assert.Contains(t, (<-second).body, "released")
	f.awaitMetric(`zfeed_shed_total{limit="max-requests"} 2`)
	f.awaitMetric(`zfeed_request_duration_seconds_count{operation="query"} 2`)
	assert.Equal(t, http.StatusOK, f.post(`{ caller }`).status)
}

func TestStreamsPastMaxStreamsAreShedWhileRequestsGoOn(t *testing.T) {
	f := start(t, httpapi.Options{Limits: httpapi.Limits{Streams: 2}})
	f.listen(news)
	f.connect("")
	f.post(news, "Accept", "text/event-stream").requireError(t, http.StatusServiceUnavailable, feed.Unavailable, "max-streams")
	_, err := f.dialWith(nil)
	require.ErrorContains(t, err, "503")
	assert.Equal(t, http.StatusOK, f.post(`{ caller }`).status)
}

func TestReadinessFollowsTheServiceWithoutLeakingCauses(t *testing.T) {
	var down atomic.Bool
	f := start(t, httpapi.Options{Ready: func() error {
		if down.Load() {
			return feed.DatabaseDown(errors.New("private detail"))
		}
		return nil
	}})
	assert.Equal(t, http.StatusOK, f.do(http.MethodGet, "/readyz", "").status)
	down.Store(true)
	got := f.do(http.MethodGet, "/readyz", "")
	assert.Equal(t, http.StatusServiceUnavailable, got.status)
	assert.NotContains(t, got.body, "private detail")
	assert.Equal(t, http.StatusOK, f.do(http.MethodGet, "/healthz", "").status)
}

func TestADrainFinishesRequestsAndCutsStreamsSoThatClientsReconnect(t *testing.T) {
	f := start(t, httpapi.Options{})
	events, socket := f.listen(news), f.connect("")
	socket.subscribe("live", news)
	f.awaitSubscribers(2)
	socket.subscribe("write", `mutation { held }`)
	<-f.entered
	request := f.hold()

	f.shutDown()
	assert.Empty(t, events.next(), "a complete event would stop the client from reconnecting")
	close(f.release)
	assert.Contains(t, (<-request).body, "released")
	assert.Contains(t, socket.read(), "released")
	socket.expect(`{"id":"write","type":"complete"}`)
	socket.expectClose(websocket.StatusGoingAway, "shutting down")
	<-f.served
}

func TestADrainingServerIsNotReadyButStillAnswers(t *testing.T) {
	f := start(t, httpapi.Options{DrainDelay: 2 * time.Second})
	f.shutDown()
	require.Eventually(t, func() bool {
		return f.do(http.MethodGet, "/readyz", "").status == http.StatusServiceUnavailable
	}, patience, 20*time.Millisecond)
	assert.Equal(t, http.StatusOK, f.post(`{ caller }`).status)
}

func TestGraphiQLPinsItsScriptsAndNamesTheWayRoundTheCDN(t *testing.T) {
	page := start(t, httpapi.Options{}).do(http.MethodGet, "/", "").body
	assert.Equal(t, 5, strings.Count(page, `integrity="sha384-`))
	assert.Contains(t, page, "--graphiql-assets")
}

func TestGraphiQLAssetsServesOnlyTheFilesThatThePageNeeds(t *testing.T) {
	folder := t.TempDir()
	needed := []string{
		"graphiql/dist/style.css", "graphiql/dist/index.umd.js", "graphql-ws/umd/graphql-ws.min.js",
		"react/umd/react.production.min.js", "react-dom/umd/react-dom.production.min.js",
	}
	for _, name := range append([]string{"react/package.json"}, needed...) {
		path := filepath.Join(folder, "node_modules", name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(name), 0o600))
	}
	f := start(t, httpapi.Options{GraphiQLAssets: folder})
	page := f.do(http.MethodGet, "/graphiql", "").body
	assert.NotContains(t, page, "https://")
	for _, name := range needed {
		assert.Contains(t, page, "/graphiql/assets/"+name)
		assert.Equal(t, name, f.do(http.MethodGet, "/graphiql/assets/"+name, "").body)
	}
	assert.Equal(t, http.StatusNotFound, f.do(http.MethodGet, "/graphiql/assets/react/package.json", "").status)
}

func TestALoadBalancerMayCheckByOptions(t *testing.T) {
	answer, err := io.ReadAll(start(t, httpapi.Options{}).sendRaw("OPTIONS * HTTP/1.0\r\n\r\n"))
	require.NoError(t, err)
	assert.Contains(t, string(answer), " 200 OK")
}

func TestAnOperationEndsWhenItsClientHangsUp(t *testing.T) {
	f := start(t, httpapi.Options{Limits: httpapi.Limits{Duration: time.Hour}})
	conn := f.sendRaw(rawPost(queryBody(`{ held }`)))
	<-f.entered
	require.NoError(t, conn.Close())
	f.awaitMetric(`zfeed_request_duration_seconds_count{operation="query"} 1`)
}

func TestAClientThatSendsNothingIsDisconnected(t *testing.T) {
	f := start(t, httpapi.Options{Limits: httpapi.Limits{ClientTimeout: 50 * time.Millisecond}})
	conn := dialTCP(t, f.base)
	require.NoError(t, conn.SetDeadline(time.Now().Add(patience)))
	_, err := io.ReadAll(conn)
	require.NoError(t, err)
}

func TestMetricsNeedAnAdminsTokenButNoDatabase(t *testing.T) {
	f := start(t, httpapi.Options{Admit: func(context.Context, feed.Actor) error { return feed.DatabaseDown(nil) }})
	f.do(http.MethodGet, "/metrics", "").requireError(t, http.StatusUnauthorized, feed.Unauthenticated, "--metrics-listen")
	f.do(http.MethodGet, "/metrics", "", "Authorization", bearer(t, "alice", inAnHour())).
		requireError(t, http.StatusForbidden, feed.Forbidden, "--metrics-listen")
	assert.Contains(t, f.do(http.MethodGet, "/metrics", "", "Authorization", adminBearer(t)).body, "zfeed_subscribers")
}
