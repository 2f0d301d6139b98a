package mirror

import (
	"context"

	"zfeed/internal/feed"
	"zfeed/internal/memory"
)

// rankAttempts bounds how often scores are read again because a write came between them and their ranks.
const rankAttempts = 3

// Lookup finds members in each list: in the process if it can, else in Redis, else in SQL.
func (r *Reader) Lookup(ctx context.Context, lookup feed.Lookup) ([]feed.LookupResult, error) {
	if result, found := r.recallRanks(lookup); found {
		return []feed.LookupResult{result}, nil
	}
	if !r.mayRecall() {
		return r.lookupElsewhere(ctx, lookup)
	}
	m := r.mirror
	results := make([]feed.LookupResult, len(lookup.Lists))
	misses := r.recall(ctx, len(results), func() []memory.Miss { return m.recent.memory.Lookup(lookup, results, r.position) })
	asked := lookup
	asked.Lists = nil
	var missed []int
	for _, miss := range misses {
		f := feed.Feed{List: lookup.Lists[miss.Index], Sort: lookup.Sort}
		if miss.Reason == memory.Long && lookup.Count && !m.shared() {
			var ranked bool
			results[miss.Index], ranked = r.rank(ctx, f, lookup.Members)
			if ranked {
				continue
			}
		}
		m.loader.want(f, miss.Reason)
		asked.Lists, missed = append(asked.Lists, f.List), append(missed, miss.Index)
	}
	if len(missed) == 0 {
		return results, nil
	}
	found, err := r.lookupElsewhere(ctx, asked)
	for n, result := range found {
		results[missed[n]] = result
	}
	return results, err
}

// rank finds members in a long list that is kept in process. SQL gives their
// scores by its index, and the process counts what lies above them.
func (r *Reader) rank(ctx context.Context, f feed.Feed, members []string) (result feed.LookupResult, ranked bool) {
	m := r.mirror
	for range rankAttempts {
		scored, err := r.lookupStored(ctx, feed.Lookup{Lists: []feed.List{f.List}, Sort: f.Sort, Members: members})
		if err != nil {
			break
		}
		misses := r.recall(ctx, 1, func() (misses []memory.Miss) {
			result, misses = m.recent.memory.Rank(f, members, scored[0], r.position)
			return misses
		})
		if len(misses) == 0 {
			return result, true
		}
		if misses[0].Reason != memory.Past {
			m.loader.want(f, misses[0].Reason)
			break
		}
	}
	return feed.LookupResult{}, false
}

func (r *Reader) lookupElsewhere(ctx context.Context, lookup feed.Lookup) ([]feed.LookupResult, error) {
	if !r.mirror.shared() {
		r.mirror.metrics.pages.count(0, len(lookup.Lists), true)
		return r.lookupStored(ctx, lookup)
	}
	results, hit := r.lookupRedis(ctx, lookup)
	if hit {
		return results, nil
	}
	return r.lookupStored(ctx, lookup)
}

func (r *Reader) lookupStored(ctx context.Context, lookup feed.Lookup) ([]feed.LookupResult, error) {
	s, err := r.mirror.Store()
	if err != nil {
		return nil, err
	}
	if err := r.awaitTurnToLookUp(ctx, lookup); err != nil {
		return nil, err
	}
	results, err := s.Lookup(ctx, lookup)
	if err != nil {
		return nil, err
	}
	for i, result := range results {
		r.mirror.longLists.note(lookup.Lists[i], result.Total)
	}
	r.position = max(r.position, results[0].Position)
	return results, nil
}
