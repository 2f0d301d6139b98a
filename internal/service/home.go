package service

import (
	"context"
	"slices"
	"strings"

	"zfeed/internal/feed"
	"zfeed/internal/pager"
)

// Parts returns the stored lists that a list is made of now. The caller must be allowed to open it.
func (s *Session) Parts(ctx context.Context, list feed.List) (*feed.Parts, error) {
	switch list.Kind() {
	case feed.HomePosts:
		return s.homePostParts(ctx, list.Owner())
	case feed.HomeVideos:
		return s.homeVideoParts(ctx, list.Owner())
	}
	return feed.OwnParts(list), nil
}

// PagerOf returns the pager for a list that has these parts.
func (s *Session) PagerOf(parts *feed.Parts) pager.Pager {
	if parts.Stored() {
		return s.Pager()
	}
	return s.Pager().Over(parts.Union)
}

func (s *Session) homePostParts(ctx context.Context, user string) (*feed.Parts, error) {
	choices := []feed.List{feed.FollowedUsers.Of(user), feed.FollowedTags.Of(user), feed.BlockedUsers.Of(user)}
	chosen, err := s.wholeLists(ctx, choices)
	if err != nil {
		return nil, err
	}
	tags, blocked := chosen[1], chosen[2]
	users := withoutMembers(chosen[0], blocked)
	parts := &feed.Parts{ChosenBy: choices, Disjoint: len(tags) == 0}
	parts.Lists = append(make([]feed.List, 0, 1+len(users)+len(tags)), feed.UserPosts.Of(user))
	parts.Lists = appendListsOf(parts.Lists, feed.UserPosts, users)
	parts.Lists = appendListsOf(parts.Lists, feed.TagPosts, tags)
	if len(tags) > 0 { // nothing else can bring a blocked user's posts
		parts.Without = appendListsOf(nil, feed.UserPosts, blocked)
	}
	return parts, nil
}

func (s *Session) homeVideoParts(ctx context.Context, user string) (*feed.Parts, error) {
	choices := []feed.List{feed.FollowedChannels.Of(user)}
	chosen, err := s.wholeLists(ctx, choices)
	if err != nil {
		return nil, err
	}
	refs := make([]feed.Ref, len(chosen[0]))
	for i, entry := range chosen[0] {
		refs[i] = feed.KindChannel.Ref(strings.Clone(entry.Member))
	}
	channels, err := s.Records(ctx, refs)
	if err != nil {
		return nil, err
	}
	if err := s.Screen(ctx, channels); err != nil {
		return nil, err
	}
	parts := &feed.Parts{ChosenBy: choices, Disjoint: true}
	for i, channel := range channels {
		if channel != nil {
			parts.Lists = append(parts.Lists, feed.ChannelVideos.Of(refs[i].Key))
		}
	}
	return parts, nil
}

// wholeLists reads every entry of some lists. It asks first for their sizes alone, which
// is cheap to have from Redis, after which the process can answer for the rest.
func (s *Session) wholeLists(ctx context.Context, lists []feed.List) ([][]feed.Entry, error) {
	scans := make([]feed.Scan, len(lists))
	for i, list := range lists {
		scans[i] = list.Feed().Scan(1)
	}
	for {
		answers, err := s.reader.Scan(ctx, scans)
		if err != nil {
			return nil, err
		}
		whole := true
		entries := make([][]feed.Entry, len(lists))
		for i, answer := range answers {
			entries[i] = answer.Entries
			if answer.Total > scans[i].Limit {
				scans[i].Limit, whole = answer.Total, false
			}
		}
		if whole {
			return entries, nil
		}
	}
}

func withoutMembers(entries, unwanted []feed.Entry) []feed.Entry {
	if len(unwanted) == 0 {
		return entries
	}
	isUnwanted := make(map[string]bool, len(unwanted))
	for _, entry := range unwanted {
		isUnwanted[entry.Member] = true
	}
	return slices.DeleteFunc(entries, func(entry feed.Entry) bool { return isUnwanted[entry.Member] })
}

// appendListsOf appends the list of one kind that each entry's member owns. Their names share one allocation.
func appendListsOf(lists []feed.List, kind feed.ListKind, owners []feed.Entry) []feed.List {
	size := len(owners)
	for _, owner := range owners {
		size += len(owner.Member)
	}
	var names strings.Builder
	names.Grow(size)
	lists = slices.Grow(lists, len(owners))
	for _, owner := range owners {
		start := names.Len()
		names.WriteByte(byte(kind))
		names.WriteString(owner.Member)
		lists = append(lists, feed.List(names.String()[start:]))
	}
	return lists
}
