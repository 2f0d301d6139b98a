package ledger

import (
	"context"
	"errors"
	"time"

	"zfeed/internal/feed"
	"zfeed/internal/store"
)

// leaseTime is how long the jobs wait for a process that died. It is well over the pause for a checkpoint.
const leaseTime = 5 * time.Second

// ErrLeased says that another process is doing the jobs.
var ErrLeased = &feed.Error{Code: feed.Unavailable, Message: "another process is doing the jobs"}

var leaseRef = feed.KindJob.Ref("lease")

// A lease lets one process at a time do the jobs, so that a write waits behind one step and not behind one of each process.
// Nothing else rests on it: a step is right whoever takes it.
//
// It is stored as a job that names its holder, and is due when it runs out.
type lease struct {
	db *store.Store
	// canRelease is set if the lease may be held, unless SQL has just proved to be out of reach.
	canRelease bool
}

// guard returns a WriteFunc that takes or renews the lease with each change, or fails with ErrLeased.
func (l *lease) guard(write WriteFunc) WriteFunc {
	return func(ctx context.Context, change func(*store.Tx) error) error {
		err := write(ctx, func(tx *store.Tx) error {
			if stored := store.Get[feed.Job](tx, leaseRef.Key); stored != nil && stored.Details != l.db.Name() && isRunning(stored, tx.Now()) {
				return ErrLeased
			}
			tx.Put(&feed.Job{Key: leaseRef.Key, Queue: feed.LeaseQueue, Details: l.db.Name(), DueAt: tx.Now().Add(leaseTime)})
			return change(tx)
		})
		l.db.LeaveCheckpoints(errors.Is(err, ErrLeased))
		l.canRelease = err == nil || ctx.Err() != nil || isFault(ctx, err)
		return err
	}
}

// isRunning disregards a lease from a clock that is far ahead, which could otherwise hold up the jobs for years.
func isRunning(lease *feed.Job, now feed.Time) bool {
	return now < lease.DueAt && lease.DueAt <= now.Add(2*leaseTime)
}

// release spares the next process its wait, even if ctx has ended. If that fails, the lease runs out.
func (l *lease) release(ctx context.Context) {
	if !l.canRelease {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseTime)
	defer cancel()
	_ = l.db.Write(ctx, func(tx *store.Tx) error {
		if stored := store.Get[feed.Job](tx, leaseRef.Key); stored != nil && stored.Details == l.db.Name() {
			tx.Delete(leaseRef)
		}
		return nil
	})
}
