package store

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"zfeed/internal/feed"
)

var scoreColumns = [...]string{feed.ByTime: "time_score", feed.ByVotes: "vote_score", feed.ByHeat: "heat_score"}

// Slice is a feed.Slice with the log position of its list's latest change.
type Slice struct {
	feed.Slice
	Version int64

	horizon int64
}

// Scan answers scans, by one statement for all that differ only in their list.
func (s *Store) Scan(ctx context.Context, scans []feed.Scan) ([]Slice, error) {
	alike := map[feed.Scan][]feed.List{}
	for _, scan := range scans {
		list := scan.List
		scan.List = ""
		alike[scan] = append(alike[scan], list)
	}
	answers := make(map[feed.Scan]Slice, len(scans))
	for scan, lists := range alike {
		found, err := s.scanEntries(ctx, s.readers, scan, lists)
		if err != nil {
			return nil, err
		}
		for list, slice := range found {
			scan.List = list
			if scan.AsOf != 0 {
				if slice, err = s.freeze(ctx, scan, slice); err != nil {
					return nil, err
				}
			}
			answers[scan] = slice
		}
	}
	answered := make([]Slice, len(scans))
	for i, scan := range scans {
		answered[i] = answers[scan]
		answered[i].Entries = slices.Clone(answered[i].Entries) // equal scans must not share them
	}
	return answered, nil
}

// A keyset words the parts of a statement that depend on a scan's order.
// Its parameters are $2 and $3 for the starting point.
type keyset struct{ score, ahead, behind, order string }

func keysetOf(scan feed.Scan) (keyset, feed.Entry) {
	score := scoreColumns[scan.Sort]
	k := keyset{score, " < ", " >= ", score + " DESC, member DESC"}
	from := feed.Entry{Score: math.MaxInt64}
	if scan.Ascending {
		k.ahead, k.behind, k.order, from.Score = " > ", " <= ", score+", member", math.MinInt64
	}
	if scan.Anchored() {
		from = scan.From
	}
	compare := func(operator string) string {
		return score + ` IS NOT NULL AND (` + score + `, member)` + operator + `($2, $3)`
	}
	k.ahead, k.behind = compare(k.ahead), compare(k.behind)
	return k, from
}

// joinLines aggregates text that has no line breaks.
func joinLines(expression string) string { return "string_agg(" + expression + ", '\n')" }

// exists is EXISTS with an order, which holds the planner to the score's index.
func (k keyset) exists(source string) string {
	return `(SELECT 1 FROM ` + source + ` ORDER BY ` + k.order + ` LIMIT 1) IS NOT NULL`
}

// packed selects up to $4 entries after $5 as one text value, since SQLite has no lateral join.
func (k keyset) packed(source string) string {
	return `coalesce((SELECT ` + joinLines(`score || ' ' || member`) + ` FROM (SELECT ` + k.score + ` AS score, member FROM ` + source +
		` ORDER BY ` + k.order + ` LIMIT CAST($4 AS bigint) OFFSET CAST($5 AS bigint)) page), '')`
}

// scanEntries reads live entries. With AsOf, it leaves out those set since.
func (s *Store) scanEntries(ctx context.Context, q querier, scan feed.Scan, lists []feed.List) (map[feed.List]Slice, error) {
	k, from := keysetOf(scan)
	args := []any{s.dialect.textSetArg(listNames(lists)), from.Score, from.Member, scan.Limit, scan.Skip}
	ahead := `entries WHERE list = wanted.value AND ` + k.ahead
	behind := `entries WHERE list = wanted.value AND ` + k.behind
	someBehind := k.exists(behind)
	if scan.AsOf != 0 {
		args, ahead = append(args, scan.AsOf), ahead+` AND since <= $6`
		// The anchor itself usually settles it, which saves passing over entries that moved.
		someBehind = `EXISTS (SELECT 1 FROM entries WHERE list = wanted.value AND member = $3 AND born <= $6)
			THEN 1 WHEN ` + k.exists(behind+` AND since <= $6`)
	}
	counted := scan.Count && scan.AsOf == 0
	countBehind := `CASE WHEN ` + someBehind + ` THEN 1 ELSE 0 END`
	if !scan.Anchored() {
		counted, countBehind = true, `0`
	} else if counted {
		countBehind = `(SELECT count(*) FROM ` + behind + `)`
	}
	query := `SELECT wanted.value, coalesce(l.size, 0), coalesce(l.version, 0), s.head, s.horizon, ` + countBehind + `, ` + k.packed(ahead) + `
		FROM state s CROSS JOIN ` + s.dialect.textSet("$1", "wanted") + ` LEFT JOIN lists l ON l.name = wanted.value`

	found := make(map[feed.List]Slice, len(lists))
	err := s.eachRow(ctx, q, query, args, func(rows *sql.Rows) error {
		var list, packed string
		slice := Slice{Slice: feed.Slice{Counted: counted}}
		err := rows.Scan(&list, &slice.Total, &slice.Version, &slice.Position, &slice.horizon, &slice.Behind, &packed)
		if err == nil {
			slice.Entries, err = unpack(nil, packed, scan.Ascending)
			found[feed.List(list)] = slice
		}
		return err
	})
	return found, err
}

