package ledger

import (
	"zfeed/internal/feed"
	"zfeed/internal/store"
)

// SaveChannel stores a channel, and passes a change of privacy on to its videos and their comments.
func SaveChannel(tx *store.Tx, channel *feed.Channel) {
	stored := store.Get[feed.Channel](tx, channel.Key)
	tx.Put(channel)
	if stored == nil || stored.IsPublic == channel.IsPublic {
		return
	}
	keys := tx.Members(feed.ChannelVideos.Of(channel.Key))
	tx.Prefetch(store.Refs(feed.KindVideo, keys)...)
	for _, key := range keys {
		if video := store.Get[feed.Video](tx, key); video != nil {
			SaveVideo(tx, video)
		}
	}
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
