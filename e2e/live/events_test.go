package live_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/apptest"
	"zfeed/internal/feed"
)

func TestEachSubscriptionReportsAnItemAddedUpdatedAndRemoved(t *testing.T) {
	everywhere(t, func(t *testing.T, s *apptest.Server, transport apptest.Transport) {
		admin, subject, channel := s.Admin(), createPost(s, "subject"), apptest.ID(feed.KindChannel, "open")
		mutate(admin, `createChannel(input: {key: "open", name: "Open", isPublic: true})`)
		for _, c := range []struct {
			list           list
			create, remove string
		}{
			{posts(`tag: "go"`), `createPost(input: {key: "x", title: "X", tags: ["go"]})`, "deletePost"},
			{comments("subject", "order: OLD"), fmt.Sprintf(`createComment(input: {key: "x", subjectId: %q, body: "X"})`, subject), "deleteComment"},
			{videos("open", "order: NEW"), fmt.Sprintf(`createVideo(input: {key: "x", channelId: %q, url: "https://example.com/x"})`, channel), "deleteVideo"},
			{products, `saveProduct(input: {key: "x", name: "X"})`, "deleteProduct"},
		} {
			sub := c.list.subscribe(s.Anonymous(), transport)
			mutate(admin, "%s", c.create)
			added := expectAdded(t, sub, "x")
			assert.JSONEq(t, c.list.fetch(admin).Get("edges").Raw, added.Get("addedEdges").Raw)
			assert.Equal(t, `[null,null,1]`, added.Get("[updatedEdge,removedId,totalCount]").Raw)

			id := added.Get("addedEdges.0.node.id").Str
			mutate(s.As("alice"), `vote(subjectId: %q)`, id)
			updated := expect(t, sub, "UPDATED")
			assert.JSONEq(t, c.list.fetch(admin).Get("edges.0").Raw, updated.Get("updatedEdge").Raw)
			assert.Equal(t, `[[],1,null,1]`, updated.Get("[addedEdges,updatedEdge.node.voteCount,removedId,totalCount]").Raw)

			mutate(admin, `%s(id: %q)`, c.remove, id)
			assert.Equal(t, `[[],null,"`+id+`",0]`, expect(t, sub, "REMOVED").Get("[addedEdges,updatedEdge,removedId,totalCount]").Raw)
		}
	})
}

func TestNotificationsArriveAndChangeLive(t *testing.T) {
	everywhere(t, func(t *testing.T, s *apptest.Server, transport apptest.Transport) {
		alice := s.As("alice")
		post := alice.Do(`mutation { createPost(input: {title: "Mine"}) { post { id } } }`, nil).Get("createPost.post.id").Str
		sub := notifications.subscribe(alice, transport)
		mutate(s.Admin(), `createComment(input: {key: "reply", subjectId: %q, body: "Hello"})`, post)
		assert.Equal(t, `["reply",false]`, expect(t, sub, "ADDED").Get("addedEdges.0.node.[comment.key,isRead]").Raw)
		mutate(alice, `markNotificationsRead`)
		assert.True(t, expect(t, sub, "UPDATED").Get("updatedEdge.node.isRead").Bool())
	})
}

func TestWhatHappensBetweenPageAndSubscriptionIsReplayedWithCurrentData(t *testing.T) {
	everywhere(t, func(t *testing.T, s *apptest.Server, transport apptest.Transport) {
		old := createPost(s, "old")
		token := newPosts.token(s.Anonymous())
		a := createPost(s, "a")
		mutate(s.Admin(), `deletePost(id: %q)`, old)
		mutate(s.Admin(), `updatePost(input: {id: %q, title: "Edited"})`, a)

		sub := newPosts.resume(s.Anonymous(), transport, token)
		createPost(s, "b")
		assert.Equal(t, "Edited", expectAdded(t, sub, "a").Get("addedEdges.0.node.title").Str)
		removed := expect(t, sub, "REMOVED")
		assert.Equal(t, old, removed.Get("removedId").Str)

		elsewhere := newPosts.resume(s.Start().Anonymous(), transport, removed.Get("liveToken").Str)
		for _, sub := range []*apptest.Subscription{sub, elsewhere} {
			expect(t, sub, "UPDATED")
			expectAdded(t, sub, "b")
		}
	})
}

func TestNoEventShowsACountOlderThanItsVote(t *testing.T) {
	everywhere(t, func(t *testing.T, s *apptest.Server, transport apptest.Transport) {
		post := createPost(s, "a")
		sub := newPosts.subscribe(s.Anonymous(), transport)
		for i, voter := range []string{"alice", "bob", "carol"} {
			mutate(s.As(voter), `vote(subjectId: %q)`, post)
			assert.EqualValues(t, i+1, expect(t, sub, "UPDATED").Get("updatedEdge.node.voteCount").Int())
		}
	})
}

