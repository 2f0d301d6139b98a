package mirror

import (
	"sync"
	"sync/atomic"

	"zfeed/internal/batch"
	"zfeed/internal/feed"
	"zfeed/internal/memory"
)

const (
	// firstLoad is how many entries of a list are loaded at first. Each read past them multiplies that by loadGrowth.
	firstLoad, loadGrowth = 256, 8
	// entriesPerPiece bounds one statement, and the time for which reads wait while its entries are added.
	entriesPerPiece = 4096
	// entriesPerRound bounds the memory of the pieces that are read together.
	entriesPerRound = 8 * entriesPerPiece
	// entriesBesideRedis is the most of one list that is worth keeping when Redis has the rest.
	entriesBesideRedis = 16_384
	// loadBacklog is the most lists that wait. One that is turned away is asked for again by the next miss.
	loadBacklog = 512
)

// A loader reads lists from SQL into the process, in the background, as deep as readers go.
type loader struct {
	mirror *Mirror
	// window is the most entries of one list that it loads.
	window int
	queue  *batch.Queue[feed.Feed]
	// claimed holds the feeds that wait or are being loaded, so that many readers cause one load.
	claimed sync.Map
	pending atomic.Int64
}

func (l *loader) start(m *Mirror, window int) {
	l.mirror, l.window = m, window
	if m.shared() {
		l.window = min(window, entriesBesideRedis)
	}
	l.queue = batch.Start(loadBacklog, l.load)
}

// keeps leaves to Redis, if there is one, the lists of the whole site: an operation starts with those, and so asks Redis anyway.
func (l *loader) keeps(list feed.List) bool { return !l.mirror.shared() || list.Owner() != "" }

// want asks for more of a feed, if that would have spared a miss.
func (l *loader) want(f feed.Feed, reason memory.Reason) {
	if reason != memory.Absent && reason != memory.Beyond || !l.keeps(f.List) {
		return
	}
	if reason == memory.Beyond && l.mirror.recent.memory.Extent(f).Held >= l.window {
		return
	}
	_, taken := l.claimed.LoadOrStore(f, nil)
	if taken {
		return
	}
	l.pending.Add(1)
	if !l.queue.Offer(f) {
		l.release(f)
	}
}

func (l *loader) release(f feed.Feed) {
	l.claimed.Delete(f)
	l.pending.Add(-1)
}

// load reads a piece of each feed at a time. It ignores failures: what is not loaded now is missed, and so wanted, again.
func (l *loader) load(feeds []feed.Feed) {
	kept := l.mirror.recent.memory
	left := make(map[feed.Feed]int, len(feeds))
	for _, f := range feeds {
		defer l.release(f)
		extent := kept.Extent(f)
		goal := min(l.window, max(firstLoad, loadGrowth*extent.Held))
		if !extent.Whole && extent.Held < goal {
			left[f] = goal - extent.Held
		}
	}
	for len(left) > 0 {
		var scans []feed.Scan
		entries := 0
		for f, count := range left {
			extent := kept.Extent(f)
			if !kept.MakeRoom(extent.Held) {
				return // each further refusal would pass over every list again
			}
			limit := min(count, entriesPerPiece)
			scans = append(scans, feed.Scan{List: f.List, Sort: f.Sort, From: extent.Last, Limit: limit})
			entries += limit
			if entries >= entriesPerRound {
				break
			}
		}
		if l.loadPieces(scans, left) != nil {
			return
		}
	}
}

// loadPieces counts down the entries left to load, and forgets a feed that has ended or whose piece was not kept.
func (l *loader) loadPieces(scans []feed.Scan, left map[feed.Feed]int) error {
	m := l.mirror
	found, err := m.store.Scan(m.lifetime, scans)
	if err != nil {
		return err
	}
	for i, slice := range found {
		if slice.Position > m.recent.position.Load() {
			_ = m.Reach(m.lifetime, slice.Position) // if it fails, the piece is refused
		}
		scan := scans[i]
		piece := memory.Piece{Feed: feedOf(scan), After: scan.From, Entries: slice.Entries, Total: slice.Total, Version: slice.Version}
		piece.Ends = len(slice.Entries) < scan.Limit || len(slice.Entries) == slice.Total
		kept := m.recent.keepPiece(piece, slice.Position)
		if !kept && !scan.Anchored() && m.recent.memory.Extent(piece.Feed).Held > 0 {
			continue // a first page brought the list's head meanwhile, so the next piece starts below that
		}
		// Counting down bounds the work, even for a list that is evicted as fast as it is loaded.
		left[piece.Feed] -= scan.Limit
		if piece.Ends || !kept || left[piece.Feed] <= 0 {
			delete(left, piece.Feed)
		}
	}
	return nil
}
