package features_test

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/apptest"
	"zfeed/internal/feed"
	"zfeed/internal/ledger"
	"zfeed/internal/store"
)

// stall makes a change as a server would that died right after its commit: its jobs are stored, and untouched.
// They are marked as failed for an hour, so that the test can look at the site meanwhile.
func stall(s *apptest.Server, change func(*store.Tx)) {
	s.T.Helper()
	require.NoError(s.T, s.Store.Write(s.T.Context(), func(tx *store.Tx) error {
		change(tx)
		for _, job := range tx.Jobs() {
			job.Failures, job.DueAt = 1, job.DueAt.Add(time.Hour)
			tx.Put(job)
		}
		return nil
	}))
	s.Settle()
	require.Positive(s.T, s.Metric(`zfeed_jobs_failed{queue="ledger"}`))
	s.Check()
}

// finishElsewhere stops a server, and returns another once it has finished the jobs.
func finishElsewhere(s *apptest.Server) *apptest.Server {
	s.T.Helper()
	require.NoError(s.T, s.Close())
	s.Clock.Advance(time.Hour)
	s = s.Start()
	awaitJobs(s)
	return s
}

func awaitJobs(s *apptest.Server) {
	s.T.Helper()
	require.Eventually(s.T, func() bool {
		pending, _, err := s.Store.CountJobs(s.T.Context(), feed.LedgerQueue)
		return err == nil && pending == 0
	}, 2*time.Minute, 20*time.Millisecond)
	s.Settle()
	s.Check()
}

// many is more records than one write takes on.
const many = 600

func TestALargeDeleteIsOutOfSightAtOnceAndFinishesOnAnyServer(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		s.Import("posts", `{"id":"p","title":"t","authorId":"alice","createdAt":"2026-01-01"}`)
		s.Import("comments", rows(many, `{"id":"%d","postId":"p","body":"b","authorId":"bob","createdAt":"2026-01-01","voteCount":1}`)...)
		s.Import("products", `{"id":"mug","name":"n"}`)
		s.Import("votes", slices.Concat(
			rows(many, `{"userId":"u%d","postId":"p"}`), rows(many, `{"userId":"u%d","commentId":"7"}`), rows(many, `{"userId":"u%d","productId":"mug"}`))...)
		const seen = `{ post(key: "p") { key } comment(key: "7") { key } product(key: "mug") { key }
			comments(first: 1) { nodes { body } } user(key: "bob") { comments(first: 1) { nodes { body } } } }`
		admin := asAdmin(s)
		coldAndWarm(s, func() { admin.gets("p 7 mug b b", seen) })

		stall(s, func(tx *store.Tx) {
			ledger.Delete(tx, feed.KindPost.Ref("p"))
			ledger.Delete(tx, feed.KindProduct.Ref("mug"))
		})
		assert.Equal(t, 2.0, s.Metric(`zfeed_jobs_pending{queue="ledger"}`))
		admin.gets("null null null", seen)
		admin.fails(feed.NotFound, vote, apptest.ID(feed.KindComment, "7"))
		const again = `mutation { createPost(input: {key: "p", title: "again"}) { post { voteCount commentCount comments { totalCount } } } }`
		admin.fails(feed.Conflict, again)
		admin.fails(feed.Conflict, `mutation { saveProduct(input: {key: "mug", name: "again"}) { __typename } }`)

		s = finishElsewhere(s)
		asAdmin(s).gets("0 0 0", again)
		asAdmin(s).gets("0 0 0", `{ comments { totalCount } user(key: "bob") { karma comments { totalCount } } }`)
		assert.Zero(t, stored(s, "votes"))
	})
}

func TestAJobThatHasGoneOnForLongEndsLikeAShortOne(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		s.Import("posts", `{"id":"p","title":"t","createdAt":"2026-01-01"}`)
		s.Import("comments", rows(3*many, `{"id":"%d","postId":"p","body":"b","authorId":"bob","createdAt":"2026-01-01"}`)...)
		s.Import("votes", rows(many, `{"userId":"carol","commentId":"%d"}`)...)
		const counts = `{ comments { totalCount } user(key: "bob") { karma comments { totalCount } } }`
		coldAndWarm(s, func() { asAdmin(s).gets("1800 600 1800", counts) })
		stall(s, func(tx *store.Tx) { ledger.Delete(tx, feed.KindPost.Ref("p")) })

		idleSteps := store.ShortSteps // they stand for the first part of a much larger thread
		write := func(ctx context.Context, change func(*store.Tx) error) error {
			if idleSteps--; idleSteps >= 0 {
				return nil
			}
			return s.Store.Write(ctx, change)
		}
		later := func() time.Time { return s.Clock.Now().Add(2 * time.Hour) }
		require.NoError(t, ledger.RunJobs(t.Context(), s.Store, write, later))
		awaitJobs(s)
		asAdmin(s).gets("0 0 0", counts)
		assert.Zero(t, stored(s, "votes"))
	})
}

