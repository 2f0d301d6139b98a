package live

import (
	"context"

	"zfeed/internal/feed"
	"zfeed/internal/service"
)

// A nodeSubscriber hears of the changes to one record. It needs no chain of steps, as only the latest state counts.
type nodeSubscriber struct {
	*listener
	id feed.Ref
	// record is the one that the last event was sent for.
	record feed.Record
}

// SubscribeToNode sends the caller in ctx an event at once, and another whenever a node has changed since
// the last. The channel closes when ctx ends, or after an event whose Err is set.
func SubscribeToNode(ctx context.Context, hub *Hub, id feed.Ref) (<-chan *feed.NodeChange, error) {
	if id.Kind == feed.KindViewer {
		return nil, feed.Errorf(feed.BadUserInput, "a Viewer cannot be subscribed to; use the id of its user")
	}
	if id.Key == "" {
		return nil, feed.Missing("node")
	}
	sub := &nodeSubscriber{listener: hub.listen(ctx), id: id}
	sub.access.alert.Store(new(sharedWork))
	events := make(chan *feed.NodeChange)
	go sub.send(ctx, events)
	return events, nil
}

func (sub *nodeSubscriber) send(ctx context.Context, events chan<- *feed.NodeChange) {
	defer close(events)
	defer sub.stop()
	for failed := false; !failed && ctx.Err() == nil; {
		event, err := sub.next(ctx)
		if failed = err != nil; failed {
			event = &feed.NodeChange{Event: feed.Event{Err: err}}
		}
		select {
		case events <- event:
		case <-ctx.Done():
		}
	}
}

func (sub *nodeSubscriber) next(ctx context.Context) (*feed.NodeChange, error) {
	type recordOf feed.Ref
	type eventOf feed.Ref
	for {
		work, err := sub.awaitAlert(ctx)
		if err != nil {
			return nil, err
		}
		record, err := decide(ctx, sub.listener, &sub.access, work, recordOf(sub.id), sub.read)
		if err != nil {
			return nil, err
		}
		if !feed.Equal(record, sub.record) {
			sub.record = feed.Clone(record) // the original shares memory with many others
			return feed.Once(sub.memoOf(work), eventOf(sub.id), func() (*feed.NodeChange, error) {
				return &feed.NodeChange{Subject: sub.id}, nil
			})
		}
	}
}

func (sub *nodeSubscriber) awaitAlert(ctx context.Context) (*sharedWork, error) {
	for {
		if err := sub.checkAccount(ctx); err != nil {
			return nil, err
		}
		work := sub.access.alert.Swap(nil)
		if work != nil {
			return work, nil
		}
		select {
		case <-sub.alerted:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (sub *nodeSubscriber) read(ctx context.Context, session *service.Session) (feed.Record, error) {
	record, err := session.Find(ctx, sub.id)
	if err == nil && record == nil {
		return nil, feed.Missing("node")
	}
	return record, err
}
