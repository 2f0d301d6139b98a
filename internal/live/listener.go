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
	// woken has a value once there may be a step, an alert or the subscription's end to see to.
	woken chan struct{}
	// inLine is set, under the hub's lock, while the listener waits to be woken.
	inLine bool
}

// listen starts a listener for the caller in ctx. Call stop afterwards.
func (h *Hub) listen(ctx context.Context) *listener {
	l := &listener{hub: h, actor: feed.ActorFrom(ctx), startedAt: h.position.Load(), woken: make(chan struct{}, 1)}
	l.access.listener, l.account.listener = l, l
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
