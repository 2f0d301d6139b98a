package store

import (
	"context"
	"database/sql"
	"math"

	"zfeed/internal/budget"
	"zfeed/internal/feed"
)

// A frozen walk of one tag leaves out a post that got the tag since the walk began. A walk of a union must not,
// since another of its lists may have brought the post until then. So the store notes when a post gains a tag.

// saveRetags notes the tags that a commit gives to posts which were listed already.
func (g *group) saveRetags(lists []feed.ListChange) {
	if g.backfilling {
		return
	}
	isNew := map[string]bool{}
	for _, change := range lists {
		if change.List.Kind() == feed.AllPosts {
			for _, item := range change.Items {
				isNew[item.Member] = item.Old == nil
			}
		}
	}
	var rows [][]any
	for _, change := range lists {
		for _, item := range change.Items {
			if change.List.Kind() == feed.TagPosts && item.Old == nil && !isNew[item.Member] {
				rows = append(rows, []any{string(change.List), g.head.Position, item.Member})
			}
		}
	}
	g.execRows(rows, func(d *dialect) string {
		return `INSERT INTO retags ` + d.rowSource([]string{textColumn, intColumn, textColumn}) + ` ON CONFLICT DO NOTHING`
	})
}

// retaggedScan finds the posts that have joined $lists since $as_of and are still there. Their
// scores of that time come from the list of all posts, and are null if they were not yet in it.
var retaggedScan = newStatement[scanShape](`
SELECT r.member, (
	SELECT CASE WHEN e.since <= $as_of THEN e.{{.Score}} ELSE (
		SELECT p.{{.Score}} FROM past_entries p
		WHERE p.replaced_at > $as_of AND p.list = e.list AND p.member = e.member ORDER BY p.replaced_at LIMIT 1) END
	FROM entries e WHERE e.list = $all_posts AND e.member = r.member AND e.born <= $as_of)
FROM retags r WHERE r.list {{.InTextSet "$lists"}} AND r.position > $as_of
	AND (SELECT 1 FROM entries e WHERE e.list = r.list AND e.member = r.member) IS NOT NULL
LIMIT CAST($budget AS bigint)`)

// Retagged answers a frozen scan from the posts that have gained one of some tags since its position,
// each at the place that it had then. The slice has only Entries, and a Behind that tells none from some.
func (s *Store) Retagged(ctx context.Context, tags []feed.List, scan feed.Scan) (feed.Slice, error) {
	slice, read, err := s.retagged(ctx, tags, scan, costlyBudget)
	if err != nil || read < costlyBudget {
		return slice, err
	}
	if err := budget.From(ctx).AwaitTurn(ctx); err != nil {
		return feed.Slice{}, err
	}
	slice, _, err = s.retagged(ctx, tags, scan, math.MaxInt64)
	return slice, err
}

// retagged reads up to limit posts, and holds no more of them than the scan asks for.
func (s *Store) retagged(ctx context.Context, tags []feed.List, scan feed.Scan, limit int64) (slice feed.Slice, read int, err error) {
	shape := scanShape{inDialect: inDialect{s.dialect}, Score: scoreColumns[scan.Sort]}
	query, args := retaggedScan.bind(shape, values{
		"lists": s.dialect.textSetArg(listNames(tags)), "all_posts": string(feed.AllPosts.Of("")), "as_of": scan.AsOf, "budget": limit,
	})
	err = s.eachRow(ctx, s.readers, query, args, func(rows *sql.Rows) error {
		var member string
		var score sql.Null[int64]
		err := rows.Scan(&member, &score)
		read++
		switch entry := (feed.Entry{Score: score.V, Member: member}); {
		case !score.Valid:
		case scan.Anchored() && !scan.From.Precedes(entry, scan.Ascending):
			slice.Behind = 1
		default:
			slice.Entries = feed.MergeEntries(scan, slice.Entries, []feed.Entry{entry})
		}
		return err
	})
	return slice, read, err
}