func TestATokenReplaysForAnHourAndResetsOnceTheLogIsPruned(t *testing.T) {
	everywhere(t, func(t *testing.T, s *apptest.Server, transport apptest.Transport) {
		token := newPosts.token(s.Anonymous())
		createPost(s, "missed")
		s.Clock.Advance(59 * time.Minute)
		require.NoError(t, s.Service.Sweep(t.Context()))
		expectAdded(t, newPosts.resume(s.Anonymous(), transport, token), "missed")

		s.Clock.Advance(time.Hour)
		require.NoError(t, s.Service.Sweep(t.Context()))
		sub := newPosts.resume(s.Anonymous(), transport, token)
		expect(t, sub, "RESET")
		createPost(s, "next")
		expectAdded(t, sub, "next")
	})
}

func TestAThousandMissedEventsAreReplayedAndOneMoreResets(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		const most, perRequest = 1000, 50
		tooOld := newPosts.token(s.Anonymous())
		createPost(s, "first")
		oldest := newPosts.token(s.Anonymous())
		for from := 0; from < most; from += perRequest {
			var fields strings.Builder
			for i := from; i < from+perRequest; i++ {
				fmt.Fprintf(&fields, `p%d: createPost(input: {key: "%[1]d", title: "T"}) { __typename } `, i)
			}
			s.Admin().Do("mutation {"+fields.String()+"}", nil)
		}
		for _, transport := range apptest.Transports {
			sub := newPosts.resume(s.Anonymous(), transport, oldest)
			for i := range most {
				expectAdded(t, sub, fmt.Sprint(i))
			}
			reset := expect(t, newPosts.resume(s.Anonymous(), transport, tooOld), "RESET")
			assert.EqualValues(t, most+1, reset.Get("totalCount").Int())
		}
	})
}

func TestAWrongOrDamagedTokenIsRefused(t *testing.T) {
	everywhere(t, func(t *testing.T, s *apptest.Server, transport apptest.Transport) {
		createPost(s, "a")
		page := newPosts.fetch(s.Anonymous())
		token := page.Get("liveToken").Str
		altered := []byte(token)
		altered[len(altered)/2] ^= 1
		for _, bad := range []string{
			"", "not a token", token[:len(token)-2], string(altered), token + "AAAA",
			page.Get("edges.0.cursor").Str, products.token(s.Anonymous()), comments("a", "order: NEW").token(s.Anonymous()),
		} {
			expectRefusal(t, newPosts.resume(s.Anonymous(), transport, bad), "BAD_CURSOR")
		}
	})
}

func TestASubscriptionIsCostedAsAQueryIs(t *testing.T) {
	everywhere(t, func(t *testing.T, s *apptest.Server, transport apptest.Transport) {
		costly := newPosts.showing(`comments(first: 100) { nodes { replies(first: 100) { nodes { replies(first: 100) { nodes { id } } } } } }`)
		expectRefusal(t, costly.resume(s.Anonymous(), transport, newPosts.token(s.Anonymous())), "TOO_COMPLEX")
	})
}

func TestCommitsThatSQLHasLostLeaveTheCachesAndSubscribersGoOn(t *testing.T) {
	t.Parallel()
	s := apptest.NewSite(t, apptest.PostgresRedis).Start()
	for _, key := range []string{"a", "b", "c", "d"} {
		createPost(s, key)
	}
	sub := newPosts.subscribe(s.As("alice"), apptest.Transports[0])
	createPost(s, "e")
	expectAdded(t, sub, "e")

	const page = `{ posts { nodes { key } } post(key: "e") { key } }`
	s.Anonymous().Do(page, nil)
	s.Settle()

	operator, err := pgx.Connect(t.Context(), s.DatabaseURL)
	require.NoError(t, err)
	defer operator.Close(t.Context())
	_, err = operator.Exec(t.Context(), `
		DELETE FROM posts WHERE key > 'a';
		DELETE FROM entries WHERE member IN ('b', 'c', 'd', 'e');
		UPDATE state SET head = head - 4, head_stamp = (SELECT stamp FROM changes WHERE position = head - 4);
		DELETE FROM changes WHERE position > (SELECT head FROM state)`)
	require.NoError(t, err)

	expect(t, sub, "RESET")
	assert.JSONEq(t, `{"posts": {"nodes": [{"key": "a"}]}, "post": null}`, s.Anonymous().Do(page, nil).Raw)
	createPost(s, "f")
	expectAdded(t, sub, "f")
}
