package ledger

import (
	"zfeed/internal/feed"
	"zfeed/internal/store"
)

// AddVote stores and counts a vote unless the user has cast it already. It creates an unknown voter.
func AddVote(tx *store.Tx, vote *feed.Vote) error {
	if tx.Has(vote.ID()) {
		return nil
	}
	EnsureUser(tx, vote.UserKey)
	tx.Put(vote)
	return tally(tx, vote.SubjectRef, 1)
}

// RemoveVote takes a vote back, if it was cast.
func RemoveVote(tx *store.Tx, vote *feed.Vote) error {
	if !tx.Has(vote.ID()) {
		return nil
	}
	tx.Delete(vote.ID())
	return tally(tx, vote.SubjectRef, -1)
}

func tally(tx *store.Tx, ref feed.Ref, by int) error {
	subject, ok := tx.Get(ref).(feed.Votable)
	if !ok {
		return feed.Missing("item to vote on")
	}
	subject.Votes().VoteCount += by
	Save(tx, subject)
	return nil
}
