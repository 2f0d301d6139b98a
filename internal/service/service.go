// Package service holds zfeed's rules and permissions.
package service

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"zfeed/internal/feed"
	"zfeed/internal/mirror"
)

// Options are the rules' settings.
type Options struct {
	Limits feed.Limits
	// VoteWindow is how long after its creation a post takes votes. Zero is for ever.
	VoteWindow time.Duration
	// PublicVoters shows a post's voters to everyone, and not only to its author and staff.
	PublicVoters bool
	Review       ReviewMode
	// OnlyStaffPost and EveryoneCreatesChannels change who may, from everyone and from admins.
	OnlyStaffPost, EveryoneCreatesChannels bool
	// Webhook reports whether events of a type are to be stored for delivery. If it is nil, none are.
	Webhook func(eventType string) bool
	// Timezone decides where one day of check-ins ends.
	Timezone *time.Location
	// WritesPerMinute is per user, and ViewsPerMinute per user or address. Zero is no limit.
	WritesPerMinute, ViewsPerMinute int
	// WriteBehindViews counts views in Redis, and adds them to SQL each second.
	WriteBehindViews bool
	Now              func() time.Time
	Log              *slog.Logger
}

// Service is the state that operations share. It is safe for concurrent use.
type Service struct {
	mirror  *mirror.Mirror
	options Options

	keys    keyMaker
	rates   rates
	online  onlineUsers
	leavers leavers

	// settings are the stored ones, as of a second ago at most. Writes go by their transaction's.
	settings atomic.Pointer[feed.Settings]
	// jobsWaiting has a value once a request has left jobs unfinished.
	jobsWaiting chan struct{}

	stop       context.CancelFunc
	background sync.WaitGroup
}

// New starts a service and its upkeep.
func New(ctx context.Context, m *mirror.Mirror, options Options) (*Service, error) {
	s := &Service{mirror: m, options: options, keys: newKeyMaker(), jobsWaiting: make(chan struct{}, 1)}
	if err := s.readSettings(ctx); err != nil {
		return nil, err
	}
	if err := s.readLeavers(ctx); err != nil {
		return nil, err
	}
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.every(ctx, time.Minute, s.Sweep)
	s.every(ctx, time.Second, s.readSettings)
	s.every(ctx, time.Second, s.readLeavers)
	s.every(ctx, time.Second, s.flushOnline)
	if options.WriteBehindViews {
		s.every(ctx, time.Second, s.FlushViews)
	}
	s.background.Go(func() { s.runJobs(ctx) })
	return s, nil
}

// Close stops the upkeep, and saves the views that are still only in Redis.
func (s *Service) Close() {
	s.stop()
	s.background.Wait()
	if s.options.WriteBehindViews {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		s.logFailure(ctx, s.FlushViews(ctx)) // a batch that was being flushed
		s.logFailure(ctx, s.FlushViews(ctx)) // the open one
	}
}

// Limits returns the bounds on pages and records.
func (s *Service) Limits() *feed.Limits { return &s.options.Limits }

// Stale reports whether SQL is out of reach, so that answers may be out of date.
func (s *Service) Stale() bool { return s.mirror.Stale() }

// Ready fails while SQL is out of reach. Redis is never needed.
func (s *Service) Ready() error {
	_, err := s.mirror.Store()
	return err
}

func (s *Service) now() feed.Time { return feed.TimeOf(s.options.Now()) }
