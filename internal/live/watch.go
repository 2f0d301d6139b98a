package live

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"zfeed/internal/feed"
	"zfeed/internal/service"
)

// A watch is a subscriber's interest in the records that a decision rested on.
// The decision stands, at no cost, until a commit changes one of them.
type watch struct {
	// refs change under the hub's lock. One without a key stands for its whole kind.
	refs []feed.Ref
	// alert holds the work of the latest such commit, until the subscriber takes it.
	alert    atomic.Pointer[sharedWork]
	listener *listener
}

func (h *Hub) alertWatches(commit *feed.Commit, work *sharedWork) {
	alert := func(watches []*watch) {
		for _, w := range watches {
			w.alert.Store(work)
			h.wakeLater(w.listener)
		}
	}
	for _, ref := range commit.Records {
		alert(h.watches[ref])
		alert(h.watches[feed.Ref{Kind: ref.Kind}])
	}
	if commit.Reset {
		for _, watches := range h.watches {
			alert(watches)
		}
	}
}

// watch points w at refs, and reports whether that is a change.
func (h *Hub) watch(w *watch, refs []feed.Ref) bool {
	if slices.Equal(w.refs, refs) {
		return false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.watches.remove(w, w.refs)
	h.watches.add(w, refs)
	w.refs = refs
	return true
}

// A decision is an answer of the service.
type decision[V any] struct {
	value V
	// It rests on refs, which were read at position or later.
	refs     []feed.Ref
	position int64
}

// decide puts a question to the service, and has w alerted once the answer may be another.
// Those whom the same commit alerted share its work.
func decide[V any](
	ctx context.Context, l *listener, w *watch, work *sharedWork, key any, ask func(context.Context, *service.Session) (V, error),
) (V, error) {
	traced := func(ctx context.Context, session *service.Session) (d decision[V], err error) {
		d.position = l.hub.position.Load()
		// A key may be part of a much longer string, which a watch must not keep alive.
		session.Trace(func(ref feed.Ref) { d.refs = append(d.refs, ref.Kind.Ref(strings.Clone(ref.Key))) })
		d.value, err = ask(ctx, session)
		return d, err
	}
	for {
		d, err := sharedUnlessPersonal(ctx, l, l.memoOf(work), key, traced)
		if err != nil {
			return d.value, err
		}
		if !l.hub.watch(w, d.refs) || l.hub.position.Load() == d.position {
			return d.value, nil
		}
		work = new(sharedWork) // one of the records may have changed before it was watched
	}
}
