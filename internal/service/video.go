package service

import (
	"context"

	"zfeed/internal/feed"
	"zfeed/internal/ledger"
	"zfeed/internal/store"
)

// NewVideo describes a video to create.
type NewVideo struct {
	Channel                      feed.Ref
	URL                          string
	Title, ThumbnailURL, Address *string
	Episode                      *int
	DurationSeconds, SizeBytes   *float64
	Location                     *feed.Location
	// UploadedAt is open to every member, since a camera uploads after the fact.
	UploadedAt *feed.Time
	Creation
}

// CreateVideo adds a video to a channel.
func (s *Session) CreateVideo(ctx context.Context, input NewVideo) (*feed.Video, error) {
	return create(ctx, s, s.write, input.Creation, func(tx *store.Tx, key string, at feed.Time) (*feed.Video, error) {
		channel, err := find[*feed.Channel](s, tx, input.Channel, "channel")
		if err != nil {
			return nil, err
		}
		if err := s.requireMember(tx, channel.Key); err != nil {
			return nil, err
		}
		video := &feed.Video{
			Key: key, ChannelKey: channel.Key, URL: &input.URL, Title: unlessEmpty(input.Title),
			ThumbnailURL: unlessEmpty(input.ThumbnailURL), Address: unlessEmpty(input.Address), Episode: input.Episode,
			DurationSeconds: input.DurationSeconds, SizeBytes: input.SizeBytes, UploadedAt: at,
		}
		if input.UploadedAt != nil {
			video.UploadedAt = *input.UploadedAt
		}
		if input.Location != nil {
			video.Latitude, video.Longitude = &input.Location.Latitude, &input.Location.Longitude
		}
		ledger.SaveVideo(tx, video)
		return video, s.service.Limits().Check(video)
	})
}

// DeleteVideo removes a video with its comments and votes.
func (s *Session) DeleteVideo(ctx context.Context, id feed.Ref) error {
	return s.write(ctx, func(tx *store.Tx) error {
		video, err := find[*feed.Video](s, tx, id, "video")
		if err != nil {
			return err
		}
		if err := s.requireMember(tx, video.ChannelKey); err != nil {
			return err
		}
		ledger.DeleteVideo(tx, video)
		return nil
	})
}

func (s *Session) requireMember(tx *store.Tx, channel string) error {
	if !s.actor.Admin && !s.isMember(tx, channel) {
		return feed.Errorf(feed.Forbidden, "only the channel's members and admins may change its videos")
	}
	return nil
}
