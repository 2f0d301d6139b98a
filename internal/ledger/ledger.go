// Package ledger changes records and keeps what is derived from them right:
// karma, counts, copies of a channel's privacy, and what hangs from a deleted
// record. The API and imports both write through it. It checks no permissions.
//
// Save functions take a record as the caller wants it, normally a changed copy
// from store.Get, and work out the rest from how it differs from the stored one.
package ledger

import (
	"zfeed/internal/feed"
	"zfeed/internal/store"
)

// EnsureUser creates the user, without a name, unless they exist or key is empty.
func EnsureUser(tx *store.Tx, key string) {
	if key != "" && !tx.Has(feed.Ref{Kind: feed.KindUser, Key: key}) {
		tx.Put(&feed.User{Key: key})
	}
}

// Save stores a record and moves karma by the difference from the stored one.
// It is enough for any change that leaves the record's references alone.
func Save(tx *store.Tx, record feed.Record) {
	if credited, ok := record.(feed.Credited); ok {
		revokeCredit(tx, record.ID())
		addKarma(tx, credited, 1)
	}
	tx.Put(record)
}

// remove deletes records of one kind with their votes, and the karma they earned.
func remove(tx *store.Tx, kind feed.Kind, keys ...string) {
	if len(keys) == 0 {
		return
	}
	refs := store.Refs(kind, keys)
	tx.DeleteAll(feed.KindVote, tx.VotesOn(refs...))
	PrefetchWithAuthors(tx, refs)
	for _, ref := range refs {
		revokeCredit(tx, ref)
		tx.Delete(ref)
	}
}

// PrefetchWithAuthors reads records, and the users whose karma a change to them would move.
func PrefetchWithAuthors(tx *store.Tx, refs []feed.Ref) {
	tx.Prefetch(refs...)
	var authors []string
	seen := map[feed.Ref]bool{}
	for _, ref := range refs {
		if ref.Kind != feed.KindPost && ref.Kind != feed.KindComment || seen[ref] {
			continue
		}
		seen[ref] = true
		if credited, ok := tx.Get(ref).(feed.Credited); ok {
			author, _ := credited.Credit()
			authors = append(authors, author)
		}
	}
	tx.Prefetch(store.Refs(feed.KindUser, authors)...)
}

func revokeCredit(tx *store.Tx, ref feed.Ref) {
	if stored, ok := tx.Get(ref).(feed.Credited); ok {
		addKarma(tx, stored, -1)
	}
}

func addKarma(tx *store.Tx, record feed.Credited, sign int) {
	author, karma := record.Credit()
	EnsureUser(tx, author)
	if karma == 0 {
		return
	}
	if user := store.Get[feed.User](tx, author); user != nil {
		user.Karma += sign * karma
		tx.Put(user)
	}
}
