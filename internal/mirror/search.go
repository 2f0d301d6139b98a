package mirror

import (
	"context"

	"zfeed/internal/feed"
	"zfeed/internal/store"
)

// Matches is store.Matches.
func (r *Reader) Matches(ctx context.Context, kind feed.Kind, search feed.Search, limit int) (store.Matches, error) {
	s, err := r.mirror.Store()
	if err != nil {
		return store.Matches{}, err
	}
	matches, err := s.Matches(ctx, kind, search, limit)
	r.position = max(r.position, matches.Position)
	return matches, err
}
