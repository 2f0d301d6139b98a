package mirror

import (
	"context"
	"slices"

	"zfeed/internal/feed"
	"zfeed/internal/memory"
)

// headEntries is how much of a list is read along with its first page, to be kept in process. Most lists are no longer.
const headEntries = 32

// Scan answers each scan from the process if it can, else from Redis, else from SQL.
func (r *Reader) Scan(ctx context.Context, scans []feed.Scan) ([]feed.Slice, error) {
	answers, err := r.scanNearest(ctx, scans)
	if err == nil && len(scans) == 1 {
		r.noteRanks(scans[0], answers[0])
	}
	return answers, err
}

func (r *Reader) scanNearest(ctx context.Context, scans []feed.Scan) ([]feed.Slice, error) {
	if !r.mayRecall() {
		return r.scanElsewhere(ctx, scans)
	}
	answers := make([]feed.Slice, len(scans))
	misses := r.recall(ctx, len(scans), func() []memory.Miss { return r.mirror.recent.memory.Scan(scans, answers, r.position) })
	if len(misses) == 0 {
		return answers, nil
	}
	found, err := r.scanMisses(ctx, misses, func(i int) feed.Scan { return scans[i] })
	for n, slice := range found {
		answers[misses[n].Index] = slice
	}
	return answers, err
}

// ScanUnion makes one scan, without a Skip, of many lists. Those that are kept in process share
// one slice, which has their first entries, each once, and the sums of their counts. Every other has its own.
func (r *Reader) ScanUnion(ctx context.Context, lists []feed.List, scan feed.Scan) ([]feed.Slice, error) {
	scanAt := func(i int) feed.Scan {
		one := scan
		one.List = lists[i]
		return one
	}
	if !r.mayRecall() {
		scans := make([]feed.Scan, len(lists))
		for i := range scans {
			scans[i] = scanAt(i)
		}
		return r.scanElsewhere(ctx, scans)
	}
	var union feed.Slice
	misses := r.recall(ctx, len(lists), func() (misses []memory.Miss) {
		union, misses = r.mirror.recent.memory.ScanUnion(lists, scan, r.position)
		return misses
	})
	found, err := r.scanMisses(ctx, misses, scanAt)
	if len(misses) < len(lists) {
		found = append(found, union)
	}
	return found, err
}

// ScanCached is Scan without SQL. It says which scans it could answer, and has the other lists cached for next time.
func (r *Reader) ScanCached(ctx context.Context, scans []feed.Scan) (answers []feed.Slice, hit []bool) {
	if !r.mayRecall() {
		return r.scanShared(ctx, scans)
	}
	answers, hit = make([]feed.Slice, len(scans)), slices.Repeat([]bool{true}, len(scans))
	misses := r.recall(ctx, len(scans), func() []memory.Miss { return r.mirror.recent.memory.Scan(scans, answers, r.position) })
	if len(misses) == 0 {
		return answers, hit
	}
	asked := make([]feed.Scan, len(misses))
	for n, miss := range misses {
		asked[n] = scans[miss.Index]
		r.mirror.loader.want(feedOf(asked[n]), miss.Reason)
	}
	found, shared := r.scanShared(ctx, asked)
	for n, miss := range misses {
		answers[miss.Index], hit[miss.Index] = found[n], shared[n]
	}
	return answers, hit
}

// ScanStored answers scans from SQL.
func (r *Reader) ScanStored(ctx context.Context, scans []feed.Scan) ([]feed.Slice, error) {
	s, err := r.mirror.Store()
	if err != nil {
		return nil, err
	}
	if err := r.awaitTurnToScan(ctx, scans); err != nil {
		return nil, err
	}
	stored, err := s.Scan(ctx, scans)
	answers := make([]feed.Slice, len(stored))
	for i, slice := range stored {
		answers[i] = slice.Slice
		r.mirror.longLists.note(scans[i].List, slice.Total)
		r.position = max(r.position, slice.Position)
	}
	return answers, err
}