// freeze completes a scan as of a past position. The slice holds the entries
// that have not moved since; those that have are added at their old places. An
// entry that moves between the two statements is found by both, in one place.
func (s *Store) freeze(ctx context.Context, scan feed.Scan, slice Slice) (Slice, error) {
	switch {
	case scan.AsOf > slice.Position || slice.Version > scan.AsOf && scan.AsOf < slice.horizon:
		return s.thaw(ctx, scan)
	case slice.Version <= scan.AsOf:
		slice.Frozen = true
		return slice, nil
	}

	k, from := keysetOf(scan)
	// Moved entries matter only as far as the unmoved ones reach.
	reach, within := feed.Entry{Score: math.MinInt64}, ` >= `
	if scan.Ascending {
		reach.Score, within = math.MaxInt64, ` <= `
	}
	if len(slice.Entries) == scan.Limit {
		reach = slice.Entries[scan.Limit-1]
	}
	past := `past_entries p WHERE list = $1 AND since <= $6 AND replaced_at > $6
		AND (SELECT born FROM entries e WHERE e.list = p.list AND e.member = p.member) <= $6 AND `
	someBehind := `0`
	if scan.Anchored() && slice.Behind == 0 {
		someBehind = `CASE WHEN ` + k.exists(past+k.behind) + ` THEN 1 ELSE 0 END`
	}
	query := `SELECT horizon, ` + someBehind + `, ` + k.packed(past+k.ahead+` AND (`+k.score+`, member)`+within+`($7, $8)`) + ` FROM state`
	args := []any{string(scan.List), from.Score, from.Member, scan.Limit, 0, scan.AsOf, reach.Score, reach.Member}
	var behind int
	var packed string
	err := s.eachRow(ctx, s.readers, query, args, func(rows *sql.Rows) error { return rows.Scan(&slice.horizon, &behind, &packed) })
	if err != nil {
		return Slice{}, err
	}
	if scan.AsOf < slice.horizon {
		return s.thaw(ctx, scan)
	}
	entries, err := unpack(slice.Entries, packed, scan.Ascending)
	entries = slices.Compact(entries)
	slice.Entries, slice.Behind, slice.Frozen = entries[:min(len(entries), scan.Limit)], slice.Behind+behind, true
	return slice, err
}

// thaw continues in the live order a walk whose own is no longer on record.
func (s *Store) thaw(ctx context.Context, scan feed.Scan) (Slice, error) {
	scan.AsOf, scan.Count = 0, true
	found, err := s.scanEntries(ctx, s.readers, scan, []feed.List{scan.List})
	return found[scan.List], err
}

// unpack adds packed entries to others, and sorts them all.
func unpack(entries []feed.Entry, packed string, ascending bool) ([]feed.Entry, error) {
	entries = slices.Grow(entries, strings.Count(packed, "\n")+1)
	for line := range strings.Lines(packed) {
		score, member, err := cutNumber(strings.TrimSuffix(line, "\n"))
		if err != nil {
			return nil, err
		}
		entries = append(entries, feed.Entry{Score: score, Member: member})
	}
	slices.SortFunc(entries, feed.Entry.Compare)
	if !ascending {
		slices.Reverse(entries)
	}
	return entries, nil
}

func cutNumber(text string) (int64, string, error) {
	digits, rest, _ := strings.Cut(text, " ")
	number, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return 0, "", fmt.Errorf("read packed entries: %w", err)
	}
	return number, rest, nil
}
