package ledger

import (
	"context"

	"zfeed/internal/feed"
	"zfeed/internal/store"
)

// DeleteUser erases an account, and leaves a tombstone. The profile goes at once, and the rest may take a job.
func DeleteUser(tx *store.Tx, user *feed.User, content feed.ContentFate) {
	tombstone := &feed.Tombstone{Key: feed.TombstoneRef(user.Key).Key, DeletedAt: tx.Now(), Content: content}
	if user.Ban.HoldsAt(tx.Now()) {
		tombstone.Ban = user.Ban
	}
	tx.Put(tombstone)
	tx.Delete(feed.KindCheckIns.Ref(user.Key))
	Delete(tx, user.ID())
	job := newJob(tx, erase, user.ID())
	job.Details = string(content)
	start(tx, job)
}

// Leavers returns the users whom jobs are erasing.
func Leavers(ctx context.Context, db *store.Store) (users []string, err error) {
	jobs, err := db.PrefixedJobs(ctx, string(erase))
	for _, job := range jobs {
		users = append(users, job.SubjectRef.Key)
	}
	return users, err
}

// erase takes a deleted user out of one of the records that name them.
func (w *writer) erase(job *feed.Job, record feed.Record) {
	keepContent := feed.ContentFate(job.Details) == feed.KeepContent
	item, isItem := record.(feed.Authored)
	comment, isComment := record.(*feed.Comment)
	entry, isLogEntry := record.(*feed.ModerationEntry)
	switch {
	case isItem && keepContent:
		*item.Writer() = ""
		w.settle(item)
	case isComment:
		w.settle(comment.Placeholder())
	case isLogEntry:
		if entry.ModeratorKey == job.SubjectRef.Key {
			entry.ModeratorKey = ""
		}
		if entry.SubjectID == job.SubjectRef {
			entry.SubjectID, entry.Reason = feed.DeletedUser, nil
		}
		w.tx.Put(entry)
	default:
		w.replace(record.ID(), nil)
	}
}
