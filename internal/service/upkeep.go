package service

import (
	"context"
	"errors"
	"time"

	"zfeed/internal/batch"
	"zfeed/internal/feed"
	"zfeed/internal/ledger"
)

const (
	// logRetention is the promised hour, and some minutes for clocks that disagree.
	logRetention = 65 * time.Minute
	// receiptRetention is how long an idempotency key holds.
	receiptRetention = 7 * 24 * time.Hour
)

// Sweep deletes what has outlived its use: old commits, watch entries and receipts.
// It runs each minute, and any number of servers may run it at once.
func (s *Service) Sweep(ctx context.Context) error {
	store, err := s.mirror.Store()
	if err != nil {
		return err
	}
	if err := s.readSettings(ctx); err != nil {
		return err
	}
	now := s.now()
	return errors.Join(
		store.PruneLog(ctx, now.Add(-logRetention)),
		store.Expire(ctx, feed.KindWatchEntry, s.historyCutoff()),
		store.Expire(ctx, feed.KindReceipt, now.Add(-receiptRetention)),
	)
}

func (s *Service) readSettings(ctx context.Context) error {
	store, err := s.mirror.Store()
	if err != nil {
		return err
	}
	settings, err := store.Settings(ctx)
	if err == nil {
		s.settings.Store(&settings)
	}
	return err
}

func (s *Service) readLeavers(ctx context.Context) error {
	store, err := s.mirror.Store()
	if err != nil {
		return err
	}
	users, err := ledger.Leavers(ctx, store)
	if err == nil {
		s.leavers.note(users...)
	}
	return err
}

// runJobs does this server's jobs as they come, and looks each second for those that others have left.
func (s *Service) runJobs(ctx context.Context) {
	for ticks := time.Tick(time.Second); ; {
		store, err := s.mirror.Store()
		if err == nil {
			reader := s.mirror.Reader()
			s.logFailure(ctx, ledger.RunJobs(ctx, store, reader.Write, s.options.Now))
		}
		select {
		case <-ticks:
		case <-s.jobsWaiting:
		case <-ctx.Done():
			return
		}
	}
}

func (s *Service) wakeJobs() {
	select {
	case s.jobsWaiting <- struct{}{}:
	default:
	}
}

func (s *Service) every(ctx context.Context, interval time.Duration, work func(context.Context) error) {
	s.background.Go(func() { batch.Every(ctx, interval, func() { s.logFailure(ctx, work(ctx)) }) })
}

// logFailure is silent about an outage, which is logged once where it is noticed.
func (s *Service) logFailure(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil && feed.CodeOf(err) != feed.Unavailable {
		s.options.Log.Error("upkeep failed", "error", err)
	}
}
