package features_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/apptest"
	"zfeed/internal/feed"
)

// largeImport is more rows than are logged one by one.
const largeImport = 5001

func TestNoImportEndsAWalk(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		const posts = 40
		s.Import("posts", rows(posts, `{"id":"%d","title":"t","createdAt":"2026-01-01","voteCount":%[1]d}`)...)
		between := []func(){
			func() { s.Import("products", `{"id":"mug","name":"n"}`) },
			func() { s.Import("posts", `{"id":"0","title":"t","createdAt":"2026-01-01","voteCount":100}`) },
			func() { // each post moves twice within one commit, and the new ones would lead
				s.Import("votes", append(rows(largeImport, `{"userId":"u%d","postId":"1"}`), rows(10, `{"userId":"u0","postId":"%d"}`)...)...)
				s.Import("posts", `{"id":"new","title":"t","createdAt":"2026-01-01","voteCount":5}`)
			},
		}
		var walked, want []string
		for after, page := "", 0; len(walked) < posts; page++ {
			data := s.Anonymous().Do(`query($after: String) { posts(order: HOT, first: 10, after: $after) { nodes { key } pageInfo { endCursor orderExpired } } }`,
				apptest.Vars{"after": after}).Get("posts")
			require.False(t, data.Get("pageInfo.orderExpired").Bool())
			walked, after = append(walked, apptest.Strings(data.Get("nodes.#.key"))...), data.Get("pageInfo.endCursor").Str
			if page < len(between) {
				as(s, "alice").vote(apptest.ID(feed.KindPost, fmt.Sprint(3+page)))
				between[page]()
			}
		}
		for key := posts - 1; key >= 0; key-- {
			want = append(want, fmt.Sprint(key))
		}
		assert.Equal(t, want, walked)
		s.Check()
	}, "--vote-window=0")
}

func TestASmallImportSendsEventsAndALargeOneResetsOnlyWhatItTouches(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		visitor := asStranger(s)
		subscribe := func(list string) *apptest.Subscription {
			return visitor.Subscribe(apptest.SSE, fmt.Sprintf(`subscription { %sChanged(since: %q) { kind totalCount } }`, list, visitor.do(`{ %s { liveToken } }`, list)), nil)
		}
		next := func(events *apptest.Subscription) string { return strings.Join(values(events.Next()), " ") }
		posts, products := subscribe("posts"), subscribe("products")
		s.Import("products", `{"id":"mug","name":"n"}`)
		assert.Equal(t, "ADDED 1", next(products))
		s.Import("products", rows(largeImport, `{"id":"%d","name":"n"}`)...)
		assert.Equal(t, "RESET", products.Next().Get("kind").Str)
		as(s, "alice").post("t")
		assert.Equal(t, "ADDED 1", next(posts))
	})
}

func TestEveryServerShowsAnImportOnceItsCommandHasExited(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		asAdmin(s).video(asAdmin(s).channel("show", true), "clip")
		apart := *s.Site
		apart.RedisURL = ""
		servers := []*apptest.Server{s, apart.Start()}
		const video = `{ video(key: "clip") { key } }`
		for _, server := range servers {
			coldAndWarm(server, func() { asStranger(server).gets("clip", video) })
		}
		code, output := s.Run(`{"id":"show","isPublic":false}`, "import", "channels", "-")
		require.Zero(t, code, output)
		for _, server := range servers {
			asStranger(server).gets("null", video)
		}
	})
}

// With no server running, an import puts off the most: entries, the sizes of lists, and the counts of users and tags.
func TestALargeImportOnItsOwnLeavesEverythingCountedAndSearchable(t *testing.T) {
	t.Parallel()
	site := apptest.NewSite(t, apptest.Embedded)
	var posts []string
	for i := range largeImport {
		posts = append(posts, fmt.Sprintf(`{"id":"%d","title":"word%d","authorId":"u%d","tags":["t%d"],"voteCount":1,"createdAt":"2026-01-01"}`, i, i%1000, i%3, i%2))
	}
	code, output := site.Run(strings.Join(posts, "\n"), "import", "posts", "-")
	require.Zero(t, code, output)
	site.Check()
	data := site.Start().Anonymous().Do(`{ tagged: posts(tag: "t1") { totalCount } found: posts(search: "word0") { totalCount nodes { key author { karma } } } }`, nil)
	assert.EqualValues(t, largeImport/2, data.Get("tagged.totalCount").Int())
	assert.Equal(t, []string{"5000", "4000", "3000", "2000", "1000", "0"}, apptest.Strings(data.Get("found.nodes.#.key")))
	assert.EqualValues(t, largeImport/3, data.Get("found.nodes.0.author.karma").Int())
}
