package store

import (
	"zfeed/internal/feed"
)

func (g *group) saveEntries(lists []feed.ListChange) {
	var added, retimed, rescored, replaced, removed [][]any
	position := any(g.head.Position)
	for _, change := range lists {
		list, traits := any(string(change.List)), change.List.Traits()
		for _, item := range change.Items {
			switch {
			case item.New == nil:
				removed = append(removed, []any{list, item.Member})
			case item.Old == nil && g.mode == bulk:
				g.backlog.add(change.List, item.Member, item.New)
			case item.Old == nil:
				added = append(added, entryRow(change.List, item.Member, item.New, position))
			case *item.Old != *item.New:
				if row := entryRow(change.List, item.Member, item.New, position); item.Reorders(feed.ByTime) {
					retimed = append(retimed, row)
				} else {
					rescored = append(rescored, row)
				}
				replaced = append(replaced, []any{list, item.Member, position, traits.TimeMoves})
			}
		}
	}
	// No walk saw the scores that this very commit set.
	g.execRows(replaced, func(d *dialect) string {
		return `INSERT INTO past_entries SELECT r.column3, e.list, e.member, CASE WHEN r.column4 THEN e.time_score END, e.vote_score, e.heat_score, e.since
			FROM (` + d.rowSource([]string{textColumn, textColumn, intColumn, boolColumn}) + `) r
			CROSS JOIN entries e WHERE e.list = r.column1 AND e.member = r.column2 AND e.since < r.column3`
	})
	if removed != nil {
		g.saveBacklog()
	}
	g.execRows(removed, func(d *dialect) string {
		return `DELETE FROM entries WHERE (list, member) IN (` + d.rowSource([]string{textColumn, textColumn}) + `)`
	})
	// SQLite rewrites the index of every column that is assigned, so a vote leaves the time alone.
	const rescore = ` ON CONFLICT (list, member) DO UPDATE SET vote_score = excluded.vote_score, heat_score = excluded.heat_score, since = excluded.since`
	g.insertRows(`entries`, entryTypes, added, ``)
	g.execRows(rescored, upsertEntries(rescore))
	g.execRows(retimed, upsertEntries(rescore+`, time_score = excluded.time_score`))
}

var entryTypes = []string{textColumn, textColumn, intColumn, intColumn, intColumn, intColumn, intColumn}

func entryRow(list feed.List, member string, scores *feed.Scores, position any) []any {
	row := []any{string(list), member, nil, nil, nil, position, position}
	for _, sort := range list.Traits().Sorts {
		row[2+sort] = scores[sort]
	}
	return row
}

func upsertEntries(onConflict string) func(*dialect) string {
	return func(d *dialect) string {
		return `INSERT INTO entries ` + d.rowSource(entryTypes) + onConflict
	}
}

// CarryOver gives a list the past orders of another, whose members it has just taken over, so that walks stay frozen.
func (tx *Tx) CarryOver(from, to feed.List) {
	g := tx.group
	g.flush()
	g.saveBacklog()
	g.exec(`INSERT INTO past_entries SELECT replaced_at, $2, member, time_score, vote_score, heat_score, since
		FROM past_entries WHERE list = $1 AND vote_score IS NOT NULL ON CONFLICT DO NOTHING`, string(from), string(to))
	g.exec(`UPDATE entries SET since = moved.at
		FROM (SELECT member, max(replaced_at) AS at FROM past_entries WHERE list = $1 AND vote_score IS NOT NULL GROUP BY member) moved
		WHERE entries.list = $2 AND entries.member = moved.member AND entries.since < moved.at`, string(from), string(to))
}
