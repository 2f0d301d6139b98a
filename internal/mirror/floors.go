package mirror

import (
	"time"

	"github.com/maypok86/otter/v2"

	"zfeed/internal/feed"
)

const (
	keptFloors = 4096
	// floorLifetime bounds how long a window that has since grown goes unused.
	floorLifetime = 5 * time.Second
)

// floors remembers for long feeds a point below their window, so that a deep
// walk does not ask Redis in vain for every page. A wrong one costs only time.
type floors struct {
	points *otter.Cache[feed.Feed, floor]
}

type floor struct {
	feed.Entry
	noted time.Time
}

func newFloors() floors {
	return floors{otter.Must(&otter.Options[feed.Feed, floor]{MaximumSize: keptFloors, Executor: func(upkeep func()) { upkeep() }})}
}

// note records that a scan started below the window.
func (f floors) note(scan feed.Scan) {
	f.points.Set(feed.Feed{List: scan.List, Sort: scan.Sort}, floor{scan.From, time.Now()})
}

// below reports whether a scan is known to start below the window.
func (f floors) below(scan feed.Scan) bool {
	if !scan.Anchored() {
		return false
	}
	point, known := f.points.GetIfPresent(feed.Feed{List: scan.List, Sort: scan.Sort})
	return known && scan.From.Compare(point.Entry) <= 0 && time.Since(point.noted) < floorLifetime
}
