package resolvers

import (
	"context"

	"zfeed/graph"
	"zfeed/internal/feed"
	"zfeed/internal/live"
	"zfeed/internal/plan"
	"zfeed/loaders"
)

func subscribe[T any, P feed.RecordOf[T]](ctx context.Context, hub *live.Hub, since string) (<-chan *feed.Change[T], error) {
	changes, err := live.Subscribe[T, P](ctx, hub, since, plan.WantedFrom(ctx).Rank)
	if err != nil {
		return nil, err
	}
	return plan.Pull(ctx, changes.Next), nil
}

type nodeChangeResolver struct{}

func (*root) NodeChange() graph.NodeChangeResolver { return nodeChangeResolver{} }

func (r subscriptionResolver) NodeChanged(ctx context.Context, id feed.Ref) (<-chan *feed.NodeChange, error) {
	changes, err := live.SubscribeToNode(ctx, r.hub, id)
	if err != nil {
		return nil, err
	}
	return plan.Pull(ctx, changes.Next), nil
}

func (nodeChangeResolver) Node(ctx context.Context, changes []*feed.NodeChange) ([]feed.Node, error) {
	return loaders.Nodes(ctx, each(changes, func(c *feed.NodeChange) feed.Ref { return c.Subject }))
}
