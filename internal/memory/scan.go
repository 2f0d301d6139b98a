package memory

import (
	"slices"
	"time"

	"zfeed/internal/feed"
)

// Reason says why a list gave no answer.
type Reason byte

// The reasons for a Miss.
const (
	// Absent lists are not kept.
	Absent Reason = iota
	// Beyond means that the answer lies below the entries held.
	Beyond
	// Past means that the order asked for has changed since.
	Past
	// Behind means that the Memory has not reached the position that the reader has.
	Behind
	// Long lists are not searched for a member. See Rank.
	Long
)

// Miss is one of the lists of a read, by its index, that gave no answer.
type Miss struct {
	Index  int
	Reason Reason
}

// listStartBytes is the name, the header and the first scores of a usual list, which is all that the head of a union needs of most.
const listStartBytes = 80

// eachList calls answer for those of count lists that are kept, and returns all that gave no answer.
// The list is valid only during the call, which reads about so many bytes of it. The caller holds the lock.
func (m *Memory) eachList(count int, position int64, bytes int, keyAt func(int) key, answer func(int, *list) (Reason, bool)) (misses []Miss) {
	if m.position < position {
		for i := range count {
			misses = append(misses, Miss{i, Behind})
		}
		return misses
	}
	short, now := new(list), time.Now().Unix()
	var keys [batchSize]key
	var values [batchSize]string
	for start := 0; start < count; start += batchSize {
		batch := keys[:min(batchSize, count-start)]
		for i := range batch {
			batch[i] = keyAt(start + i)
		}
		m.arena.get(batch, values[:], bytes)
		for i, k := range batch {
			l := short
			if values[i] != "" {
				short.unpack(values[i])
			} else {
				l = m.useLong(k, now)
			}
			reason, answered := Absent, false
			if l != nil {
				reason, answered = answer(start+i, l)
			}
			if !answered {
				misses = append(misses, Miss{start + i, reason})
			}
		}
	}
	return misses
}

func (m *Memory) useLong(k key, now int64) *list {
	l := m.long[k]
	if l == nil {
		return nil
	}
	if l.usedAt.Load() != now {
		l.usedAt.Store(now)
	}
	return l
}

func (m *Memory) locate(l *list, scan *feed.Scan) (span, Reason, bool) {
	if scan.AsOf != 0 && (scan.AsOf < l.version || scan.AsOf > m.position) {
		return span{}, Past, false
	}
	s, held := l.locate(scan)
	return s, Beyond, held
}

// Scan fills in the answers to the scans that it can, and returns the rest.
func (m *Memory) Scan(scans []feed.Scan, answers []feed.Slice, position int64) []Miss {
	m.mu.RLock()
	defer m.mu.RUnlock()
	// The answers are cut from shared arrays, which spares an allocation for each.
	var spare []feed.Entry
	keyAt := func(i int) key { return listKey(scans[i].List, scans[i].Sort) }
	return m.eachList(len(scans), position, segmentBytes, keyAt, func(i int, l *list) (Reason, bool) {
		scan := &scans[i]
		s, reason, held := m.locate(l, scan)
		if !held {
			return reason, false
		}
		count := s.to - s.from
		if count > len(spare) {
			spare = make([]feed.Entry, max(count, min(count*(len(scans)-i), maxRun)))
		}
		entries := l.appendEntries(spare[:0:count], s.from, s.to)
		spare = spare[count:]
		if scan.Ascending {
			slices.Reverse(entries)
		}
		answers[i] = feed.Slice{Entries: entries, Behind: s.behind, Counted: true, Total: l.total, Position: m.position, Frozen: scan.AsOf != 0}
		return 0, true
	})
}

// ScanUnion makes one scan, without a Skip, of many lists. It returns the first entries of those that
// can answer, merged and each once, with the sums of their counts; and the other lists.
func (m *Memory) ScanUnion(lists []feed.List, scan feed.Scan, position int64) (feed.Slice, []Miss) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	union := feed.Slice{Counted: true, Position: m.position, Frozen: scan.AsOf != 0}
	keyAt := func(i int) key { return listKey(lists[i], scan.Sort) }
	moved := map[string]shift{}
	isHead := !scan.Anchored() && !scan.Ascending && scan.AsOf == 0 && scan.Limit > 0
	bytes := segmentBytes
	if isHead {
		bytes = listStartBytes
	}
	misses := m.eachList(len(lists), position, bytes, keyAt, func(i int, l *list) (Reason, bool) {
		if isHead && len(union.Entries) == scan.Limit && l.held > 0 && l.leaves[0].top < union.Entries[scan.Limit-1].Score {
			union.Total += l.total // it cannot reach the page
			return 0, true
		}
		s, reason, held := m.locate(l, &scan)
		if reason == Past && m.shifts(lists[i], &scan, moved) {
			return Beyond, mergePast(&union, l, &scan, moved)
		}
		if !held {
			return reason, false
		}
		union.Total += l.total
		union.Behind += s.behind
		for n, reaches := 0, true; reaches && n < s.to-s.from; n++ {
			union.Entries, reaches = scan.Offer(union.Entries, l.entry(s.nth(n, &scan)))
		}
		return 0, true
	})
	return union, misses
}

// nth returns how many entries lie above the one that a scan reads nth.
func (s span) nth(n int, scan *feed.Scan) int {
	if scan.Ascending {
		return s.to - 1 - n
	}
	return s.from + n
}
