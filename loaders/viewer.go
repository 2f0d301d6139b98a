package loaders

import (
	"context"

	"zfeed/internal/feed"
)

// CheckIns summarizes a viewer's check-ins as of today.
func CheckIns(ctx context.Context, viewer *feed.Viewer) (*feed.CheckInSummary, error) {
	checkIns, err := Record[feed.CheckIns](ctx, viewer.Key)
	if checkIns == nil {
		return &feed.CheckInSummary{}, err
	}
	return checkIns.Summary(Session(ctx).Today()), nil
}
