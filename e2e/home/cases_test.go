package home_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"zfeed/internal/apptest"
	"zfeed/internal/feed"
)

func TestAFollowBringsItsPastAndAnUnfollowTakesOnlyWhatNothingElseBrings(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		alice, bob, carol := s.As("alice"), s.As("bob"), s.As("carol")
		assert.Empty(t, posts.keys(alice))
		plain, both, tagged, own := post(bob), post(bob, "Go", "sql"), post(carol, "go"), post(alice, "go")
		assert.Equal(t, []string{own}, posts.keys(alice))

		follow(alice, userID("bob"), tagID("go"), tagID("sql"))
		assert.Equal(t, []string{own, tagged, both, plain}, posts.keys(alice))
		mutate(alice, `unfollow(subjectId: %q)`, userID("bob"))
		assert.Equal(t, []string{own, tagged, both}, posts.keys(alice))
		mutate(alice, `blockUser(userId: %q)`, userID("carol"))
		assert.Equal(t, []string{own, both}, posts.keys(alice))
		assert.EqualValues(t, 2, posts.page(alice, "first: 0").Get("totalCount").Int())
	})
}

func TestAPageIsFullHoweverManyPostsOfABlockedUserLieInIt(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		alice, bob := s.As("alice"), s.As("bob")
		older, newer := post(bob, "go"), post(bob, "go")
		var flood []string
		for i := range 600 {
			flood = append(flood, fmt.Sprintf(`{"id": "x%d", "title": "T", "authorId": "loud", "tags": ["go"], "createdAt": %q}`, i, time.Now().Format(time.RFC3339Nano)))
		}
		s.Import("posts", flood...)
		follow(alice, tagID("go"))
		mutate(alice, `blockUser(userId: %q)`, userID("loud"))

		page := posts.page(alice, "first: 2")
		assert.Equal(t, []string{newer, older}, keysOf(page))
		assert.Equal(t, `[2,false,false]`, page.Get("[totalCount,pageInfo.hasNextPage,pageInfo.hasPreviousPage]").Raw)
	})
}

func TestAHomeCursorAndTokenServeOnlyTheirOwner(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		post(s.As("alice"))
		page := posts.page(s.As("alice"), "first: 1")
		for _, other := range []*apptest.Client{s.As("bob"), s.Admin(), s.Anonymous()} {
			expectEnd(t, posts.resume(other, page.Get("liveToken").Str), "NOT_FOUND")
		}
		reply := s.As("bob").Send(`query($at: String) { viewer { homePosts(after: $at) { nodes { id } } } }`,
			apptest.Vars{"at": page.Get("pageInfo.endCursor").Str})
		assert.Equal(t, "BAD_CURSOR", reply.Code())
	})
}

func TestEachChangeToHomeIsOneEventLiveAndInReplay(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		alice, bob, carol, loud := s.As("alice"), s.As("bob"), s.As("carol"), s.As("loud")
		post(bob, "go", "sql")
		post(loud)
		follow(alice, userID("bob"), tagID("go"), tagID("sql"))
		mutate(alice, `blockUser(userId: %q)`, userID("loud"))
		token := posts.token(alice)
		live := posts.resume(alice, token)

		thrice := post(bob, "go", "sql")
		post(carol, "other")
		mutate(bob, `vote(subjectId: %q)`, postID(post(loud, "go")))
		wandering := post(carol, "go")
		mutate(carol, `updatePost(input: {id: %q, tags: ["sql"]})`, postID(wandering))
		mutate(carol, `updatePost(input: {id: %q, tags: ["other"]})`, postID(wandering))
		last := post(alice)

		for _, sub := range []*apptest.Subscription{live, posts.resume(s.Start().As("alice"), token)} {
			assert.Equal(t, `[1,2]`, expectAdded(t, sub, thrice).Get("[addedEdges.0.rank,totalCount]").Raw)
			assert.Equal(t, `[1,3]`, expectAdded(t, sub, wandering).Get("[addedEdges.0.rank,totalCount]").Raw)
			expect(t, sub, "UPDATED")
			assert.Equal(t, fmt.Sprintf(`[%q,2]`, postID(wandering)), expect(t, sub, "REMOVED").Get("[removedId,totalCount]").Raw)
			expectAdded(t, sub, last)
		}
	})
}

func TestAChangeOfFollowsOrBlocksResetsAndTheStreamGoesOn(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		alice, bob := s.As("alice"), s.As("bob")
		post(bob, "go")
		sub := posts.subscribe(alice)
		for _, step := range []struct {
			mutation, id string
			bobShows     bool
		}{
			{"follow(subjectId: %q)", userID("bob"), true},
			{"unfollow(subjectId: %q)", userID("bob"), false},
			{"follow(subjectId: %q)", tagID("go"), true},
			{"blockUser(userId: %q)", userID("bob"), false},
			{"unblockUser(userId: %q)", userID("bob"), true},
		} {
			before := posts.token(alice)
			mutate(alice, step.mutation, step.id)
			reset := expect(t, sub, "RESET")
			assert.EqualValues(t, len(posts.keys(alice)), reset.Get("totalCount").Int())
			expect(t, posts.resume(alice, before), "RESET")

			his, hers := post(bob, "go"), post(alice)
			for _, sub := range []*apptest.Subscription{sub, posts.resume(alice, reset.Get("liveToken").Str)} {
				if step.bobShows {
					expectAdded(t, sub, his)
				}
				expectAdded(t, sub, hers)
			}
		}
	})
}

