package importer

import (
	"errors"

	"zfeed/internal/feed"
	"zfeed/internal/importer/spool"
	"zfeed/internal/ledger"
	"zfeed/internal/store"
)

var comments = kind{
	name: "comments", stores: feed.KindComment,
	fields: func(e *entry) []field {
		c := e.record.(*feed.Comment)
		return []field{
			{"id", required, key{&c.Key}},
			{"body", required, text{&c.Body}},
			{"postId", oneOf, subject{&c.SubjectRef, feed.KindPost}},
			{"videoId", oneOf, subject{&c.SubjectRef, feed.KindVideo}},
			{"parentId", optional, reference{&c.ParentKey}},
			{"authorId", optional, reference{&c.AuthorKey}},
			{"createdAt", required, instant(&c.CreatedAt)},
			{"editedAt", optional, nullable[feed.Time]{&c.EditedAt, parseTime}},
			{"isDeleted", optional, scalar[bool]{&c.IsDeleted, parseBool}},
			{"voteCount", optional, startingVotes(&c.Tally)},
		}
	},
	settle: func(_ *rules, e *entry) {
		if c := e.record.(*feed.Comment); c.IsDeleted {
			c.Body, c.AuthorKey, c.Tally = "", "", feed.Tally{VoteCount: c.VoteCount - c.StartingVotes}
		}
	},
	needs: func(e *entry) []feed.Ref {
		c := e.record.(*feed.Comment)
		return []feed.Ref{c.SubjectRef, commentRef(c.ParentKey), userRef(c.AuthorKey)}
	},
	link: func(db records, e *entry) error {
		_, err := mustExist(db, e.record.(*feed.Comment).SubjectRef)
		return err
	},
	save: func(tx *store.Tx, e *entry) error { return ledger.SaveComment(tx, e.record.(*feed.Comment)) },
}

// deletions finishes the comments marked isDeleted, once it is known which of them have replies to stay for.
var deletions = kind{
	name: "deleted comments", stores: feed.KindComment, fields: comments.fields, settle: comments.settle, needs: comments.needs,
	save: func(tx *store.Tx, e *entry) error {
		if stored := store.Get[feed.Comment](tx, e.record.ID().Key); stored != nil && stored.IsDeleted {
			ledger.DeleteComment(tx, stored)
		}
		return nil
	},
}

// deletionShelf is no kind's letter.
const deletionShelf spool.Shelf = 0

var (
	errNoParent  = &fieldError{"parentId", errors.New("there is no such comment, here or in the database")}
	errBadParent = &fieldError{"parentId", errors.New("that comment is on another post or video, is invalid itself, or is part of a cycle of replies")}
)

// spoolComment spools a comment, and the chain of stored comments above it.
// The spool can then tell which parents are missing and which form a cycle.
func (im *importer) spoolComment(db records, comment *feed.Comment, item spool.Item) error {
	if comment.IsDeleted {
		if err := im.spool.Put(deletionShelf, item); err != nil {
			return err
		}
	}
	shelf := comments.shelf()
	item.Thread, item.Parent = comment.SubjectRef.String(), comment.ParentKey
	for {
		if err := im.spool.Put(shelf, item); err != nil {
			return err
		}
		parent, stored := db.Get(commentRef(item.Parent)).(*feed.Comment)
		if !stored {
			return nil
		}
		if _, spooled, err := im.spool.Get(shelf, parent.Key); spooled || err != nil {
			return err
		}
		item = spool.Item{Key: parent.Key, Thread: parent.SubjectRef.String(), Parent: parent.ParentKey}
	}
}
