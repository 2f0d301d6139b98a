//go:build linux

package importer_test

import (
	"bufio"
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/feed"
	"zfeed/internal/ledger"
	"zfeed/internal/store"
)

var largeImport = flag.Int("posts", 1_000_000, "posts in the benchmarks' larger import; the smaller has a tenth")

// BenchmarkImportPosts imports two sizes of JSON Lines into SQLite, each in a
// process of its own, and inserts the larger one's rows by plain SQL.
func BenchmarkImportPosts(b *testing.B) {
	for b.Loop() {
		smallTime, smallMB := timeImport(b, *largeImport/10)
		largeTime, largeMB := timeImport(b, *largeImport)
		plainTime := timePlainInserts(b, *largeImport)
		growth, overhead := largeTime.Seconds()/smallTime.Seconds(), largeTime.Seconds()/plainTime.Seconds()
		b.Logf("small %.1f s and %.0f MB, large %.1f s and %.0f MB, plain inserts %.1f s",
			smallTime.Seconds(), smallMB, largeTime.Seconds(), largeMB, plainTime.Seconds())
		b.ReportMetric(growth, "large/small")
		b.ReportMetric(overhead, "large/plain")
		b.ReportMetric(max(smallMB, largeMB), "peak-MB")
		assert.LessOrEqual(b, growth, 13.0)
		assert.LessOrEqual(b, overhead, 3.0)
		assert.Less(b, max(smallMB, largeMB), 300.0)
	}
}

// BenchmarkWritesBesideAnImport times a server's writes, ten a second, while another process imports the larger size.
func BenchmarkWritesBesideAnImport(b *testing.B) {
	for b.Loop() {
		path := filepath.Join(b.TempDir(), "zfeed.db")
		server, command, ended := open(b, store.Options{Path: path}), postsImport(b, path, *largeImport), make(chan error, 1)
		began := time.Now()
		go func() { ended <- command.Run() }()
		var longest time.Duration
		var logMB float64
		for i := 0; len(ended) == 0; i++ {
			start := time.Now()
			err := server.Write(b.Context(), func(tx *store.Tx) error {
				return ledger.SavePost(tx, &feed.Post{Key: fmt.Sprint("live", i), Title: "Live", AuthorKey: "user0"}, nil)
			})
			require.NoError(b, err)
			longest = max(longest, time.Since(start))
			log, err := os.Stat(path + "-wal")
			require.NoError(b, err)
			logMB = max(logMB, float64(log.Size())/1e6)
			time.Sleep(100 * time.Millisecond)
		}
		require.NoError(b, <-ended)
		b.ReportMetric(time.Since(began).Seconds(), "import-s")
		b.ReportMetric(longest.Seconds(), "longest-write-s")
		b.ReportMetric(logMB, "peak-WAL-MB")
		assert.LessOrEqual(b, longest, time.Second)
		assert.Less(b, logMB, 300.0)
	}
}

var sampleContent = strings.Repeat("Some words of a post. ", 12)

// samplePosts yields posts oldest first, with two of 50 tags and one of 10,000 authors each.
func samplePosts(count int) iter.Seq2[int, *feed.Post] {
	return func(yield func(int, *feed.Post) bool) {
		random := rand.New(rand.NewPCG(7, 7))
		for i := range count {
			votes := int(random.ExpFloat64() * 10)
			if !yield(i, &feed.Post{
				Key: strconv.Itoa(i + 1), Title: fmt.Sprintf("The title of post number %d", i), AuthorKey: fmt.Sprint("user", random.IntN(10_000)),
				Tags:      []string{fmt.Sprint("topic", random.IntN(25)), fmt.Sprint("place", random.IntN(25))},
				CreatedAt: january(1).Add(time.Duration(i-count) * time.Minute), VoteCount: votes, StartingVotes: votes,
			}) {
				return
			}
		}
	}
}

// postsImport returns a command that imports count posts into the SQLite file at path.
func postsImport(b *testing.B, path string, count int) *exec.Cmd {
	file, err := os.Create(filepath.Join(b.TempDir(), "posts.jsonl"))
	require.NoError(b, err)
	b.Cleanup(func() { _ = file.Close() })
	out := bufio.NewWriter(file)
	for _, p := range samplePosts(count) {
		require.NoError(b, json.NewEncoder(out).Encode(map[string]any{
			"id": p.Key, "title": p.Title, "content": sampleContent, "tags": p.Tags, "authorId": p.AuthorKey,
			"createdAt": p.CreatedAt.String(), "voteCount": p.VoteCount,
		}))
	}
	require.NoError(b, out.Flush())
	_, err = file.Seek(0, 0)
	require.NoError(b, err)

	command := child(b, path, "posts")
	command.Stdin = file
	return command
}

func timeImport(b *testing.B, count int) (elapsed time.Duration, peakMB float64) {
	command := postsImport(b, filepath.Join(b.TempDir(), "zfeed.db"), count)
	start := time.Now()
	require.NoError(b, command.Run())
	return time.Since(start), float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
}

// timePlainInserts uses prepared statements, 10,000 posts a transaction, and the
// store's own settings. It writes each user and list once, at the end.
func timePlainInserts(b *testing.B, count int) time.Duration {
	path := filepath.Join(b.TempDir(), "zfeed.db")
	open(b, store.Options{Path: path})
	db := connectTo(b, "sqlite", "file:"+path+"?_pragma=synchronous(FULL)&_pragma=cache_size(-24000)&_pragma=wal_autocheckpoint(4000)")
	db.SetMaxOpenConns(1)
	prepared := map[string]*sql.Stmt{}
	run := func(query string, args ...any) {
		var err error
		if prepared[query] == nil {
			prepared[query], err = db.Prepare(query)
			require.NoError(b, err)
			b.Cleanup(func() { _ = prepared[query].Close() })
		}
		if _, err = prepared[query].Exec(args...); err != nil {
			b.Fatal(err)
		}
	}
	karma, sizes := map[string]int{}, map[feed.List]int{}

	start := time.Now()
	run(`BEGIN`)
	for i, p := range samplePosts(count) {
		run(`INSERT INTO posts (key, title, tags, author_key, created_at, comment_count, vote_count, starting_votes, view_count, starting_views)
			VALUES (?, ?, ?, ?, ?, 0, ?, ?, 0, 0)`, p.Key, p.Title, feed.JoinLines(p.Tags), p.AuthorKey, int64(p.CreatedAt), p.VoteCount, p.VoteCount)
		run(`INSERT INTO post_contents VALUES (?, ?)`, p.Key, sampleContent)
		for _, listing := range p.Listings() {
			scores := listing.Scores()
			run(`INSERT INTO entries VALUES (?, ?, ?, ?, ?, 1, 1)`, string(listing.List), p.Key, scores[0], scores[1], scores[2])
			sizes[listing.List]++
		}
		if karma[p.AuthorKey] += p.VoteCount; (i+1)%10_000 == 0 {
			run(`COMMIT`)
			run(`BEGIN`)
		}
	}
	everyone := feed.Users.Of("")
	for user, earned := range karma {
		run(`INSERT INTO users (key, name, karma) VALUES (?, ?, ?)`, user, user, earned)
		run(`INSERT INTO entries VALUES (?, ?, NULL, ?, NULL, 1, 1)`, string(everyone), user, earned)
		sizes[everyone]++
	}
	for list, size := range sizes {
		run(`INSERT INTO lists VALUES (?, ?, 1)`, string(list), size)
	}
	run(`COMMIT`)
	return time.Since(start)
}
