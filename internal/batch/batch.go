// Package batch merges concurrent jobs: whatever arrives while one batch runs
// forms the next. A lone job never waits for company.
package batch

import (
	"context"
	"errors"
	"runtime"
	"sync"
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

// Start returns a queue that hands run at most size jobs at a time. The slice
// is reused, so run must not keep it.
func Start[J any](size int, run func([]J)) *Queue[J] {
	q := &Queue[J]{waiting: make(chan ticket[J], size), closing: make(chan struct{})}
	q.worker.Go(func() {
		var tickets []ticket[J]
		var jobs []J
		for {
			select {
			case <-q.closing:
				return
			case first := <-q.waiting:
				tickets = append(tickets[:0], first)
			}
			runtime.Gosched() // lets callers that are ready to run join this batch
			for len(tickets) < size && len(q.waiting) > 0 {
				tickets = append(tickets, <-q.waiting)
			}
			jobs = jobs[:0]
			for _, t := range tickets {
				jobs = append(jobs, t.job)
			}
			run(jobs)
			for _, t := range tickets {
				close(t.done)
			}
			clear(tickets)
			clear(jobs)
		}
	})
	return q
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
