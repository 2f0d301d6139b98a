package ledger

import (
	"zfeed/internal/feed"
	"zfeed/internal/store"
)

// SaveWatchEntry stores a report unless a later one is there. It creates an
// unknown user. The store drops whatever then exceeds the history's limit.
func SaveWatchEntry(tx *store.Tx, report *feed.WatchEntry) {
	EnsureUser(tx, report.UserKey)
	if stored := store.Get[feed.WatchEntry](tx, report.Key); stored == nil || report.Supersedes(stored) {
		tx.Put(report)
	}
}
