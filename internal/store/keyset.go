package store

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"zfeed/internal/feed"
)

var scoreColumns = [...]string{feed.ByTime: "time_score", feed.ByVotes: "vote_score", feed.ByHeat: "heat_score"}

// A scanShape is what the wording of a scan's statements depends on.
type scanShape struct {
	inDialect
	// Score is the column that the scan is sorted by.
	Score               string
	Ascending, Anchored bool
	// Stamp, if the scan is as of a past position, is the column that must not be later than that.
	Stamp string
	// CountBehind and CountTotal ask for entries to be counted one by one.
	CountBehind, CountTotal bool
	// Ranged is set if the filter has a range.
	Ranged bool
	searchShape
}

// Live is the shape without its past position.
func (s scanShape) Live() scanShape {
	s.Stamp = ""
	return s
}

// keysetTerms are what the statements of a scan have in common. Scores lie from $low up to but
// not including $high, and the scan starts within them, just past ($score, $member).
const keysetTerms = `
{{- define "ahead"}}{{if .Ascending}}({{.Score}}, member) > ($score, $member) AND {{.Score}} < $high
	{{- else}}({{.Score}}, member) < ($score, $member) AND {{.Score}} >= $low{{end}}{{end}}

{{- define "behind"}}{{if .Ascending}}({{.Score}}, member) <= ($score, $member) AND {{.Score}} >= $low
	{{- else}}({{.Score}}, member) >= ($score, $member) AND {{.Score}} < $high{{end}}{{end}}

{{- define "onward"}}{{if .Ascending}}{{.Score}}, member{{else}}{{.Score}} DESC, member DESC{{end}}{{end}}
{{- define "backward"}}{{if .Ascending}}{{.Score}} DESC, member DESC{{else}}{{.Score}}, member{{end}}{{end}}

{{- define "unchanged"}}{{with .Stamp}} AND {{.}} <= $as_of{{end}}{{end}}
{{- define "in range"}}time_score >= $from AND time_score < $until{{end}}

{{- /* SQLite has no lateral join, so each list's entries come as one text value. */}}
{{- define "packed"}}string_agg({{.Score}} || ' ' || member, '` + "\n" + `'){{end}}

{{- /* Without the casts, SQLite would prepare the statement again for every call. */}}
{{- define "page"}}LIMIT CAST($limit AS bigint) OFFSET CAST($skip AS bigint){{end}}
{{- define "budget"}}CAST($budget AS bigint){{end}}
`

// A listScan is one scan of several lists, ready to be bound to a statement.
type listScan struct {
	feed.Scan
	shape  scanShape
	values values
}

// prepareScan takes the order from the scan's List, which stands for all those that it is run on.
func (s *Store) prepareScan(scan feed.Scan) listScan {
	from, until := scan.Filter.Range.Bounds()
	low, high := scoreBounds(scan)
	start := startWithin(scan, low, high)
	prepared := listScan{
		Scan: scan,
		shape: scanShape{
			inDialect: inDialect{s.dialect}, Score: scoreColumns[scan.Sort], Ascending: scan.Ascending, Anchored: scan.Anchored(),
			Stamp:       stampOf(scan),
			CountBehind: scan.Anchored() && scan.Count && scan.AsOf == 0,
			CountTotal:  !scan.Filter.IsZero() && !scan.SkipTotal,
			Ranged:      !scan.Filter.Range.IsZero(),
		},
		values: values{
			"score": start.Score, "member": start.Member, "low": low, "high": high, "from": int64(from), "until": int64(until),
			"limit": scan.Limit, "skip": scan.Skip, "as_of": scan.AsOf,
		},
	}
	if scan.Filter.Search != "" {
		addSearch(&prepared.shape, prepared.values, scan.List.Traits().Holds, scan.Filter.Search)
	}
	return prepared
}

// scoreBounds returns the lowest score that the scan can find, and the first that is too high.
func scoreBounds(scan feed.Scan) (low, high int64) {
	if scan.Sort != feed.ByTime || scan.Filter.Range.IsZero() {
		return math.MinInt64, math.MaxInt64
	}
	from, until := scan.Filter.Range.Bounds()
	return int64(from), int64(until)
}

// startWithin returns the scan's starting point, moved to the nearer bound if it lies outside them.
func startWithin(scan feed.Scan, low, high int64) feed.Entry {
	switch {
	case !scan.Anchored() && scan.Ascending, scan.Anchored() && scan.From.Score < low:
		return feed.Entry{Score: low}
	case !scan.Anchored(), scan.From.Score >= high:
		return feed.Entry{Score: high}
	}
	return scan.From
}

func stampOf(scan feed.Scan) string {
	switch {
	case scan.AsOf == 0:
		return ""
	case scan.Moves():
		return "since"
	}
	return "born" // a vote changes since, but not the place in this order
}

// unpack adds packed entries to others, and sorts them all.
func unpack(entries []feed.Entry, packed string, ascending bool) ([]feed.Entry, error) {
	if packed == "" {
		return entries, nil
	}
	entries = slices.Grow(entries, strings.Count(packed, "\n")+1)
	for line := range strings.SplitSeq(packed, "\n") {
		digits, member, _ := strings.Cut(line, " ")
		score, err := strconv.ParseInt(digits, 10, 64)
		if err != nil {
			return nil, fmt.Errorf("read packed entries: %w", err)
		}
		entries = append(entries, feed.Entry{Score: score, Member: member})
	}
	slices.SortFunc(entries, feed.Entry.Compare)
	if !ascending {
		slices.Reverse(entries)
	}
	return entries, nil
}
