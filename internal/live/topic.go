package live

import (
	"slices"
	"sync/atomic"

	"zfeed/internal/feed"
)

// A topic is the chain of steps of one list, whatever the orders and ranges of its subscribers.
type topic struct {
	key   topicKey
	parts *feed.Parts
	// length is the tail's number.
	length atomic.Int64
	past   past

	// The hub's lock guards the rest. tail is the step that has not happened yet.
	tail      *step
	lastReset *step
	listeners []*listener
}

// A topicKey has the digest of the list's parts, so a home feed gets a new topic when they change.
type topicKey struct {
	list   feed.List
	digest uint64
}

// A step is one link of a chain. Its change and next are set before happened is.
type step struct {
	happened atomic.Bool
	next     *step
	number   int64
	change
	// work is shared by the step's subscribers.
	work sharedWork
}

// A change is a reset of a list, or else what a commit did to one of its items.
type change struct {
	position int64
	reset    bool
	item     feed.ItemChange
	// size is the list's afterwards, or unknownSize.
	size int
	// seen counts the commit's items for the list so far, and is 0 at the last.
	seen int
	// commitWork is shared with the commit's steps in other topics.
	commitWork *sharedWork
}

const unknownSize = -1

func resetAt(position int64, work *sharedWork) change {
	return change{position: position, reset: true, size: unknownSize, commitWork: work}
}

// changesIn returns what a commit did to the topic, given what it did to the topic's parts.
func (t *topic) changesIn(commit *feed.Commit, parts []*feed.ListChange, work *sharedWork) []change {
	rechosen := slices.ContainsFunc(parts, func(part *feed.ListChange) bool {
		return slices.Contains(t.parts.ChosenBy, part.List) && changesMembers(part)
	})
	if commit.Reset || rechosen {
		return []change{resetAt(commit.Position, work)}
	}
	items := t.parts.Merge(parts)
	changes := make([]change, len(items))
	size := parts[0].Size
	for i, item := range slices.Backward(items) {
		changes[i] = change{position: commit.Position, item: item, size: unknownSize, seen: (i + 1) % len(items), commitWork: work}
		if t.parts.Stored() {
			changes[i].size = size
			size -= item.Growth()
		}
	}
	return changes
}

func changesMembers(list *feed.ListChange) bool {
	return slices.ContainsFunc(list.Items, func(item feed.ItemChange) bool { return item.Growth() != 0 })
}

func (t *topic) add(c change) {
	filled := t.tail
	t.tail = &step{number: t.length.Add(1)}
	t.lastReset = nil // it would keep every later step from being collected
	filled.change, filled.next = c, t.tail
	filled.happened.Store(true)
}

// stepsFrom counts the steps that have happened, from s on.
func (t *topic) stepsFrom(s *step) int64 { return t.length.Load() - s.number }

// before returns a new step that leads to s.
func (s *step) before(c change) *step {
	earlier := &step{next: s, number: s.number - 1, change: c}
	earlier.happened.Store(true)
	return earlier
}
