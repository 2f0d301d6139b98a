package store

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"zfeed/internal/budget"
)

const (
	// copyingRounds is how often a checkpoint tries to catch up with the writers, before it stops them all the same.
	copyingRounds = 4
	// overduePages is the log's length from which it is worth keeping others waiting until readers have left it.
	overduePages = 16_000
	// allReads is more statements than can run at once.
	allReads = 1 << 30
	// measuringPause spares frequent commits a measurement each.
	measuringPause = 25 * time.Millisecond
)

// A checkpointer moves SQLite's write-ahead log into the database. It stops writes only to copy a little, and copies more while they go on.
// SQLite's automatic checkpoints run inside a commit, so after a long read every writer would wait for all that was logged during it.
//
// The next write starts the log over, if all of it is copied and no read is using it. Otherwise there is another try once it has grown.
// Failures are logged. A nil checkpointer, which is PostgreSQL's, does nothing.
type checkpointer struct {
	store   *Store
	db      *sql.DB
	walPath string
	tuning  atomic.Pointer[tuning]
	// isLeft is set while checkpoints are left to another process.
	isLeft atomic.Bool
	// costlyReads has a share for each statement of a costly operation. A checkpoint takes all of it to make a gap between them.
	costlyReads *semaphore.Weighted

	committed chan struct{}
	stop      context.CancelFunc
	watching  sync.WaitGroup

	// running admits one checkpoint at a time, and guards the fields below. They are 0 once the log has started over.
	running *semaphore.Weighted
	// triedAtPages is the log's length at the latest checkpoint.
	triedAtPages int64
	// gapAtPages is its length at the latest gap between costly reads. Gaps are of no use during a backup, so they get rarer.
	gapAtPages int64
}

func (s *Store) startCheckpointer(db *sql.DB, path string) *checkpointer {
	ctx, stop := context.WithCancel(context.Background())
	c := &checkpointer{
		store: s, db: db, walPath: path + "-wal", costlyReads: semaphore.NewWeighted(allReads),
		committed: make(chan struct{}, 1), stop: stop, running: semaphore.NewWeighted(1),
	}
	c.tuning.Store(&usualWork)
	c.watching.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-c.committed:
				c.catchUp(ctx)
				time.Sleep(measuringPause)
			}
		}
	})
	return c
}

// wake has the log looked at in the background.
func (c *checkpointer) wake() {
	if c == nil {
		return
	}
	select {
	case c.committed <- struct{}{}:
	default:
	}
}

// catchUp makes a checkpoint if one is due. Work that writes without cease calls it, so as not to outrun the disk.
func (c *checkpointer) catchUp(ctx context.Context) {
	if c == nil || c.running.Acquire(ctx, 1) != nil {
		return
	}
	defer c.running.Release(1)
	wal, err := c.run(ctx, onlyMeasure)
	if wal.pages < c.triedAtPages {
		c.triedAtPages, c.gapAtPages = 0, 0
	}
	if err != nil || wal.left() == 0 || wal.pages < max(c.duePages(), c.triedAtPages+usualWork.walPages) {
		return
	}
	c.triedAtPages = wal.pages
	isOverdue := wal.pages >= overduePages
	if isOverdue && wal.pages >= 2*c.gapAtPages { // long reads that overlap would keep it growing for ever
		c.gapAtPages = wal.pages
		_ = c.copyBesideWriters(ctx) // so that the gap can be short
		if c.costlyReads.Acquire(ctx, allReads) != nil {
			return
		}
		defer c.costlyReads.Release(allReads)
	}
	c.limitFile(ctx)
	for round := 0; errors.Is(c.copyRest(ctx, isOverdue, round == copyingRounds), errMuchLeft); round++ {
		if c.copyBesideWriters(ctx) != nil {
			return
		}
	}
}

// duePages is the log's length at which this Store makes a checkpoint.
func (c *checkpointer) duePages() int64 {
	if c.isLeft.Load() {
		return 2 * longWork.walPages // the other process has failed, perhaps for want of a gap in this one's reads
	}
	return c.tuning.Load().walPages
}

// LeaveCheckpoints says whether another process is doing long work, and so is to make SQLite's checkpoints. This Store cannot stop
// that one's writes, so it would hold up its own while it waited for a gap, and they would then wait for the next.
func (s *Store) LeaveCheckpoints(isLeft bool) {
	if s.checkpointer != nil {
		s.checkpointer.isLeft.Store(isLeft)
	}
}

// admitRead holds back a costly operation's statement while a checkpoint needs a gap. The caller calls leave after the statement.
func (c *checkpointer) admitRead(ctx context.Context) (leave func(), err error) {
	if c == nil || !budget.From(ctx).IsCostly() {
		return func() {}, nil
	}
	leave = func() {
		c.costlyReads.Release(1)
		c.wake() // another process may be the one that writes, and it cannot hold these reads back
	}
	return leave, c.costlyReads.Acquire(ctx, 1)
}

func (c *checkpointer) close() error {
	if c == nil {
		return nil
	}
	c.stop()
	c.watching.Wait()
	return c.db.Close()
}
