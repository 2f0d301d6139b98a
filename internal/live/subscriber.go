package live

import (
	"context"

	"zfeed/internal/feed"
	"zfeed/internal/service"
)

// maxMissed is the most steps that are replayed, or that a subscriber may fall behind.
const maxMissed = 1000

// A subscriber is one subscription's place in its feed.
type subscriber struct {
	*listener
	feed feed.Feed
	// ranked is set if the subscriber selects ranks, which its cursors then carry as those of a page do.
	ranked bool

	topic *topic
	next  *step

	withheld feed.Withheld
	total    runningTotal
}

// Subscribe gives the caller in ctx the changes to a feed of Ts after a live token: first
// those already logged, then the rest as they happen. It lasts until ctx ends.
func Subscribe[T any, P feed.RecordOf[T]](ctx context.Context, hub *Hub, since string, ranked bool) (*Changes[feed.Change[T], *feed.Change[T]], error) {
	token, err := feed.DecodeLiveToken(since, feed.KindOf[T, P]())
	if err != nil {
		return nil, err
	}
	sub := &subscriber{listener: hub.listen(ctx), feed: token.Feed, ranked: ranked, withheld: token.Withheld, total: newRunningTotal()}
	if err := sub.start(ctx, token); err != nil {
		sub.stop()
		return nil, err
	}
	return newChanges(ctx, sub.listener, func(wait bool) (*feed.Change[T], error) { return nextChange[T, P](ctx, sub, wait) }, sub.stop), nil
}

// start puts what the token's holder has missed, or else a reset, ahead of the live steps.
func (sub *subscriber) start(ctx context.Context, token feed.LiveToken) error {
	ctx, cancel := context.WithTimeout(ctx, workTimeout)
	defer cancel()
	hub := sub.hub
	reached := token.Position + int64(min(token.Extra, 1))
	if err := hub.catchUp(ctx, reached); err != nil {
		return err
	}
	if err := hub.service.Ready(); err != nil {
		return err
	}
	if err := sub.checkAccount(ctx); err != nil {
		return err
	}
	if err := sub.open(ctx, new(sharedWork)); err != nil {
		return err
	}
	if token.MustReset || token.Digest != sub.topic.key.digest || reached > sub.next.position {
		return nil
	}
	first, err := hub.replay(ctx, sub.topic, token)
	if first != nil {
		sub.next = first
	}
	return err
}

// catchUp waits for the commits through a position that another server or a read has seen, if the log has them.
func (h *Hub) catchUp(ctx context.Context, position int64) error {
	if position <= h.position.Load() {
		return nil
	}
	return h.mirror.Reach(ctx, position)
}

func (sub *subscriber) stop() {
	sub.listener.stop()
	if sub.topic != nil {
		sub.hub.leave(sub.listener, sub.topic)
	}
}

// open checks that the subscriber may read its list, and joins the topic for the parts
// that the list has now. If that is another than before, the next step is a reset.
func (sub *subscriber) open(ctx context.Context, work *sharedWork) error {
	hub, list := sub.hub, sub.feed.List
	parts, err := decide(ctx, sub.listener, &sub.access, work, list, func(ctx context.Context, session *service.Session) (*feed.Parts, error) {
		if err := session.MayOpen(ctx, list); err != nil {
			return nil, err
		}
		return session.Parts(ctx, list)
	})
	old := sub.topic
	if err != nil || old != nil && old.key.digest == parts.Digest() {
		return err
	}
	sub.topic = hub.join(sub.listener, list, parts)
	sub.next = hub.resetNow(sub.topic)
	if old != nil {
		hub.leave(sub.listener, old)
	}
	return nil
}

// checkAgain repeats the decisions that may no longer stand once a step has happened, or a watch is alerted.
func (sub *subscriber) checkAgain(ctx context.Context, reset bool) error {
	if err := sub.checkAccount(ctx); err != nil {
		return err
	}
	work := sub.access.alert.Swap(nil)
	if reset && !sub.topic.parts.Stored() {
		work = new(sharedWork) // the parts may be others now
	}
	if work == nil {
		return nil
	}
	return sub.open(ctx, work)
}

// advance returns the next step, or nil if that has not happened and it is not to wait.
// It fails as soon as the subscriber may no longer read its list.
func (sub *subscriber) advance(ctx context.Context, wait bool) (*step, error) {
	for ctx.Err() == nil {
		if sub.topic.stepsFrom(sub.next) > maxMissed {
			sub.next = sub.hub.resetNow(sub.topic)
		}
		current := sub.next
		switch {
		case current.happened.Load():
		case !wait:
			return nil, nil
		default:
			<-sub.woken
		}
		happened := current.happened.Load() // before the check, which must cover its commit
		if err := sub.checkAgain(ctx, happened && current.reset); err != nil {
			return nil, err
		}
		if happened && current == sub.next {
			sub.next = current.next
			return current, nil
		}
	}
	return nil, ctx.Err()
}
