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
	commentResolver struct {
		*root
		votable[*feed.Comment]
		moderated[*feed.Comment]
		annotated[*feed.Comment]
	}
	createCommentPayloadResolver struct{ *root }
)

func (r *root) Comment() graph.CommentResolver { return commentResolver{root: r} }

func (r *root) CreateCommentPayload() graph.CreateCommentPayloadResolver {
	return createCommentPayloadResolver{r}
}

func (queryResolver) Comment(ctx context.Context, key string) (*feed.Comment, error) {
	return loaders.Record[feed.Comment](ctx, key)
}

func (r queryResolver) Comments(ctx context.Context, page feed.PageArgs, search *string) (*model.CommentConnection, error) {
	filter, err := filterOf(search, nil, nil)
	if err != nil {
		return nil, err
	}
	return loaders.Connection[feed.Comment](ctx, feed.PublicComments.Of("").Feed().Where(filter), r.page(ctx, page))
}

func (commentResolver) Author(ctx context.Context, comments []*feed.Comment) ([]*feed.User, error) {
	return loaders.Records[feed.User](ctx, each(comments, func(c *feed.Comment) string { return c.AuthorKey }))
}

func (commentResolver) Subject(ctx context.Context, comments []*feed.Comment) ([]feed.Commentable, error) {
	return required[feed.Commentable](ctx, each(comments, func(c *feed.Comment) feed.Ref { return c.SubjectRef }))
}

func (commentResolver) Parent(ctx context.Context, comments []*feed.Comment) ([]*feed.Comment, error) {
	return loaders.Records[feed.Comment](ctx, each(comments, func(c *feed.Comment) string { return c.ParentKey }))
}

func (commentResolver) Ancestors(ctx context.Context, comments []*feed.Comment) ([][]*feed.Comment, error) {
	return loaders.Ancestors(ctx, comments)
}

func (r commentResolver) Replies(ctx context.Context, comments []*feed.Comment, page feed.PageArgs, order *feed.Order) ([]*model.CommentConnection, error) {
	feeds := each(comments, func(c *feed.Comment) feed.Feed { return feed.Replies.Of(c.Key).In(orDefault(order, feed.Old)) })
	return loaders.Connections[feed.Comment](ctx, feeds, r.page(ctx, page))
}

func (mutationResolver) CreateComment(ctx context.Context, input model.CreateCommentInput) (*model.CreateCommentPayload, error) {
	comment, err := loaders.Session(ctx).CreateComment(ctx, service.NewComment{
		Subject: input.SubjectID, Parent: input.ParentID, Body: input.Body, Metadata: given(input.Metadata),
		IdempotencyKey: input.IdempotencyKey, Key: input.Key, CreatedAt: input.CreatedAt,
	})
	return &model.CreateCommentPayload{Comment: comment}, err
}

func (createCommentPayloadResolver) Edge(ctx context.Context, payloads []*model.CreateCommentPayload, order *feed.Order) ([]*model.CommentEdge, error) {
	return inTurn(payloads, func(p *model.CreateCommentPayload) (*model.CommentEdge, error) {
		usual := feed.New
		if p.Comment.ParentKey != "" {
			usual = feed.Old
		}
		return createdEdge(ctx, p.Comment.Siblings().In(orDefault(order, usual)), p.Comment, p.Comment.CreatedAt)
	})
}

func (mutationResolver) UpdateComment(ctx context.Context, input model.UpdateCommentInput) (*model.UpdateCommentPayload, error) {
	comment, err := loaders.Session(ctx).UpdateComment(ctx, input.ID, input.Body, clearable(input.Metadata))
	return &model.UpdateCommentPayload{Comment: comment}, err
}

func (mutationResolver) DeleteComment(ctx context.Context, id feed.Ref) (*model.DeleteCommentPayload, error) {
	deleted, err := loaders.Session(ctx).DeleteComment(ctx, id)
	if err != nil {
		return nil, err
	}
	payload := &model.DeleteCommentPayload{Comment: deleted.Placeholder, Subject: deleted.Subject}
	if deleted.Placeholder == nil {
		payload.DeletedID = &id
	}
	return payload, nil
}

func (r subscriptionResolver) CommentsChanged(ctx context.Context, since string) (<-chan *model.CommentChange, error) {
	return subscribe[feed.Comment](ctx, r.hub, since)
}
