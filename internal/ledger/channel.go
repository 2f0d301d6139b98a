package ledger

import (
	"zfeed/internal/feed"
	"zfeed/internal/store"
)

// privacyBatch is about how many videos and comments change their privacy in one call.
const privacyBatch = 1000

// SaveChannel stores a channel, and passes its privacy on to its videos and their comments. If they
// are many it does some, and must be called again until it has finished. Meanwhile the channel is
// public and hides the rest, so that no video is ever more public than its channel.
func SaveChannel(tx *store.Tx, channel *feed.Channel) (finished bool) {
	stored := store.Get[feed.Channel](tx, channel.Key)
	finished = stored == nil || !stored.IsPublic && !channel.IsPublic || passOnPrivacy(tx, channel)
	if finished || channel.IsPublic {
		tx.Put(channel)
	}
	return finished
}

func passOnPrivacy(tx *store.Tx, channel *feed.Channel) (finished bool) {
	keys := tx.Sift(feed.ChannelVideos.Of(channel.Key), feed.PublicVideos.Of(""), !channel.IsPublic, privacyBatch+1)
	tx.Prefetch(store.Refs(feed.KindVideo, keys)...)
	changed := 0
	for _, key := range keys {
		if changed >= privacyBatch {
			return false
		}
		if video := store.Get[feed.Video](tx, key); video != nil {
			saveGuarded(tx, video, channel.Guard())
			changed += 1 + video.CommentCount
		}
	}
	return true
}

// ensureChannel creates an unknown channel as a private one.
func ensureChannel(tx *store.Tx, key string) *feed.Channel {
	channel := store.Get[feed.Channel](tx, key)
	if channel == nil {
		channel = &feed.Channel{Key: key, Name: key}
		tx.Put(channel)
	}
	return channel
}

// AddMember lets a user into a channel, and creates either if unknown.
func AddMember(tx *store.Tx, channel, user string) {
	ensureChannel(tx, channel)
	EnsureUser(tx, user)
	tx.Put(feed.NewMember(channel, user))
}
