package httpapi

import (
	"context"
	"sync"
	"time"
)

// A lazyDeadline is context.WithDeadline, but sets its timer only once something waits on it. A cached page never does.
type lazyDeadline struct {
	parent context.Context
	at     time.Time

	mu        sync.Mutex
	timed     context.Context
	stopTimer context.CancelFunc
	ended     bool
}

func (d *lazyDeadline) Deadline() (time.Time, bool) { return d.at, true }
func (d *lazyDeadline) Done() <-chan struct{}       { return d.current(true).Done() }
func (d *lazyDeadline) Err() error                  { return d.current(time.Until(d.at) <= 0).Err() }
func (d *lazyDeadline) Value(key any) any           { return d.current(false).Value(key) }

// current returns the context that answers for this one.
func (d *lazyDeadline) current(needsTimer bool) context.Context {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.timed == nil && !needsTimer && !d.ended {
		return d.parent
	}
	if d.timed == nil {
		d.timed, d.stopTimer = context.WithDeadline(d.parent, d.at)
	}
	if d.ended {
		d.stopTimer()
	}
	return d.timed
}

func (d *lazyDeadline) cancel() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.ended = true
	if d.timed != nil {
		d.stopTimer()
	}
}
