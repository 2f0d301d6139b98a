package pager

import (
	"context"

	"zfeed/internal/feed"
)

// maxSkipped is the longest offset that is passed by reading the entries before the page. SQL passes longer ones.
const maxSkipped = 1000

// scan answers scans that differ only in their lists, each from the source that suits it.
func (p Pager) scan(ctx context.Context, scans []feed.Scan) ([]feed.Slice, error) {
	scan := scans[0]
	switch {
	case p.union != nil:
		return inTurn(ctx, scans, p.scanUnion)
	case scan.Filter.IsZero():
		return p.reader.Scan(ctx, scans)
	case scan.Filter.Search != "" && len(scans) == 1 && !scan.Moves() && !scan.SkipTotal && scan.AsOf == 0:
		// Without a total, SQL starts from the entries instead, since it need not find every match of a common word.
		return inTurn(ctx, scans, p.scanMatches)
	case scan.Filter.Search != "", scan.Skip > maxSkipped:
		return p.reader.ScanStored(ctx, scans)
	case scan.Sort == feed.ByTime:
		return p.scanRanges(ctx, scans)
	case scan.List.Kind() == feed.AllPosts && !scan.Count:
		return inTurn(ctx, scans, p.scanDays)
	}
	return p.reader.ScanStored(ctx, scans)
}

// inTurn is for sources of which a query has one feed, so that there is nothing to batch.
func inTurn(ctx context.Context, scans []feed.Scan, source func(context.Context, feed.Scan) (feed.Slice, error)) ([]feed.Slice, error) {
	answers := make([]feed.Slice, len(scans))
	for i, scan := range scans {
		answer, err := source(ctx, scan)
		if err != nil {
			return nil, err
		}
		answers[i] = answer
	}
	return answers, nil
}

func (p Pager) scanStored(ctx context.Context, scan feed.Scan) (feed.Slice, error) {
	answers, err := p.reader.ScanStored(ctx, []feed.Scan{scan})
	if err != nil {
		return feed.Slice{}, err
	}
	return answers[0], nil
}

// belowAll returns a point just below all entries with a score, and above all with a lower one. No key starts with a control character.
func belowAll(score feed.Time) feed.Entry { return feed.Entry{Score: int64(score), Member: "\x01"} }

// justAbove returns a point between an entry and the next higher one.
func justAbove(entry feed.Entry) feed.Entry {
	entry.Member += "\x01"
	return entry
}

// samePosition reports whether slices were all read at one log position.
func samePosition(slices []feed.Slice) bool {
	for _, slice := range slices {
		if slice.Position != slices[0].Position {
			return false
		}
	}
	return true
}
