package ledger_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/feed"
	"zfeed/internal/ledger"
	"zfeed/internal/store"
	"zfeed/internal/testenv"
)

// A process is one of several that have a database open. Its clock stands still.
type process struct {
	*store.Store
	path string
	now  atomic.Int64
}

func (p *process) clock() time.Time { return time.Unix(p.now.Load(), 0) }

func (p *process) runJobs(ctx context.Context, write ledger.WriteFunc) error {
	return ledger.RunJobs(ctx, p.Store, write, p.clock)
}

func (p *process) jobs(t *testing.T, queue feed.Queue) []*feed.Job {
	t.Helper()
	jobs, err := p.Jobs(t.Context(), queue, 10)
	require.NoError(t, err)
	return jobs
}

// stallInJob takes a step, and stalls before the next until resume, which returns the outcome.
func (p *process) stallInJob(ctx context.Context) (resume func() error) {
	stalled, resumed, result := make(chan struct{}), make(chan struct{}), make(chan error)
	stall := sync.OnceFunc(func() {
		close(stalled)
		<-resumed
	})
	go func() {
		result <- p.runJobs(ctx, func(ctx context.Context, change func(*store.Tx) error) error {
			defer stall()
			return p.Write(ctx, change)
		})
	}()
	<-stalled
	return func() error {
		close(resumed)
		return <-result
	}
}

// withLongJob runs a test on each database, which holds a job of several steps.
func withLongJob(t *testing.T, test func(t *testing.T, first, second *process)) {
	t.Helper()
	t.Parallel()
	for _, name := range []string{"sqlite", "postgres"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			options := store.Options{Path: filepath.Join(t.TempDir(), "zfeed.db")}
			if name == "postgres" {
				options = store.Options{URL: testenv.PostgresURL(t)}
			}
			var first, second process
			for _, p := range []*process{&first, &second} {
				var err error
				options.Now, p.path = p.clock, options.Path
				p.Store, err = store.Open(t.Context(), options)
				require.NoError(t, err)
				defer p.Close()
			}
			deleteProductWithVotes(t, first.Store, 3000)
			test(t, &first, &second)
			assert.Empty(t, second.jobs(t, feed.LedgerQueue))
			assert.Empty(t, second.jobs(t, feed.LeaseQueue))
		})
	}
}

func deleteProductWithVotes(t *testing.T, db *store.Store, votes int) {
	t.Helper()
	mug := &feed.Product{Key: "mug", Name: "Mug"}
	require.NoError(t, db.Write(t.Context(), func(tx *store.Tx) error {
		tx.Put(mug)
		for i := range votes {
			tx.Put(feed.NewVote(mug.ID(), fmt.Sprint(i), 0))
		}
		return nil
	}))
	require.NoError(t, db.Write(t.Context(), func(tx *store.Tx) error {
		ledger.Delete(tx, mug.ID())
		return nil
	}))
}

func TestOneProcessAtATimeDoesTheJobs(t *testing.T) {
	withLongJob(t, func(t *testing.T, first, second *process) {
		resume := first.stallInJob(t.Context())
		before := second.jobs(t, feed.LedgerQueue)
		second.now.Add(4)
		require.ErrorIs(t, second.runJobs(t.Context(), second.Write), ledger.ErrLeased)
		assert.Equal(t, before, second.jobs(t, feed.LedgerQueue))
		require.NoError(t, resume())
	})
}

func TestEachStepRenewsTheLease(t *testing.T) {
	withLongJob(t, func(t *testing.T, first, second *process) {
		steps := 0
		require.NoError(t, first.runJobs(t.Context(), func(ctx context.Context, change func(*store.Tx) error) error {
			if steps > 0 {
				first.now.Add(4)
				second.now.Add(4)
				require.ErrorIs(t, second.runJobs(ctx, second.Write), ledger.ErrLeased)
			}
			steps++
			return first.Write(ctx, change)
		}))
		assert.Greater(t, steps, 2)
	})
}

