package store

import (
	"database/sql"
	"math/rand/v2"
	"slices"

	"zfeed/internal/feed"
)

// recordsPerCommit splits a large write over several log rows, so that
// applying one never holds Redis up for long.
const recordsPerCommit = 500

// flush writes the accepted changes and adds their commits.
func (g *group) flush() {
	changed := slices.DeleteFunc(g.dirty, func(r *row) bool {
		r.dirty = false
		return !r.relist && feed.Equal(r.stored, r.accepted)
	})
	g.dirty = nil
	g.indexWords(changed)
	size := recordsPerCommit
	if g.mode == bulk {
		size = max(1, len(changed))
	}
	for rows := range slices.Chunk(changed, size) {
		commit := g.nextCommit()
		g.saveRecords(rows)
		lists := diffLists(rows)
		g.saveEntries(lists)
		g.saveRetags(lists)
		if g.mode == bulk {
			lists = g.putOffSizes(lists)
			g.saveLists(lists)
			g.logLists(lists)
		} else {
			g.saveLists(lists)
			describe(commit, rows, lists)
		}
		for _, r := range rows {
			r.stored, r.announce, r.relist, r.listed = r.accepted, false, false, nil
		}
	}
}

// nextCommit adds a commit to the transaction. A bulk one needs only one.
func (g *group) nextCommit() *feed.Commit {
	isBulk := g.mode == bulk
	if isBulk && len(g.commits) > 0 {
		return g.commits[0]
	}
	commit := &feed.Commit{Position: g.head.Position + 1, Stamp: rand.Int64(), PreviousStamp: g.head.Stamp, Reset: isBulk, Bulk: isBulk}
	g.head, g.commits = commit.Mark, append(g.commits, commit)
	return commit
}

// describe puts in a commit what the log is to say of a flush.
func describe(commit *feed.Commit, rows []*row, lists []feed.ListChange) {
	commit.Lists = lists
	for _, r := range rows {
		commit.Records, commit.Saved = append(commit.Records, r.ref), append(commit.Saved, r.accepted)
	}
}

// logLists names lists in a bulk transaction's commit.
func (g *group) logLists(lists []feed.ListChange) {
	commit := g.nextCommit()
	if g.logged == nil {
		g.logged = map[feed.List]int{}
	}
	for _, change := range lists {
		if i, known := g.logged[change.List]; known {
			commit.Lists[i].Size = change.Size
			continue
		}
		change.Items, g.logged[change.List] = nil, len(commit.Lists)
		commit.Lists = append(commit.Lists, change)
	}
}

func (g *group) saveRecords(rows []*row) {
	added, replaced, deleted := map[feed.Kind][][]any{}, map[feed.Kind][][]any{}, map[feed.Kind][]string{}
	for _, r := range rows {
		switch kind := r.ref.Kind; {
		case r.accepted == nil:
			deleted[kind] = append(deleted[kind], r.ref.Key)
		case r.stored == nil:
			added[kind] = append(added[kind], valuesOf(r.accepted))
		default:
			replaced[kind] = append(replaced[kind], valuesOf(r.accepted))
		}
	}
	for kind, values := range added {
		g.insertRows(tables[kind].target, tables[kind].types, values, ``)
	}
	for kind, values := range replaced {
		g.execRows(values, tables[kind].upsert)
	}
	for kind, keys := range deleted {
		g.exec(`DELETE FROM `+tables[kind].name+` WHERE key `+g.store.dialect.inTextSet("$1"), g.store.dialect.textSetArg(keys))
	}
}

// diffLists compares where the records were listed with where they are now. Each Size is as yet only the list's growth.
func diffLists(rows []*row) []feed.ListChange {
	var lists []feed.ListChange
	index := map[feed.List]int{}
	note := func(list feed.List, item feed.ItemChange) {
		i, known := index[list]
		if !known {
			i, index[list] = len(lists), len(lists)
			lists = append(lists, feed.ListChange{List: list})
		}
		lists[i].Items = append(lists[i].Items, item)
		lists[i].Size += item.Growth()
	}
	for _, r := range rows {
		before := r.listed
		if !r.relist {
			before = listingsOf(r.stored)
		}
		for _, now := range listingsOf(r.accepted) {
			item := feed.ItemChange{Member: now.Member, New: new(now.Scores())}
			if i := slices.IndexFunc(before, func(old feed.Listing) bool { return old.List == now.List }); i >= 0 {
				item.Old = new(before[i].Scores())
				before = slices.Delete(before, i, i+1)
			}
			if item.Old == nil || *item.Old != *item.New || r.announce && now.List.Traits().Live {
				note(now.List, item)
			}
		}
		for _, old := range before {
			note(old.List, feed.ItemChange{Member: old.Member, Old: new(old.Scores())})
		}
	}
	return lists
}

func listingsOf(record feed.Record) []feed.Listing {
	if record == nil {
		return nil
	}
	return record.Listings()
}

// saveLists adds the stored size to each change's Size, fills in its Prior, and stores them.
func (g *group) saveLists(lists []feed.ListChange) {
	if len(lists) == 0 {
		return
	}
	names, byName := make([]string, len(lists)), make(map[string]*feed.ListChange, len(lists))
	for i := range lists {
		names[i] = string(lists[i].List)
		byName[names[i]] = &lists[i]
	}
	d := g.store.dialect
	g.query(`SELECT name, size, version FROM lists WHERE name `+d.inTextSet("$1"),
		[]any{d.textSetArg(names)}, func(rows *sql.Rows) error {
			var name string
			var size, version int64
			if err := rows.Scan(&name, &size, &version); err != nil {
				return err
			}
			byName[name].Size += int(size)
			byName[name].Prior = version
			return nil
		})
	rows := make([][]any, len(lists))
	for i := range lists {
		change := &lists[i]
		rows[i] = []any{names[i], int64(change.Size), g.head.Position}
		if limit := g.settings.Cap(change.List.Kind()); limit > 0 {
			g.overfull[change.List] = change.Size - limit
		}
	}
	g.execRows(rows, func(d *dialect) string {
		return `INSERT INTO lists ` + d.rowSource([]string{textColumn, intColumn, intColumn}) +
			` ON CONFLICT (name) DO UPDATE SET size = excluded.size, version = excluded.version`
	})
}