func feedOf(scan feed.Scan) feed.Feed { return feed.Feed{List: scan.List, Sort: scan.Sort} }

// mayRecall is false until the operation has learned, from Redis or SQL, how new its answers must be.
func (r *Reader) mayRecall() bool { return r.position != 0 && r.mirror.recent.memory.Enabled() }

// recall makes a read of some lists from the process, and returns those that gave no answer.
func (r *Reader) recall(ctx context.Context, lists int, read func() []memory.Miss) []memory.Miss {
	m := r.mirror
	if !m.shared() && m.recent.position.Load() < r.position {
		// One step is cheaper than having SQL count its way to a rank. If it is not enough, SQL is asked.
		wait, cancel := context.WithTimeout(ctx, pollInterval)
		defer cancel()
		_ = m.steps.Do(wait, stepRequest{announced: r.position})
	}
	misses := read()
	if len(misses) < lists {
		r.position = max(r.position, m.recent.memory.Position())
		m.metrics.recalledPages.Add(float64(lists - len(misses)))
	}
	return misses
}

// scanMisses answers what the process could not. A first page brings the head of its list to be kept; any other leaves that to the loader.
func (r *Reader) scanMisses(ctx context.Context, misses []memory.Miss, scanAt func(int) feed.Scan) ([]feed.Slice, error) {
	if len(misses) == 0 {
		return nil, nil
	}
	m := r.mirror
	bringsHead := func(miss memory.Miss, scan feed.Scan) bool {
		return miss.Reason == memory.Absent && m.loader.keeps(scan.List) && !scan.Anchored() && scan.Skip == 0 && scan.AsOf == 0
	}
	asked := make([]feed.Scan, len(misses))
	for n, miss := range misses {
		asked[n] = scanAt(miss.Index)
		if bringsHead(miss, asked[n]) {
			asked[n].Limit = max(asked[n].Limit, min(headEntries, m.loader.window))
		}
	}
	answers, err := r.scanElsewhere(ctx, asked)
	if err != nil {
		return nil, err
	}
	for n, miss := range misses {
		scan, answer := scanAt(miss.Index), &answers[n]
		if !bringsHead(miss, scan) || !m.keepHead(scan, *answer) {
			m.loader.want(feedOf(scan), miss.Reason)
		}
		answer.Entries = answer.Entries[:min(len(answer.Entries), scan.Limit)]
	}
	return answers, nil
}

// keepHead keeps the answer to a scan from an end, if that includes the top of the list.
func (m *Mirror) keepHead(scan feed.Scan, answer feed.Slice) bool {
	entries := answer.Entries
	if scan.Ascending {
		if len(entries) < answer.Total {
			return false
		}
		entries = slices.Clone(entries)
		slices.Reverse(entries)
	}
	entries = entries[:min(len(entries), m.loader.window)]
	head := memory.Piece{Feed: feedOf(scan), Entries: entries, Ends: len(entries) == answer.Total, Total: answer.Total, Version: answer.Position}
	return m.recent.keepPiece(head, answer.Position)
}

// scanElsewhere answers scans from Redis, and from SQL those that it cannot.
func (r *Reader) scanElsewhere(ctx context.Context, scans []feed.Scan) ([]feed.Slice, error) {
	answers, hit := r.scanShared(ctx, scans)
	var missed []int
	var asked []feed.Scan
	for i, scan := range scans {
		if !hit[i] {
			missed, asked = append(missed, i), append(asked, scan)
		}
	}
	if len(missed) == 0 {
		return answers, nil
	}
	stored, err := r.ScanStored(ctx, asked)
	for n, slice := range stored {
		answers[missed[n]] = slice
	}
	return answers, err
}

func (r *Reader) scanShared(ctx context.Context, scans []feed.Scan) (answers []feed.Slice, hit []bool) {
	if r.mirror.shared() {
		return r.scanRedis(ctx, scans)
	}
	r.mirror.metrics.pages.count(0, len(scans), true)
	return make([]feed.Slice, len(scans)), make([]bool, len(scans))
}
