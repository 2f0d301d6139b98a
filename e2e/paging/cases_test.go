package paging_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/apptest"
	"zfeed/internal/feed"
)

// importTied makes posts of one instant, and returns their keys in the feed's order.
func importTied(s *apptest.Server, count int) (all keys) {
	for i := range count {
		all = append(all, fmt.Sprint(i+1))
	}
	s.Import("posts", rowsOf(all, func(key string) vars { return vars{"id": key, "title": "t", "createdAt": origin} })...)
	slices.Sort(all)
	slices.Reverse(all)
	return all
}

// cursorsOf reads a short feed, and leaves it cached.
func cursorsOf(s *apptest.Server, c connection) map[string]string {
	cursors := map[string]string{}
	p := c.read(s.Anonymous(), nil)
	for i, key := range p.Keys {
		cursors[key] = p.cursors[i]
	}
	s.Settle()
	return cursors
}

func TestPostsOfOneInstantAreWalkedOnceInOneOrder(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		want := importTied(s, 25)
		for _, size := range []int{1, 2, 7} {
			assert.Equal(t, want, newPosts.walk(s.Anonymous(), size))
			assert.Equal(t, want, newPosts.walkBack(s.Anonymous(), size))
		}
	})
}

func TestRedisAndSQLOrderALongTieAlike(t *testing.T) {
	t.Parallel()
	for _, backend := range []apptest.Backend{apptest.SQLiteRedis, apptest.PostgresRedis} {
		t.Run(backend.Name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, backend).Start()
			want := importTied(s, 1000)
			walk := func() { require.Equal(t, want, newPosts.walk(s.Anonymous(), 97)) }
			warm(s, walk)

			s.Redis.Stop()
			hits := reads(s, "page", "hit")
			walk()
			require.Equal(t, hits, reads(s, "page", "hit"))
		})
	}
}

func TestAPageResumesAfterADeletedAnchor(t *testing.T) {
	for name, fill := range map[string]func(*apptest.Server) keys{
		"distinct times": func(s *apptest.Server) keys { importFive(s); return letters("ABCDE") },
		"short tie":      func(s *apptest.Server) keys { return importTied(s, 5) },
		"long tie":       func(s *apptest.Server) keys { return importTied(s, 40) },
	} {
		t.Run(name, func(t *testing.T) {
			apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
				all := fill(s)
				first := newPosts.read(s.Anonymous(), vars{"first": 2})
				s.Settle()
				deletePost(s, all[1])
				require.Equal(t, all[2:4], newPosts.read(s.Anonymous(), vars{"first": 2, "after": first.end}).Keys)
			})
		})
	}
}

func TestArgumentsCutThePageThatRelaySpecifies(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		importFive(s)
		c := cursorsOf(s, newPosts)
		for _, test := range []struct {
			args                 vars
			want                 string
			hasPrevious, hasNext bool
		}{
			{vars{"first": 1, "after": c["A"]}, "B", true, true},
			{vars{"last": 1, "before": c["E"]}, "D", true, true},
			{vars{"first": 0}, "", false, true},
			{vars{"last": 0}, "", true, false},
			{vars{"first": 2, "before": c["E"]}, "AB", false, true},
			{vars{"last": 2, "after": c["A"]}, "DE", true, false},
			{vars{"last": 2, "before": c["E"]}, "CD", true, true},
			{vars{"first": 3, "after": c["A"], "before": c["E"]}, "BCD", true, false},
			{vars{"first": 5, "before": c["A"]}, "", false, false},
			{vars{"first": 5, "after": c["E"]}, "", true, false},
			{vars{"after": c["D"], "before": c["B"]}, "", true, false},
		} {
			want := contents{Total: 5, HasPrevious: test.hasPrevious, HasNext: test.hasNext}
			for _, key := range test.want {
				want.Keys, want.Ranks = append(want.Keys, string(key)), append(want.Ranks, int(key-'A')+1)
			}
			info := s.Anonymous().Do(newPosts.query(), test.args).Get("page")
			assert.Equal(t, want, newPosts.parse(info).contents, test.args)
			if test.want == "" {
				assert.Equal(t, "[null,null]", info.Get("[pageInfo.startCursor,pageInfo.endCursor]").Raw, test.args)
			}
		}
		for _, args := range []vars{{"first": -1}, {"first": 101}, {"last": -1}, {"last": 101}, {"offset": -1}} {
			assert.Equal(t, "BAD_USER_INPUT", s.Anonymous().Send(newPosts.query(), args).Code(), args)
		}
	})
}

