package faults_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/apptest"
	"zfeed/internal/feed"
)

const (
	// A large post has more than the request that deletes it removes by itself.
	largeComments, largeVotes = 3000, 6000
	pendingJobs               = `zfeed_jobs_pending{queue="ledger"}`
)

// importLargePost adds a post whose author has the same key, and karma from nothing else.
func (d *deployment) importLargePost() (key string) {
	d.largePosts++
	key = fmt.Sprint("large", d.largePosts)
	load := func(kind string, count int, row string) {
		var lines strings.Builder
		for i := range count {
			lines.WriteString(strings.NewReplacer("KEY", key, "NUMBER", fmt.Sprint(i), "TIME", time.Now().Format(time.RFC3339)).Replace(row) + "\n")
		}
		code, output := d.site.Run(lines.String(), "import", kind, "-")
		require.Zero(d.t, code, output)
	}
	load("posts", 1, `{"id": "KEY", "title": "KEY", "authorId": "KEY", "createdAt": "TIME"}`)
	load("comments", largeComments, `{"id": "KEY-NUMBER", "postId": "KEY", "body": "b", "createdAt": "TIME"}`)
	load("votes", largeVotes, `{"postId": "KEY", "userId": "voterNUMBER"}`)
	return key
}

// deleteLargePost kills the server that took the request while the job goes on, and has the other one finish it.
// By turns, the kill waits for the reply or does not.
func (d *deployment) deleteLargePost(random *rand.Rand) {
	key, slot := d.importLargePost(), random.IntN(len(d.servers))
	doomed, survivor := d.servers[slot].Load(), d.servers[1-slot].Load()
	shown := func(p *process) string {
		return p.Admin().Do(`query($key: String!, $comment: ID!) { post(key: $key) { commentCount voteCount } node(id: $comment) { __typename } }`,
			apptest.Vars{"key": key, "comment": apptest.ID(feed.KindComment, fmt.Sprint(key, "-", largeComments-1))}).Get("[post.commentCount,post.voteCount,node.__typename]").Raw
	}
	require.Equal(d.t, fmt.Sprintf(`[%d,%d,"Comment"]`, largeComments, largeVotes), shown(survivor))

	ctx := d.t.Context()
	conn, err := pgx.Connect(ctx, d.site.DatabaseURL)
	require.NoError(d.t, err)
	defer conn.Close(ctx)
	left := func() (count int) {
		const query = `SELECT (SELECT count(*) FROM zfeed.comments) + (SELECT count(*) FROM zfeed.votes WHERE user_key LIKE 'voter%')`
		require.NoError(d.t, conn.QueryRow(ctx, query).Scan(&count))
		return count
	}

	isHeld := d.largePosts%2 == 1
	if isHeld { // while its last vote is locked, the job cannot end before the kill and the check
		_, err = conn.Exec(ctx, `BEGIN; SELECT 1 FROM zfeed.votes WHERE user_key = 'voter999' FOR UPDATE`)
		require.NoError(d.t, err)
	}

	var request sync.WaitGroup
	admin := doomed.Admin()
	request.Go(func() {
		reply, err := admin.Try(`mutation($id: ID!) { deletePost(id: $id) { deletedId } }`, apptest.Vars{"id": postID(key)})
		assert.True(d.t, err == nil && reply.Code() == "" || err != nil && doomed.killed.Load(), "%s %v", reply.Raw, err)
	})
	if !isHeld {
		request.Wait()
	}
	await(d.t, "the job to begin", func() bool { return left() < largeComments+largeVotes })
	doomed.kill()
	request.Wait()
	assert.Equal(d.t, "[]", shown(survivor))
	d.check()
	if isHeld {
		assert.Positive(d.t, survivor.Metric(pendingJobs))
		_, err = conn.Exec(ctx, `ROLLBACK`)
		require.NoError(d.t, err)
	}
	await(d.t, "the job to end", func() bool { return survivor.Metric(pendingJobs) == 0 })
	d.start(slot)

	assert.Zero(d.t, left(), "comments and votes are left")
	assert.Equal(d.t, "0", survivor.Admin().Do(`query($key: String!) { user(key: $key) { karma } }`, apptest.Vars{"key": key}).Get("user.karma").Raw)
}
