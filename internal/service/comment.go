package service

import (
	"context"

	"zfeed/internal/feed"
	"zfeed/internal/ledger"
	"zfeed/internal/store"
)

// NewComment describes a comment to create. With a Parent it is a reply.
type NewComment struct {
	Subject feed.Ref
	Parent  *feed.Ref
	Body    string
	Creation
}

// CreateComment adds a comment by the caller, and notifies those it answers.
func (s *Session) CreateComment(ctx context.Context, input NewComment) (*feed.Comment, error) {
	return create(ctx, s, s.write, input.Creation, func(tx *store.Tx, key string, at feed.Time) (*feed.Comment, error) {
		subject, err := find[feed.Commentable](s, tx, input.Subject, "post or video")
		if err != nil {
			return nil, err
		}
		comment := &feed.Comment{Key: key, Body: input.Body, AuthorKey: s.actor.Key, SubjectRef: input.Subject, CreatedAt: at}
		answered := []feed.Record{subject}
		if input.Parent != nil {
			parent, err := find[*feed.Comment](s, tx, *input.Parent, "parent comment")
			if err != nil {
				return nil, err
			}
			if parent.SubjectRef != input.Subject {
				return nil, feed.Errorf(feed.BadUserInput, "parentId is a comment on something other than subjectId")
			}
			comment.ParentKey, answered = parent.Key, append(answered, parent)
		}
		if err := s.saveComment(tx, comment); err != nil {
			return nil, err
		}
		s.notify(tx, comment, answered)
		return comment, nil
	})
}

func (s *Session) saveComment(tx *store.Tx, comment *feed.Comment) error {
	if err := s.service.Limits().Check(comment); err != nil {
		return err
	}
	return ledger.SaveComment(tx, comment)
}

// UpdateComment replaces a comment's body.
func (s *Session) UpdateComment(ctx context.Context, id feed.Ref, body string) (*feed.Comment, error) {
	return writing(ctx, s.write, func(tx *store.Tx) (*feed.Comment, error) {
		comment, err := findOwn[*feed.Comment](s, tx, id, "comment")
		if err != nil || comment.Body == body {
			return comment, err
		}
		comment.Body, comment.EditedAt = body, s.editTime(comment.EditedAt)
		return comment, s.saveComment(tx, comment)
	})
}

// DeletedComment is what deleting a comment left.
type DeletedComment struct {
	// Placeholder is the comment if it stays for its replies, and nil if it is gone.
	Placeholder *feed.Comment
	Subject     feed.Commentable
}

// DeleteComment removes a comment, or empties one that has replies.
func (s *Session) DeleteComment(ctx context.Context, id feed.Ref) (*DeletedComment, error) {
	return writing(ctx, s.write, func(tx *store.Tx) (*DeletedComment, error) {
		comment, err := findOwn[*feed.Comment](s, tx, id, "comment")
		if err != nil {
			return nil, err
		}
		deleted := &DeletedComment{Placeholder: ledger.DeleteComment(tx, comment)}
		deleted.Subject, err = find[feed.Commentable](s, tx, comment.SubjectRef, "post or video")
		return deleted, err
	})
}
