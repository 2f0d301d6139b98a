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

// SubscribeToNode gives the caller in ctx an event at once, and another whenever a node has changed since the last. It lasts until ctx ends.
func SubscribeToNode(ctx context.Context, hub *Hub, id feed.Ref) (*Changes[feed.NodeChange, *feed.NodeChange], error) {
	if id.Kind == feed.KindViewer {
		return nil, feed.Errorf(feed.BadUserInput, "a Viewer cannot be subscribed to; use the id of its user")
	}
	if id.Key == "" {
		return nil, feed.Missing("node")
	}
	sub := &nodeSubscriber{listener: hub.listen(ctx), id: id}
	sub.access.alert.Store(new(sharedWork))
	return newChanges(ctx, sub.listener, func(wait bool) (*feed.NodeChange, error) { return sub.next(ctx, wait) }, sub.stop), nil
}

// next returns nil if the node has not changed and it is not to wait.
func (sub *nodeSubscriber) next(ctx context.Context, wait bool) (*feed.NodeChange, error) {
	type recordOf feed.Ref
	type eventOf feed.Ref
	for {
		work, err := sub.takeAlert(ctx, wait)
		if work == nil {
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

func (sub *nodeSubscriber) takeAlert(ctx context.Context, wait bool) (*sharedWork, error) {
	for ctx.Err() == nil {
		if err := sub.checkAccount(ctx); err != nil {
			return nil, err
		}
		work := sub.access.alert.Swap(nil)
		if work != nil || !wait {
			return work, nil
		}
		<-sub.woken
	}
	return nil, ctx.Err()
}

func (sub *nodeSubscriber) read(ctx context.Context, session *service.Session) (feed.Record, error) {
	record, err := session.Find(ctx, sub.id)
	if err == nil && record == nil {
		return nil, feed.Missing("node")
	}
	return record, err
}
