package testenv_test

import (
	"context"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/testenv"
)

func TestRedisRestartsEmptyOrFromASnapshot(t *testing.T) {
	t.Parallel()
	ctx, server := t.Context(), testenv.StartRedis(t, testenv.RedisOptions{})
	require.NoError(t, server.Client.Set(ctx, "key", "old", 0).Err())
	snapshot := server.Snapshot()
	require.NoError(t, server.Client.Set(ctx, "key", "new", 0).Err())

	pid := server.PID()
	server.RestoreSnapshot(snapshot)
	assert.NotEqual(t, pid, server.PID())
	assert.Equal(t, "old", server.Client.Get(ctx, "key").Val())

	server.Stop()
	require.Error(t, server.Client.Ping(ctx).Err())
	server.Start()
	assert.ErrorIs(t, server.Client.Get(ctx, "key").Err(), redis.Nil)
}

func TestPausedRedisAnswersOnlyAfterResume(t *testing.T) {
	t.Parallel()
	server := testenv.StartRedis(t, testenv.RedisOptions{})
	server.Pause()
	brief, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	require.Error(t, server.Client.Ping(brief).Err())
	server.Resume()
	assert.NoError(t, server.Client.Ping(t.Context()).Err())
}

func TestRedisTakesItsOptions(t *testing.T) {
	t.Parallel()
	server := testenv.StartRedis(t, testenv.RedisOptions{
		Args: []string{"--maxmemory", "64000000"}, Password: "p@ss/word", TLS: true, Cluster: true,
	})
	options, err := redis.ParseURL(server.URL)
	require.NoError(t, err)
	require.NotNil(t, options.TLSConfig)
	options.TLSConfig = server.TLSConfig
	client := redis.NewClient(options)
	defer client.Close()

	settings, err := client.ConfigGet(t.Context(), "*").Result()
	require.NoError(t, err)
	assert.Subset(t, settings, map[string]string{"maxmemory": "64000000", "requirepass": "p@ss/word", "cluster-enabled": "yes"})
}

func TestSentinelClientFollowsAFailover(t *testing.T) {
	t.Parallel()
	ctx, sentinel := t.Context(), testenv.StartSentinel(t)
	options, err := redis.ParseFailoverURL(sentinel.URL)
	require.NoError(t, err)
	client := redis.NewFailoverClient(options)
	defer client.Close()
	require.NoError(t, client.Set(ctx, "key", "before", 0).Err())

	replica := sentinel.Replica
	sentinel.Failover()
	require.NoError(t, client.Set(ctx, "key", "after", 0).Err())
	assert.Same(t, replica, sentinel.Primary)
	assert.Equal(t, "after", replica.Client.Get(ctx, "key").Val())
}

func queryPostgres[T any](t *testing.T, url, query string) T {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	var value T
	require.NoError(t, conn.QueryRow(t.Context(), query).Scan(&value))
	return value
}

func TestSharedPostgresGivesSeparateDatabasesThatDoNotSortBytewise(t *testing.T) {
	t.Parallel()
	first, second := testenv.PostgresURL(t), testenv.PostgresURL(t)
	const name, started = "SELECT current_database()", "SELECT pg_postmaster_start_time()::text"
	assert.NotEqual(t, queryPostgres[string](t, first, name), queryPostgres[string](t, second, name))
	assert.Equal(t, queryPostgres[string](t, first, started), queryPostgres[string](t, second, started))
	assert.True(t, queryPostgres[bool](t, first, "SELECT 'a' < 'B'"))
}

func TestPrivatePostgresKeepsItsDataAcrossACrash(t *testing.T) {
	t.Parallel()
	cluster := testenv.StartPostgres(t, testenv.PostgresOptions{Durable: true})
	url := cluster.NewDatabase(t)
	cluster.Stop()
	_, err := pgx.Connect(t.Context(), url)
	require.Error(t, err)
	cluster.Start()
	assert.Equal(t, "on", queryPostgres[string](t, url, "SHOW fsync"))
}

func TestMariaDBAcceptsThePasswordInItsURL(t *testing.T) {
	t.Parallel()
	server := testenv.StartMariaDB(t)
	assert.Equal(t, "mysql://zfeed:"+server.Password+"@"+server.Addr+"/zfeed", server.URL)
	_, err := server.DB.Exec("CREATE TABLE notes (body TEXT); INSERT INTO notes VALUES ('hello')")
	require.NoError(t, err)
	var body string
	require.NoError(t, server.DB.QueryRow("SELECT body FROM notes").Scan(&body))
	assert.Equal(t, "hello", body)
}
