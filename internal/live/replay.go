package live

import (
	"context"
	"slices"
	"sync"
	"time"

	"zfeed/internal/feed"
	"zfeed/internal/store"
)

const (
	// pastKept is how long steps read from the log wait for further subscribers.
	// After a restart or an outage, all come back at about the same time and place.
	pastKept = 5 * time.Second
	// maxCommitsRead bounds the reading of a past in which few commits make a step.
	maxCommitsRead = 4 * maxMissed
)

// A past extends a topic's chain backward from the log, as far as subscribers have asked.
// Each commit is read once, however many of them resume and whether or not they then must reset.
type past struct {
	mu      sync.Mutex
	reading *reading
}

// A reading walks back through the commits that changed a topic's parts, each of which names the one before.
type reading struct {
	topic *topic
	store *store.Store
	// first is the earliest step so far. The commits after joinedAt were published to the chain.
	first    *step
	joinedAt int64
	// unread holds the position of each part's latest commit that is not yet read, lowest first.
	unread []int64
	// horizon is the earliest position from which steps lead to the present.
	horizon int64
	commits int
	expires time.Time
}

// replay returns the first step after a token, or nil if the log cannot lead on from there.
func (h *Hub) replay(ctx context.Context, t *topic, token feed.LiveToken) (*step, error) {
	next, position := h.present(t)
	if token.Position == position {
		return next, nil
	}
	t.past.mu.Lock()
	defer t.past.mu.Unlock()
	if t.past.reading == nil || h.now().After(t.past.reading.expires) {
		if err := h.startReading(ctx, t); err != nil {
			return nil, err
		}
	}
	reached, err := t.past.reading.backTo(ctx, token.Position)
	if !reached {
		return nil, err
	}
	next = t.past.reading.first
	for next.happened.Load() && next.isSeenBy(token) {
		next = next.next
	}
	return next, nil
}

func (c *change) isSeenBy(token feed.LiveToken) bool {
	return c.position <= token.Position || c.position == token.Position+1 && c.seen > 0 && c.seen <= token.Extra
}

func (h *Hub) startReading(ctx context.Context, t *topic) (err error) {
	r := &reading{topic: t, expires: h.now().Add(pastKept)}
	r.first, r.joinedAt = h.present(t)
	r.store, err = h.mirror.Store()
	if err != nil {
		return err
	}
	r.unread, r.horizon, err = r.store.LastChanges(ctx, slices.Concat(t.parts.Lists, t.parts.ChosenBy))
	if err != nil {
		return err
	}
	t.past.reading = r
	keeper := new(listener)
	h.join(keeper, t.key.list, t.parts) // for those who come after the present subscribers have left
	time.AfterFunc(pastKept, func() {
		defer h.leave(keeper, t)
		t.past.mu.Lock()
		defer t.past.mu.Unlock()
		if t.past.reading == r {
			t.past.reading = nil // it keeps every later step from being collected
		}
	})
	return nil
}

// backTo reads the commits after a position, and reports whether it got them all.
func (r *reading) backTo(ctx context.Context, position int64) (bool, error) {
	for position >= r.horizon {
		if len(r.unread) == 0 || r.unread[len(r.unread)-1] <= position {
			return true, nil
		}
		if r.topic.stepsFrom(r.first) > maxMissed || r.commits >= maxCommitsRead {
			break
		}
		if err := r.readLatest(ctx); err != nil {
			return false, err
		}
	}
	return false, nil
}

func (r *reading) readLatest(ctx context.Context) error {
	position := r.unread[len(r.unread)-1]
	commit, err := r.store.Commit(ctx, position)
	if err != nil {
		return err
	}
	r.unread = r.unread[:len(r.unread)-1]
	r.commits++
	touched := r.queuePriors(commit)
	if len(touched) == 0 || commit.Reset {
		r.horizon = position
		return nil
	}
	if position > r.joinedAt {
		return nil
	}
	for _, c := range slices.Backward(r.topic.changesIn(commit, touched, new(sharedWork))) {
		if c.reset {
			r.horizon = position
			return nil
		}
		r.first = r.first.before(c)
	}
	return nil
}

// queuePriors returns a commit's changes to the topic's parts, and notes the commits before them as unread.
func (r *reading) queuePriors(commit *feed.Commit) (touched []*feed.ListChange) {
	if commit == nil {
		return nil
	}
	parts := r.topic.parts
	for i := range commit.Lists {
		change := &commit.Lists[i]
		chained := parts.Includes(change.List) || slices.Contains(parts.ChosenBy, change.List)
		if chained || parts.Excludes(change.List) {
			touched = append(touched, change)
		}
		at, queued := slices.BinarySearch(r.unread, change.Prior)
		if chained && !queued {
			r.unread = slices.Insert(r.unread, at, change.Prior)
		}
	}
	return touched
}
