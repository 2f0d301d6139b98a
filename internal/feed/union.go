package feed

import "slices"

// Union is a feed's items, where they come from several lists. An item has the same scores in each.
type Union struct {
	Lists []List
	// Without holds lists whose members are left out.
	Without []List
	// Disjoint is set if no two of Lists share a member, so that their sizes add up.
	Disjoint bool
}

// Merge joins the answers that several lists gave to one scan without a Skip, and drops repeated entries.
// Total and Behind are sums, and Position is the earliest.
func Merge(scan Scan, parts []Slice) Slice {
	merged := Slice{Entries: make([]Entry, 0, scan.Limit+1), Counted: true, Frozen: scan.AsOf != 0}
	for i, part := range parts {
		merged.Total += part.Total
		merged.Behind += part.Behind
		merged.Counted = merged.Counted && part.Counted
		merged.Frozen = merged.Frozen && part.Frozen
		if i == 0 || part.Position < merged.Position {
			merged.Position = part.Position
		}
		merged.Entries = MergeEntries(scan, merged.Entries, part.Entries)
	}
	return merged
}

// MergeEntries adds entries to the first scan.Limit found so far. A list that cannot reach them costs one comparison.
func MergeEntries(scan Scan, first, entries []Entry) []Entry {
	for _, entry := range entries {
		var reaches bool
		first, reaches = scan.Offer(first, entry)
		if !reaches {
			break
		}
	}
	return first
}

// Offer adds an entry to the first ones found so far, unless it comes too late for the scan's limit.
func (s *Scan) Offer(first []Entry, entry Entry) (_ []Entry, reaches bool) {
	if len(first) == s.Limit && (s.Limit == 0 || !entry.Precedes(first[len(first)-1], s.Ascending)) {
		return first, false
	}
	at, present := slices.BinarySearchFunc(first, entry, func(a, b Entry) int {
		if s.Ascending {
			return a.Compare(b)
		}
		return b.Compare(a)
	})
	if present {
		return first, true
	}
	return slices.Insert(first[:min(len(first), s.Limit-1)], at, entry), true
}
