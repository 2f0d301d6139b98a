package service

import (
	"context"

	"zfeed/internal/feed"
	"zfeed/internal/ledger"
	"zfeed/internal/store"
)

// historyCutoff is the time before which watch entries have expired. Reads leave those out until Sweep deletes them.
func (s *Service) historyCutoff() feed.Time { return s.settings.Load().HistoryCutoff(s.now()) }

// History returns a user's watch history, without the entries that have expired.
func (s *Session) History(user string) feed.Feed {
	history := feed.WatchHistory.Of(user).Feed()
	history.Filter.Range = feed.Between(s.service.historyCutoff(), feed.Latest)
	return history
}

// WatchEntryKeys returns the keys of the caller's entries that may know of some videos. Those that do not exist are left out.
func (s *Session) WatchEntryKeys(ctx context.Context, videos []*feed.Video) (existing []string, err error) {
	var keys []string
	for _, video := range videos {
		keys = append(keys, feed.WatchKeys(s.actor.Key, video)...)
	}
	held, err := s.inOwnList(ctx, feed.WatchHistory.Of, keys)
	for i, isHeld := range held {
		if isHeld {
			existing = append(existing, keys[i])
		}
	}
	return existing, err
}

// RecordWatch notes where the caller is in a video, unless a later report is there. Without a position,
// the one in that video stays. It returns the entry as it then stands, or nil if there is none.
func (s *Session) RecordWatch(ctx context.Context, id feed.Ref, position *float64, watchedAt *feed.Time) (*feed.WatchEntry, error) {
	return writing(ctx, s.write, func(tx *store.Tx) (*feed.WatchEntry, error) {
		video, err := find[*feed.Video](s, tx, id, "video")
		if err != nil {
			return nil, err
		}
		now := s.service.now()
		report := feed.NewWatchEntry(s.actor.Key, video, 0, now)
		var entries []*feed.WatchEntry
		for _, key := range feed.WatchKeys(s.actor.Key, video) {
			if stored, err := find[*feed.WatchEntry](s, tx, feed.KindWatchEntry.Ref(key), ""); err == nil {
				// A report of the present is the latest, whatever the clocks of the servers say.
				entries, report.WatchedAt = append(entries, stored), max(report.WatchedAt, stored.WatchedAt+1)
			}
		}
		known, _ := feed.LatestPosition(entries, video.Key)
		report.PositionSeconds = known.Seconds
		applyGiven(position, &report.PositionSeconds)
		if watchedAt != nil && *watchedAt <= now {
			report.WatchedAt = *watchedAt
		}
		if err := s.service.Limits().Check(report); err != nil {
			return nil, err
		}
		if report.WatchedAt >= tx.Settings().HistoryCutoff(now) {
			joinSeries(tx, report, entries)
			ledger.SaveWatchEntry(tx, report)
		}
		entry, _ := find[*feed.WatchEntry](s, tx, report.ID(), "")
		return entry, nil
	})
}

// joinSeries moves into a series' report the entry that its video had before it was an episode.
func joinSeries(tx *store.Tx, report *feed.WatchEntry, entries []*feed.WatchEntry) {
	for _, entry := range entries {
		if entry.Key != report.Key && entry.Watched().Kind == feed.KindVideo {
			report.Note(entry.Positions()[0])
			tx.Delete(entry.ID())
		}
	}
}

// DeleteWatchEntry removes one entry of the caller's history.
func (s *Session) DeleteWatchEntry(ctx context.Context, id feed.Ref) error {
	return s.write(ctx, func(tx *store.Tx) error {
		_, err := find[*feed.WatchEntry](s, tx, id, "watch entry")
		if err == nil {
			tx.Delete(id)
		}
		return err
	})
}

// ClearWatchHistory removes all of the caller's history.
func (s *Session) ClearWatchHistory(ctx context.Context) (*feed.Viewer, error) {
	return writing(ctx, s.write, func(tx *store.Tx) (*feed.Viewer, error) {
		ledger.ClearHistory(tx, s.actor.Key)
		return s.viewer(), nil
	})
}
