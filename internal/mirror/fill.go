package mirror

import (
	"sync"
	"sync/atomic"
	"time"

	"zfeed/cache"
	"zfeed/internal/batch"
	"zfeed/internal/feed"
)

const (
	// shortFeed is the most entries that are cached in one step rather than built aside.
	shortFeed = 256
	// fillBacklog is the most fills that wait. One that is turned away is asked for again by the next miss.
	fillBacklog = 256
	// buildPause keeps a Redis that cannot take a long feed from being offered it without cease.
	buildPause = time.Second
)

// A filler caches in the background what reads missed, so that no reader waits for it.
type filler struct {
	mirror *Mirror
	// Long work has a queue of its own, so that it does not hold up short fills.
	short *batch.Queue[fill]
	long  *batch.Queue[func()]
	// claimed holds each claim that is being filled, so that many readers cause one fill.
	claimed  sync.Map
	pending  atomic.Int64
	dropping atomic.Bool
}

type claim struct {
	epoch string
	feed  feed.Feed
}

// A fill is feeds to read and cache, or records that were read at position or later.
type fill struct {
	epoch    string
	feeds    []feed.Feed
	refs     []feed.Ref
	records  []feed.Record
	position int64
}

func (f *filler) start(m *Mirror) {
	f.mirror = m
	f.short = batch.Start(fillBacklog, f.fillShort)
	f.long = batch.Start(fillBacklog, func(jobs []func()) {
		for _, job := range jobs {
			job()
			f.pending.Add(-1)
		}
	})
}

func (f *filler) close() {
	f.short.Close()
	f.long.Close()
}

func offer[J any](f *filler, queue *batch.Queue[J], job J) bool {
	f.pending.Add(1)
	taken := queue.Offer(job)
	if !taken {
		f.pending.Add(-1)
	}
	return taken
}

func (f *filler) wantFeeds(epoch string, feeds []feed.Feed) {
	job := fill{epoch: epoch}
	for _, wanted := range feeds {
		if _, taken := f.claimed.LoadOrStore(claim{epoch, wanted}, nil); !taken {
			job.feeds = append(job.feeds, wanted)
		}
	}
	if len(job.feeds) > 0 && !offer(f, f.short, job) {
		f.release(epoch, job.feeds...)
	}
}

func (f *filler) release(epoch string, feeds ...feed.Feed) {
	for _, filled := range feeds {
		f.claimed.Delete(claim{epoch, filled})
	}
}

func (f *filler) wantRecords(epoch string, refs []feed.Ref, records []feed.Record, position int64) {
	offer(f, f.short, fill{epoch: epoch, refs: refs, records: records, position: position})
}

// fillShort ignores failures: what is not cached now is missed, and so wanted, again.
func (f *filler) fillShort(jobs []fill) {
	m := f.mirror
	defer f.pending.Add(-int64(len(jobs)))
	epoch := m.currentEpoch()
	out := m.cache.NewFill(epoch)
	var filled []feed.Feed
	for _, job := range jobs {
		switch {
		case job.epoch != epoch:
			f.release(job.epoch, job.feeds...)
		case job.feeds != nil:
			filled = append(filled, f.addFeeds(out, job)...)
		default:
			out.Records(m.recent.stillTrue(job.refs, job.records, job.position))
		}
		// What was read goes out at once: it is refused if the mark moves on first.
		if job.feeds != nil || out.Full() {
			_ = out.Send(m.lifetime)
		}
	}
	_ = out.Send(m.lifetime)
	f.release(epoch, filled...)
}

// addFeeds reads feeds into out. It starts builds of the long ones, and returns the rest.
func (f *filler) addFeeds(out *cache.Fill, job fill) (short []feed.Feed) {
	m := f.mirror
	window := m.cache.Window()
	scans := make([]feed.Scan, len(job.feeds))
	for i, wanted := range job.feeds {
		scans[i] = feed.Scan{List: wanted.List, Sort: wanted.Sort, Limit: min(window, shortFeed)}
	}
	slices, err := m.store.Scan(m.lifetime, scans)
	if err != nil {
		return job.feeds
	}
	for i, slice := range slices {
		wanted := job.feeds[i]
		if len(slice.Entries) < min(slice.Total, window) && offer(f, f.long, func() { f.build(job.epoch, wanted) }) {
			continue
		}
		short = append(short, wanted)
		// Anyone can make up a tag, so those without posts would fill Redis.
		if len(slice.Entries) == min(slice.Total, window) && (slice.Total > 0 || wanted.List.Kind() != feed.TagPosts) {
			out.Feed(wanted, slice.Entries, slice.Total, cache.Span{From: slice.Version, Through: m.recent.listTrueThrough(wanted.List, slice.Position)})
			m.metrics.fills.Inc()
		}
		if out.Full() {
			_ = out.Send(m.lifetime)
		}
	}
	return short
}

func (f *filler) build(epoch string, wanted feed.Feed) {
	if err := f.mirror.build(f.mirror.lifetime, epoch, wanted); err != nil {
		f.mirror.log.Debug("a feed was not cached", "error", err)
		time.AfterFunc(buildPause, func() { f.release(epoch, wanted) })
		return
	}
	f.release(epoch, wanted)
}

// dropOldEpochs frees memory sooner than expiry would.
func (f *filler) dropOldEpochs() {
	m := f.mirror
	drop := func() {
		f.dropping.Store(false)
		if mark, err := m.cache.Mark(m.lifetime); err == nil {
			_ = m.cache.DropEpochs(m.lifetime, mark.Epoch)
		}
	}
	if !f.dropping.Swap(true) && !offer(f, f.long, drop) {
		f.dropping.Store(false)
	}
}
