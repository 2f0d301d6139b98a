package batch_test

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/batch"
)

// A busyQueue is running job 0, and finishes no batch until proceed closes.
type busyQueue struct {
	*batch.Queue[int]
	proceed chan struct{}
	batches [][]int
}

func startBusy(size int) *busyQueue {
	q := &busyQueue{proceed: make(chan struct{})}
	q.Queue = batch.Start(size, func(jobs []int) {
		<-q.proceed
		q.batches = append(q.batches, slices.Clone(jobs))
	})
	q.Offer(0)
	synctest.Wait()
	return q
}

// do returns once the job is waiting. Its result arrives on the channel.
func (q *busyQueue) do(ctx context.Context, job int) <-chan error {
	result := make(chan error, 1)
	go func() { result <- q.Do(ctx, job) }()
	synctest.Wait()
	return result
}

func TestJobsThatArriveDuringABatchFormTheNextOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := startBusy(3)
		defer q.Close()
		var results []<-chan error
		for job := 1; job <= 5; job++ {
			results = append(results, q.do(t.Context(), job))
			assert.Empty(t, results[job-1], "Do returned before its job ran")
		}
		close(q.proceed)
		for _, result := range results {
			require.NoError(t, <-result)
		}
		require.Equal(t, [][]int{{0}, {1, 2, 3}, {4, 5}}, q.batches)
	})
}

func TestAFullQueueTurnsAnOfferAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := startBusy(2)
		defer q.Close()
		assert.Equal(t, []bool{true, true, false}, []bool{q.Offer(1), q.Offer(2), q.Offer(3)})
		close(q.proceed)
		synctest.Wait()
		require.Equal(t, [][]int{{0}, {1, 2}}, q.batches)
	})
}

func TestACallerCanGiveUpWithoutHarmingTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := startBusy(2)
		defer q.Close()
		ctx, cancel := context.WithCancel(t.Context())
		impatient, patient := q.do(ctx, 1), q.do(t.Context(), 2)
		cancel()
		assert.ErrorIs(t, <-impatient, context.Canceled)
		close(q.proceed)
		require.NoError(t, <-patient)
	})
}

func TestCloseFreesWaitersAndWaitsForTheRunningBatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := startBusy(1)
		waiter, closed := q.do(t.Context(), 1), make(chan struct{}, 1)
		go func() {
			q.Close()
			closed <- struct{}{}
		}()
		assert.ErrorIs(t, <-waiter, batch.ErrClosed)
		synctest.Wait()
		assert.Empty(t, closed)
		close(q.proceed)
		<-closed
		require.ErrorIs(t, q.Do(t.Context(), 2), batch.ErrClosed)
	})
}
