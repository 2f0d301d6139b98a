package live

import (
	"context"
	"sync"

	"zfeed/internal/feed"
)

// The functions returned here may run later, on the goroutine of whoever renders the
// event. They use only what they captured, and the subscriber's fields that never change.

// rankAt returns the way to count an entry's rank just after a step, among what the client holds.
func (sub *subscriber) rankAt(at *step, entry feed.Entry) feed.RankFunc {
	type rankIn feed.Feed
	parts := sub.topic.parts
	shift := sub.withheld.Shift(sub.feed, entry)
	return func(ctx context.Context, _ *feed.Page) (int, error) {
		rank, err := shared(ctx, sub.memoOf(&at.work), rankIn(sub.feed), func(ctx context.Context) (int, error) {
			return sub.countAt(ctx, parts, at, &entry)
		})
		return max(1, rank+shift), err
	}
}

// A runningTotal spares a feed whose size is not logged a count for each event.
type runningTotal struct {
	// growth sums the steps taken since the start or the last reset, and base is the size before them.
	growth int
	base   *totalBase
}

type totalBase struct {
	mu    sync.Mutex
	known bool
	size  int
}

func newRunningTotal() runningTotal { return runningTotal{base: new(totalBase)} }

// totalAt returns the way to count the client's list just after a step.
func (sub *subscriber) totalAt(at *step) func(context.Context) (int, error) {
	missing := sub.withheld.Missing()
	if at.size != unknownSize && sub.feed.Filter.IsZero() {
		return func(context.Context) (int, error) { return max(0, at.size-missing), nil }
	}
	parts, growth, base := sub.topic.parts, sub.total.growth, sub.total.base
	return func(ctx context.Context) (int, error) {
		base.mu.Lock()
		defer base.mu.Unlock()
		if !base.known {
			size, err := sub.countAt(ctx, parts, at, nil)
			if err != nil {
				return 0, err
			}
			base.known, base.size = true, size-growth
		}
		return max(0, base.size+growth-missing), nil
	}
}

// countAt counts the feed's entries as they stood just after a step: all of them, or those from
// its head through one. That is the count now, with the later steps undone. A client that replays
// several moves needs each as it was then; placing them all by today's ranks would not give today's order.
func (sub *subscriber) countAt(ctx context.Context, parts *feed.Parts, at *step, through *feed.Entry) (int, error) {
	f := sub.feed
	count, position, err := sub.session().PagerOf(parts).Count(ctx, f, through)
	if err != nil {
		return 0, err
	}
	if err := sub.hub.catchUp(ctx, position); err != nil {
		return 0, err
	}
	weight := func(member string, scores *feed.Scores) int {
		switch {
		case scores == nil:
			return 0
		case through == nil:
			return 1
		}
		return f.Reaches(feed.Entry{Score: scores[f.Sort], Member: member}, *through)
	}
	for later := at.next; later.happened.Load() && later.position <= position && !later.reset; later = later.next {
		item, _ := f.Narrow(later.item)
		count += weight(item.Member, item.Old) - weight(item.Member, item.New)
	}
	return count, nil
}
