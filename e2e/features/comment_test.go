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
		for _, body := range strings.Fields("a b c d e f g") {
			tops = append(tops, alice.comment(post, body))
		}
		line, bodies := []string{tops[2]}, []string{"c"}
		for level := 1; level <= depth; level++ {
			bodies = append(bodies, fmt.Sprint(level))
			line = append(line, alice.reply(post, line[level-1], bodies[level]))
		}
		alice.gets("2 1", `mutation { createComment(input: {subjectId: %q, parentId: %q, body: "late"}) { old: edge(order: OLD) { rank } edge { rank } } }`, post, tops[2])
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
