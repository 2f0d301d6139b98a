package faults_test

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/apptest"
	"zfeed/internal/testenv"
)

func TestADeadOrSlowRedisCostsAReaderNoError(t *testing.T) {
	t.Parallel()
	type switches struct{ fail, heal func() }
	for name, of := range map[string]func(*testenv.Redis, *testenv.Proxy) switches{
		"dead":   func(r *testenv.Redis, _ *testenv.Proxy) switches { return switches{r.Stop, r.Start} },
		"frozen": func(r *testenv.Redis, _ *testenv.Proxy) switches { return switches{r.Pause, r.Resume} },
		"slow": func(_ *testenv.Redis, p *testenv.Proxy) switches {
			// Any wait for a reply would outlast the operation's time limit.
			return switches{func() { p.Delay(time.Minute) }, p.Restore}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := apptest.NewSite(t, apptest.PostgresRedis)
			proxy := testenv.StartProxy(t, site.RedisURL)
			site.RedisURL = proxy.URL
			redis := of(site.Redis, proxy)

			redis.fail()
			s := site.Start()
			want := ""
			writeAndRead := func(key string) {
				mutate(s.As("alice"), `createPost(input: {title: %q})`, key)
				want = strings.TrimSpace(key + " " + want)
				assert.Equal(t, want, titles(s))
			}
			for _, when := range []string{"at-start", "later"} {
				assert.Equal(t, want, titles(s))
				writeAndRead(when)
				await(t, "the outage to show", func() bool { return s.Metric(redisUp) == 0 || titles(s) != want })
				assert.Equal(t, want, titles(s))
				assert.Positive(t, s.Metric(pageFallbacks))
				status, _ := get(s, "/readyz")
				assert.Equal(t, 200, status)

				redis.heal()
				awaitCached(s)
				writeAndRead("healed")
				site.Check()
				redis.fail()
			}
			redis.heal()
		})
	}
}

func TestAFullRedisGivesRightAnswers(t *testing.T) {
	t.Parallel()
	for policy, symptom := range map[string]string{"allkeys-random": "evicted_keys", "allkeys-lru": "evicted_keys", "noeviction": "errorstat_OOM"} {
		t.Run(policy, func(t *testing.T) {
			t.Parallel()
			const count = 300
			ctx, site := t.Context(), siteOn(t, testenv.StartRedis(t, testenv.RedisOptions{Args: []string{"--maxmemory-policy", policy}}))
			redis, content := site.Redis.Client, strings.Repeat("x", 4000)
			seedPosts(site, count, content)
			s := site.Start("--memory-cache=0")
			awaitCached(s)
			used, err := strconv.Atoi(redis.InfoMap(ctx, "memory").Item("Memory", "used_memory"))
			require.NoError(t, err)

			// The first limit leaves room for a third of the posts, and the second for nothing.
			for round, limit := range []int{used + count*len(content)/3, 1} {
				require.NoError(t, redis.ConfigSet(ctx, "maxmemory", strconv.Itoa(limit)).Err())
				for i := range 10 {
					added, removed, edited := fmt.Sprint("new", round, i), fmt.Sprint("seed", round*10+i), fmt.Sprint("seed", 100+i)
					createPosts(s, added)
					mutate(s.Admin(), `deletePost(id: %q)`, postID(removed))
					mutate(s.Admin(), `updatePost(input: {id: %q, title: %q})`, postID(edited), added)
					mutate(s.As(added), `vote(subjectId: %q)`, postID("seed200"))

					page := s.Anonymous().Do(`query($offset: Int, $edited: String!) {
						posts(first: 100, offset: $offset) { totalCount nodes { content } }
						post(key: $edited) { title } top: posts(order: TOP, first: 1) { nodes { key voteCount } } }`,
						apptest.Vars{"offset": i * 20, "edited": edited})
					assert.Equal(t, fmt.Sprintf(`[%d,100,%q,"seed200",%d]`, count, added, round*10+i+1),
						page.Get("[posts.totalCount,posts.nodes.#,post.title,top.nodes.0.key,top.nodes.0.voteCount]").Raw)
					keys := walkOn(s, "NEW")
					require.Len(t, keys, count)
					assert.Equal(t, added, keys[0])
					assert.NotContains(t, keys, removed)
				}
				s.Settle()
				require.NoError(t, redis.ConfigSet(ctx, "maxmemory", "0").Err())
				site.Check()
				assert.Regexp(t, symptom+`:(count=)?[1-9]`, redis.Info(ctx, "all").Val(), "Redis was never full")
				awaitCached(s)
			}
		})
	}
}

