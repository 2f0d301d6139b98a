//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"zfeed/internal/feed"
)

const (
	// maxWait is how long one action may keep another writer waiting.
	maxWait = time.Second
	// maxJobGrowth is how many times the CPU of a tenth of a job the whole may take.
	maxJobGrowth = 12
)

// A jobRun is what one large action cost, from its request until its jobs were finished.
type jobRun struct{ reply, total, cpu, longestWrite, longestRead time.Duration }

// jobs times large actions beside another client. The largest has a comment for every tenth post of the largest size.
func (b *bench) jobs(z *site) {
	comments := slices.Max(b.sizes) / 10
	b.printf("\n### Large actions: %s\n\n", z.title())
	b.printf("| Action | Reply, ms | Finished, s | CPU, s | Longest other write, ms | Longest read, ms | Under a second |\n|---|--:|--:|--:|--:|--:|---|\n")
	report := func(name string, r jobRun) jobRun {
		b.printf("| %s | %.0f | %.1f | %.1f | %.0f | %.0f | %s |\n", name, milliseconds(r.reply), r.total.Seconds(), r.cpu.Seconds(),
			milliseconds(r.longestWrite), milliseconds(r.longestRead), verdict(r.longestWrite < maxWait))
		return r
	}
	measure := func(name, mutation string, subject feed.Ref) jobRun {
		admin := z.dial()
		defer admin.Close()
		query := fmt.Sprintf("mutation($id: ID!) { %s { __typename } }", mutation)
		action := operation(z.token(feed.Actor{Key: "admin", Admin: true}), query, object{"id": subject.GlobalID()}, 0)
		return report(name, z.runBeside(func() error { return admin.do(action) }))
	}
	deletePost := func(size int) jobRun {
		post := z.importThread(fmt.Sprint("thread", size), size, 2*size, func(n int) string { return key(feed.KindUser, n%z.users()) })
		return measure(fmt.Sprintf("Delete a post with %s comments and %s votes", grouped(size), grouped(2*size)), "deletePost(id: $id)", post)
	}
	tenth, whole := deletePost(comments/10), deletePost(comments)

	z.importThread("spam", comments/2, 0, func(int) string { return "spammer" })
	measure(fmt.Sprintf("Ban a user and remove %s comments", grouped(comments/2)), "banUser(input: {userId: $id, removeContent: true})", feed.KindUser.Ref("spammer"))

	z.importRows("channels", 1, func(int) object { return object{"id": "large", "isPublic": true} })
	z.importRows("videos", comments, func(n int) object {
		return object{"id": uuid(fmt.Sprint("clip", n)), "channelId": "large", "uploadedAt": 1_700_000_000 + n}
	})
	measure(fmt.Sprintf("Make a channel of %s videos private", grouped(comments)), "updateChannel(input: {id: $id, isPublic: false})", feed.KindChannel.Ref("large"))

	z.importRows("posts", 2*comments, func(n int) object {
		return object{"id": uuid(fmt.Sprint("ranked", n)), "title": "t", "createdAt": 1_600_000_000 + n, "voteCount": 2 + n%100}
	})
	first := z.server
	report(fmt.Sprintf("Start a second server that ranks %s posts again", grouped(z.posts+2*comments)), z.runBeside(func() error {
		z.otherPIDs = []int{first.pid}
		z.startAnother("--vote-weight", "1000")
		return nil
	}))
	first.stop()
	z.otherPIDs = nil

	b.printf("\nCPU of the larger delete against the smaller: %s\n", judged(whole.cpu.Seconds()/tenth.cpu.Seconds(), maxJobGrowth))
}

// importThread adds a post with comments, half of which are replies, and votes, half of which are on the comments.
func (z *site) importThread(post string, comments, votes int, author func(n int) string) feed.Ref {
	random := rand.New(rand.NewPCG(uint64(comments), 1))
	comment := func(n int) string { return uuid(fmt.Sprint(post, "-", n)) }
	z.importRows("posts", 1, func(int) object { return object{"id": post, "title": post, "createdAt": 1_700_000_000} })
	z.importRows("comments", comments, func(n int) object {
		row := object{"id": comment(n), "postId": post, "body": prose(random, 20), "authorId": author(n), "createdAt": 1_700_000_000 + n}
		if n%2 == 1 {
			row["parentId"] = comment(skewed(random, n))
		}
		return row
	})
	z.importRows("votes", votes, func(n int) object {
		voter := uuid(fmt.Sprint("voter", n/2))
		if n%2 == 1 {
			return object{"userId": voter, "commentId": comment(skewed(random, comments))}
		}
		return object{"userId": voter, "postId": post}
	})
	return feed.KindPost.Ref(post)
}

func (z *site) importRows(kind string, count int, row func(n int) object) {
	if count == 0 {
		return
	}
	file := createRows(z.scope.tempDir(), kind)
	for n := range count {
		file.write(row(n))
	}
	z.notePeak()
	z.stop() // an import is faster alone
	z.server = nil
	command(z.binary, append([]string{"import", kind, file.close()}, z.storage...)...)
	z.start()
}

// runBeside has a client of each server write and read, until an action and all jobs are done. The action may start a server.
func (z *site) runBeside(action func() error) (r jobRun) {
	first := z.server
	probes := []*probe{z.startProbe()}
	began, cpu := time.Now(), z.cpu()
	check(action())
	r.reply = time.Since(began)
	if z.server != first {
		probes = append(probes, z.startProbe())
	}
	for z.metrics()("zfeed_jobs_pending") > 0 {
		time.Sleep(5 * probePause)
	}
	r.total, r.cpu = time.Since(began), z.cpu()-cpu
	time.Sleep(r.total / 10) // for the last checkpoint
	for _, p := range probes {
		check(p.stop())
		r.longestWrite, r.longestRead = max(r.longestWrite, p.longestWrite), max(r.longestRead, p.longestRead)
	}
	return r
}