func TestAChannelLeavesHomeTheMomentThatTheViewerMayNotSeeIt(t *testing.T) {
	for name, shutOut := range map[string]struct {
		public   bool
		mutation string
	}{
		"removed as a member": {false, `removeChannelMember(channelId: %q, userKey: "alice")`},
		"made private":        {true, `updateChannel(input: {id: %q, isPublic: false})`},
		"deleted":             {true, `deleteChannel(id: %q)`},
	} {
		t.Run(name, func(t *testing.T) {
			apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
				alice, admin := s.As("alice"), s.Admin()
				club, open := apptest.ID(feed.KindChannel, "club"), apptest.ID(feed.KindChannel, "open")
				upload := func(channel, key string) {
					mutate(admin, `createVideo(input: {key: %q, channelId: %q, url: "https://example.com/v"})`, key, channel)
				}
				mutate(admin, `createChannel(input: {key: "club", name: "Club", isPublic: %t})`, shutOut.public)
				mutate(admin, `createChannel(input: {key: "open", name: "Open", isPublic: true})`)
				if !shutOut.public {
					mutate(admin, `addChannelMember(channelId: %q, userKey: "alice")`, club)
				}
				upload(open, "a")
				follow(alice, club, open)
				token := videos.token(alice)
				sub := videos.resume(alice, token)
				upload(club, "b")
				expectAdded(t, sub, "b")
				assert.Equal(t, []string{"b", "a"}, videos.keys(alice))

				mutate(admin, shutOut.mutation, club)
				assert.Equal(t, []string{"a"}, videos.keys(alice))
				assert.EqualValues(t, 1, expect(t, sub, "RESET").Get("totalCount").Int())
				expect(t, videos.resume(alice, token), "RESET")
				upload(open, "c")
				event := sub.Next()
				for event.Get("kind").Str == "RESET" { // the follow itself may be put away in a later commit
					event = sub.Next()
				}
				assert.Equal(t, `["c",2]`, event.Get("[addedEdges.0.node.key,totalCount]").Raw)
			})
		})
	}
}

func TestAPostThatMovesBetweenFollowedTagsKeepsItsPlaceInAWalk(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		alice, bob := s.As("alice"), s.As("bob")
		last, moving, first := post(bob, "go"), post(bob, "go"), post(bob, "sql")
		follow(alice, tagID("go"), tagID("sql"))
		after := posts.page(alice, "order: TOP, first: 1")
		assert.Equal(t, []string{first}, keysOf(after))

		mutate(alice, `vote(subjectId: %q)`, postID(moving))
		mutate(bob, `updatePost(input: {id: %q, tags: ["sql"]})`, postID(moving))
		mutate(bob, `updatePost(input: {id: %q, tags: ["sql"]})`, postID(post(bob, "go")))
		rest := posts.page(alice, fmt.Sprintf("order: TOP, after: %q", after.Get("pageInfo.endCursor").Str))
		assert.Equal(t, []string{moving, last}, keysOf(rest))
	})
}

func TestAFrozenWalkKeepsAPostThatALargeImportMovesBetweenFollowedTags(t *testing.T) {
	t.Parallel()
	s := apptest.NewSite(t, apptest.Embedded).Start()
	const row = `{"id": %q, "title": "T", "tags": [%q], "voteCount": %d, "createdAt": "2026-01-01"}`
	s.Import("posts", fmt.Sprintf(row, "first", "go", 3), fmt.Sprintf(row, "moved", "go", 2), fmt.Sprintf(row, "last", "sql", 1))
	alice := s.As("alice")
	follow(alice, tagID("go"), tagID("sql"))
	cursor := posts.page(alice, "order: TOP, first: 1").Get("pageInfo.endCursor").Str

	rows := []string{fmt.Sprintf(row, "moved", "sql", 2)}
	for i := range 5000 {
		rows = append(rows, fmt.Sprintf(`{"id": "%d", "title": "T", "createdAt": "2026-01-01"}`, i))
	}
	s.Import("posts", rows...)
	assert.Equal(t, []string{"moved", "last"}, keysOf(posts.page(alice, fmt.Sprintf("order: TOP, first: 5, after: %q", cursor))))
}

func TestAFrozenWalkGoesOnWhenThousandsOfPostsMoveBetweenFollowedTags(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		const count = 2100
		tagAll := func(tag string) {
			rows := make([]string, count)
			for i := range rows {
				rows[i] = fmt.Sprintf(`{"id": "%04d", "title": "T", "tags": [%q], "createdAt": "2026-01-01"}`, i, tag)
			}
			s.Import("posts", rows...)
		}
		tagAll("go")
		post(s.As("bob"), "sql")
		alice := s.As("alice")
		follow(alice, tagID("go"), tagID("sql"))
		cursor := posts.page(alice, "order: HOT, first: 2").Get("pageInfo.endCursor").Str
		tagAll("sql")
		assert.Equal(t, []string{"2098", "2097"}, keysOf(posts.page(alice, fmt.Sprintf("order: HOT, first: 2, after: %q", cursor))))
	})
}