func TestAColdStartUnderLoadFillsEachFeedOnce(t *testing.T) {
	t.Parallel()
	site := apptest.NewSite(t, apptest.PostgresRedis)
	site.RedisURL += "?read_timeout=30s&dial_timeout=30s"
	seedPosts(site, 2000, "")
	servers, orders := []*apptest.Server{site.Start(), site.Start()}, []string{"NEW", "TOP", "HOT"}
	var load sync.WaitGroup
	for i := range 30 {
		reader := servers[i%2].Anonymous()
		load.Go(func() {
			for range 10 {
				reply, err := reader.Try(`query($order: PostOrder) { posts(order: $order) { totalCount } }`, apptest.Vars{"order": orders[i%3]})
				assert.NoError(t, err)
				assert.EqualValues(t, 2000, reply.Get("data.posts.totalCount").Int(), reply.Raw)
			}
		})
	}
	load.Wait()
	fills := 0.0
	for _, s := range servers {
		s.Settle()
		fills += s.Metric("zfeed_cache_fills_total")
	}
	assert.EqualValues(t, len(orders), fills)
}

func TestServersOnSeparateRedisServersAgree(t *testing.T) {
	t.Parallel()
	site := apptest.NewSite(t, apptest.PostgresRedis)
	elsewhere := *site
	elsewhere.RedisURL = testenv.StartRedis(t, testenv.RedisOptions{}).URL
	a, b := site.Start(), elsewhere.Start()
	createPosts(a, "1", "2", "3")
	await(t, "the other server to follow", func() bool { return titles(b) == "3 2 1" })
	awaitCached(a)
	awaitCached(b)

	first := a.Anonymous().Do(`{ posts(first: 1) { liveToken pageInfo { endCursor } } }`, nil).Get("posts")
	mutate(b.Admin(), `deletePost(id: %q)`, postID("2"))
	rest := b.Anonymous().Do(`query($after: String) { posts(after: $after) { nodes { key } } }`, apptest.Vars{"after": first.Get("pageInfo.endCursor").Str})
	assert.Equal(t, []string{"1"}, apptest.Strings(rest.Get("posts.nodes.#.key")))
	for _, s := range []*apptest.Server{a, b} {
		sub := s.Anonymous().Subscribe(apptest.WebSocket, `subscription($since: String!) { postsChanged(since: $since) { removedId } }`,
			apptest.Vars{"since": first.Get("liveToken").Str})
		assert.Equal(t, postID("2"), sub.Next().Get("removedId").Str)
		assert.Equal(t, "3 1", titles(s))
		s.Check()
	}
}

func TestTwoDatabasesShareARedisAndLeaveOtherKeysAlone(t *testing.T) {
	t.Parallel()
	ctx, redis := t.Context(), testenv.StartRedis(t, testenv.RedisOptions{})
	foreign := []string{"session:1", "mark", "zfeed", "zfeed:other:v1:mark", "zfeed:other:v1:e:EPOCH:f:tp"}
	for _, key := range foreign {
		require.NoError(t, redis.Client.Set(ctx, key, "theirs", 0).Err())
	}
	a, b := siteOn(t, redis).Start(), siteOn(t, redis).Start()
	for name, s := range map[string]*apptest.Server{"a": a, "b": b} {
		mutate(s.Admin(), `createPost(input: {key: "same", title: %q})`, name)
		awaitCached(s)
		s.Settle()
	}
	cached := redis.Client.Keys(ctx, "zfeed:"+b.Store.ID()+":*:e:*").Val()
	require.NotEmpty(t, cached)

	seedPosts(a.Site, 1, "") // makes a drop all that it has cached
	a.Settle()
	assert.EqualValues(t, len(cached), redis.Client.Exists(ctx, cached...).Val())
	assert.Equal(t, "a seed0", titles(a))
	assert.Equal(t, "b", titles(b))
	a.Check()
	b.Check()

	var others []string
	for _, key := range redis.Client.Keys(ctx, "*").Val() {
		if !strings.HasPrefix(key, "zfeed:"+a.Store.ID()+":") && !strings.HasPrefix(key, "zfeed:"+b.Store.ID()+":") {
			others = append(others, key)
			assert.Equal(t, "theirs", redis.Client.Get(ctx, key).Val())
			assert.EqualValues(t, -1, redis.Client.TTL(ctx, key).Val())
		}
	}
	assert.ElementsMatch(t, foreign, others)
}
