package store

import (
	"context"
	"time"
)

// A tuning is the pragmas that size the writer's page cache and write-ahead log.
type tuning []string

var (
	usualWork = tuning{"cache_size(-24000)", "wal_autocheckpoint(4000)", "journal_size_limit(67108864)"}
	// longWork leaves checkpoints to its Haul.
	longWork = tuning{"cache_size(-64000)", "wal_autocheckpoint(0)", "journal_size_limit(268435456)"}
)

// longWALPages is the length, about 200 MB, at which long work makes a checkpoint.
const longWALPages = 50_000

func (s *Store) tuneWriter(ctx context.Context, t tuning) error {
	for _, pragma := range t {
		if _, err := s.writer.ExecContext(ctx, `PRAGMA `+pragma); err != nil {
			return s.translate(ctx, err)
		}
	}
	return nil
}

// checkpointAt empties the write-ahead log if it has so many pages. Writes go on while most are copied.
func (s *Store) checkpointAt(ctx context.Context, pages int) error {
	if _, logged, err := s.checkpoint(ctx, "NOOP"); err != nil || logged < pages {
		return err
	}
	if _, _, err := s.checkpoint(ctx, "PASSIVE"); err != nil {
		return err
	}
	return s.restartWAL(ctx)
}

// restartWAL lets the next write start SQLite's write-ahead log over. Automatic checkpoints do that only if nobody
// writes while they run, so beside a server an import's log would grow by gigabytes. A long read makes it give up.
func (s *Store) restartWAL(ctx context.Context) error {
	for start := time.Now(); s.checkpointer != nil && time.Since(start) < sharing.turn; time.Sleep(sharing.pause) {
		if busy, _, err := s.checkpoint(ctx, "RESTART"); err != nil || !busy {
			return err
		}
	}
	return nil
}

func (s *Store) checkpoint(ctx context.Context, mode string) (busy bool, loggedPages int, err error) {
	err = s.checkpointer.QueryRowContext(ctx, `PRAGMA wal_checkpoint(`+mode+`)`).Scan(&busy, &loggedPages, new(int))
	return busy, loggedPages, s.translate(ctx, err)
}
