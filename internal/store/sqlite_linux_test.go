package store_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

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

	require.NoError(t, s.NewPacer().Pause(t.Context())) // a checkpoint reads too
	before := bytesRead()
	assert.Len(t, logAfter(t, s, start).Commits, 1)
	assert.Less(t, bytesRead()-before, uint64(4*megabyte))

	transactions := 0
	s.OnCommit(func(feed.Mark, []*feed.Commit) { transactions++ })
	require.NoError(t, s.PruneLog(t.Context(), feed.TimeOf(time.Now().Add(time.Hour))))
	assert.Equal(t, 3, transactions)
	assert.True(t, logAfter(t, s, start).Broken)
}

func TestClosingAStoreLeavesAnotherItsLockOnTheFile(t *testing.T) {
	t.Parallel()
	options := store.Options{Path: filepath.Join(t.TempDir(), "zfeed.db")}
	open(t, options)
	other, err := store.Open(t.Context(), options)
	require.NoError(t, err)
	require.NoError(t, other.Close())

	file, err := os.Open(options.Path)
	require.NoError(t, err)
	defer file.Close()
	// Asked for the descriptor rather than the process, Linux also reports this process's locks.
	lock := unix.Flock_t{Type: unix.F_WRLCK}
	require.NoError(t, unix.FcntlFlock(file.Fd(), unix.F_OFD_GETLK, &lock))
	assert.EqualValues(t, unix.F_RDLCK, lock.Type)
}
