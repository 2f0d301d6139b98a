package loaders

import (
	"context"

	"zfeed/internal/feed"
)

// Home reads a page of one of the caller's home feeds.
func Home[T any, P feed.RecordOf[T]](ctx context.Context, f feed.Feed, args feed.PageArgs) (*feed.Connection[T], error) {
	session := Session(ctx)
	parts, err := session.Parts(ctx, f.List)
	if err != nil {
		return nil, err
	}
	connections, err := ConnectionsFrom[T, P](ctx, session.PagerOf(parts), []feed.Feed{f}, args)
	if err != nil {
		return nil, err
	}
	connections[0].Parts = parts
	return connections[0], nil
}
