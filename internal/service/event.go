package service

import (
	"context"
	"slices"

	"zfeed/internal/feed"
)

// nextChange returns a subscriber's next event, which is the one that all
// subscribers to the feed get unless this one has ghosts.
func nextChange[T any, P feed.RecordOf[T]](ctx context.Context, sub *subscriber) (*feed.Change[T], error) {
	for {
		at, err := sub.advance(ctx)
		if err != nil {
			return nil, err
		}
		change, err := shared(ctx, at, sub.feed, func(ctx context.Context) (*feed.Change[T], error) {
			return describe[T, P](ctx, sub, at, nil)
		})
		if err != nil {
			return nil, err
		}
		if sub.ghosts.hide(at, change == nil) {
			continue
		}
		if len(sub.ghosts) > 0 {
			change, err = describe[T, P](ctx, sub, at, sub.ghosts)
			if err == nil && sub.ghosts.hide(at, change == nil) {
				continue
			}
		}
		return change, err
	}
}

// describe makes the event for a step, with the item's data as it is now. It
// returns nil if there is none to show, because the item has since left the feed.
func describe[T any, P feed.RecordOf[T]](ctx context.Context, sub *subscriber, at *step, haunting ghosts) (*feed.Change[T], error) {
	f, session := sub.feed, sub.service.Session(feed.Actor{})
	token := feed.LiveToken{Feed: f, Position: at.position, Adrift: len(haunting) > 0}
	if at.seen > 0 {
		token.Position, token.Extra = at.position-1, at.seen
	}
	change := &feed.Change[T]{AddedEdges: []*feed.Edge[T]{}, TotalCount: at.size, LiveToken: token.Encode()}
	id := feed.Ref{Kind: feed.KindOf[T, P](), Key: at.item.Member}
	var err error
	switch {
	case at.reset:
		change.Kind = feed.Reset
		change.TotalCount, err = session.size(ctx, f)
		return change, err
	case at.item.New == nil:
		change.Kind, change.RemovedID = feed.Removed, &id
		return change, nil
	}

	record, err := session.record(ctx, id)
	if record == nil || !slices.ContainsFunc(record.Listings(), func(l feed.Listing) bool { return l.List == f.List }) {
		return nil, err
	}
	entry := feed.Entry{Score: at.item.New[f.Sort], Member: id.Key}
	page := feed.Page{Feed: f, Entries: []feed.Entry{entry}, AsOf: at.position}
	service, shift := sub.service, haunting.shift(f, entry)
	type rankIn feed.Feed
	rank := func(ctx context.Context, _ *feed.Page) (int, error) {
		among, err := shared(ctx, at, rankIn(f), func(ctx context.Context) (int, error) { return service.rankAt(ctx, f, at, entry) })
		return max(1, among+shift), err
	}
	if f.Moves() { // the cursor carries it
		if page.FirstRank, err = rank(ctx, nil); err != nil {
			return nil, err
		}
	}
	edges := feed.NewConnection(page, []*T{record.(P)}, rank).Edges
	if at.item.Old == nil {
		change.Kind, change.AddedEdges = feed.Added, edges
	} else {
		change.Kind, change.UpdatedEdge = feed.Updated, edges[0]
	}
	return change, nil
}

// rankAt returns an entry's rank just after a step: its live rank, with the
// later steps undone. A client that replays several moves needs each as it was
// then; placing them all by today's ranks would not give today's order.
func (s *Service) rankAt(ctx context.Context, f feed.Feed, at *step, entry feed.Entry) (int, error) {
	live, err := s.Session(feed.Actor{}).countThrough(ctx, f, entry)
	if err == nil && live.Position > s.hub.position.Load() {
		err = s.mirror.Refresh(ctx)
	}
	rank := live.Behind
	for later := at.next; later.happened() && later.position <= live.Position && !later.reset; later = later.next {
		rank += reaches(f, later.item.Member, later.item.Old, entry) - reaches(f, later.item.Member, later.item.New, entry)
	}
	return max(1, rank), err
}

// reaches is 1 if a member with these scores is at or ahead of entry, and otherwise 0.
func reaches(f feed.Feed, member string, scores *feed.Scores, entry feed.Entry) int {
	if scores == nil || entry.Precedes(feed.Entry{Score: scores[f.Sort], Member: member}, f.Ascending) {
		return 0
	}
	return 1
}

// ghosts are items whose events a subscriber was spared because they had
// already left the feed. Until their removal arrives, the client holds them at
// their Old scores, or not at all, while ranks count them at their New ones.
type ghosts map[string]feed.ItemChange

// hide updates the ghosts for a step, and reports whether its event is withheld.
func (g *ghosts) hide(at *step, gone bool) bool {
	ghost, haunted := (*g)[at.item.Member]
	switch {
	case at.reset:
		*g = nil
	case at.item.New == nil:
		delete(*g, at.item.Member)
	case haunted:
		ghost.New = at.item.New
		(*g)[at.item.Member] = ghost
		return true
	case gone:
		if *g == nil {
			*g = ghosts{}
		}
		(*g)[at.item.Member] = at.item
		return true
	}
	return false
}

// shift turns an entry's true rank into its rank among what the client holds.
func (g ghosts) shift(f feed.Feed, entry feed.Entry) (by int) {
	for member, ghost := range g {
		by += reaches(f, member, ghost.Old, entry) - reaches(f, member, ghost.New, entry)
	}
	return by
}
