// Package paging_test holds pages, walks and the cache to their promises, through HTTP.
package paging_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"zfeed/internal/apptest"
	"zfeed/internal/feed"
	"zfeed/internal/testenv"
)

type (
	vars = apptest.Vars
	keys = []string
)

var allBackends = []apptest.Backend{apptest.Embedded, apptest.SQLiteRedis, apptest.PostgresRedis}

// origin is when the oldest test data was made.
var origin = time.Date(2024, 5, 1, 12, 0, 0, 0, time.UTC)

// unlimited lets any user write as often as a test does, and vote on old posts.
var unlimited = []string{"--vote-window=0", "--max-writes=0"}

// A connection says where to find a feed in the schema.
type connection struct {
	// parent is the field that holds it, with arguments, if it is not at the root.
	parent string
	field  string
	// args are its own, such as the order.
	args string
	// via leads from a node to the record that names it, if that is another.
	via string
	// skipTotal leaves totalCount out.
	skipTotal bool
}

var (
	newPosts = connection{field: "posts", args: "order: NEW"}
	topPosts = connection{field: "posts", args: "order: TOP"}
	hotPosts = connection{field: "posts", args: "order: HOT"}
)

func (c connection) query() string {
	node := "key"
	if c.via != "" {
		node = c.via + " { key }"
	}
	selection := fmt.Sprintf(`page: %s(%s first: $first last: $last after: $after before: $before offset: $offset around: $around) {
		totalCount edges { cursor rank node { %s } } pageInfo { hasPreviousPage hasNextPage startCursor endCursor orderExpired } }`, c.field, c.args, node)
	if c.skipTotal {
		selection = strings.Replace(selection, "totalCount", "", 1)
	}
	if c.parent != "" {
		selection = "parent: " + c.parent + " { " + selection + " }"
	}
	return `query($first: Int $last: Int $after: String $before: String $offset: Int $around: ID) { ` + selection + ` }`
}

// contents is all of a page but its cursors, which are opaque.
type contents struct {
	Keys                 keys
	Ranks                []int
	Total                int
	HasPrevious, HasNext bool
	OrderExpired         bool
}

type page struct {
	contents
	cursors    []string
	start, end string
}

func (c connection) read(client *apptest.Client, args vars) page {
	client.T.Helper()
	data := client.Do(c.query(), args)
	if c.parent != "" {
		data = data.Get("parent")
	}
	return c.parse(data.Get("page"))
}

func (c connection) parse(data gjson.Result) page {
	info := data.Get("pageInfo")
	p := page{
		start: info.Get("startCursor").Str, end: info.Get("endCursor").Str,
		Total: int(data.Get("totalCount").Int()), HasPrevious: info.Get("hasPreviousPage").Bool(), HasNext: info.Get("hasNextPage").Bool(),
		OrderExpired: info.Get("orderExpired").Bool(),
	}
	for _, edge := range data.Get("edges").Array() {
		p.Keys = append(p.Keys, cmp.Or(edge.Get("node.key").Str, edge.Get("node."+c.via+".key").Str))
		p.Ranks, p.cursors = append(p.Ranks, int(edge.Get("rank").Int())), append(p.cursors, edge.Get("cursor").Str)
	}
	return p
}

// walk follows cursors from the head to the end.
func (c connection) walk(client *apptest.Client, size int) keys {
	client.T.Helper()
	return c.walkFrom(client, size, "")
}

func (c connection) walkFrom(client *apptest.Client, size int, cursor string) (all keys) {
	client.T.Helper()
	for {
		p := c.read(client, vars{"first": size, "after": cursor})
		if all, cursor = append(all, p.Keys...), p.end; !p.HasNext {
			return all
		}
		require.Less(client.T, len(all), 10_000, "the walk does not end")
	}
}

// walkBack follows cursors from the end to the head, and returns the keys in the feed's order.
func (c connection) walkBack(client *apptest.Client, size int) (all keys) {
	client.T.Helper()
	for cursor := ""; ; {
		p := c.read(client, vars{"last": size, "before": cursor})
		if all, cursor = append(p.Keys, all...), p.start; !p.HasPrevious {
			return all
		}
		require.Less(client.T, len(all), 10_000, "the walk does not end")
	}
}

