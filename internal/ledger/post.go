package ledger

import (
	"zfeed/internal/feed"
	"zfeed/internal/store"
)

// SavePost stores a post, and its content unless that is nil. It creates an unknown author.
func SavePost(tx *store.Tx, post *feed.Post, content *string) {
	if content == nil && !tx.Has(post.ID()) {
		content = new("")
	}
	if content != nil {
		tx.Put(&feed.Content{Key: post.Key, Text: *content})
	}
	Save(tx, post)
}

// DeletePost removes a post with its content, comments and votes.
func DeletePost(tx *store.Tx, post *feed.Post) {
	remove(tx, feed.KindComment, thread(tx, post.CommentList())...)
	remove(tx, feed.KindPost, post.Key)
	tx.Delete(feed.Ref{Kind: feed.KindContent, Key: post.Key})
}
