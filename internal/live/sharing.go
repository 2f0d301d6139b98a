package live

import (
	"context"
	"sync/atomic"
	"time"

	"zfeed/internal/feed"
	"zfeed/internal/service"
)

// workTimeout bounds one piece of work that subscribers share.
const workTimeout = 10 * time.Second

// sharedWork holds what subscribers work out from a step or a commit, so that only the first does.
type sharedWork struct{ current atomic.Pointer[datedMemo] }

type datedMemo struct {
	feed.Memo
	// position is one that everything in the memo was read at or after.
	position int64
}

// memoOf returns the part of some work that the listener may share: none that was read
// before it subscribed, which could show what has been taken down since.
func (l *listener) memoOf(work *sharedWork) *feed.Memo {
	for {
		memo := work.current.Load()
		if memo != nil && memo.position >= l.startedAt {
			return &memo.Memo
		}
		// Its own memo serves a listener whatever the position, which falls when SQL loses commits.
		own := &datedMemo{position: l.hub.position.Load()}
		if work.current.CompareAndSwap(memo, own) {
			return &own.Memo
		}
	}
}

// shared works something out once for all who ask, so that no one of them can cancel it.
func shared[K comparable, V any](ctx context.Context, memo *feed.Memo, key K, compute func(context.Context) (V, error)) (V, error) {
	return feed.Once(memo, key, func() (V, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), workTimeout)
		defer cancel()
		return compute(ctx)
	})
}

// sharedUnlessPersonal is shared for a question put to the service. An answer
// or refusal that depended on who asked serves only the same caller.
func sharedUnlessPersonal[K comparable, V any](
	ctx context.Context, l *listener, memo *feed.Memo, key K, ask func(context.Context, *service.Session) (V, error),
) (V, error) {
	type answer struct {
		value    V
		personal bool
		asker    caller
	}
	type personalKey struct {
		key   K
		asker caller
	}
	asker := caller{l.actor.Key, l.actor.Admin}
	compute := func(ctx context.Context) (answer, error) {
		session := l.session()
		value, err := ask(ctx, session)
		return answer{value, session.Personal(), asker}, err
	}
	got, err := shared(ctx, memo, key, compute)
	if got.personal && got.asker != asker {
		got, err = shared(ctx, memo, personalKey{key, asker}, compute)
	}
	return got.value, err
}

// A caller is the part of an actor that decides what they see.
type caller struct {
	key   string
	admin bool
}
