package store

import (
	"context"
	"errors"
	"os"
	"time"
)

const (
	// pagesUnderLock is the most that a checkpoint should copy while writers wait. It is more than a usual
	// checkpoint has, because a copy made beside writers must be repeated for the pages that they keep changing.
	pagesUnderLock = 6000
	// shrinkBytes is about how much is cut from the log's file at once. SQLite cuts it inside a commit, and gigabytes take a second.
	shrinkBytes = 256 << 20
)

var (
	errLogInUse = errors.New("another connection is using the write-ahead log")
	errMuchLeft = errors.New("too much is left to copy while writers wait")
)

// limitFile sets the size to which the log's file is cut when the log starts over.
func (c *checkpointer) limitFile(ctx context.Context) {
	limit := c.tuning.Load().walBytes
	if info, err := os.Stat(c.walPath); err == nil {
		limit = max(limit, info.Size()-shrinkBytes)
	}
	_ = c.store.setPragma(ctx, "journal_size_limit", limit)
}

// copyBesideWriters copies what the log holds now, and syncs even a part, so that copyRest has little to sync.
func (c *checkpointer) copyBesideWriters(ctx context.Context) error {
	wal, err := c.runWhenFree(ctx, besideWriters, stallTimeout) // another process may be at it
	// No page is copied while a read that began before it was logged goes on.
	goal := wal.pages
	isHeldBack := func() bool { return wal.copied < goal && goal <= wal.pages }
	for start := time.Now(); err == nil && isHeldBack() && time.Since(start) <= sharing.turn; {
		time.Sleep(sharing.pause)
		wal, err = c.runWhenFree(ctx, besideWriters, stallTimeout)
	}
	if err != nil {
		return err
	}
	// SQLite syncs only once it has copied everything, which under steady writes is while they are stopped.
	if err = c.store.file.Sync(); err != nil && !errors.Is(err, os.ErrClosed) {
		// The system may drop pages that SQLite counts as copied, and the next checkpoint, even Close's, would discard their only good copy.
		c.store.health.log.Error("the disk did not store the database; stopping, so that the next start recovers it from the write-ahead log", "error", err)
		os.Exit(1)
	}
	if isHeldBack() {
		return errLogInUse
	}
	return err
}

// copyRest stops this Store's writes, and copies what is left. Before the last round it may return errMuchLeft instead.
func (c *checkpointer) copyRest(ctx context.Context, isOverdue, isLastRound bool) error {
	// SQLite has no queue for its lock, and busy writers leave no gap. The pool has one, for its only connection.
	writer, err := c.store.writer.Conn(ctx)
	if err != nil {
		return c.store.translate(ctx, err)
	}
	defer writer.Close()
	wal, err := c.run(ctx, onlyMeasure)
	if err != nil {
		return err
	}
	if wal.left() > pagesUnderLock && !isLastRound {
		return errMuchLeft
	}
	c.triedAtPages = wal.pages
	mode := besideWriters
	if isOverdue {
		mode = awaitingReaders
	}
	_, err = c.runWhenFree(ctx, mode, sharing.turn)
	return err
}

func (c *checkpointer) runWhenFree(ctx context.Context, mode checkpointMode, patience time.Duration) (wal walState, err error) {
	for start := time.Now(); time.Since(start) < patience; time.Sleep(sharing.pause) {
		if wal, err = c.run(ctx, mode); err != nil || !wal.isBusy {
			return wal, err
		}
	}
	return wal, errLogInUse
}

type checkpointMode string

const (
	onlyMeasure     checkpointMode = "NOOP"
	besideWriters   checkpointMode = "PASSIVE"
	awaitingReaders checkpointMode = "RESTART"
)

// A walState counts the pages in the write-ahead log as a checkpoint began, and those of them that the database now has too.
type walState struct {
	pages, copied int64
	// isBusy is set if another connection kept the checkpoint from finishing.
	isBusy bool
}

func (w walState) left() int64 { return w.pages - w.copied }

func (c *checkpointer) run(ctx context.Context, mode checkpointMode) (wal walState, err error) {
	err = c.db.QueryRowContext(ctx, `PRAGMA wal_checkpoint(`+string(mode)+`)`).Scan(&wal.isBusy, &wal.pages, &wal.copied)
	return wal, c.store.translate(ctx, err)
}
