package faults_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/apptest"
	"zfeed/internal/testenv"
)

func redisErrors(cause string) string {
	return fmt.Sprintf(`zfeed_redis_errors_total{cause=%q}`, cause)
}

func TestARedisThatBeginsToRefuseIsReportedOnceAndUsedAgain(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, cause   string
		refuse, allow string
	}{
		{"replica", "read_only", "replicaof 127.0.0.1 PORT", "replicaof no one"},
		{"no scripts", "permission", "acl setuser zfeed -@scripting", "acl setuser zfeed +@scripting"},
		{"no keys", "permission", "acl setuser zfeed resetkeys", "acl setuser zfeed ~zfeed:*"},
		{"no channel", "permission", "acl setuser zfeed resetchannels", "acl setuser zfeed &zfeed:*"},
		{"too few replicas", "not_ready", "config set min-replicas-to-write 1", "config set min-replicas-to-write 0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			site, other := apptest.NewSite(t, apptest.SQLiteRedis), testenv.StartRedis(t, testenv.RedisOptions{})
			do := func(command string) {
				var args []any
				for word := range strings.FieldsSeq(strings.Replace(command, "PORT", strings.TrimPrefix(other.Addr, "127.0.0.1:"), 1)) {
					args = append(args, word)
				}
				require.NoError(t, site.Redis.Client.Do(t.Context(), args...).Err())
			}
			do("acl setuser zfeed on >secret ~zfeed:* &zfeed:* +@all")
			site.RedisURL = "redis://zfeed:secret@" + site.Redis.Addr + patiently
			p := spawn(site, nil).ready()
			createPosts(p.Server, "1")
			awaitCached(p.Server)

			do(c.refuse)
			createPosts(p.Server, "2")
			assert.Equal(t, "2 1", titles(p.Server))
			await(t, "the cause to be counted again and again", func() bool { return p.Metric(redisErrors(c.cause)) >= 3 })
			assert.Zero(t, p.Metric(redisUp))
			assert.Equal(t, 1, strings.Count(p.log(), "cause="+c.cause), p.log())

			do(c.allow)
			awaitCached(p.Server)
			assert.Equal(t, "2 1", titles(p.Server))
		})
	}
}

// cachePosts starts a server that has read so many posts of a size into its Redis, and returns the memory that Redis then uses.
func cachePosts(site *apptest.Site, count, contentBytes int) (p *process, usedBytes int) {
	t := site.T
	t.Helper()
	site.RedisURL += patiently
	seedPosts(site, count, strings.Repeat("x", contentBytes))
	p = spawn(site, nil, "--memory-cache=0").ready()
	for offset := 0; offset < count; offset += 100 {
		p.Anonymous().Do(`query($offset: Int) { posts(first: 100, offset: $offset) { nodes { content } } }`, apptest.Vars{"offset": offset})
	}
	awaitCached(p.Server)
	await(t, "the fills", func() bool { return p.Metric("zfeed_cache_fills_pending") == 0 })
	usedBytes, err := strconv.Atoi(site.Redis.Client.InfoMap(t.Context(), "memory").Item("Memory", "used_memory"))
	require.NoError(t, err)
	return p, usedBytes
}

func TestRoomIsMadeInARedisThatEvictsNothing(t *testing.T) {
	t.Parallel()
	ctx, site := t.Context(), apptest.NewSite(t, apptest.SQLiteRedis)
	p, used := cachePosts(site, 1000, 4000)
	redis := site.Redis.Client
	require.NoError(t, redis.Set(ctx, "theirs", "kept", 0).Err())

	require.NoError(t, redis.ConfigSet(ctx, "maxmemory", strconv.Itoa(used*2/3)).Err())
	createPosts(p.Server, "new")
	awaitCached(p.Server)
	assert.True(t, strings.HasPrefix(titles(p.Server), "new "))
	assert.Positive(t, p.Metric(redisErrors("full")))
	assert.Equal(t, 1, strings.Count(p.log(), "maxmemory-policy"), p.log())
	assert.Equal(t, "kept", redis.Get(ctx, "theirs").Val())
}

func TestRoomIsMadeInARedisThatTakesSmallWritesButNotAFeed(t *testing.T) {
	t.Parallel()
	ctx, site := t.Context(), apptest.NewSite(t, apptest.SQLiteRedis)
	p, used := cachePosts(site, 4000, 1000)

	require.NoError(t, site.Redis.Client.ConfigSet(ctx, "maxmemory", strconv.Itoa(used+100<<10)).Err())
	hits := p.Metric(pageHits)
	await(t, "Redis to hold a second feed", func() bool {
		p.Anonymous().Do(`{ posts(order: TOP) { nodes { title } } }`, nil)
		return p.Metric(pageHits) > hits
	})
}

func TestASentinelAndItsPrimaryMayEachHaveTheirOwnNameOrShareOne(t *testing.T) {
	t.Parallel()
	for primaryName, isAccepted := range map[string]bool{"127.0.0.1": true, "localhost": true, "other.example": false} {
		t.Run(primaryName, func(t *testing.T) {
			t.Parallel()
			primary := testenv.StartRedis(t, testenv.RedisOptions{TLS: true, TLSName: primaryName})
			sentinel := testenv.StartSentinelOf(t, primary, testenv.RedisOptions{TLS: true, TLSName: "localhost"})
			var trusted []byte
			for _, server := range []*testenv.Redis{primary, sentinel} {
				certificate, err := os.ReadFile(server.CertFile)
				require.NoError(t, err)
				trusted = append(trusted, certificate...)
			}
			bundle := filepath.Join(t.TempDir(), "trusted.pem")
			require.NoError(t, os.WriteFile(bundle, trusted, 0o600))

			site := apptest.NewSite(t, apptest.Embedded)
			site.RedisURL = strings.Replace(sentinel.URL, "127.0.0.1", "localhost", 1) + patiently + "&master_name=" + testenv.SentinelMaster
			p := spawn(site, []string{"SSL_CERT_FILE=" + bundle}).ready()
			createPosts(p.Server, "1")
			if isAccepted {
				awaitCached(p.Server)
			} else {
				assert.Contains(t, p.log(), "cause=certificate")
				assert.Zero(t, primary.Client.DBSize(t.Context()).Val())
			}
		})
	}
}