func TestALargeChannelIsPrivateForTheVeryNextRead(t *testing.T) {
	apptest.EachBackend(t, func(_ *testing.T, s *apptest.Server) {
		channel := asAdmin(s).channel("show", true, "alice")
		s.Import("videos", rows(many, `{"id":"%d","channelId":"show","title":"v","uploadedAt":"2026-01-01"}`)...)
		s.Import("comments", rows(many, `{"id":"%d","videoId":"7","body":"b","authorId":"alice","createdAt":"2026-01-01","voteCount":1}`)...)
		const seen = `{ video(key: "7") { title } comment(key: "7") { body } videos(first: 1) { nodes { title } } comments(first: 1) { nodes { body } } }`
		const counts = `{ videos { totalCount } comments { totalCount } user(key: "alice") { karma } }`
		coldAndWarm(s, func() { asStranger(s).gets("v b v b", seen) })

		stall(s, func(tx *store.Tx) { _ = ledger.Save(tx, &feed.Channel{Key: "show", Name: "show"}) })
		asStranger(s).gets("null null", seen)
		as(s, "bob").fails(feed.NotFound, vote, apptest.ID(feed.KindComment, "7"))
		as(s, "alice").gets("v b", `{ video(key: "7") { title } comment(key: "7") { body } }`)
		asAdmin(s).do(`mutation { addChannelMember(channelId: %q, userKey: "carol") { __typename } }`, channel)
		meanwhile := as(s, "carol").comment(apptest.ID(feed.KindVideo, "8"), "never public")
		asStranger(s).gets("600 null", `{ comments { totalCount } user(key: "carol") { key } }`)

		s = finishElsewhere(s)
		asStranger(s).gets("0 0 0", counts)
		as(s, "carol").do(`mutation { deleteComment(id: %q) { deletedId } }`, meanwhile)
		asAdmin(s).do(`mutation { updateChannel(input: {id: %q, isPublic: true}) { __typename } }`, channel)
		asStranger(s).gets("600 600 600", counts)
		asAdmin(s).do(`mutation { deleteChannel(id: %q) { deletedId } }`, channel)
		asAdmin(s).gets("null null", seen)
		awaitJobs(s)
		asStranger(s).gets("0 0 0", counts)
	})
}

func TestRankingAgainGoesOnAsAJobAndEndsNoWalk(t *testing.T) {
	apptest.EachBackend(t, func(_ *testing.T, s *apptest.Server) {
		var posts []string
		for i := range many {
			posts = append(posts, fmt.Sprintf(`{"id":"%d","title":"t","createdAt":%d,"voteCount":%[1]d}`, i, 1_700_000_000-i))
		}
		s.Import("posts", posts...)
		const page = `{ posts(order: HOT, first: 2, after: %q) { nodes { key } } }`
		cursor := asStranger(s).do(`{ posts(order: HOT, first: 2) { pageInfo { endCursor } } }`)
		require.NoError(s.T, s.Close())

		s = s.Start("--vote-weight=0")
		awaitJobs(s)
		asStranger(s).gets("0 1", page, "")
		asStranger(s).gets("597 596", page, cursor)
	})
}

func TestALongChainOfPlaceholdersGoesWithItsLastReply(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		const depth = 250
		s.Import("posts", `{"id":"p","title":"t","createdAt":"2026-01-01"}`)
		chain := []string{`{"id":"0","postId":"p","body":"b","isDeleted":true,"createdAt":"2026-01-01"}`}
		for i := 1; i <= depth; i++ {
			chain = append(chain, fmt.Sprintf(`{"id":"%d","parentId":"%d","postId":"p","body":"b","isDeleted":%t,"createdAt":"2026-01-01"}`, i, i-1, i < depth))
		}
		s.Import("comments", chain...)
		admin, last := asAdmin(s), apptest.ID(feed.KindComment, strconv.Itoa(depth))
		const listed = `{ post(key: "p") { allComments { totalCount } } }`
		admin.gets("251", listed)
		admin.moderate(last, feed.ActionRemove)
		admin.gets("0", listed)
		admin.moderate(last, feed.ActionApprove)
		admin.gets("251", listed)
		admin.do(`mutation { deleteComment(id: %q) { deletedId } }`, last)
		awaitJobs(s)
		assert.Zero(t, stored(s, "comments"))
	})
}

func TestAnAccountIsGoneAtOnceAndCannotStartAgainUntilItIsErased(t *testing.T) {
	apptest.EachBackend(t, func(_ *testing.T, s *apptest.Server) {
		s.Import("posts", rows(many, `{"id":"%d","title":"t","authorId":"alice","createdAt":"2026-01-01"}`)...)
		stall(s, func(tx *store.Tx) {
			if user := store.Get[feed.User](tx, "alice"); user != nil {
				ledger.DeleteUser(tx, user, feed.KeepContent)
			}
		})
		asAdmin(s).do(`mutation { updatePost(input: {id: %q, title: "edited"}) { __typename } }`, apptest.ID(feed.KindPost, "7"))
		as(s, "bob").gets("null null", `{ user(key: "alice") { key } post(key: "7") { author { key } } }`)
		as(s, "bob").gets("1", `mutation { vote(subjectId: %q) { subject { voteCount } } }`, apptest.ID(feed.KindPost, "7"))
		withToken(s, feed.Actor{Key: "alice"}).fails(feed.Unavailable, `{ viewer { id } }`)
		s.Check()

		s = finishElsewhere(s)
		withToken(s, feed.Actor{Key: "alice"}).gets("0 0 600", `{ viewer { user { karma posts { totalCount } } } posts { totalCount } }`)
	}, "--vote-window=0")
}

func TestAJobThatFailsIsCountedAndHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	s := apptest.NewSite(t, apptest.Embedded).Start("--log-level=error")
	s.Import("products", `{"id":"mug","name":"n"}`)
	s.Import("votes", rows(many, `{"userId":"u%d","productId":"mug"}`)...)
	require.NoError(t, s.Store.Write(t.Context(), func(tx *store.Tx) error {
		tx.Put(&feed.Job{Key: "odd", Queue: feed.LedgerQueue, Task: "unheard of"})
		ledger.Delete(tx, feed.KindProduct.Ref("mug"))
		return nil
	}))
	require.Eventually(t, func() bool {
		return s.Metric(`zfeed_jobs_pending{queue="ledger"}`) == 1 && s.Metric(`zfeed_jobs_failed{queue="ledger"}`) == 1
	}, time.Minute, 50*time.Millisecond)
}

func TestWhatALeaverWantsDeletedIsOutOfSightBeforeTheJobReachesIt(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		s.Import("posts", append(rows(many, `{"id":"%d","title":"t","authorId":"alice","createdAt":"2026-01-01"}`), `{"id":"his","title":"t","createdAt":"2026-01-02"}`)...)
		s.Import("comments", append(rows(many, `{"id":"%d","postId":"his","body":"b","authorId":"alice","createdAt":"2026-01-01"}`),
			`{"id":"answer","postId":"his","parentId":"7","body":"answer","authorId":"bob","createdAt":"2026-01-02"}`)...)
		stall(s, func(tx *store.Tx) {
			if user := store.Get[feed.User](tx, "alice"); user != nil {
				ledger.DeleteUser(tx, user, feed.DeleteContent)
			}
		})
		const seen = `{ post(key: "7") { key } alone: comment(key: "8") { key } answered: comment(key: "7") { isDeleted replies { nodes { body } } } }`
		require.Eventually(t, func() bool { return asStranger(s).do(seen) == "null null true answer" }, time.Minute, 50*time.Millisecond)
		asAdmin(s).fails(feed.NotFound, `mutation { updatePost(input: {id: %q, title: "new"}) { __typename } }`, apptest.ID(feed.KindPost, "7"))

		s = finishElsewhere(s)
		asStranger(s).gets("null null true answer", seen)
		asAdmin(s).fails(feed.NotFound, `mutation { addChannelMember(channelId: %q, userKey: "alice") { __typename } }`, asAdmin(s).channel("show", true))
	})
}

func TestAServerLearnsOfALeaverWhoseJobIsFarDownTheQueue(t *testing.T) {
	apptest.EachBackend(t, func(_ *testing.T, s *apptest.Server) {
		s.Import("posts", rows(many, `{"id":"%d","title":"t","authorId":"alice","createdAt":"2026-01-01"}`)...)
		stall(s, func(tx *store.Tx) {
			for i := range 100 {
				tx.Put(&feed.Job{Key: fmt.Sprint(i), Queue: feed.LedgerQueue, Task: "purge", SubjectRef: feed.KindPost.Ref("gone"), DueAt: tx.Now().Add(-time.Minute)})
			}
			if user := store.Get[feed.User](tx, "alice"); user != nil {
				ledger.DeleteUser(tx, user, feed.DeleteContent)
			}
		})
		asStranger(s.Start()).gets("null", `{ post(key: "7") { key } }`)
	})
}

func TestARemovalOfContentTakesWhatIsDatedAhead(t *testing.T) {
	apptest.EachBackend(t, func(_ *testing.T, s *apptest.Server) {
		ahead := s.Clock.Now().Add(time.Hour).Format(time.RFC3339)
		s.Import("posts", `{"id":"ahead","title":"t","authorId":"alice","createdAt":"`+ahead+`"}`)
		s.Admin().Do(`mutation($id: ID!) { banUser(input: {userId: $id, removeContent: true}) { __typename } }`, map[string]any{"id": feed.KindUser.Ref("alice").GlobalID()})
		asStranger(s).gets("0", `{ posts { totalCount } }`)
	})
}

func TestARemovalOfContentSparesWhatIsWrittenAfterIt(t *testing.T) {
	apptest.EachBackend(t, func(_ *testing.T, s *apptest.Server) {
		s.Import("posts", rows(many, `{"id":"%d","title":"t","authorId":"alice","createdAt":"2026-01-01"}`)...)
		stall(s, func(tx *store.Tx) { ledger.RemoveContent(tx, "alice", nil, true) })
		as(s, "alice").post("later")
		asStranger(finishElsewhere(s)).gets("later", `{ posts { nodes { title } } }`)
	})
}
