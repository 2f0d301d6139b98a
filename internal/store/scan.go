package store

import (
	"context"
	"database/sql"
	"slices"

	"zfeed/internal/feed"
)

// Slice is a feed.Slice with the log position of its list's latest change.
type Slice struct {
	feed.Slice
	Version int64

	horizon int64
}

// Scan answers scans. Those that differ only in their list share their statements.
func (s *Store) Scan(ctx context.Context, scans []feed.Scan) ([]Slice, error) {
	type likeness struct {
		scan  feed.Scan
		moves bool
	}
	alike := map[likeness][]int{}
	for i, scan := range scans {
		key := likeness{scan, scan.Moves()}
		key.scan.List = ""
		alike[key] = append(alike[key], i)
	}
	answers := make([]Slice, len(scans))
	for _, indexes := range alike {
		lists := make([]feed.List, len(indexes))
		for n, i := range indexes {
			lists[n] = scans[i].List
		}
		found, err := s.scanLists(ctx, scans[indexes[0]], lists)
		if err != nil {
			return nil, err
		}
		for _, i := range indexes {
			answers[i] = found[scans[i].List]
			answers[i].Entries = slices.Clone(answers[i].Entries) // equal scans must not share them
		}
	}
	return answers, nil
}

func (s *Store) scanLists(ctx context.Context, scan feed.Scan, lists []feed.List) (map[feed.List]Slice, error) {
	found, err := s.scanEntries(ctx, s.readers, scan, lists)
	if err != nil || scan.AsOf == 0 {
		return found, err
	}
	return found, s.freeze(ctx, scan, found)
}

// scanEntries reads live entries. With AsOf, it leaves out those that took their places since.
func (s *Store) scanEntries(ctx context.Context, q querier, scan feed.Scan, lists []feed.List) (map[feed.List]Slice, error) {
	scan.List = lists[0]
	prepared := s.prepareScan(scan)
	found := make(map[feed.List]Slice, len(lists))
	// The index of an order holds a range of that order's own score, but no other filter.
	if scan.Filter.Search != "" || scan.Sort != feed.ByTime && !scan.Filter.Range.IsZero() {
		return found, s.scanFiltered(ctx, q, prepared, lists, found)
	}
	shape := prepared.shape
	if !shape.CountBehind && !shape.CountTotal && shape.Stamp == "" {
		q = briefIfFew(q, len(lists)*(scan.Skip+scan.Limit))
	}
	return found, s.runScan(ctx, q, indexScan, prepared, lists, found)
}

// briefIfFew marks a statement that reads no more than so many entries.
func briefIfFew(q querier, entries int) querier {
	if pool, isPool := q.(*sql.DB); isPool && entries <= costlyBudget {
		return brief{pool}
	}
	return q
}

// indexScan reads straight along the index of the scan's order.
var indexScan = newStatement[scanShape](keysetTerms, `
SELECT wanted.value, coalesce(l.version, 0), s.head, s.horizon, TRUE AS settled,
	{{if .CountTotal}}
		(SELECT count(*) FROM entries WHERE list = wanted.value AND {{template "in range"}})
	{{else}}
		coalesce(l.size, 0)
	{{end}} AS total,
	{{if not .Anchored}}
		0
	{{else if .CountBehind}}
		(SELECT count(*) FROM entries WHERE list = wanted.value AND {{template "behind" .}})
	{{else}}
		coalesce(
			{{if and (eq .Stamp "since") (not .Ranged)}} {{/* The anchor itself usually settles it, which saves passing over entries that moved. */}}
				(SELECT 1 FROM entries WHERE list = wanted.value AND member = $member AND born <= $as_of),
			{{end}}
			(SELECT 1 FROM entries WHERE list = wanted.value AND {{template "behind" .}}{{template "unchanged" .}}
				ORDER BY {{template "onward" .}} LIMIT 1),
			0)
	{{end}} AS behind,
	(SELECT {{template "packed" .}} FROM (
		SELECT {{.Score}}, member FROM entries WHERE list = wanted.value AND {{template "ahead" .}}{{template "unchanged" .}}
		ORDER BY {{template "onward" .}} {{template "page"}}) page) AS entries
FROM state s CROSS JOIN {{.TextSet "$lists" "wanted"}} LEFT JOIN lists l ON l.name = wanted.value`)

// runScan runs a statement with the columns of indexScan, and adds to found each list that it settled.
func (s *Store) runScan(
	ctx context.Context, q querier, statement *statement[scanShape], scan listScan, lists []feed.List, found map[feed.List]Slice,
) error {
	scan.values["lists"] = s.dialect.textSetArg(listNames(lists))
	query, args := statement.bind(scan.shape, scan.values)
	return s.eachRow(ctx, q, query, args, func(rows *sql.Rows) error {
		var (
			list          feed.List
			slice         Slice
			settled       bool
			total, behind sql.Null[int]
			packed        sql.NullString
		)
		err := rows.Scan(&list, &slice.Version, &slice.Position, &slice.horizon, &settled, &total, &behind, &packed)
		if err != nil {
			return err
		}
		slice.Total, slice.Behind = total.V, behind.V
		slice.Counted = !scan.Anchored() || scan.shape.CountBehind
		if !scan.Filter.IsZero() && !scan.shape.CountTotal {
			slice.Total = feed.Unknown
		}
		slice.Entries, err = unpack(nil, packed.String, scan.Ascending)
		// A statement that ran out of its budget has still answered, if it got as far as the scan asked.
		if behind.Valid && (settled || len(slice.Entries) == scan.Limit) {
			found[list] = slice
		}
		return err
	})
}
