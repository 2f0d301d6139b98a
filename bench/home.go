//go:build linux

package main

import (
	"fmt"
	"time"

	"github.com/coder/websocket"

	"zfeed/internal/feed"
)

const (
	// activeReaders is how many of the readers ask for pages.
	activeReaders = 100
	homeDepth     = 2000
	// sameCost is the ratio within which two kinds of write count as costing the same.
	sameCost = 1.2
)

var (
	newHome = list{"viewer { homePosts(order: NEW, ARGS) BODY }", postFields}
	hotHome = list{"viewer { homePosts(order: HOT, ARGS) BODY }", postFields}
)

// home compares home feeds with the site's own, and writes that have followers with writes that have none.
func (b *bench) home(z *site) {
	z.importFollows()
	usual, heavy := z.tokensOf(z.reader, min(activeReaders, z.readers())), z.tokensOf(z.heavyReader, heavyReaders)
	few, many := grouped(z.followsOf(usualFollows))+" follows", grouped(z.followsOf(mostFollows))+" follows"
	depth, moves := min(homeDepth, z.posts/10), min(1000, z.posts/10)
	reads := func(l list, readers []string, depth int) func(*site) result {
		return func(z *site) result { return z.reads(z.homePages(l, readers, depth)) }
	}
	b.table("Home feeds: "+z.title(), z, []row{
		{"page", 0, basePage},
		{few, 3, reads(newHome, usual, 0)},
		{few + ", " + grouped(depth) + " posts deep", 3, reads(newHome, usual, depth)},
		{few + ", HOT", 3, reads(hotHome, usual, 0)},
		{many, 20, reads(newHome, heavy, 0)},
		{few + ", frozen after " + grouped(moves) + " moves", 10, func(z *site) result {
			pages := z.homePages(hotHome, usual, feed.DefaultLimits.Page)
			z.send(z.vote, moves)
			return z.reads(pages)
		}},
		{few + ", a tag and a block, without totalCount", 0, func(z *site) result { return taggedHome(z, usual) }},
	})

	followers := grouped(z.users()) + " followers"
	b.table("Posts and followers: "+z.title(), z, []row{
		{"createPost, no followers", 0, func(z *site) result { return z.writes(z.postsBy(loner)) }},
		{"createPost, " + followers, sameCost, func(z *site) result { return z.writes(z.postsBy(star)) }},
	})
	b.table("Votes and followers: "+z.title(), z, []row{
		{"vote, no followers", 0, func(z *site) result { return z.writes(z.votesFor(loner)) }},
		{"vote, " + followers, sameCost, func(z *site) result { return z.writes(z.votesFor(star)) }},
	})
	b.liveHomes(z)
}

func (z *site) tokensOf(user func(int) string, count int) []string {
	tokens := make([]string, count)
	for n := range tokens {
		tokens[n] = z.token(feed.Actor{Key: user(n)})
	}
	return tokens
}

// homePages returns requests for each reader's pages in the hundred posts before a depth, or for their first page.
func (z *site) homePages(l list, readers []string, depth int) (requests []request) {
	stride := feed.DefaultLimits.Page
	walk := l.document("String", fmt.Sprintf("first: %d, after: $at", stride), "{ edges { cursor } }")
	for _, reader := range readers {
		cursors := []string{""}
		for range depth / stride {
			cursors = values(z.ask(operation(reader, walk, object{"at": cursors[len(cursors)-1]}, stride)), "cursor")
		}
		for _, cursor := range every(pageSize, cursors) {
			requests = append(requests, operation(reader, l.query("String", forward), object{"at": cursor}, pageSize))
		}
	}
	return requests
}

// taggedHome adds to each home a tag that a fifth of all posts have, and blocks the user who writes most.
func taggedHome(z *site, readers []string) result {
	const change = "mutation($tag: ID!, $user: ID!) { follow(subjectId: $tag) { __typename } blockUser(userId: $user) { __typename } }"
	page := newHome.document("String", forward, "{ edges { cursor node { "+postFields+" } } pageInfo { hasNextPage endCursor } }")
	var requests []request
	for _, reader := range readers {
		z.ask(operation(reader, change, object{"tag": feed.KindTag.Ref(tag(0)).GlobalID(), "user": id(feed.KindUser, 0)}, 0))
		requests = append(requests, operation(reader, page, nil, pageSize))
	}
	return z.reads(requests)
}

func (z *site) postsBy(author string) source {
	token := z.token(feed.Actor{Key: author})
	return func(n int) request {
		return operation(token, "mutation($title: String!) { createPost(input: {title: $title}) { post { id } } }", object{"title": fmt.Sprint(numbered, n)}, 0)
	}
}

// votesFor has every user in turn vote for each of an author's new posts.
func (z *site) votesFor(author string) source {
	var ids []string
	for n := range 200 {
		ids = append(ids, values(z.ask(z.postsBy(author)(n)), "id")[0])
	}
	return func(n int) request {
		return operation(z.user(n/len(ids)), "mutation($id: ID!) { vote(subjectId: $id) { subject { id voteCount } } }", object{"id": ids[n%len(ids)]}, 0)
	}
}

// liveHomes subscribes every reader to their own home feed, and compares posts that reach none of them with posts that reach all.
func (b *bench) liveHomes(z *site) {
	const subscription = `subscription($since: String!) { postsChanged(since: $since) {
		kind liveToken addedEdges { cursor node { ` + postFields + ` } } } }`
	readers := z.tokensOf(z.reader, min(b.subscribers, z.readers()))
	// The first round grows the heap to suit what is live, and the system's work for those new pages comes only once.
	steadyPosts := func() result {
		z.writes(z.postsBy(loner))
		return z.writes(z.postsBy(loner))
	}
	unheard := steadyPosts()
	var conns []*websocket.Conn
	for _, reader := range readers {
		since := values(z.ask(operation(reader, "{ viewer { homePosts(first: 1) { liveToken } } }", nil, 0)), "liveToken")[0]
		subscribe := object{"id": "1", "type": "subscribe", "payload": object{"query": subscription, "variables": object{"since": since}}}
		conns = append(conns, z.connect(z.scope, 1, reader, encode(subscribe))...)
	}
	await("the subscriptions", func() bool { return int(z.metrics()("zfeed_subscribers")) == len(readers) })
	z.awaitFills()
	passingBy := steadyPosts()

	events, cpu := max(2, int(2*z.duration/postInterval)), z.cpu()
	served := z.deliver(conns, events, z.postsBy(star))
	perEvent := (z.cpu() - cpu) / time.Duration(events*len(readers))

	b.printf("\n### %s subscribers with different home feeds: %s\n\n", grouped(len(readers)), z.title())
	b.printf("| Figure | Measured | At most | Holds |\n|---|--:|--:|---|\n")
	b.printf("| Events missed, of %d posts that reach all | %d | 0 | %s |\n", events, served.missed, verdict(served.missed == 0))
	b.printf("| p99 from request to delivery | %.1f ms | | |\n", milliseconds(served.p99))
	b.printf("| CPU for each subscriber reached | %d µs | | |\n", perEvent.Microseconds())
	b.printf("| CPU of a post that reaches none, to that without subscribers | %s |\n", judged(passingBy.microseconds()/unheard.microseconds(), sameCost))
	if served.missed > 0 {
		check(fmt.Errorf("subscribers to home feeds missed %d events", served.missed))
	}
}
