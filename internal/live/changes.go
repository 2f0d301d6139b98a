package live

import (
	"context"
	"sync"

	"zfeed/internal/feed"
)

// Changes are a subscription's events. Whoever sends them works them out, so a subscriber needs no goroutine of its own.
type Changes[T any] struct {
	ctx  context.Context
	read func(wait bool) (*feed.Change[T], error)

	// mu keeps the subscription from being stopped during a read.
	mu sync.Mutex
	// ahead was read to learn whether there is more.
	ahead  *feed.Change[T]
	failed bool
}

func newChanges[T any](ctx context.Context, read func(wait bool) (*feed.Change[T], error), stop func()) *Changes[T] {
	c := &Changes[T]{ctx: ctx, read: read}
	context.AfterFunc(ctx, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		stop()
	})
	return c
}

// Next waits for a change, and reports whether another is ready. It returns
// nil once the subscription's context has ended, or after a change whose Err is set.
func (c *Changes[T]) Next() (change *feed.Change[T], more bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change = c.ahead
	if change == nil {
		change = c.take(true)
	}
	c.ahead = c.take(false)
	return change, c.ahead != nil
}

func (c *Changes[T]) take(wait bool) *feed.Change[T] {
	if c.failed || c.ctx.Err() != nil {
		return nil
	}
	change, err := c.read(wait)
	if err == nil {
		return change
	}
	c.failed = true
	return &feed.Change[T]{Event: feed.Event{Err: err}}
}
