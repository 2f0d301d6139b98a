package faults_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"zfeed/internal/apptest"
	"zfeed/internal/feed"
	"zfeed/internal/testenv"
)

const (
	pageHits      = `zfeed_cache_reads_total{kind="page",result="hit"}`
	pageFallbacks = `zfeed_cache_reads_total{kind="page",result="fallback"}`
	redisUp       = "zfeed_redis_up"
)

// siteOn makes a site on PostgreSQL and the given Redis.
func siteOn(t *testing.T, redis *testenv.Redis) *apptest.Site {
	site := apptest.NewSite(t, apptest.Backend{Postgres: true})
	site.Redis, site.RedisURL = redis, redis.URL
	return site
}

func postID(key string) string { return apptest.ID(feed.KindPost, key) }

func mutate(c *apptest.Client, format string, args ...any) {
	c.T.Helper()
	c.Do("mutation { "+fmt.Sprintf(format, args...)+" { __typename } }", nil)
}

func createPosts(s *apptest.Server, keys ...string) {
	s.T.Helper()
	for _, key := range keys {
		mutate(s.Admin(), `createPost(input: {key: %q, title: %[1]q})`, key)
	}
}

const frontPage = `{ posts { nodes { title author { name } } } }`

// titles returns those of the newest posts, joined by spaces.
func titles(s *apptest.Server) string {
	s.T.Helper()
	return strings.Join(apptest.Strings(s.Anonymous().Do(frontPage, nil).Get("posts.nodes.#.title")), " ")
}

// awaitCached reads the front page until Redis answers it.
func awaitCached(s *apptest.Server) {
	s.T.Helper()
	hits := s.Metric(pageHits)
	await(s.T, "Redis to answer reads", func() bool {
		titles(s)
		return s.Metric(pageHits) > hits && s.Metric(redisUp) == 1
	})
}

// seedPosts imports posts "seed0", "seed1" and so on, in ties of forty.
func seedPosts(site *apptest.Site, count int, content string) {
	site.T.Helper()
	var lines strings.Builder
	start := time.Now().Add(-time.Hour)
	for i := range count {
		createdAt := start.Add(time.Duration(i/40) * time.Second).Format(time.RFC3339)
		fmt.Fprintf(&lines, `{"id": "seed%d", "title": "seed%[1]d", "content": %q, "createdAt": %q}`+"\n", i, content, createdAt)
	}
	code, output := site.Run(lines.String(), "import", "posts", "-")
	require.Zero(site.T, code, output)
}

// walk follows cursors to the end of the posts, and returns their keys. Each page may come from another server.
func walk(order string, size int, read func(query string, vars apptest.Vars) (apptest.Reply, bool)) (keys []string, finished bool) {
	vars := apptest.Vars{"order": order, "size": size}
	for {
		reply, ok := read(`query($order: PostOrder, $size: Int, $after: String) {
			posts(order: $order, first: $size, after: $after) { nodes { key } pageInfo { hasNextPage endCursor } } }`, vars)
		page := reply.Get("data.posts")
		keys = append(keys, apptest.Strings(page.Get("nodes.#.key"))...)
		if !ok || !page.Get("pageInfo.hasNextPage").Bool() {
			return keys, ok
		}
		vars["after"] = page.Get("pageInfo.endCursor").Str
	}
}

func walkOn(s *apptest.Server, order string) []string {
	s.T.Helper()
	keys, _ := walk(order, 100, func(query string, vars apptest.Vars) (apptest.Reply, bool) {
		reply := s.Anonymous().Send(query, vars)
		require.Empty(s.T, reply.Code(), reply.Raw)
		return reply, true
	})
	return keys
}

func get(s *apptest.Server, path string) (status int, body string) {
	s.T.Helper()
	response, err := http.Get(s.URL + path)
	require.NoError(s.T, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(s.T, err)
	return response.StatusCode, string(text)
}

func awaitReadiness(s *apptest.Server, want int) {
	s.T.Helper()
	await(s.T, fmt.Sprint("/readyz to answer ", want), func() bool {
		status, _ := get(s, "/readyz")
		return status == want
	})
}
