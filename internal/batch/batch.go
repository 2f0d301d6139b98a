// Package batch merges concurrent jobs: whatever arrives while one batch runs
// forms the next. A job waits for company only in a lingering queue under load.
package batch

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"
)

// ErrClosed is returned for a job that the queue will never run.
var ErrClosed = errors.New("shutting down")

// Queue runs batches of jobs, one batch at a time.
type Queue[J any] struct {
	waiting chan ticket[J]
	closing chan struct{}
	worker  sync.WaitGroup
}

type ticket[J any] struct {
	job  J
	done chan struct{}
}

// crowd is the size of batch after which the next may linger.
const crowd = 4

// Start returns a queue that hands run at most size jobs at a time. The slice
// is reused, so run must not keep it.
func Start[J any](size int, run func([]J)) *Queue[J] { return StartLingering(size, 0, run) }

// StartLingering is Start for batches with a high fixed cost. After a crowded
// one, the next waits for its callers to come back, who would otherwise split
// into small batches that take turns. It waits at most linger, and no longer than the last batch took.
func StartLingering[J any](size int, linger time.Duration, run func([]J)) *Queue[J] {
	q := &Queue[J]{waiting: make(chan ticket[J], size), closing: make(chan struct{})}
	q.worker.Go(func() {
		var tickets []ticket[J]
		var jobs []J
		var until time.Time
		for expected := 0; ; {
			if tickets = q.gather(tickets[:0], min(expected, size), until); tickets == nil {
				return
			}
			jobs = jobs[:0]
			for _, t := range tickets {
				jobs = append(jobs, t.job)
			}
			began := time.Now()
			run(jobs)
			if expected = 0; linger > 0 && len(jobs) >= crowd {
				expected, until = len(jobs)+len(q.waiting), time.Now().Add(min(linger, time.Since(began)))
			}
			for _, t := range tickets {
				close(t.done)
			}
			clear(tickets)
			clear(jobs)
		}
	})
	return q
}

// gather waits for one job, or until a time for as many as expected, and takes
// any more that are waiting. It returns nil once the queue is closed.
func (q *Queue[J]) gather(tickets []ticket[J], expected int, until time.Time) []ticket[J] {
	var late <-chan time.Time
	if expected > 0 {
		late = time.After(time.Until(until))
	}
	for len(tickets) < max(1, expected) {
		select {
		case <-q.closing:
			return nil
		case t := <-q.waiting:
			tickets = append(tickets, t)
		case <-late:
			expected = 0
		}
	}
	runtime.Gosched() // lets callers that are ready to run join this batch
	for len(tickets) < cap(q.waiting) && len(q.waiting) > 0 {
		tickets = append(tickets, <-q.waiting)
	}
	return tickets
}

// Do waits until job has run. After an error the job may still be running, so
// the caller must not touch it again.
func (q *Queue[J]) Do(ctx context.Context, job J) error {
	t := ticket[J]{job, make(chan struct{})}
	for waiting := q.waiting; ; waiting = nil {
		select {
		case waiting <- t:
		case <-t.done:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-q.closing:
			return ErrClosed
		}
	}
}

// Offer queues job without waiting for it, unless the queue is full.
func (q *Queue[J]) Offer(job J) bool {
	select {
	case q.waiting <- ticket[J]{job, make(chan struct{})}:
		return true
	default:
		return false
	}
}

// Close waits for the running batch and abandons the rest.
func (q *Queue[J]) Close() {
	close(q.closing)
	q.worker.Wait()
}
