package http1_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/budget"
	"zfeed/internal/feed"
)

func TestHeadersMustArriveInTimeButAHandlerHasNoLimit(t *testing.T) {
	f := start(t, 64<<20, 500*time.Millisecond)
	held := f.send(t, get("/hold"))
	<-f.entered
	f.send(t, "").expectEnd()
	f.send(t, "GET / HTTP/1.1\r\n").expectEnd()
	close(f.release)
	assert.Equal(t, ok("released"), held.reply())
}

func TestConnectionsThatSendNothingCannotShutOthersOut(t *testing.T) {
	for name, sent := range map[string]string{
		"silent": "", "idle": get("/"), "amid headers": "GET / HTTP/1.1\r\n", "amid a body": strings.TrimSuffix(post("/", "body"), "y"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := start(t, 1<<20, time.Hour)
			held := f.send(t, get("/hold"))
			<-f.entered
			for range 100 {
				f.send(t, sent)
			}
			require.Eventually(t, func() bool { return f.Memory.Refusals() > 0 }, patience, time.Millisecond)
			require.Eventually(t, func() bool {
				got, _ := f.send(t, get("/")).read()
				return got.status == http.StatusOK
			}, patience, 100*time.Millisecond)
			close(f.release)
			assert.Equal(t, ok("released"), held.reply())
		})
	}
}

func TestAPanicEndsOnlyItsConnection(t *testing.T) {
	f := startPlain(t)
	f.send(t, get("/panic")).expectEnd()
	assert.Equal(t, ok("GET /  "), f.send(t, get("/")).reply())
}

func TestADrainFinishesRequestsAndClosesIdleConnections(t *testing.T) {
	f := startPlain(t)
	idle, sending, held := f.send(t, get("/")), f.send(t, strings.TrimSuffix(post("/", "body"), "y")), f.send(t, get("/hold"))
	idle.reply()
	<-f.entered
	require.NoError(t, f.listener.Close())
	idle.expectEnd()

	sending.send("y")
	assert.Equal(t, reply{http.StatusOK, "POST /  body", true}, sending.reply())
	close(f.release)
	assert.Equal(t, reply{http.StatusOK, "released", true}, held.reply())
	<-f.served
}

func TestHeadersOfSomeKilobytesAreOrdinary(t *testing.T) {
	f := start(t, 1<<20, patience)
	others := f.Memory.Claim(feed.Actor{})
	defer others.Close()
	require.NoError(t, others.Hold(450<<10))
	require.NoError(t, f.Memory.Reserve(budget.Connections, 400<<10))
	defer f.Memory.Release(400 << 10)
	assert.Equal(t, ok("GET /  "), f.send(t, get("/", "Cookie: "+strings.Repeat("c", 9000))).reply())
}
