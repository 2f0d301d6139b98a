package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"zfeed/internal/feed"
	"zfeed/internal/store"
)

// WriteFunc is Store.Write, or something built on it.
type WriteFunc func(context.Context, func(*store.Tx) error) error

const (
	// ownSteps is how many steps of its jobs a write does before it returns, so that a few thousand records finish with it.
	ownSteps = 8
	// jobsPerStep is the most small jobs that share a step.
	jobsPerStep = 50
	// A job that fails is tried again after firstRetry, and then twice as late each time, up to lastRetry.
	firstRetry, lastRetry = time.Second, 5 * time.Minute
	// leasePoll is how often a command looks whether another process has finished the jobs.
	leasePoll = 250 * time.Millisecond
)

// Write makes a change and, if that stored jobs, the next few steps of the queue. It reports whether jobs remain.
// It succeeds once the change is committed, since RunJobs takes up whatever is left.
func Write(ctx context.Context, write WriteFunc, change func(*store.Tx) error) (jobsRemain bool, err error) {
	var stored bool // a write that is given up on may still be running, so it must not touch the results
	err = write(ctx, func(tx *store.Tx) error {
		err := change(tx)
		stored = storesJobs(tx)
		return err
	})
	if err != nil {
		return false, err
	}
	jobsRemain = stored
	for i := 0; i < ownSteps && jobsRemain && err == nil; i++ {
		store.GiveWay()
		jobsRemain, err = step(ctx, write, feed.Earliest)
	}
	return jobsRemain || err != nil, nil
}

func storesJobs(tx *store.Tx) bool {
	return slices.ContainsFunc(tx.Jobs(), func(job *feed.Job) bool { return job.Queue == feed.LedgerQueue })
}

// due leaves out the jobs that have failed, and whose next try comes after now.
func due(jobs []*feed.Job, now feed.Time) []*feed.Job {
	return slices.DeleteFunc(jobs, func(job *feed.Job) bool { return job.Failures > 0 && job.DueAt > now })
}

// step advances jobs, as far as one write has room, and reports whether any remain.
// It reads them under the log's lock, so servers that take up the same job merely take turns at it.
func step(ctx context.Context, write WriteFunc, now feed.Time) (jobsRemain bool, err error) {
	var remain bool
	err = write(ctx, func(tx *store.Tx) error {
		jobs := due(tx.Queue(feed.LedgerQueue, jobsPerStep+1), now)
		done := 0
		for ; done < min(jobsPerStep, len(jobs)) && hasRoom(tx); done++ {
			// An earlier job of this step may have started this one again.
			if err := advance(tx, store.Get[feed.Job](tx, jobs[done].Key)); err != nil {
				return err
			}
		}
		remain = done < len(jobs) || storesJobs(tx)
		return nil
	})
	return err == nil && remain, err
}

// RunJobs does the stored jobs until none is due. It stops at one that fails, which is tried again later,
// and with ErrLeased if another process is doing them.
func RunJobs(ctx context.Context, db *store.Store, write WriteFunc, clock func() time.Time) error {
	pacer, lease := db.NewPacer(), &lease{db: db}
	defer pacer.End(ctx)
	defer lease.release(ctx)
	write = lease.guard(write)
	paced := func(ctx context.Context, change func(*store.Tx) error) error { return write(ctx, pacer.Repeat(change)) }
	for {
		now := feed.TimeOf(clock())
		jobs, err := db.Jobs(ctx, feed.LedgerQueue, jobsPerStep)
		if err != nil || len(due(jobs, now)) == 0 {
			db.LeaveCheckpoints(false)
			return err
		}
		_, err = step(ctx, paced, now)
		if isFault(ctx, err) {
			err = stepAlone(ctx, write, now) // in time, each comes first
		}
		if err == nil {
			err = pacer.Pause(ctx)
		}
		if err != nil {
			return err
		}
	}
}

// isFault reports an error that may be a job's own doing.
func isFault(ctx context.Context, err error) bool {
	return err != nil && ctx.Err() == nil && feed.CodeOf(err) != feed.Unavailable
}

// stepAlone advances only the first job that is due, so that a failure is surely that job's, and puts it off if it fails.
func stepAlone(ctx context.Context, write WriteFunc, now feed.Time) error {
	var job *feed.Job
	failure := write(ctx, func(tx *store.Tx) error {
		jobs := due(tx.Queue(feed.LedgerQueue, jobsPerStep), now)
		if len(jobs) == 0 {
			return nil
		}
		job = jobs[0]
		return advance(tx, store.Get[feed.Job](tx, job.Key))
	})
	if !isFault(ctx, failure) || job == nil {
		return failure
	}
	err := write(ctx, func(tx *store.Tx) error {
		if job := store.Get[feed.Job](tx, job.Key); job != nil {
			job.DueAt = tx.Now().Add(min(lastRetry, firstRetry<<min(job.Failures, 16)))
			job.Failures++
			tx.Put(job)
		}
		return nil
	})
	return errors.Join(fmt.Errorf("the job %q on %s %q failed: %w", job.Task, job.SubjectRef.Kind.Noun(), job.SubjectRef.Key, failure), err)
}

// FinishJobs is for a command that needs a database with nothing half done. It does every stored job, due or not,
// or waits while another process does.
func FinishJobs(ctx context.Context, db *store.Store) error {
	for {
		err := RunJobs(ctx, db, db.Write, func() time.Time { return time.Now().AddDate(100, 0, 0) })
		if !errors.Is(err, ErrLeased) {
			return err
		}
		time.Sleep(leasePoll)
	}
}
