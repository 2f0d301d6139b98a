package memory

import "zfeed/internal/feed"

// maxSearched is how far down a list its members are compared, which up to there is cheaper
// than asking SQL. An index by member would double the memory that a list takes.
const maxSearched = 1024

// Lookup fills in the results for the lists that it can, and returns the rest.
func (m *Memory) Lookup(lookup feed.Lookup, results []feed.LookupResult, position int64) []Miss {
	sought := make(map[string]bool, len(lookup.Members))
	for _, member := range lookup.Members {
		sought[member] = true
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	keyAt := func(i int) key { return listKey(lookup.Lists[i], lookup.Sort) }
	return m.eachList(len(lookup.Lists), position, segmentBytes, keyAt, func(i int, l *list) (Reason, bool) {
		places, searched := l.search(sought)
		switch {
		case len(places) == len(sought) || searched == l.held && l.whole:
			results[i] = feed.LookupResult{Places: places, Total: l.total, Position: m.position}
			return 0, true
		case searched == l.held:
			return Beyond, false
		}
		return Long, false
	})
}

// search looks for members near the top, and says how many entries it passed.
func (l *list) search(sought map[string]bool) (places map[string]feed.Place, searched int) {
	for _, next := range l.leaves {
		if searched >= maxSearched || len(places) == len(sought) {
			break
		}
		for i := range next.run.len() {
			if !sought[next.run.member(i)] {
				continue
			}
			if places == nil {
				places = map[string]feed.Place{}
			}
			places[next.run.member(i)] = feed.Place{Score: next.run.score(i), Above: next.start + i}
		}
		searched += next.run.len()
	}
	return places, searched
}

// Rank completes a result that has the scores of some members in a feed, but has not counted what lies above
// them. It misses, as Past, if the list may have changed for those members since, or has yet to.
func (m *Memory) Rank(f feed.Feed, members []string, scored feed.LookupResult, position int64) (feed.LookupResult, []Miss) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	result := feed.LookupResult{Places: map[string]feed.Place{}, Position: m.position}
	keyAt := func(int) key { return listKey(f.List, f.Sort) }
	misses := m.eachList(1, position, segmentBytes, keyAt, func(_ int, l *list) (Reason, bool) {
		result.Total = l.total
		for _, member := range members {
			place, listed := scored.Places[member]
			if !listed && l.version <= scored.Position && scored.Position <= m.position {
				continue
			}
			above, present := l.seek(feed.Entry{Score: place.Score, Member: member})
			switch {
			case present:
				result.Places[member] = feed.Place{Score: place.Score, Above: above}
			case listed && above == l.held && !l.whole:
				return Beyond, false
			default:
				return Past, false
			}
		}
		return 0, true
	})
	return result, misses
}
