package pager

import (
	"context"

	"zfeed/internal/feed"
)

// addRetagged completes a frozen slice of a union with the posts that have joined one of its tags
// since the walk began. Each may have been in the union all along, by a list that has now lost it.
func (m merge) addRetagged(ctx context.Context, scan feed.Scan, slice feed.Slice) (feed.Slice, error) {
	if m.union == nil || !scan.Moves() || slice.Position == scan.AsOf {
		return slice, nil
	}
	var tags []feed.List
	for _, list := range m.lists {
		if list.Kind() == feed.TagPosts {
			tags = append(tags, list)
		}
	}
	if tags == nil {
		return slice, nil
	}
	retagged, err := m.reader.Retagged(ctx, tags, scan)
	if err != nil || retagged.Behind+len(retagged.Entries) == 0 {
		return slice, err
	}
	retagged.Position, retagged.Frozen = slice.Position, true
	return feed.Merge(scan, []feed.Slice{slice, retagged}), nil
}
