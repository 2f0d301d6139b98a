package mirror

import (
	"slices"

	"zfeed/internal/feed"
)

// A rankedRun is the stretch of a leaderboard that an operation read last. Its items' ranks are likely to be asked for next.
type rankedRun struct {
	list feed.List
	feed.Slice
	// above counts the entries before the first.
	above int
}

// noteRanks keeps an answer that was counted in the live order of votes, which is all that a record's rank can be in.
func (r *Reader) noteRanks(scan feed.Scan, answer feed.Slice) {
	isLive := scan.AsOf == 0 || scan.Anchored() // nothing counts its way to an anchor in a past order
	if scan.Sort == feed.ByVotes && !scan.Ascending && scan.Filter.IsZero() && answer.Counted && isLive {
		answer.Entries = slices.Clone(answer.Entries)
		r.ranked = &rankedRun{scan.List, answer, answer.Behind + scan.Skip}
	}
}

// recallRanks answers a lookup from the last run, if that has all its members and nothing newer has been read since.
func (r *Reader) recallRanks(lookup feed.Lookup) (_ feed.LookupResult, found bool) {
	run := r.ranked
	if run == nil || run.Position != r.position || lookup.Sort != feed.ByVotes || !slices.Equal(lookup.Lists, []feed.List{run.list}) {
		return feed.LookupResult{}, false
	}
	places := make(map[string]feed.Place, len(run.Entries))
	for i, entry := range run.Entries {
		places[entry.Member] = feed.Place{Score: entry.Score, Above: run.above + i}
	}
	isAbsent := func(member string) bool {
		_, present := places[member]
		return !present
	}
	return feed.LookupResult{Places: places, Total: run.Total, Position: run.Position}, !slices.ContainsFunc(lookup.Members, isAbsent)
}
