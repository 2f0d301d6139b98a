package mirror

import (
	"context"
	"slices"

	"zfeed/cache"
	"zfeed/internal/feed"
	"zfeed/internal/store"
)

// scanRedis answers the scans that Redis can, and has the feeds that it lacks filled.
func (r *Reader) scanRedis(ctx context.Context, scans []feed.Scan) (answers []feed.Slice, hit []bool) {
	m := r.mirror
	var cached []cache.Slice
	answers, hit = make([]feed.Slice, len(scans)), make([]bool, len(scans))
	if len(scans) == 1 && m.floors.below(scans[0]) {
		m.metrics.pages.count(0, 1, true)
		return answers, hit
	}
	reply := r.fromCache(func(want cache.Want) (reading cache.Reading) {
		cached, reading = m.cache.Scan(ctx, want, scans)
		return reading
	})
	missed := 0
	var absent []feed.Feed
	for i, scan := range scans {
		if reply.believed && cached[i].Outcome == cache.Hit {
			answers[i], hit[i] = cached[i].Slice, true
			continue
		}
		missed++
		if reply.believed && cached[i].Outcome == cache.Absent {
			absent = append(absent, feed.Feed{List: scan.List, Sort: scan.Sort})
		} else if reply.believed && cached[i].Below {
			m.floors.note(scan)
		}
	}
	m.metrics.pages.count(len(scans)-missed, missed, reply.Whole())
	if !m.Stale() {
		m.filler.wantFeeds(reply.epochs, absent)
	}
	return answers, hit
}

// lookupRedis finds members in lists, if Redis knows about them all.
func (r *Reader) lookupRedis(ctx context.Context, lookup feed.Lookup) (_ []feed.LookupResult, hit bool) {
	m := r.mirror
	listings, err := r.listingsFor(ctx, lookup)
	if err != nil {
		return nil, false
	}
	var cached []cache.LookupResult
	reply := r.fromCache(func(want cache.Want) (reading cache.Reading) {
		cached, reading = m.cache.Lookup(ctx, want, lookup, listings)
		return reading
	})
	var results []feed.LookupResult
	var absent []feed.Feed
	for i := 0; reply.believed && i < len(cached); i++ {
		switch cached[i].Outcome {
		case cache.Hit:
			results = append(results, cached[i].LookupResult)
		case cache.Absent:
			absent = append(absent, feed.Feed{List: lookup.Lists[i], Sort: lookup.Sort})
		}
	}
	if len(results) == len(lookup.Lists) {
		m.metrics.pages.count(len(results), 0, reply.believed)
		return results, true
	}
	m.metrics.pages.count(0, len(lookup.Lists), reply.Whole())
	if !m.Stale() {
		m.filler.wantFeeds(reply.epochs, absent)
	}
	return nil, false
}

// listingsFor reads where the records sought say that they are listed, if Redis needs to be told.
func (r *Reader) listingsFor(ctx context.Context, lookup feed.Lookup) (listings []feed.Listing, _ error) {
	i := slices.IndexFunc(lookup.Lists, func(list feed.List) bool { return cache.NeedsListings(list, lookup.Sort) })
	if i < 0 {
		return nil, nil
	}
	records, err := r.Records(ctx, store.Refs(lookup.Lists[i].Traits().Holds, lookup.Members))
	for _, record := range records {
		if record != nil {
			listings = append(listings, record.Listings()...)
		}
	}
	return listings, err
}
