package features_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"zfeed/internal/apptest"
	"zfeed/internal/feed"
)

const inbox = `{ viewer { unreadNotificationCount notifications { nodes { comment { body } isRead } } } }`

func TestACommentNotifiesEachOtherAuthorThatItAnswersOnce(t *testing.T) {
	apptest.EachBackend(t, func(_ *testing.T, s *apptest.Server) {
		alice, bob, carol := as(s, "alice"), as(s, "bob"), as(s, "carol")
		post := alice.post("post")
		own := alice.comment(post, "own")
		coldAndWarm(s, func() { alice.gets("0", inbox) })

		both := bob.reply(post, own, "both")
		bob.do(`mutation { updateComment(input: {id: %q, body: "edited"}) { __typename } }`, both)
		bob.vote(post, own)
		alice.gets("1 edited false", inbox)
		alice.gets("0", `mutation { markNotificationsRead { viewer { unreadNotificationCount } } }`)
		deep := carol.reply(post, both, "deep")
		coldAndWarm(s, func() {
			alice.gets("1 deep false edited true", inbox)
			bob.gets("1 deep false", inbox)
			carol.gets("0", inbox)
		})

		bob.do(`mutation { deleteComment(id: %q) { __typename } }`, both)
		alice.gets("1 deep false", inbox)
		carol.do(`mutation { deleteComment(id: %q) { __typename } }`, deep)
		alice.gets("0", inbox)

		s.Import("comments", fmt.Sprintf(`{"id":"c","body":"imported","authorId":"bob","createdAt":"2026-01-01","postId":%q}`, alice.do(`{ posts { nodes { key } } }`)))
		alice.gets("0", inbox)
		s.Check()
	})
}

func TestOnlyTheLatestThousandNotificationsAreKept(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		alice, bob := as(s, "alice"), as(s, "bob")
		post := alice.post("post")
		key := alice.do(`{ posts { nodes { key } } }`)
		var comments, notifications []string
		for i := range 999 {
			comments = append(comments, fmt.Sprintf(`{"id":"%d","body":"%[1]d","createdAt":"2026-01-01","postId":%q}`, i, key))
			notifications = append(notifications, fmt.Sprintf(`{"userId":"alice","commentId":"%d","createdAt":%d}`, i, 1_700_000_000+i))
		}
		s.Import("comments", comments...)
		s.Import("notifications", notifications...)
		const ends = `{ viewer { unreadNotificationCount notifications(first: 1) { totalCount nodes { comment { body } } }
			oldest: notifications(last: 1) { nodes { comment { body } } } } }`
		for dropped, body := range strings.Fields("a b c") {
			bob.comment(post, body)
			coldAndWarm(s, func() { alice.gets(fmt.Sprint("1000 1000 ", body, " ", dropped), ends) })
		}
		alice.do(`mutation { markNotificationsRead { __typename } }`)
		bob.comment(post, "d")
		alice.gets("1 1000 d 3", ends)
		assert.Equal(t, 1000, stored(s, "notifications"))
		s.Check()
	})
}

func TestNotificationsAreMarkedByNameOrUpToOne(t *testing.T) {
	apptest.EachBackend(t, func(_ *testing.T, s *apptest.Server) {
		alice, bob := as(s, "alice"), as(s, "bob")
		post := alice.post("post")
		for body := range strings.FieldsSeq("a b c d") {
			bob.comment(post, body)
		}
		ids := strings.Fields(alice.do(`{ viewer { notifications { nodes { id } } } }`))
		bob.comment(post, "unseen")
		const mark = `mutation { markNotificationsRead(%s) { viewer { unreadNotificationCount } } }`
		alice.gets("5", mark, "ids: []")
		alice.gets("4", mark, fmt.Sprintf(`ids: [%q, "gone"]`, ids[1]))
		bob.gets("0", mark, fmt.Sprintf(`ids: [%q]`, ids[2]))
		bob.fails(feed.NotFound, mark, fmt.Sprintf(`upTo: %q`, ids[0]))
		alice.gets("4 unseen false d false c true b false a false", inbox)
		alice.gets("1", mark, fmt.Sprintf(`upTo: %q`, ids[0]))
		alice.gets("1 unseen false d true c true b true a true", inbox)
	})
}

func TestNotificationsGoWithThePostOfTheirComments(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		alice := as(s, "alice")
		post := alice.post("post")
		key := feed.ParseGlobalID(post).Key
		s.Import("comments", rows(600, `{"id":"%d","body":"spam","createdAt":"2026-01-01","postId":"`+key+`"}`)...)
		s.Import("notifications", rows(600, `{"userId":"alice","commentId":"%d","createdAt":"2026-01-01"}`)...)
		alice.gets("600", `{ viewer { unreadNotificationCount } }`)
		alice.do(`mutation { deletePost(id: %q) { deletedId } }`, post)
		alice.gets("0", inbox)
		assert.Zero(t, stored(s, "notifications"))
	})
}
