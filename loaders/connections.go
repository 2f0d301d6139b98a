package loaders

import (
	"context"

	"zfeed/internal/feed"
	"zfeed/internal/service"
)

// Connections reads the same page of several feeds of Ts, and then all their records at once.
func Connections[T any, P feed.RecordOf[T]](ctx context.Context, feeds []feed.Feed, args feed.PageArgs) ([]*feed.Connection[T], error) {
	session := Session(ctx)
	pages, err := session.Pages(ctx, feeds, args, func(around feed.Ref) (service.StandIn, error) { return standIn(ctx, around) })
	if err != nil {
		return nil, err
	}
	var nodes []*T
	if !args.SkipNodes {
		if nodes, err = Records[T, P](ctx, membersOf(pages)); err != nil {
			return nil, err
		}
	}
	connections, rank := make([]*feed.Connection[T], len(pages)), session.FirstRank
	for i, page := range pages {
		count := min(len(page.Entries), len(nodes))
		connections[i], nodes = feed.NewConnection(page, nodes[:count], rank), nodes[count:]
	}
	return connections, nil
}

// Connection is Connections for one feed.
func Connection[T any, P feed.RecordOf[T]](ctx context.Context, f feed.Feed, args feed.PageArgs) (*feed.Connection[T], error) {
	connections, err := Connections[T, P](ctx, []feed.Feed{f}, args)
	if err != nil {
		return nil, err
	}
	return connections[0], nil
}

func membersOf(pages []feed.Page) []string {
	count := 0
	for i := range pages {
		count += len(pages[i].Entries)
	}
	members := make([]string, 0, count)
	for i := range pages {
		for _, entry := range pages[i].Entries {
			members = append(members, entry.Member)
		}
	}
	return members
}

// standIn lets a comment's ancestors stand for it in the lists above its own.
func standIn(ctx context.Context, around feed.Ref) (service.StandIn, error) {
	if around.Kind != feed.KindComment {
		return func(feed.List) string { return around.Key }, nil
	}
	members := map[feed.List]string{}
	comment, err := Record[feed.Comment](ctx, around.Key)
	for comment != nil {
		members[comment.Siblings()] = comment.Key
		comment, err = Record[feed.Comment](ctx, comment.ParentKey)
	}
	return func(list feed.List) string { return members[list] }, err
}

// Edge returns a record's edge as a query of the feed would give it now, or nil if it is not in the feed.
func Edge[T any, P feed.RecordOf[T]](ctx context.Context, f feed.Feed, record P) (*feed.Edge[T], error) {
	session := Session(ctx)
	page, err := session.PageOf(ctx, f, record.ID().Key)
	if err != nil || len(page.Entries) == 0 {
		return nil, err
	}
	return feed.NewConnection(page, []*T{record}, session.FirstRank).Edges[0], nil
}
