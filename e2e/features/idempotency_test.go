package features_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/apptest"
	"zfeed/internal/feed"
)

func TestAnIdempotencyKeyCreatesOncePerUserUnderConcurrentRepeats(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		admin := asAdmin(s)
		post, channel := admin.post("post"), admin.channel("show", true, "alice", "bob")
		repeats := slices.Repeat([]caller{as(s, "alice"), as(s.Start(), "alice")}, 6)
		for _, mutation := range []string{
			`createPost(input: {title: "t", idempotencyKey: "once"}) { post { id } }`,
			fmt.Sprintf(`createComment(input: {subjectId: %q, body: "b", idempotencyKey: "once"}) { comment { id } }`, post),
			fmt.Sprintf(`createVideo(input: {channelId: %q, url: "https://example.com", idempotencyKey: "once"}) { video { id } }`, channel),
		} {
			ids := slices.Compact(together(repeats, `mutation { %s }`, mutation))
			require.Len(t, ids, 1, mutation)
			assert.NotEqual(t, ids[0], as(s, "bob").do(`mutation { %s }`, mutation))
		}
		admin.gets("3 2 2 2", `{ posts { totalCount } videos { totalCount } node(id: %q) { ... on Post { commentCount } } viewer { unreadNotificationCount } }`, post)
		s.Check()
	})
}

func TestAnIdempotencyKeyHoldsForAWeekFromItsFirstSuccess(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		alice := as(s, "alice")
		const create = `mutation { createPost(input: {title: %q, idempotencyKey: "once"}) { post { title } } }`
		alice.fails(feed.BadUserInput, create, " ")
		alice.gets("first", create, "first")

		s.Clock.Advance(7*24*time.Hour - time.Hour)
		require.NoError(t, s.Service.Sweep(t.Context()))
		alice.gets("first", create, "second")
		alice.do(`mutation { deletePost(id: %q) { deletedId } }`, alice.do(`{ posts { nodes { id } } }`))
		alice.fails(feed.NotFound, create, "third")

		s.Clock.Advance(2 * time.Hour)
		require.NoError(t, s.Service.Sweep(t.Context()))
		alice.gets("fourth", create, "fourth")
	})
}
