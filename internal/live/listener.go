package live

import (
	"context"

	"zfeed/internal/feed"
	"zfeed/internal/service"
)

// A listener is the caller of one subscription, to a list or to a node.
type listener struct {
	hub   *Hub
	actor feed.Actor
	// startedAt is the hub's position when the subscription began.
	startedAt int64
	// access watches what lets the caller see the list or node.
	access watch
	// account watches for the deletion of the caller's account.
	account watch
	// alerted rings once a watch has an alert, or the subscription has ended.
	alerted bell
}

// A bell has a value once it has rung, until that is taken.
type bell chan struct{}

func (b bell) ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// listen starts a listener for the caller in ctx. Call stop afterwards.
func (h *Hub) listen(ctx context.Context) *listener {
	l := &listener{hub: h, actor: feed.ActorFrom(ctx), startedAt: h.position.Load(), alerted: make(bell, 1)}
	l.access.wake, l.account.wake = l.alerted, l.alerted
	if l.actor.SignedIn() {
		l.account.alert.Store(new(sharedWork))
	}
	return l
}

func (l *listener) stop() {
	l.hub.watch(&l.access, nil)
	l.hub.watch(&l.account, nil)
}

// checkAccount fails once the caller's account is deleted. Each listener asks alone, since the answer depends on its token's age.
func (l *listener) checkAccount(ctx context.Context) error {
	if l.account.alert.Swap(nil) == nil {
		return nil
	}
	_, err := decide(ctx, l, &l.account, new(sharedWork), nil, func(ctx context.Context, session *service.Session) (struct{}, error) {
		return struct{}{}, session.CheckAccount(ctx)
	})
	if err != nil && feed.CodeOf(err) == feed.Unauthenticated {
		return feed.Missing("account")
	}
	return err
}

func (l *listener) session() *service.Session { return l.hub.service.Session(l.actor) }
