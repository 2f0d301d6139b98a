package paging_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"

	"zfeed/internal/apptest"
)

func TestCheckNamesWhatWasTamperedWith(t *testing.T) {
	t.Parallel()
	inSQL := func(statement string) func(*testing.T, *apptest.Server) {
		return func(t *testing.T, s *apptest.Server) {
			db, err := sql.Open("sqlite", filepath.Join(s.Data, "zfeed.db"))
			require.NoError(t, err)
			defer db.Close()
			_, err = db.ExecContext(t.Context(), statement)
			require.NoError(t, err)
		}
	}
	inRedis := func(pattern string, command func(key string) []any) func(*testing.T, *apptest.Server) {
		return func(t *testing.T, s *apptest.Server) {
			found := findKeys(t, s.Redis.Client, pattern)
			require.Len(t, found, 1)
			require.NoError(t, s.Redis.Client.Process(t.Context(), redis.NewCmd(t.Context(), command(found[0])...)))
		}
	}
	inFeed := func(change func(key string, last redis.Z) []any) func(*testing.T, *apptest.Server) {
		return func(t *testing.T, s *apptest.Server) {
			inRedis(feedKeys, func(key string) []any {
				return change(key, s.Redis.Client.ZRangeWithScores(t.Context(), key, 0, 0).Val()[0])
			})(t, s)
		}
	}
	for name, test := range map[string]struct {
		tamper func(*testing.T, *apptest.Server)
		want   string
	}{
		"cached score":  {inFeed(func(key string, last redis.Z) []any { return []any{"zadd", key, 1, last.Member} }), `cached feed "p" by time differs from SQL`},
		"cached member": {inFeed(func(key string, last redis.Z) []any { return []any{"zrem", key, last.Member} }), `cached feed "p" by time does not match`},
		"cached record": {inRedis("zfeed:*:e:*:r:P*", func(key string) []any { return []any{"hset", key, "B", "other"} }), `cached record .*B.* differs from SQL`},
		"comment count": {inSQL(`UPDATE posts SET comment_count = 7 WHERE key = 'B'`), `of post "B" is off by \+7`},
		"karma":         {inSQL(`UPDATE users SET karma = 77 WHERE key = 'alice'`), `karma of user "alice" is off by \+62`},
		"list size":     {inSQL(`UPDATE lists SET size = 9 WHERE name = 'aalice'`), `list "aalice" .* size of 9`},
		"lost entry":    {inSQL(`DELETE FROM entries WHERE list = 'aalice' AND member = 'B'`), `list "aalice" .* 4 entries`},
		"entry's score": {inSQL(`UPDATE entries SET vote_score = 0 WHERE list = 'aalice' AND member = 'B'`), `list "aalice" does not match`},
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := startCached(t)
			require.NoError(t, s.Close())
			s.Check()
			test.tamper(t, s)
			code, output := s.Run("", "check")
			assert.Equal(t, 1, code)
			assert.Regexp(t, test.want, output)
		})
	}
}

// backUp stops a server, and returns a site with a copy of its database that uses the same keys in Redis.
// So does a standby that takes over, with some commits missing, under a running server.
func backUp(t *testing.T, s *apptest.Server) *apptest.Site {
	t.Helper()
	require.NoError(t, s.Close())
	backup := *s.Site
	backup.Data = t.TempDir()
	require.NoError(t, os.CopyFS(backup.Data, os.DirFS(s.Data)))
	require.NoError(t, backup.Start().Close()) // gives the copy an id of its own
	db, err := sql.Open("sqlite", filepath.Join(backup.Data, "zfeed.db"))
	require.NoError(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), `UPDATE state SET database_id = ?`, s.Store.ID())
	require.NoError(t, err)
	return &backup
}

func TestARestoredBackupIsNotAnsweredFromTheNewerCache(t *testing.T) {
	t.Parallel()
	// Two commits are lost. The restored log may end before, at or after the place that Redis has reached.
	for _, rewrites := range []int{0, 2, 3} {
		t.Run(fmt.Sprint(rewrites, " commits since"), func(t *testing.T) {
			s, _ := startCached(t)
			backup := backUp(t, s)
			s = s.Start()
			createPost(s, "N")
			deletePost(s, "B")
			requireCached(s, letters("NACDE"))
			require.NoError(t, s.Close())

			withoutRedis, want := *backup, letters("ABCDE")
			withoutRedis.RedisURL = ""
			s = withoutRedis.Start()
			for _, key := range letters("XYZ")[:rewrites] {
				createPost(s, key)
				want = append(keys{key}, want...)
			}
			require.NoError(t, s.Close())

			s = backup.Start()
			require.Equal(t, "null", s.Anonymous().Do(`{ post(key: "N") { key } }`, nil).Get("post").Raw)
			requireCached(s, want)
			s.Check()
		})
	}
}

// After a failover of SQL, Redis can hold a commit that a running server never saw and never will.
func TestARunningServerDropsACacheThatIsAheadOfSQL(t *testing.T) {
	s, _ := startCached(t)
	survivor, lost := backUp(t, s).Start(), s.Start()
	requireCached(survivor, letters("ABCDE"))
	deletePost(lost, "B")
	require.NoError(t, lost.Close())

	require.EventuallyWithT(t, func(t *assert.CollectT) {
		reply, err := survivor.Anonymous().Try(newPosts.query(), nil)
		require.NoError(t, err)
		require.Equal(t, letters("ABCDE"), newPosts.parse(reply.Get("data.page")).Keys)
	}, 10*time.Second, 10*time.Millisecond)
}
