// Package live turns the change log into the events of subscriptions.
//
// A Hub keeps one chain of steps for each list that has subscribers. A subscriber
// holds only its place in a chain, so a slow one delays no other, and steps that
// all have passed are collected. Who may see what is the service's to say.
package live

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"zfeed/internal/feed"
	"zfeed/internal/mirror"
	"zfeed/internal/service"
)

// A Hub hands each commit to the subscribers whom it concerns, and to no others.
type Hub struct {
	service *service.Service
	mirror  *mirror.Mirror
	now     func() time.Time

	// position is that of the last commit published. It changes under mu.
	position atomic.Int64

	mu     sync.Mutex
	topics map[topicKey]*topic
	// byPart finds the topics that a stored list is a part of.
	byPart index[feed.List, *topic]
	// watches finds the decisions that rest on a record.
	watches index[feed.Ref, *watch]
	// line holds the listeners that are yet to be woken. While there are any, one goroutine sees to them.
	line []*listener
}

// NewHub starts listening to the log that m reads.
func NewHub(svc *service.Service, m *mirror.Mirror, now func() time.Time) *Hub {
	h := &Hub{
		service: svc, mirror: m, now: now,
		topics: map[topicKey]*topic{}, byPart: index[feed.List, *topic]{}, watches: index[feed.Ref, *watch]{},
	}
	h.position.CompareAndSwap(0, m.Listen(h.publish))
	return h
}

func (h *Hub) publish(commits []*feed.Commit) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, commit := range commits {
		if len(h.topics) > 0 || len(h.watches) > 0 {
			// Watches come first, so that whoever lost access by a commit gets none of its steps.
			work := new(sharedWork)
			h.alertWatches(commit, work)
			h.addSteps(commit, work)
		}
		h.position.Store(commit.Position)
	}
}

func (h *Hub) addSteps(commit *feed.Commit, work *sharedWork) {
	touched := map[*topic][]*feed.ListChange{}
	if commit.Reset && !commit.Bulk {
		for _, t := range h.topics {
			touched[t] = nil
		}
	}
	for i := range commit.Lists {
		change := &commit.Lists[i]
		for _, t := range h.byPart[change.List] {
			touched[t] = append(touched[t], change)
		}
	}
	for t, changes := range touched {
		for _, change := range t.changesIn(commit, changes, work) {
			t.add(change)
		}
		for _, l := range t.listeners {
			h.wakeLater(l)
		}
	}
}

// join returns the topic of a list. Call leave afterwards.
func (h *Hub) join(l *listener, list feed.List, parts *feed.Parts) *topic {
	key := topicKey{list, parts.Digest()}
	h.mu.Lock()
	defer h.mu.Unlock()
	t := h.topics[key]
	if t == nil {
		t = &topic{key: key, parts: parts, tail: new(step)}
		h.topics[key] = t
		h.byPart.add(t, partNames(parts))
	}
	t.listeners = append(t.listeners, l)
	return t
}

func (h *Hub) leave(l *listener, t *topic) {
	h.mu.Lock()
	defer h.mu.Unlock()
	t.listeners = without(t.listeners, l)
	if len(t.listeners) == 0 {
		delete(h.topics, t.key)
		h.byPart.remove(t, partNames(t.parts))
	}
}

// partNames copies the names, which share one allocation, because an index key can outlive the topic that added it.
func partNames(parts *feed.Parts) []feed.List {
	names := slices.Concat(parts.Lists, parts.Without, parts.ChosenBy)
	for i, name := range names {
		names[i] = feed.List(strings.Clone(string(name)))
	}
	return names
}

// present returns a topic's next step, which follows all commits through position.
func (h *Hub) present(t *topic) (next *step, position int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return t.tail, h.position.Load()
}

// resetNow returns a reset that leads to a topic's next step. Those who ask at one position share it.
func (h *Hub) resetNow(t *topic) *step {
	h.mu.Lock()
	defer h.mu.Unlock()
	position := h.position.Load()
	if t.lastReset == nil || t.lastReset.position != position {
		t.lastReset = t.tail.before(resetAt(position, new(sharedWork)))
	}
	return t.lastReset
}

// An index holds some values under each key. Most keys have few, and a map for each would give the collector much more to trace.
type index[K, V comparable] map[K][]V

func (x index[K, V]) add(value V, keys []K) {
	for _, key := range keys {
		if held := x[key]; len(held) == 0 || held[len(held)-1] != value { // a key may be given twice
			x[key] = append(held, value)
		}
	}
}

func (x index[K, V]) remove(value V, keys []K) {
	for _, key := range keys {
		x[key] = without(x[key], value)
		if len(x[key]) == 0 {
			delete(x, key)
		}
	}
}

// without puts the last of some values in the place of one, if they include it.
func without[V comparable](values []V, value V) []V {
	i, last := slices.Index(values, value), len(values)-1
	if i < 0 {
		return values
	}
	values[i] = values[last]
	return slices.Delete(values, last, last+1)
}
