package mirror

import (
	"context"

	"zfeed/internal/feed"
)

// Retagged is store.Retagged.
func (r *Reader) Retagged(ctx context.Context, tags []feed.List, scan feed.Scan) (feed.Slice, error) {
	s, err := r.mirror.Store()
	if err != nil {
		return feed.Slice{}, err
	}
	return s.Retagged(ctx, tags, scan)
}
