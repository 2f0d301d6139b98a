package mirror

import (
	"context"
	"errors"
	"math"

	"zfeed/cache"
	"zfeed/internal/feed"
)

// publishAttempts bounds how often a finished build chases a mark that keeps moving.
const publishAttempts = 200

var never = cache.Span{From: 1, Through: 0}

// A draft is a long feed as far as it has been built.
type draft struct {
	feed feed.Feed
	// The set is to hold every entry at or above floor.
	floor   feed.Entry
	size    int
	version int64
}

// build caches a long feed while SQL answers its readers. Entries are copied in
// pieces as writes go on; replaying the log from before the first piece then
// corrects whatever moved, since the log holds absolute scores.
func (m *Mirror) build(ctx context.Context, epochs cache.Epochs, f feed.Feed) error {
	build := m.cache.NewBuild(epochs, f)
	defer build.Close(ctx)
	if cached, err := build.Step(ctx, nil, nil, 0, never); cached || err != nil {
		return err
	}
	replayed := m.recent.head()
	d, err := m.copyEntries(ctx, build, f)
	if err != nil {
		return err
	}
	for attempts := 0; attempts < publishAttempts; {
		tail, err := m.store.Log(ctx, replayed, commitsPerRead)
		if err != nil {
			return err
		}
		if tail.Broken {
			return cache.ErrBuildLost
		}
		remove, set := d.replay(tail.Commits)
		if len(tail.Commits) > 0 {
			replayed = tail.Commits[len(tail.Commits)-1].Mark
		}
		span := never
		if replayed == tail.Head {
			span = cache.Span{From: d.version, Through: replayed.Position}
			attempts++
		}
		cached, err := build.Step(ctx, remove, set, d.size, span)
		if err != nil {
			return err
		}
		if cached {
			m.metrics.fills.Inc()
			return nil
		}
		if span != never {
			// The mark may be behind rather than ahead.
			m.steps.Offer(stepRequest{announced: replayed.Position})
		}
	}
	return errors.New("the mark kept moving")
}

func (m *Mirror) copyEntries(ctx context.Context, build *cache.Build, f feed.Feed) (*draft, error) {
	d := &draft{feed: f}
	for left := m.cache.Window(); left > 0; {
		scan := feed.Scan{List: f.List, Sort: f.Sort, From: d.floor, Limit: min(left, 2*cache.MaxFill)}
		slices, err := m.store.Scan(ctx, []feed.Scan{scan})
		if err != nil {
			return nil, err
		}
		entries := slices[0].Entries
		d.size, d.version = slices[0].Total, slices[0].Version
		if _, err := build.Step(ctx, nil, entries, 0, never); err != nil {
			return nil, err
		}
		if len(entries) < scan.Limit {
			d.floor = feed.Entry{Score: math.MinInt64}
			break
		}
		d.floor, left = entries[len(entries)-1], left-len(entries)
	}
	return d, nil
}

// replay returns every place that commits take an item from, and the places that they leave items at.
func (d *draft) replay(commits []*feed.Commit) (remove, set []feed.Entry) {
	latest := map[string]*feed.Scores{}
	for _, commit := range commits {
		for _, change := range commit.Lists {
			if change.List != d.feed.List {
				continue
			}
			if commit.Position > d.version {
				d.size, d.version = change.Size, commit.Position
			}
			for _, item := range change.Items {
				latest[item.Member] = item.New
				if item.Old != nil {
					remove = append(remove, feed.Entry{Score: item.Old[d.feed.Sort], Member: item.Member})
				}
			}
		}
	}
	for member, scores := range latest {
		if scores == nil {
			continue
		}
		if entry := (feed.Entry{Score: scores[d.feed.Sort], Member: member}); entry.Compare(d.floor) >= 0 {
			set = append(set, entry)
		} else {
			remove = append(remove, entry)
		}
	}
	return remove, set
}
