package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"zfeed/internal/feed"
	"zfeed/internal/importer/source"
	"zfeed/internal/importer/spool"
	"zfeed/internal/ledger"
	"zfeed/internal/store"
)

var blocks = kind{
	name: "blocks", stores: feed.KindBlock, order: spool.ByPlace,
	blank: func(r *rules) feed.Record { return &feed.Block{CreatedAt: r.now} },
	fields: func(row *recordRow) []field {
		b := row.record.(*feed.Block)
		return []field{
			{"userId", required, filled{reference{&b.UserKey}}},
			{"blockedUserId", required, filled{reference{&b.BlockedKey}}},
			{"createdAt", optional, timeOrNow(row, &b.CreatedAt)},
		}
	},
	settle: func(_ *rules, row *recordRow) {
		b := row.record.(*feed.Block)
		b.Key = feed.NewBlock(b.UserKey, b.BlockedKey, 0).Key
	},
	link: func(_ records, row *recordRow) error {
		if b := row.record.(*feed.Block); b.UserKey == b.BlockedKey {
			return &fieldError{"blockedUserId", errors.New("users cannot block themselves")}
		}
		return nil
	},
	save: func(tx *store.Tx, r *rules, row *recordRow) error {
		block := row.record.(*feed.Block)
		if row.isNew && !r.restoring && tx.Size(feed.BlockedUsers.Of(block.UserKey)) >= r.limits.Follows {
			return skipError(fmt.Sprintf("the user has %d blocks, which is --max-follows", r.limits.Follows))
		}
		return ledger.SaveBlock(tx, block)
	},
}

var follows = kind{
	name: "follows", stores: feed.KindFollow, order: spool.ByPlace,
	blank: func(r *rules) feed.Record { return &feed.Follow{CreatedAt: r.now} },
	fields: func(row *recordRow) []field {
		f := row.record.(*feed.Follow)
		return []field{
			{"userId", required, filled{reference{&f.UserKey}}},
			{"followedUserId", oneOf, subject{&f.SubjectRef, feed.KindUser}},
			{"tag", oneOf, followedTag{&f.SubjectRef, &row.tagName}},
			{"channelId", oneOf, subject{&f.SubjectRef, feed.KindChannel}},
			{"createdAt", optional, timeOrNow(row, &f.CreatedAt)},
		}
	},
	settle: func(_ *rules, row *recordRow) {
		f := row.record.(*feed.Follow)
		f.Key = feed.NewFollow(f.UserKey, f.SubjectRef, 0).Key
	},
	needs: func(row *recordRow) []feed.Ref { return blocksAgainst(row.record.(*feed.Follow)) },
	link: func(_ records, row *recordRow) error {
		if f := row.record.(*feed.Follow); f.SubjectRef == feed.KindUser.Ref(f.UserKey) {
			return &fieldError{"followedUserId", errors.New("users cannot follow themselves")}
		}
		return nil
	},
	save: saveFollow,
}

// blocksAgainst names the blocks that rule a follow out.
func blocksAgainst(f *feed.Follow) []feed.Ref {
	if f.SubjectRef.Kind != feed.KindUser {
		return nil
	}
	return []feed.Ref{feed.NewBlock(f.UserKey, f.SubjectRef.Key, 0).ID(), feed.NewBlock(f.SubjectRef.Key, f.UserKey, 0).ID()}
}

func saveFollow(tx *store.Tx, r *rules, row *recordRow) error {
	follow := row.record.(*feed.Follow)
	if slices.ContainsFunc(blocksAgainst(follow), tx.Has) {
		return skipError("one of the two has blocked the other")
	}
	user := store.Get[feed.User](tx, follow.UserKey)
	if row.isNew && user != nil && user.FollowCount >= r.limits.Follows {
		return skipError(fmt.Sprintf("the user has %d follows, which is --max-follows", r.limits.Follows))
	}
	switch subject := follow.SubjectRef; {
	case tx.Has(subject):
	case subject.Kind == feed.KindTag:
		tx.Put(feed.NewTag(row.tagName))
	case subject.Kind == feed.KindChannel:
		tx.Put(&feed.Channel{Key: subject.Key, Name: subject.Key})
	}
	return saveWithUsers(tx, r, row)
}

// followedTag refers to a tag in any of its spellings.
type followedTag struct {
	to       *feed.Ref
	spelling *string
}

func (t followedTag) export() any { return subject{t.to, feed.KindTag}.export() }
func (t followedTag) read(r *rules, cell source.Cell) error {
	if namesNothing(cell) {
		return nil
	}
	err := tagName{t.spelling}.read(r, cell)
	*t.to = feed.KindTag.Ref(feed.FoldTag(*t.spelling))
	return err
}

// tagName is one spelling of a tag.
type tagName text

func (t tagName) export() any { return *t.to }
func (t tagName) read(r *rules, cell source.Cell) error {
	if feed.IsBlank(cell.Text) {
		return errEmpty
	}
	err := text(t).read(r, cell)
	*t.to = feed.CleanTags([]string{cell.Text})[0]
	return cmp.Or(err, unnamed(r.limits.CheckKey("", *t.to)))
}
