package pager

import (
	"context"

	"zfeed/internal/feed"
	"zfeed/internal/store"
)

// fewMatches is how many records are read to see which of them a list holds. A usual page would read nearly as many.
const fewMatches = 32

// scanMatches answers a search in an order that does not move. If the words are rare, SQL only names the records that
// have them. Those say where they are listed, which spares SQL a look into the entries for each.
func (p Pager) scanMatches(ctx context.Context, scan feed.Scan) (feed.Slice, error) {
	kind := scan.List.Traits().Holds
	matches, err := p.reader.Matches(ctx, kind, scan.Filter.Search, fewMatches)
	if err != nil {
		return feed.Slice{}, err
	}
	if !matches.All {
		return p.scanStored(ctx, scan)
	}
	records, err := p.reader.Records(ctx, store.Refs(kind, matches.Keys))
	if err != nil {
		return feed.Slice{}, err
	}
	slice := feed.Slice{Counted: true, Position: matches.Position}
	fromStart := feed.Scan{Ascending: scan.Ascending, Limit: scan.Skip + scan.Limit}
	for _, record := range records {
		entry, isListed := entryOf(record, scan)
		if !isListed {
			continue
		}
		slice.Total++
		if scan.Anchored() && !scan.From.Precedes(entry, scan.Ascending) {
			slice.Behind++
		} else {
			slice.Entries, _ = fromStart.Offer(slice.Entries, entry)
		}
	}
	slice.Entries = slice.Entries[min(scan.Skip, len(slice.Entries)):]
	return slice, nil
}

// entryOf returns a record's place in a scan's list and range, if it has one. The record may be nil.
func entryOf(record feed.Record, scan feed.Scan) (_ feed.Entry, isListed bool) {
	if record == nil {
		return feed.Entry{}, false
	}
	for _, listing := range record.Listings() {
		if listing.List == scan.List && scan.Filter.Range.Contains(listing.Time) {
			return feed.Entry{Score: listing.Scores()[scan.Sort], Member: listing.Member}, true
		}
	}
	return feed.Entry{}, false
}
