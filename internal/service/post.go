package service

import (
	"cmp"
	"context"

	"zfeed/internal/feed"
	"zfeed/internal/ledger"
	"zfeed/internal/store"
)

// NewPost describes a post to create.
type NewPost struct {
	Title, Content string
	URL            *string
	Tags           []string
	Creation
}

// CreatePost publishes a post by the caller.
func (s *Session) CreatePost(ctx context.Context, input NewPost) (*feed.Post, error) {
	return create(ctx, s, s.write, input.Creation, func(tx *store.Tx, key string, at feed.Time) (*feed.Post, error) {
		post := &feed.Post{
			Key: key, Title: input.Title, URL: unlessEmpty(input.URL), Tags: feed.CleanTags(input.Tags),
			AuthorKey: s.actor.Key, CreatedAt: at,
		}
		return post, s.savePost(tx, post, &input.Content)
	})
}

func (s *Session) savePost(tx *store.Tx, post *feed.Post, content *string) error {
	limits := s.service.Limits()
	err := limits.Check(post)
	if content != nil {
		err = cmp.Or(err, limits.Check(&feed.Content{Text: *content}))
	}
	if err == nil {
		ledger.SavePost(tx, post, content)
	}
	return err
}

// PostUpdate changes the fields that are given. Empty Tags that are not nil clear them.
type PostUpdate struct {
	ID             feed.Ref
	Title, Content *string
	URL            Clearable
	Tags           []string
}

// UpdatePost edits a post. An update that changes nothing is no edit.
func (s *Session) UpdatePost(ctx context.Context, update PostUpdate) (*feed.Post, error) {
	contentID := feed.Ref{Kind: feed.KindContent, Key: update.ID.Key}
	return writing(ctx, s.write, func(tx *store.Tx) (*feed.Post, error) {
		post, err := findOwn[*feed.Post](s, tx, update.ID, "post")
		if err != nil {
			return nil, err
		}
		if update.Title != nil {
			post.Title = *update.Title
		}
		if update.Tags != nil {
			post.Tags = feed.CleanTags(update.Tags)
		}
		update.URL.applyTo(&post.URL)
		if feed.Equal(post, tx.Get(post.ID())) &&
			(update.Content == nil || feed.Equal(&feed.Content{Key: post.Key, Text: *update.Content}, tx.Get(contentID))) {
			return post, nil
		}
		post.EditedAt = s.editTime(post.EditedAt)
		return post, s.savePost(tx, post, update.Content)
	})
}

// editTime always differs from the last one, so that an edit of content alone changes the post too.
func (s *Session) editTime(last *feed.Time) *feed.Time {
	if now := s.service.now(); last == nil || now > *last {
		return &now
	}
	return new(*last + 1)
}

// DeletePost removes a post with its comments and votes.
func (s *Session) DeletePost(ctx context.Context, id feed.Ref) error {
	return s.write(ctx, func(tx *store.Tx) error {
		post, err := findOwn[*feed.Post](s, tx, id, "post")
		if err == nil {
			ledger.DeletePost(tx, post)
		}
		return err
	})
}
