package service

import (
	"cmp"
	"context"

	"zfeed/internal/feed"
	"zfeed/internal/store"
)

// Today is the current date in the server's time zone.
func (s *Session) Today() feed.Day {
	return feed.DayOf(s.service.options.Now().In(s.service.options.Timezone))
}

// CheckIn counts today for the caller, unless it is counted.
func (s *Session) CheckIn(ctx context.Context) (*feed.Viewer, error) {
	return writing(ctx, s.write, func(tx *store.Tx) (*feed.Viewer, error) {
		checkIns := cmp.Or(store.Get[feed.CheckIns](tx, s.actor.Key), &feed.CheckIns{Key: s.actor.Key})
		err := checkIns.Add(s.Today())
		tx.Put(checkIns)
		return s.viewer(), err
	})
}
