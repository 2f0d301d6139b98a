package store_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/feed"
	"zfeed/internal/store"
)

// It counts the bytes that the whole process reads, so it must not run in parallel.
func TestSQLiteReadsAndPrunesALogOfLargeCommitsAPieceAtATime(t *testing.T) {
	const commits, megabyte = 24, 1 << 20
	s := open(t, store.Options{Path: filepath.Join(t.TempDir(), "zfeed.db")})
	start := head(t, s)
	for i := range commits {
		require.NoError(t, s.Write(t.Context(), func(tx *store.Tx) error {
			tx.Put(&feed.Metadata{Key: fmt.Sprint(i, strings.Repeat("k", megabyte))})
			return nil
		}))
	}
	bytesRead := func() uint64 {
		self, err := procfs.Self()
		require.NoError(t, err)
		counts, err := self.IO()
		require.NoError(t, err)
		return counts.RChar
	}

	before := bytesRead()
	assert.Len(t, logAfter(t, s, start).Commits, 1)
	assert.Less(t, bytesRead()-before, uint64(4*megabyte))

	transactions := 0
	s.OnCommit(func(feed.Mark, []*feed.Commit) { transactions++ })
	require.NoError(t, s.PruneLog(t.Context(), feed.TimeOf(time.Now().Add(time.Hour))))
	assert.Equal(t, 3, transactions)
	assert.True(t, logAfter(t, s, start).Broken)
}
