//go:build linux

package main

import (
	"zfeed/internal/feed"
)

// ranking compares the hard pages of a moving order with its first page.
func (b *bench) ranking(z *site) {
	moves := min(50_000, z.posts/4)
	z.size(topPosts)
	b.table("Ranked pages: "+z.title(), z, []row{
		{"first page", 0, func(z *site) result {
			return z.reads([]request{operation("", topPosts.query("String", forward), nil, pageSize)})
		}},
		{"deep in a tie of all posts, anchor deleted", 2, func(z *site) result {
			return z.reads(topPosts.pages(deleteAnchors(z)))
		}},
		{"frozen, after " + grouped(moves) + " moves", 10, func(z *site) result { return frozenPage(z, moves) }},
	})
}

var topFeed = feed.Feed{List: feed.AllPosts.Of(""), Sort: feed.ByVotes}

// deleteAnchors returns cursors from the second half of the TOP order, having deleted their posts.
func deleteAnchors(z *site) []string {
	cursors := every(stretchSize/spacing, z.collect(topPosts, "cursor", z.posts/2, z.posts-stretchSize))
	admin := z.token(feed.Actor{Key: "admin", Admin: true})
	for _, cursor := range cursors {
		anchor := feed.Ref{Kind: feed.KindPost, Key: must(topFeed.DecodeCursor(cursor)).Member}.GlobalID()
		z.ask(operation(admin, "mutation($id: ID!) { deletePost(id: $id) { deletedId } }", object{"id": anchor}, 0))
		z.deleted = append(z.deleted, anchor)
	}
	return cursors
}
