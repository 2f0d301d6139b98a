package ledger_test

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/feed"
	"zfeed/internal/ledger"
	"zfeed/internal/store"
)

func TestAFailureIsNotBlamedOnTheLongJobBeforeIt(t *testing.T) {
	now := time.Now()
	clock := func() time.Time { return now }
	db, err := store.Open(t.Context(), store.Options{Path: filepath.Join(t.TempDir(), "zfeed.db"), Now: clock})
	require.NoError(t, err)
	defer db.Close()
	deleteProductWithVotes(t, db, 3000)
	require.NoError(t, db.Write(t.Context(), func(tx *store.Tx) error {
		tx.Put(&feed.Job{Key: "broken", Queue: feed.LedgerQueue, Task: "unknown", DueAt: tx.Now().Add(time.Second)})
		return nil
	}))
	now = now.Add(time.Minute)

	idleSteps := store.ShortSteps
	write := func(ctx context.Context, change func(*store.Tx) error) error {
		if idleSteps--; idleSteps >= 0 {
			return nil
		}
		return db.Write(ctx, change)
	}
	require.ErrorContains(t, ledger.RunJobs(t.Context(), db, write, clock), `the job "unknown"`)

	jobs, err := db.Jobs(t.Context(), feed.LedgerQueue, 10)
	require.NoError(t, err)
	failures := map[string]int{}
	for _, job := range jobs {
		failures[job.Task] = job.Failures
	}
	assert.Equal(t, map[string]int{"purge": 0, "unknown": 1}, failures)
}
