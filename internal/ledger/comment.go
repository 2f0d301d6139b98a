package ledger

import (
	"zfeed/internal/feed"
	"zfeed/internal/store"
)

// SaveComment stores a comment, and creates an unknown author. Its subject and
// parent must exist, on the same subject. A comment that moves to another
// subject takes its replies along. The caller rules out cycles of parents.
func SaveComment(tx *store.Tx, comment *feed.Comment) error {
	subject, ok := tx.Get(comment.SubjectRef).(feed.Commentable)
	if !ok {
		return feed.Missing("post or video")
	}
	if comment.ParentKey != "" {
		parent := store.Get[feed.Comment](tx, comment.ParentKey)
		if parent == nil || parent.SubjectRef != comment.SubjectRef {
			return feed.Missing("parent comment on that " + comment.SubjectRef.Kind.Noun())
		}
	}
	comment.PrivateChannel = ""
	if guarded, ok := subject.(feed.Guarded); ok {
		comment.PrivateChannel = guarded.Guard()
	}
	if stored := store.Get[feed.Comment](tx, comment.Key); stored != nil && stored.SubjectRef != comment.SubjectRef {
		changeComments(tx, thread(tx, feed.Replies.Of(comment.Key)), func(reply *feed.Comment) {
			reply.SubjectRef, reply.PrivateChannel = comment.SubjectRef, comment.PrivateChannel
		})
	}
	replaceComment(tx, comment)
	return nil
}

func replaceComment(tx *store.Tx, comment *feed.Comment) {
	stored := store.Get[feed.Comment](tx, comment.Key)
	comment.ReplyCount = 0
	if stored != nil {
		comment.ReplyCount = stored.ReplyCount
		count(tx, stored, -1)
	}
	count(tx, comment, 1)
	Save(tx, comment)
}

// count adds a comment to the counts of its subject and parent, or takes it away.
func count(tx *store.Tx, comment *feed.Comment, by int) {
	if subject, ok := tx.Get(comment.SubjectRef).(feed.Commentable); ok && !comment.IsDeleted {
		*subject.CommentTotal() += by
		tx.Put(subject)
	}
	if parent := store.Get[feed.Comment](tx, comment.ParentKey); parent != nil {
		parent.ReplyCount += by
		tx.Put(parent)
	}
}

// changeComments is how comments follow their parent or subject to another place or privacy.
func changeComments(tx *store.Tx, keys []string, change func(*feed.Comment)) {
	PrefetchWithAuthors(tx, store.Refs(feed.KindComment, keys))
	for _, key := range keys {
		if comment := store.Get[feed.Comment](tx, key); comment != nil {
			change(comment)
			replaceComment(tx, comment)
		}
	}
}

// DeleteComment removes a comment and its votes. One that has replies stays as
// a placeholder, which is returned, and goes with its last reply.
func DeleteComment(tx *store.Tx, comment *feed.Comment) (placeholder *feed.Comment) {
	if comment.ReplyCount > 0 {
		tx.DeleteAll(feed.KindVote, tx.VotesOn(comment.ID()))
		comment.IsDeleted, comment.Body, comment.AuthorKey, comment.Tally = true, "", "", feed.Tally{}
		replaceComment(tx, comment)
		return comment
	}
	for {
		count(tx, comment, -1)
		remove(tx, feed.KindComment, comment.Key)
		comment = store.Get[feed.Comment](tx, comment.ParentKey)
		if comment == nil || !comment.IsDeleted || comment.ReplyCount > 0 {
			return nil
		}
	}
}

// thread returns the comments in some lists and all their replies, a level at a time.
func thread(tx *store.Tx, top ...feed.List) []string {
	var keys []string
	for lists := top; len(lists) > 0; {
		level := tx.Members(lists...)
		keys, lists = append(keys, level...), nil
		for _, key := range level {
			lists = append(lists, feed.Replies.Of(key))
		}
	}
	return keys
}
