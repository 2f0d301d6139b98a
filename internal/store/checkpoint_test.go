package store_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/budget"
	"zfeed/internal/feed"
	"zfeed/internal/store"
)

// A walSite is a store on SQLite whose write-ahead log a test fills and measures.
type walSite struct {
	*store.Store
	t       *testing.T
	options store.Options
	writes  int
}

func openWALSite(t *testing.T) *walSite {
	t.Helper()
	t.Parallel()
	options := store.Options{Path: filepath.Join(t.TempDir(), "zfeed.db")}
	return &walSite{Store: open(t, options), t: t, options: options}
}

func (s *walSite) write(bytes int) {
	s.writes++
	require.NoError(s.t, s.Write(s.t.Context(), func(tx *store.Tx) error {
		tx.Put(&feed.Metadata{Key: "m", Object: feed.JSON(strings.Repeat(string(rune('A'+s.writes%26)), bytes))})
		return nil
	}))
}

// log adds about so many megabytes to the log, ten at a time, with a pause after each.
func (s *walSite) log(megabytes int, pacer *store.Pacer) {
	for range megabytes / 10 {
		s.write(10 << 20)
		require.NoError(s.t, pacer.Pause(s.t.Context()))
	}
}

func (s *walSite) megabytes() int64 {
	info, err := os.Stat(s.options.Path + "-wal")
	require.NoError(s.t, err)
	return info.Size() >> 20
}

func TestLongWorkRestartsTheWriteAheadLogOnceALongReadHasEnded(t *testing.T) {
	s := openWALSite(t)
	pacer := longPacer(t, s.Store)
	defer pacer.End(t.Context())
	s.log(240, pacer)
	assert.InDelta(t, 200, s.megabytes(), 20)

	require.NoError(t, s.Snapshot(t.Context(), func(*store.Snapshot) error {
		s.log(240, pacer)
		return nil
	}))
	assert.Greater(t, s.megabytes(), int64(260))
	s.log(40, pacer)
	assert.LessOrEqual(t, s.megabytes(), int64(256))
}

func TestTheWriteAheadLogIsShortAgainAfterLongWorkIsCancelled(t *testing.T) {
	s := openWALSite(t)
	pacer := longPacer(t, s.Store)
	s.log(80, pacer)
	require.Greater(t, s.megabytes(), int64(64))

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	pacer.End(cancelled)
	s.log(80, s.NewPacer())
	assert.LessOrEqual(t, s.megabytes(), int64(64))
}

func TestCheckpointsAreLeftToAnotherProcessOnlyUpToALimit(t *testing.T) {
	s := openWALSite(t)
	s.LeaveCheckpoints(true)
	s.log(360, s.NewPacer())
	assert.GreaterOrEqual(t, s.megabytes(), int64(360))
	s.log(80, s.NewPacer())
	assert.Less(t, s.megabytes(), int64(360))
}

func TestWhatOrdinaryWritesLoggedDuringALongReadIsCheckpointedAfterIt(t *testing.T) {
	s := openWALSite(t)
	require.NoError(t, s.Snapshot(t.Context(), func(*store.Snapshot) error {
		for range 8 {
			s.write(10 << 20)
		}
		return nil
	}))
	require.Greater(t, s.megabytes(), int64(64))
	for s.megabytes() > 64 {
		require.Less(t, s.writes, 300, "the log never started over")
		s.write(1 << 20)
		time.Sleep(time.Duration(s.writes) * time.Millisecond)
	}
}

func TestShortReadsAcrossLargeCommitsDoNotKeepTheLogFromStartingOver(t *testing.T) {
	s := openWALSite(t)
	pacer := s.NewPacer()
	for range 10 {
		var pause sync.WaitGroup
		require.NoError(t, s.Snapshot(t.Context(), func(*store.Snapshot) error {
			s.write(20 << 20)
			pause.Go(func() { assert.NoError(t, pacer.Pause(t.Context())) })
			time.Sleep(30 * time.Millisecond)
			return nil
		}))
		pause.Wait()
	}
	assert.Less(t, s.megabytes(), int64(150))
}

func TestCostlyReadsThatOverlapDoNotKeepTheLogFromStartingOver(t *testing.T) {
	s := openWALSite(t)
	memory := budget.New(64 << 20)
	ctx, stop := context.WithCancel(t.Context())
	var readers sync.WaitGroup
	defer readers.Wait()
	defer stop()
	for _, user := range []string{"ann", "bo"} {
		claim := memory.Claim(feed.Actor{Key: user})
		t.Cleanup(claim.Close)
		require.NoError(t, claim.AwaitTurn(ctx))
		readers.Go(func() {
			for ctx.Err() == nil {
				assert.NoError(t, s.ReadFor(budget.With(t.Context(), claim), time.Second))
			}
		})
		time.Sleep(time.Second / 2)
	}
	s.log(200, s.NewPacer())
	assert.Less(t, s.megabytes(), int64(150))
}

func TestALongLogFileShrinksAStepAtATime(t *testing.T) {
	s := openWALSite(t)
	s.write(1)
	require.NoError(t, os.Truncate(s.options.Path+"-wal", 1000<<20)) // as a long read leaves it
	s.log(30, s.NewPacer())
	assert.EqualValues(t, 1000-256, s.megabytes())
	s.log(100, s.NewPacer())
	assert.EqualValues(t, 64, s.megabytes())
}
