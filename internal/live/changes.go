package live

import (
	"context"
	"sync"

	"zfeed/internal/feed"
)

// Changes are a subscription's events. Whoever sends them works them out, so a subscriber needs no goroutine of its own.
type Changes[C any, P feed.ChangeOf[C]] struct {
	ctx  context.Context
	read func(wait bool) (P, error)

	// mu keeps the subscription from being stopped during a read.
	mu sync.Mutex
	// ahead was read to learn whether there is more.
	ahead  P
	failed bool
}

// newChanges wakes the listener once ctx has ended, and then calls stop.
func newChanges[C any, P feed.ChangeOf[C]](ctx context.Context, l *listener, read func(wait bool) (P, error), stop func()) *Changes[C, P] {
	c := &Changes[C, P]{ctx: ctx, read: read}
	context.AfterFunc(ctx, func() {
		l.wake()
		c.mu.Lock()
		defer c.mu.Unlock()
		stop()
	})
	return c
}

// Next waits for a change, and reports whether another is ready. It returns
// nil once the subscription's context has ended, or after a change whose Err is set.
func (c *Changes[C, P]) Next() (change P, more bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change = c.ahead
	if change == nil {
		change = c.take(true)
	}
	c.ahead = c.take(false)
	return change, c.ahead != nil
}

func (c *Changes[C, P]) take(wait bool) P {
	if c.failed || c.ctx.Err() != nil {
		return nil
	}
	change, err := c.read(wait)
	if err != nil {
		c.failed, change = true, new(C)
		change.Base().Err = err
	}
	return change
}
