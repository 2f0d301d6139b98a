package features_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"zfeed/internal/apptest"
	"zfeed/internal/feed"
)

func TestProductsAreRankedByLikes(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		admin, alice := asAdmin(s), as(s, "alice")
		s.Import("products", `{"id":"lamp","name":"Lamp","price":"12345678901234567.10","voteCount":1}`, `{"id":"duck","name":"Duck"}`)
		mug := admin.product("mug")
		const board = `{ products { edges { rank node { name rank voteCount } } } }`
		coldAndWarm(s, func() { alice.gets("1 Lamp 1 1 2 mug 2 0 3 Duck 3 0", board) })
		alice.gets("12345678901234567.10", `{ product(key: "lamp") { price } }`)

		alice.vote(mug)
		admin.gets("1", `mutation { vote(subjectId: %q) { subject { ... on Product { rank } } } }`, mug)
		const save = `mutation { saveProduct(input: {key: "mug", name: "Mug", %s}) { product { price voteCount } } }`
		admin.gets("19.90 2", save, `price: "19.90"`)
		admin.gets("19.90 2", save, "")
		admin.gets("null 2", save, "price: null")
		alice.gets("1 Mug 1 2 2 Lamp 2 1 3 Duck 3 0", board)

		admin.gets(mug, `mutation { deleteProduct(id: %q) { deletedId } }`, mug)
		alice.gets("1 Lamp 1 1 2 Duck 2 0", board)
		assert.Zero(t, stored(s, "votes"))
		s.Check()
	})
}

func TestUsersAreRankedByTheVotesOnWhatTheyWrote(t *testing.T) {
	apptest.EachBackend(t, func(_ *testing.T, s *apptest.Server) {
		alice, bob := as(s, "alice"), as(s, "bob")
		s.Import("posts", `{"id":"liked","title":"t","authorId":"alice","createdAt":"2026-01-01","voteCount":2}`,
			`{"id":"disliked","title":"t","authorId":"carol","createdAt":"2026-01-01","voteCount":-3}`)
		post := bob.post("post")
		comment := bob.comment(post, "comment")
		const board = `{ users { nodes { key karma rank } } }`
		coldAndWarm(s, func() { alice.gets("alice 2 1 bob 0 2 carol -3 3", board) })

		alice.vote(post, comment)
		as(s, "carol").vote(post, comment)
		alice.gets("bob 4 1 alice 2 2 carol -3 3", board)
		alice.do(unvote, post)
		alice.gets("bob 3 1 alice 2 2 carol -3 3", board)
		bob.do(`mutation { deleteComment(id: %q) { deletedId } }`, comment)
		as(s, "carol").do(`mutation { deletePost(id: %q) { deletedId } }`, apptest.ID(feed.KindPost, "disliked"))
		alice.gets("alice 2 1 bob 1 2 carol 0 3", board)
		s.Check()
	})
}

func TestAProductsRankIsLiveOnEveryPageOfAFrozenWalk(t *testing.T) {
	apptest.EachBackend(t, func(_ *testing.T, s *apptest.Server) {
		admin, alice := asAdmin(s), as(s, "alice")
		ids := map[string]string{}
		for _, key := range []string{"a", "b", "c", "d", "e"} {
			ids[key] = admin.product(key)
		}
		const page = `{ products(%s) { nodes { key rank } } }`
		cursor := alice.do(`{ products(first: 2) { pageInfo { endCursor } } }`)
		after, before := fmt.Sprintf("first: 2, after: %q", cursor), fmt.Sprintf("first: 2, before: %q", cursor)
		coldAndWarm(s, func() {
			alice.gets("c 3 b 4", page, after)
			alice.gets("d 2 c 3", page, "first: 2, offset: 1")
			alice.gets("b 4 a 5", page, "last: 2")
		})

		admin.do(`mutation { deleteProduct(id: %q) { deletedId } }`, ids["c"])
		coldAndWarm(s, func() { alice.gets("b 3 a 4", page, after) })
		alice.vote(ids["a"])
		coldAndWarm(s, func() {
			alice.gets("b 4 a 1", page, after)
			alice.gets("e 2", page, before)
		})
	})
}
