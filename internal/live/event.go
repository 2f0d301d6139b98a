package live

import (
	"context"

	"zfeed/internal/feed"
	"zfeed/internal/service"
)

// A notice is all that decides a step's event for a subscriber from whom nothing is withheld.
type notice struct {
	feed   feed.Feed
	ranked bool
	kind   feed.ChangeKind
	// record is the item as the subscriber may see it, which is not the same copy for all.
	record feed.Record
}

// nextChange returns a subscriber's next event, or nil if there is none yet and it is not to wait.
// Those who are to be told the same get the same value.
func nextChange[T any, P feed.RecordOf[T]](ctx context.Context, sub *subscriber, wait bool) (*feed.Change[T], error) {
	for {
		at, err := sub.advance(ctx, wait)
		if at == nil {
			return nil, err
		}
		told, err := sub.take(ctx, at)
		switch {
		case err != nil:
			return nil, err
		case told.kind == "":
			continue
		case len(sub.withheld) > 0:
			return describe[T, P](ctx, sub, at, told)
		}
		return shared(ctx, sub.memoOf(&at.work), told, func(ctx context.Context) (*feed.Change[T], error) {
			return describe[T, P](ctx, sub, at, told)
		})
	}
}

// take moves the subscriber past a step, and returns what to tell it. That has no kind if there is nothing.
func (sub *subscriber) take(ctx context.Context, at *step) (notice, error) {
	if at.reset {
		sub.withheld, sub.total = nil, newRunningTotal()
		return notice{feed: sub.feed, kind: feed.Reset}, nil
	}
	item, concerned := sub.feed.Narrow(at.item)
	if !concerned {
		return notice{}, nil
	}
	sub.total.growth += item.Growth()
	if item.New == nil {
		return notice{feed: sub.feed, kind: sub.withheld.Admit(sub.feed, item, feed.Gone)}, nil
	}
	ref := sub.feed.List.Traits().Holds.Ref(item.Member)
	found, err := sharedUnlessPersonal(ctx, sub.listener, sub.memoOf(at.commitWork), ref, func(ctx context.Context, session *service.Session) (screened, error) {
		return read(ctx, session, ref)
	})
	if err != nil {
		return notice{}, err
	}
	kind := sub.withheld.Admit(sub.feed, item, found.sight(sub.topic.parts))
	return notice{feed: sub.feed, ranked: sub.ranked, kind: kind, record: found.shown}, nil
}

// A screened record is one as it is stored now and as a caller may see it. Either may be nil.
type screened struct{ stored, shown feed.Record }

func read(ctx context.Context, session *service.Session, ref feed.Ref) (screened, error) {
	records, err := session.Records(ctx, []feed.Ref{ref})
	if err != nil {
		return screened{}, err
	}
	stored := records[0]
	err = session.Screen(ctx, records)
	return screened{stored, records[0]}, err
}

func (s screened) sight(parts *feed.Parts) feed.Sight {
	switch {
	case s.shown != nil:
		return feed.Shown
	case s.stored != nil && parts.Hold(s.stored):
		return feed.Hidden
	}
	return feed.Gone
}

// describe makes the event for a step.
func describe[T any, P feed.RecordOf[T]](ctx context.Context, sub *subscriber, at *step, told notice) (*feed.Change[T], error) {
	token := feed.LiveToken{Feed: sub.feed, Digest: sub.topic.key.digest, Position: at.position, Withheld: sub.withheld}
	if at.seen > 0 {
		token.Position, token.Extra = at.position-1, at.seen
	}
	event := &feed.Change[T]{Kind: told.kind, AddedEdges: []*feed.Edge[T]{}, LiveToken: token.Encode(), Count: sub.totalAt(at)}
	switch told.kind {
	case feed.Reset:
		return event, nil
	case feed.Removed:
		event.RemovedID = new(feed.KindOf[T, P]().Ref(at.item.Member))
		return event, nil
	}

	entry := feed.Entry{Score: at.item.New[sub.feed.Sort], Member: at.item.Member}
	page := feed.Page{Feed: sub.feed, Entries: []feed.Entry{entry}, AsOf: at.position}
	rank := sub.rankAt(at, entry)
	var err error
	if sub.ranked {
		page.FirstRank, err = rank(ctx, &page)
	}
	edges := feed.NewConnection(page, []*T{told.record.(P)}, rank).Edges
	if told.kind == feed.Added {
		event.AddedEdges = edges
	} else {
		event.UpdatedEdge = edges[0]
	}
	return event, err
}
