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
	compare := func(a, b Entry) int {
		if scan.Ascending {
			return a.Compare(b)
		}
		return b.Compare(a)
	}
	for _, entry := range entries {
		if len(first) == scan.Limit && compare(entry, first[len(first)-1]) >= 0 {
			break
		}
		at, repeated := slices.BinarySearchFunc(first, entry, compare)
		if !repeated {
			first = slices.Insert(first, at, entry)
			first = first[:min(len(first), scan.Limit)]
		}
	}
	return first
}
