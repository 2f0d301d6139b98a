package ledger

import (
	"zfeed/internal/feed"
	"zfeed/internal/store"
)

// SaveVideo stores a video with its channel's privacy, which its comments
// follow. It creates an unknown channel, as a private one.
func SaveVideo(tx *store.Tx, video *feed.Video) {
	video.PrivateChannel = ensureChannel(tx, video.ChannelKey).Guard()
	stored := store.Get[feed.Video](tx, video.Key)
	tx.Put(video)
	if stored != nil && stored.PrivateChannel != video.PrivateChannel {
		changeComments(tx, thread(tx, video.CommentList()), func(c *feed.Comment) { c.PrivateChannel = video.PrivateChannel })
	}
}

// DeleteVideo removes a video with its comments and votes.
func DeleteVideo(tx *store.Tx, video *feed.Video) {
	remove(tx, feed.KindComment, thread(tx, video.CommentList())...)
	remove(tx, feed.KindVideo, video.Key)
}
