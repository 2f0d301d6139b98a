package testenv_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/testenv"
)

// proxiedRedis returns a proxy, a connected client that goes through it, and one that does not.
func proxiedRedis(t *testing.T) (proxy *testenv.Proxy, through, direct *redis.Client) {
	t.Helper()
	server := testenv.StartRedis(t, testenv.RedisOptions{})
	proxy = testenv.StartProxy(t, server.URL)
	options, err := redis.ParseURL(proxy.URL)
	require.NoError(t, err)
	options.MaxRetries, options.ContextTimeoutEnabled = -1, true
	through = redis.NewClient(options)
	t.Cleanup(func() { _ = through.Close() })
	require.NoError(t, through.Ping(t.Context()).Err())
	return proxy, through, server.Client
}

func TestCutBreaksOldAndNewConnectionsUntilRestore(t *testing.T) {
	t.Parallel()
	proxy, through, _ := proxiedRedis(t)
	proxy.Cut()
	require.Error(t, through.Ping(t.Context()).Err())
	require.Error(t, through.Ping(t.Context()).Err())
	proxy.Restore()
	assert.NoError(t, through.Ping(t.Context()).Err())
}

func TestDelayKeepsRepliesBackUntilRestore(t *testing.T) {
	t.Parallel()
	proxy, through, _ := proxiedRedis(t)
	proxy.Delay(time.Hour)
	brief, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	require.Error(t, through.Ping(brief).Err())
	proxy.Restore()
	assert.NoError(t, through.Ping(t.Context()).Err())
}

func TestARequestWhoseReplyIsDroppedStillTakesEffect(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	proxy, through, _ := proxiedRedis(t)
	proxy.DropReply("incr")
	require.NoError(t, through.Ping(ctx).Err())
	require.Error(t, through.Incr(ctx, "count").Err())
	assert.Equal(t, int64(2), through.Incr(ctx, "count").Val())

	proxy.DropReplies("incr")
	require.Error(t, through.Incr(ctx, "count").Err())
	require.Error(t, through.Incr(ctx, "count").Err())
	proxy.Restore()
	assert.Equal(t, int64(5), through.Incr(ctx, "count").Val())
}

func TestAHeldRequestReachesTheServerOnRelease(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	proxy, through, direct := proxiedRedis(t)
	hold := proxy.Hold("slow")
	done := make(chan error, 1)
	go func() { done <- through.Set(ctx, "key", "slow", 0).Err() }()
	<-hold.Reached()

	require.NoError(t, through.Set(ctx, "key", "quick", 0).Err())
	assert.Equal(t, "quick", direct.Get(ctx, "key").Val())
	hold.Release()
	require.NoError(t, <-done)
	assert.Equal(t, "slow", direct.Get(ctx, "key").Val())
}

func TestHoldNextLetsLaterRequestsOvertake(t *testing.T) {
	t.Parallel()
	proxy, through, _ := proxiedRedis(t)
	hold := proxy.HoldNext("incr")
	held := make(chan int64, 1)
	go func() { held <- through.Incr(t.Context(), "count").Val() }()
	<-hold.Reached()

	assert.Equal(t, int64(1), through.Incr(t.Context(), "count").Val())
	hold.Release()
	assert.Equal(t, int64(2), <-held)
}

func TestAPipelineOrALargeRequestIsOneRoundTrip(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	proxy, through, _ := proxiedRedis(t)
	pipeline := func() {
		commands := through.Pipeline()
		commands.Incr(ctx, "first")
		commands.Incr(ctx, "second")
		_, err := commands.Exec(ctx)
		require.NoError(t, err)
	}
	pipeline() // go-redis opens another connection for pipelines, with a handshake
	proxy.Reset()
	pipeline()
	require.NoError(t, through.Set(ctx, "large", strings.Repeat("x", 100_000), 0).Err())
	require.NoError(t, through.Ping(ctx).Err())

	assert.Len(t, proxy.RoundTrips(), 3)
	trips := proxy.RoundTrips("ping", "large")
	require.Len(t, trips, 1)
	assert.Regexp(t, "(?s)first.*second", trips[0])
}

func TestProxyRecordsPostgresStatements(t *testing.T) {
	t.Parallel()
	proxy := testenv.StartProxy(t, testenv.PostgresURL(t))
	assert.Equal(t, 42, queryPostgres[int](t, proxy.URL, "SELECT 6 * 7"))
	assert.Contains(t, strings.Join(proxy.RoundTrips(), ""), "SELECT 6 * 7")
}
