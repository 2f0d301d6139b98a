package features_test

import (
	"fmt"
	"strings"
	"testing"

	"zfeed/internal/apptest"
	"zfeed/internal/feed"
)

func TestRepliesNestToAnyDepthAndKnowTheirAncestors(t *testing.T) {
	apptest.EachBackend(t, func(_ *testing.T, s *apptest.Server) {
		const depth = 60
		alice := as(s, "alice")
		post := alice.post("post")
		var tops []string
		for body := range strings.FieldsSeq("a b c d e f g") {
			tops = append(tops, alice.comment(post, body))
		}
		line, bodies := []string{tops[2]}, []string{"c"}
		for level := 1; level <= depth; level++ {
			bodies = append(bodies, fmt.Sprint(level))
			line = append(line, alice.reply(post, line[level-1], bodies[level]))
		}
		alice.gets("2 1", `mutation { createComment(input: {subjectId: %q, parentId: %q, body: "late"}) { edge { rank } new: edge(order: NEW) { rank } } }`, post, tops[2])
		alice.vote(tops[1])

		const onPost = `{ node(id: %q) { ... on Post { %s } } }`
		coldAndWarm(s, func() {
			alice.gets("68 7 g f e d c b a", onPost, post, `commentCount comments { totalCount nodes { body } }`)
			alice.gets("a b", onPost, post, `old: comments(order: OLD, first: 1) { nodes { body } } top: comments(order: TOP, first: 1) { nodes { body } }`)
			alice.gets(strings.Join(bodies[:depth], " ")+" 59 "+post, `{ node(id: %q) { ... on Comment { ancestors { body } parent { body } subject { id } } } }`, line[depth])
			alice.gets("null 1 2 late", `{ node(id: %q) { ... on Comment { ancestors { body } parent { body } replies { nodes { body replies { nodes { body } } } } } } }`, tops[2])
			alice.gets("4 d 5 c 6 b", onPost, post, fmt.Sprintf(`comments(first: 3, around: %q) { edges { rank node { body } } }`, line[depth]))
			alice.gets("1", `{ node(id: %q) { ... on Comment { replies(order: NEW, first: 1, around: %q) { nodes { body } } } } }`, tops[2], line[depth])
		})

		const reply = `mutation { createComment(input: {subjectId: %q, parentId: %q, body: "x"}) { __typename } }`
		alice.fails(feed.BadUserInput, reply, alice.post("other"), tops[0])
		alice.fails(feed.NotFound, reply, post, post)
		alice.fails(feed.NotFound, reply, tops[0], tops[0])
		s.Check()
	})
}

func TestADeletedCommentStaysBlankOnlyWhileItHasReplies(t *testing.T) {
	apptest.EachBackend(t, func(_ *testing.T, s *apptest.Server) {
		alice, bob := as(s, "alice"), as(s, "bob")
		post := alice.post("post")
		top := alice.comment(post, "top")
		middle := alice.reply(post, top, "middle")
		leaf, sibling := bob.reply(post, middle, "leaf"), bob.reply(post, middle, "sibling")
		bob.vote(top)
		const remove = `mutation { deleteComment(id: %q) { deletedId comment { isDeleted body author { key } voteCount } subject { commentCount } } }`
		const edit = `mutation { updateComment(input: {id: %q, body: "edited"}) { comment { body } } }`
		const thread = `{ posts(first: 1) { nodes { comments { totalCount nodes { body viewerHasVoted replies { nodes { body replies { nodes { body } } } } } } } } }`
		coldAndWarm(s, func() { bob.gets("1 top true middle leaf sibling", thread) })
		bob.gets("edited", edit, leaf)

		alice.gets(`null true "" null 0 3`, remove, top)
		alice.gets(`null true "" null 0 2`, remove, middle)
		bob.gets(`1 "" false "" edited sibling`, thread)
		bob.gets("true true 0", `{ node(id: %q) { ... on Comment { ancestors { isDeleted } } } user(key: "alice") { karma } }`, leaf)
		s.Check()

		asAdmin(s).fails(feed.NotFound, edit, top)
		alice.fails(feed.NotFound, remove, top)
		bob.fails(feed.NotFound, `mutation { vote(subjectId: %q) { __typename } }`, top)
		bob.fails(feed.NotFound, `mutation { createComment(input: {subjectId: %q, parentId: %q, body: "x"}) { __typename } }`, post, top)

		bob.gets(leaf+" null 1", remove, leaf)
		bob.gets(`1 "" false "" sibling`, thread)
		bob.gets(sibling+" null 0", remove, sibling)
		bob.gets("0", thread)
		bob.gets("null null", `{ nodes(ids: %q) { id } }`, []string{top, middle})
		s.Check()
	})
}

func TestCommentsAreListedFlatByThreadAuthorAndSite(t *testing.T) {
	apptest.EachBackend(t, func(_ *testing.T, s *apptest.Server) {
		admin, alice := asAdmin(s), as(s, "alice")
		s.Import("posts", `{"id":"p","title":"t","createdAt":"2026-01-01"}`)
		comment := func(key, parent, day string) string {
			return fmt.Sprintf(`{"id":%q,"body":%[1]q,"parentId":%q,"postId":"p","authorId":"alice","createdAt":"2026-01-%s"}`, key, parent, day)
		}
		// One reply has its parent's time and a lower key, and another is dated before its parent.
		s.Import("comments", comment("z", "", "05"), comment("y", "z", "05"), comment("x", "y", "02"), comment("w", "", "07"))
		alice.comment(admin.video(admin.channel("camera", false, "alice"), "clip"), "private")
		const thread = `{ post(key: "p") { allComments { nodes { body } } new: allComments(order: NEW, first: 1) { totalCount nodes { body } } } }`
		const public = `{ comments { totalCount nodes { body } } user(key: "alice") { comments { totalCount nodes { body } } } }`
		coldAndWarm(s, func() {
			alice.gets("z y x w 4 w", thread)
			alice.gets("4 w z y x 4 w z y x", public)
			alice.gets("private", `{ video(key: "clip") { allComments { nodes { body } } } }`)
		})
		s.Import("comments", comment("z", "", "09"))
		alice.do(`mutation { deleteComment(id: %q) { __typename } }`, apptest.ID(feed.KindComment, "y"))
		alice.gets(`w z "" x 4 x`, thread)
		alice.gets("3 z w x 3 z w x", public)
		s.Check()
	})
}

func TestANewRepliesCursorFitsItsListWithNoOrderNamed(t *testing.T) {
	apptest.EachBackend(t, func(_ *testing.T, s *apptest.Server) {
		alice := as(s, "alice")
		post := alice.post("post")
		top := alice.comment(post, "top")
		cursor := alice.do(`mutation { createComment(input: {subjectId: %q, parentId: %q, body: "first"}) { edge { cursor } } }`, post, top)
		alice.reply(post, top, "second")
		alice.gets("second", `{ node(id: %q) { ... on Comment { replies(after: %q) { nodes { body } } } } }`, top, cursor)
	})
}
