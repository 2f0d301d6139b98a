package httpapi

import (
	"context"
	"sync"
	"time"

	"zfeed/internal/http1"
)

// A lazyDeadline is a context that ends at a time, or when its client hangs up. It starts to
// look out for either only once something waits on it, which a cached page never does.
type lazyDeadline struct {
	client *http1.Exchange
	at     time.Time

	mu           sync.Mutex
	timed        context.Context
	stopTimer    context.CancelFunc
	stopWatching func()
	ended        bool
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
		return context.Background()
	}
	if d.timed == nil {
		d.timed, d.stopTimer = context.WithDeadline(context.Background(), d.at)
		if d.ended {
			d.stopTimer()
		} else {
			d.stopWatching = d.client.Watch(d.stopTimer)
		}
	}
	return d.timed
}

func (d *lazyDeadline) cancel() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.ended = true
	if d.timed != nil {
		d.stopTimer()
		d.stopWatching()
	}
}
