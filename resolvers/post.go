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
	postResolver struct {
		votable[*feed.Post]
		commentable[*feed.Post]
		moderated[*feed.Post]
		annotated[*feed.Post]
	}
	createPostPayloadResolver struct{ *root }
)

func (r *root) Post() graph.PostResolver {
	return postResolver{commentable: commentable[*feed.Post]{r}}
}

func (r *root) CreatePostPayload() graph.CreatePostPayloadResolver {
	return createPostPayloadResolver{r}
}

func (queryResolver) Post(ctx context.Context, key string) (*feed.Post, error) {
	return loaders.Record[feed.Post](ctx, key)
}

func (r queryResolver) Posts(
	ctx context.Context, page feed.PageArgs, order *feed.Order, tag, search *string, from, until *feed.Time,
) (*model.PostConnection, error) {
	filter, err := filterOf(search, from, until)
	if err != nil {
		return nil, err
	}
	list := feed.PostsTagged(tag).In(orDefault(order, feed.New))
	if tag != nil {
		page.Alias = feed.TagPosts.Of(*tag)
	}
	return loaders.Connection[feed.Post](ctx, list.Where(filter), r.page(ctx, page))
}

func (r queryResolver) PinnedPosts(ctx context.Context, page feed.PageArgs) (*model.PostConnection, error) {
	return siteList[feed.Post](ctx, r.root, feed.PinnedPosts.Of(""), page)
}

// Content is empty for a post that was deleted after it was read.
func (postResolver) Content(ctx context.Context, posts []*feed.Post) ([]string, error) {
	contents, err := loaders.Records[feed.Content](ctx, each(posts, func(p *feed.Post) string { return p.Key }))
	return each(contents, func(c *feed.Content) string { return orDefault(c, feed.Content{}).Text }), err
}

func (postResolver) Author(ctx context.Context, posts []*feed.Post) ([]*feed.User, error) {
	return loaders.Records[feed.User](ctx, each(posts, func(p *feed.Post) string { return p.AuthorKey }))
}

func (postResolver) VotingEndsAt(ctx context.Context, posts []*feed.Post) ([]*feed.Time, error) {
	return each(posts, loaders.Session(ctx).VotingEndsAt), nil
}

func (r postResolver) Voters(ctx context.Context, posts []*feed.Post, page feed.PageArgs) ([]*model.UserConnection, error) {
	if err := loaders.Session(ctx).CheckVoters(ctx, posts); err != nil {
		return nil, err
	}
	return listsOf[feed.User](ctx, r.root, feed.Voters, posts, page)
}

func (mutationResolver) CreatePost(ctx context.Context, input model.CreatePostInput) (*model.CreatePostPayload, error) {
	post, err := loaders.Session(ctx).CreatePost(ctx, service.NewPost{
		Title: input.Title, Content: input.Content, URL: input.URL, Tags: input.Tags, Metadata: given(input.Metadata),
		IdempotencyKey: input.IdempotencyKey, Key: input.Key, CreatedAt: input.CreatedAt,
	})
	return &model.CreatePostPayload{Post: post}, err
}

func (createPostPayloadResolver) Edge(ctx context.Context, payloads []*model.CreatePostPayload, order *feed.Order) ([]*model.PostEdge, error) {
	return inTurn(payloads, func(p *model.CreatePostPayload) (*model.PostEdge, error) {
		return createdEdge(ctx, feed.AllPosts.Of("").In(orDefault(order, feed.New)), p.Post, p.Post.CreatedAt)
	})
}

func (mutationResolver) UpdatePost(ctx context.Context, input model.UpdatePostInput) (*model.UpdatePostPayload, error) {
	update := service.PostUpdate{ID: input.ID, Title: input.Title, Content: input.Content, URL: clearable(input.URL), Metadata: clearable(input.Metadata)}
	if tags, isSet := input.Tags.ValueOK(); isSet {
		update.Tags = append([]string{}, tags...)
	}
	post, err := loaders.Session(ctx).UpdatePost(ctx, update)
	return &model.UpdatePostPayload{Post: post}, err
}

func (mutationResolver) DeletePost(ctx context.Context, id feed.Ref) (*model.DeletePayload, error) {
	return &model.DeletePayload{DeletedID: id}, loaders.Session(ctx).DeletePost(ctx, id)
}

func (r subscriptionResolver) PostsChanged(ctx context.Context, since string) (<-chan *model.PostChange, error) {
	return subscribe[feed.Post](ctx, r.hub, since)
}