func TestADamagedOrForeignCursorIsRefused(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		importFive(s)
		good := cursorsOf(s, newPosts)["B"]
		for name, cursor := range map[string]string{
			"truncated":     good[:len(good)-3],
			"random base64": "c29tZSBvdGhlciBieXRlcw",
			"another order": cursorsOf(s, topPosts)["B"],
			"another feed":  cursorsOf(s, connection{parent: `user(key: "alice")`, field: "posts"})["B"],
		} {
			for _, argument := range []string{"after", "before"} {
				assert.Equal(t, "BAD_CURSOR", s.Anonymous().Send(newPosts.query(), vars{argument: cursor}).Code(), name)
			}
		}
	})
}

func TestACreatedEdgeHasTheCursorThatAQueryGives(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		importFive(s)
		cursor := s.Admin().Do(`mutation { createPost(input: {key: "N", title: "N"}) { edge { cursor } } }`, nil).Get("createPost.edge.cursor").Str
		require.Equal(t, cursorsOf(s, newPosts)["N"], cursor)
		require.Equal(t, letters("A"), newPosts.read(s.Anonymous(), vars{"first": 1, "after": cursor}).Keys)
	})
}

func TestRecordsOfDifferentKindsCanShareAKey(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		s.Import("posts", row(vars{"id": "1", "title": "t", "createdAt": origin}))
		s.Import("comments", row(vars{"id": "1", "body": "b", "postId": "1", "createdAt": origin}))
		importVideos(s, keys{"1"})
		for range 2 {
			ids := s.Anonymous().Do(`{ Post: post(key: "1") { id } Comment: comment(key: "1") { id } Video: video(key: "1") { id } }`, nil)
			for _, kind := range []string{"Post", "Comment", "Video"} {
				node := s.Anonymous().Do(`query($id: ID!) { node(id: $id) { __typename } }`, vars{"id": ids.Get(kind + ".id").Str})
				assert.Equal(t, kind, node.Get("node.__typename").Str)
			}
			s.Settle()
		}
	})
}

func TestAWalkKeepsItsOrderWhileCountsStayLive(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		s.Import("posts", rowsOf(letters("ABCDE"), func(key string) vars { return vars{"id": key, "title": "t", "createdAt": origin} })...)
		for i, key := range letters("ABCDE") {
			castVotes(s, key, 5-i)
		}
		first := topPosts.read(s.Anonymous(), vars{"first": 2})
		require.Equal(t, letters("AB"), first.Keys)
		s.Settle()

		castVotes(s, "E", 9)
		for i := range 5 {
			s.As(fmt.Sprint("voter", i)).Do(unvoteMutation, vars{"id": postID("A")})
		}
		rest := s.Anonymous().Do(`query($after: String) { posts(order: TOP, after: $after) { nodes { key voteCount } } }`, vars{"after": first.end})
		require.JSONEq(t, `[{"key":"C","voteCount":3},{"key":"D","voteCount":2},{"key":"E","voteCount":9}]`, rest.Get("posts.nodes").Raw)
		require.Equal(t, letters("EBCDA"), topPosts.walk(s.Anonymous(), 2))
	}, unlimited...)
}

func TestARewatchedVideoIsListedOnceAtTheHead(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		importVideos(s, keys{"V1", "V2", "V3"})
		client, history := s.As(watcher), connection{parent: "viewer", field: "watchHistory", via: "video"}
		for _, video := range []string{"V1", "V2", "V3", "V1"} {
			client.Do(`mutation($id: ID!) { recordWatch(input: {videoId: $id}) { __typename } }`, vars{"id": apptest.ID(feed.KindVideo, video)})
		}
		require.Equal(t, keys{"V1", "V3", "V2"}, history.walk(client, 2))
		require.Equal(t, 3, history.read(client, nil).Total)
	})
}
