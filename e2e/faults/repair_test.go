package faults_test

import (
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/apptest"
)

func TestARestoredDatabaseNeedsNoFlushOfRedis(t *testing.T) {
	t.Parallel()
	site := apptest.NewSite(t, apptest.SQLiteRedis)
	s, backup := site.Start(), t.TempDir()
	createPosts(s, "saved")
	db, err := sql.Open("sqlite", filepath.Join(site.Data, "zfeed.db"))
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Exec(`VACUUM INTO ?`, filepath.Join(backup, "zfeed.db"))
	require.NoError(t, err)
	createPosts(s, "lost")
	awaitCached(s)
	require.NoError(t, s.Close())

	// A write that Redis never hears of brings the restored log level with the cache's position.
	site.Data = backup
	alone := *site
	alone.RedisURL = ""
	createPosts(alone.Start(), "new")

	assert.Equal(t, "new saved", titles(site.Start()))
	site.Check()
}

func TestCheckFindsADamagedCacheAndDeletingTheMarkRepairsIt(t *testing.T) {
	t.Parallel()
	ctx, site := t.Context(), apptest.NewSite(t, apptest.PostgresRedis)
	s, redis := site.Start(), site.Redis.Client
	createPosts(s, "1", "2")
	awaitCached(s)
	feeds := redis.Keys(ctx, "zfeed:*:f:*").Val()
	require.Len(t, feeds, 1)
	require.NoError(t, redis.ZIncrBy(ctx, feeds[0], 1e9, redis.ZRange(ctx, feeds[0], 0, 0).Val()[0]).Err())
	code, output := site.Run("", "check")
	assert.Equal(t, 1, code)
	assert.Contains(t, output, "differs from SQL")

	require.NoError(t, redis.Del(ctx, redis.Keys(ctx, "zfeed:"+s.Store.ID()+":*:mark").Val()...).Err())
	assert.Equal(t, "2 1", titles(s))
	site.Check()
}