func TestCheckpointsAreLeftToTheHolderUntilTheJobsAreDone(t *testing.T) {
	withLongJob(t, func(t *testing.T, first, second *process) {
		resume := first.stallInJob(t.Context())
		require.ErrorIs(t, second.runJobs(t.Context(), second.Write), ledger.ErrLeased)
		require.NoError(t, resume())
		if second.path == "" {
			return
		}
		first.LeaveCheckpoints(true) // or it might see to the log that the second fills
		walAfter := func(megabytes int) int64 {
			for range megabytes / 10 {
				require.NoError(t, second.Write(t.Context(), func(tx *store.Tx) error {
					tx.Put(&feed.Metadata{Key: rand.Text(), Object: feed.JSON(strings.Repeat("1", 10<<20))})
					return nil
				}))
				require.NoError(t, second.NewPacer().Pause(t.Context()))
			}
			info, err := os.Stat(second.path + "-wal")
			require.NoError(t, err)
			return info.Size() >> 20
		}
		assert.Greater(t, walAfter(70), int64(64))
		require.NoError(t, second.runJobs(t.Context(), second.Write))
		assert.LessOrEqual(t, walAfter(20), int64(64))
	})
}

func TestAProcessThatStallsLosesTheJobsToAnother(t *testing.T) {
	withLongJob(t, func(t *testing.T, first, second *process) {
		resumeFirst := first.stallInJob(t.Context())
		first.now.Add(5)
		second.now.Add(5)
		resumeSecond := second.stallInJob(t.Context())
		require.ErrorIs(t, resumeFirst(), ledger.ErrLeased)
		require.ErrorIs(t, first.runJobs(t.Context(), first.Write), ledger.ErrLeased)
		require.NoError(t, resumeSecond())
	})
}

func TestAProcessThatStopsHandsTheJobsOverAtOnce(t *testing.T) {
	withLongJob(t, func(t *testing.T, first, second *process) {
		ctx, stop := context.WithCancel(t.Context())
		resume := first.stallInJob(ctx)
		stop()
		require.Error(t, resume())
		require.NotEmpty(t, second.jobs(t, feed.LedgerQueue))
		require.NoError(t, second.runJobs(t.Context(), second.Write))
	})
}

func TestAProcessGoesOnUnderItsOwnLeaseAfterAnOutage(t *testing.T) {
	withLongJob(t, func(t *testing.T, first, _ *process) {
		outage := feed.DatabaseDown(errors.New("the commit was not confirmed"))
		require.ErrorIs(t, first.runJobs(t.Context(), func(ctx context.Context, change func(*store.Tx) error) error {
			require.NoError(t, first.Write(ctx, change))
			return outage
		}), outage)
		require.NoError(t, first.runJobs(t.Context(), first.Write))
	})
}

func TestAClockThatIsFarAheadDoesNotHoldUpTheJobs(t *testing.T) {
	withLongJob(t, func(t *testing.T, first, second *process) {
		first.now.Add(3600)
		resume := first.stallInJob(t.Context())
		require.NoError(t, second.runJobs(t.Context(), second.Write))
		require.Empty(t, second.jobs(t, feed.LedgerQueue))
		require.NoError(t, resume())
	})
}

func TestACommandWaitsForTheJobsThatAServerIsDoing(t *testing.T) {
	withLongJob(t, func(t *testing.T, server, command *process) {
		turnedAway := make(chan struct{})
		var firstTry sync.Once
		command.OnCommit(func(_ feed.Mark, commits []*feed.Commit) {
			firstTry.Do(func() {
				assert.Empty(t, commits)
				close(turnedAway)
			})
		})
		resume := server.stallInJob(t.Context())
		var running sync.WaitGroup
		defer running.Wait()
		running.Go(func() {
			<-turnedAway
			assert.NoError(t, resume())
		})
		require.NoError(t, ledger.FinishJobs(t.Context(), command.Store))
		assert.Empty(t, command.jobs(t, feed.LedgerQueue))
	})
}