// row is one line of an import.
func row(fields vars) string {
	line, _ := json.Marshal(fields)
	return string(line)
}

func postID(key string) string { return apptest.ID(feed.KindPost, key) }

const (
	createPostMutation = `mutation($input: CreatePostInput!) { createPost(input: $input) { post { id } } }`
	deletePostMutation = `mutation($id: ID!) { deletePost(id: $id) { deletedId } }`
	voteMutation       = `mutation($id: ID!) { vote(subjectId: $id) { subject { voteCount } } }`
	unvoteMutation     = `mutation($id: ID!) { unvote(subjectId: $id) { subject { voteCount } } }`
)

func createPost(s *apptest.Server, key string) {
	s.T.Helper()
	s.Admin().Do(createPostMutation, vars{"input": vars{"key": key, "title": key}})
}

func deletePost(s *apptest.Server, key string) {
	s.T.Helper()
	s.Admin().Do(deletePostMutation, vars{"id": postID(key)})
}

// importFive makes the posts A to E, a step apart in time. They are in that order by time and by votes.
func importFive(s *apptest.Server) {
	s.T.Helper()
	var rows []string
	for i, key := range letters("ABCDE") {
		rows = append(rows, row(vars{"id": key, "title": key, "authorId": "alice", "voteCount": 5 - i, "createdAt": origin.Add(-time.Duration(i) * time.Minute)}))
	}
	s.Import("posts", rows...)
}

func letters(text string) keys { return strings.Split(text, "") }

// reads counts the server's reads of pages or records by their result.
func reads(s *apptest.Server, kind, result string) int {
	s.T.Helper()
	return int(s.Metric(fmt.Sprintf(`zfeed_cache_reads_total{kind=%q,result=%q}`, kind, result)))
}

// pagesFromSQL counts the pages that the cache did not answer.
func pagesFromSQL(s *apptest.Server) int {
	s.T.Helper()
	return reads(s, "page", "miss") + reads(s, "page", "fallback")
}

// warm repeats read until the cache answers all its pages.
func warm(s *apptest.Server, read func()) {
	s.T.Helper()
	for deadline := time.Now().Add(20 * time.Second); ; {
		before := pagesFromSQL(s)
		read()
		if s.Settle(); pagesFromSQL(s) == before {
			return
		}
		require.True(s.T, time.Now().Before(deadline), "the cache never answered")
	}
}

// patient keeps a busy test machine, or a held request, from looking like a Redis that is down.
const patient = "?read_timeout=20s&write_timeout=20s&dial_timeout=20s&pool_timeout=20s"

// newSite is apptest.NewSite for tests that count on Redis answering.
func newSite(t *testing.T, backend apptest.Backend) *apptest.Site {
	t.Helper()
	site := apptest.NewSite(t, backend)
	if site.Redis != nil {
		site.RedisURL += patient
	}
	return site
}

// proxyRedis puts a proxy between the site's servers and its Redis.
func proxyRedis(site *apptest.Site) *testenv.Proxy {
	site.T.Helper()
	proxy := testenv.StartProxy(site.T, site.RedisURL)
	site.RedisURL = proxy.URL
	return proxy
}

// Patterns of Redis keys.
const (
	feedKeys   = "zfeed:*:e:*:f:*"
	recordKeys = "zfeed:*:e:*:r:*"
	markKey    = "zfeed:*:mark"
	everyKey   = "*"
)

func findKeys(t testing.TB, client *redis.Client, pattern string) []string {
	t.Helper()
	found, err := client.Keys(t.Context(), pattern).Result()
	require.NoError(t, err)
	return found
}

// evict deletes the matching keys, and returns how many there were.
func evict(t testing.TB, client *redis.Client, pattern string) int {
	t.Helper()
	found := findKeys(t, client, pattern)
	if len(found) > 0 {
		require.NoError(t, client.Del(t.Context(), found...).Err())
	}
	return len(found)
}
