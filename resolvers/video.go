package resolvers

import (
	"context"

	"zfeed/graph"
	"zfeed/graph/model"
	"zfeed/internal/feed"
	"zfeed/internal/service"
	"zfeed/loaders"
)

type (
	videoResolver struct {
		votable[*feed.Video]
		commentable[*feed.Video]
		moderated[*feed.Video]
		annotated[*feed.Video]
	}
	createVideoPayloadResolver struct{ *root }
)

func (r *root) Video() graph.VideoResolver {
	return videoResolver{commentable: commentable[*feed.Video]{r}}
}

func (r *root) CreateVideoPayload() graph.CreateVideoPayloadResolver {
	return createVideoPayloadResolver{r}
}

func (queryResolver) Video(ctx context.Context, key string) (*feed.Video, error) {
	return loaders.Record[feed.Video](ctx, key)
}

func (r queryResolver) Videos(
	ctx context.Context, page feed.PageArgs, order *feed.Order, search *string, from, until *feed.Time,
) (*model.VideoConnection, error) {
	filter, err := filterOf(search, from, until)
	if err != nil {
		return nil, err
	}
	list := feed.PublicVideos.Of("").In(orDefault(order, feed.New))
	return loaders.Connection[feed.Video](ctx, list.Where(filter), r.page(ctx, page))
}

func (videoResolver) Channel(ctx context.Context, videos []*feed.Video) ([]*feed.Channel, error) {
	return loaders.Records[feed.Channel](ctx, each(videos, func(v *feed.Video) string { return v.ChannelKey }))
}

func (videoResolver) NextEpisode(ctx context.Context, videos []*feed.Video) ([]*feed.Video, error) {
	return loaders.NextEpisodes(ctx, videos)
}

func (videoResolver) ViewerPositionSeconds(ctx context.Context, videos []*feed.Video) ([]*float64, error) {
	return loaders.Positions(ctx, videos)
}

func (mutationResolver) CreateVideo(ctx context.Context, input model.CreateVideoInput) (*model.CreateVideoPayload, error) {
	video, err := loaders.Session(ctx).CreateVideo(ctx, service.NewVideo{
		Channel: input.ChannelID, UploadedAt: input.UploadedAt,
		URL: &input.URL, Title: given(input.Title), ThumbnailURL: given(input.ThumbnailURL), Address: given(input.Address),
		Episode: given(input.Episode), DurationSeconds: given(input.DurationSeconds), SizeBytes: given(input.SizeBytes),
		Location: given(input.Location), Metadata: given(input.Metadata),
		IdempotencyKey: input.IdempotencyKey, Key: input.Key,
	})
	return &model.CreateVideoPayload{Video: video}, err
}

func (mutationResolver) UpdateVideo(ctx context.Context, input model.UpdateVideoInput) (*model.UpdateVideoPayload, error) {
	video, err := loaders.Session(ctx).UpdateVideo(ctx, input.ID, service.VideoDetails{
		URL: input.URL, Title: clearable(input.Title), ThumbnailURL: clearable(input.ThumbnailURL), Address: clearable(input.Address),
		Episode: clearable(input.Episode), DurationSeconds: clearable(input.DurationSeconds), SizeBytes: clearable(input.SizeBytes),
		Location: clearable(input.Location), Metadata: clearable(input.Metadata),
	})
	return &model.UpdateVideoPayload{Video: video}, err
}

func (createVideoPayloadResolver) Edge(ctx context.Context, payloads []*model.CreateVideoPayload, order *feed.Order) ([]*model.VideoEdge, error) {
	return inTurn(payloads, func(p *model.CreateVideoPayload) (*model.VideoEdge, error) {
		return createdEdge(ctx, feed.ChannelVideos.Of(p.Video.ChannelKey).In(orDefault(order, feed.New)), p.Video, p.Video.UploadedAt)
	})
}

func (mutationResolver) DeleteVideo(ctx context.Context, id feed.Ref) (*model.DeletePayload, error) {
	return &model.DeletePayload{DeletedID: id}, loaders.Session(ctx).DeleteVideo(ctx, id)
}

func (r subscriptionResolver) VideosChanged(ctx context.Context, since string) (<-chan *model.VideoChange, error) {
	return subscribe[feed.Video](ctx, r.hub, since)
}
