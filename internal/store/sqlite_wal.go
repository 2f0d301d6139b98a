package store

import (
	"context"
	"errors"
	"time"
)

// A tuning is the pragmas that size the writer's page cache and write-ahead log.
type tuning []string

var (
	usualWork = tuning{"cache_size(-24000)", "wal_autocheckpoint(4000)", "journal_size_limit(67108864)"}
	// longWork leaves checkpoints to its Pacer.
	longWork = tuning{"cache_size(-64000)", "wal_autocheckpoint(0)", "journal_size_limit(268435456)"}
)

const (
	// longWALPages is the length, about 200 MB, at which long work makes a checkpoint.
	longWALPages = 50_000
	// pagesUnderLock is the most that a checkpoint may copy while writers wait.
	pagesUnderLock = 4000
	// copyingRounds is how often a checkpoint tries to catch up with the writers, before it stops them.
	copyingRounds = 10
)

func (s *Store) tuneWriter(ctx context.Context, t tuning) (err error) {
	for _, pragma := range t {
		_, failure := s.writer.ExecContext(ctx, `PRAGMA `+pragma)
		err = errors.Join(err, failure)
	}
	return s.translate(ctx, err)
}

// restartWAL lets the next write start SQLite's write-ahead log over. Automatic checkpoints do that only if nobody
// writes while they run, so beside a server the log of long work would grow by gigabytes. A long read makes it give up.
func (s *Store) restartWAL(ctx context.Context) error {
	if s.checkpointer == nil {
		return nil
	}
	wal, err := s.copyWAL(ctx)
	for start := time.Now(); err == nil && wal.left() <= pagesUnderLock && time.Since(start) < sharing.turn; time.Sleep(sharing.pause) {
		wal, err = s.checkpoint(ctx, stoppingWriters)
		if !wal.isBusy {
			break
		}
	}
	return err
}

// copyWAL copies what it can of the log while writes go on. SQLite syncs the database,
// which may take seconds, only after a round during which nobody wrote.
func (s *Store) copyWAL(ctx context.Context) (wal walState, err error) {
	for range copyingRounds {
		if _, err := s.checkpoint(ctx, besideWriters); err != nil {
			return wal, err
		}
		before := wal
		wal, err = s.checkpoint(ctx, onlyMeasure)
		if err != nil || wal.left() == 0 || wal.copied == before.copied { // a long read allows no progress
			break
		}
	}
	return wal, err
}

type checkpointMode string

const (
	onlyMeasure     checkpointMode = "NOOP"
	besideWriters   checkpointMode = "PASSIVE"
	stoppingWriters checkpointMode = "RESTART"
)

// A walState counts the pages in the write-ahead log, and those of them that the database has too.
type walState struct {
	pages, copied int
	// isBusy is set if another connection kept a checkpoint from finishing.
	isBusy bool
}

func (w walState) left() int { return w.pages - w.copied }

func (s *Store) checkpoint(ctx context.Context, mode checkpointMode) (wal walState, err error) {
	err = s.checkpointer.QueryRowContext(ctx, `PRAGMA wal_checkpoint(`+string(mode)+`)`).Scan(&wal.isBusy, &wal.pages, &wal.copied)
	return wal, s.translate(ctx, err)
}
