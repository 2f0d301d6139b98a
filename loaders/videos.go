package loaders

import (
	"context"

	"zfeed/internal/feed"
)

// NextEpisodes returns the episode after each video, or nil for the last and for a video that is no episode.
func NextEpisodes(ctx context.Context, videos []*feed.Video) ([]*feed.Video, error) {
	var listings []feed.Listing
	var places []int
	for i, video := range videos {
		if video.Episode != nil {
			listings, places = append(listings, video.EpisodeListing()), append(places, i)
		}
	}
	next, err := Session(ctx).Pager().Next(ctx, listings)
	if err != nil {
		return nil, err
	}
	keys := make([]string, len(videos))
	for i, place := range places {
		keys[place] = next[i]
	}
	return Records[feed.Video](ctx, keys)
}

// Positions returns where the caller last stopped in each video, or nil where that is not known.
func Positions(ctx context.Context, videos []*feed.Video) ([]*float64, error) {
	keys, err := Session(ctx).WatchEntryKeys(ctx, videos)
	if err != nil {
		return nil, err
	}
	entries, err := Records[feed.WatchEntry](ctx, keys)
	if err != nil {
		return nil, err
	}
	byKey := make(map[string]*feed.WatchEntry, len(keys))
	for i, key := range keys {
		byKey[key] = entries[i]
	}
	user, positions := feed.ActorFrom(ctx).Key, make([]*float64, len(videos))
	for i, video := range videos {
		var own []*feed.WatchEntry
		for _, key := range feed.WatchKeys(user, video) {
			own = append(own, byKey[key])
		}
		if position, known := feed.LatestPosition(own, video.Key); known {
			positions[i] = &position.Seconds
		}
	}
	return positions, nil
}
