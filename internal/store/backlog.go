package store

import (
	"bytes"
	"maps"
	"slices"
	"unsafe"

	"zfeed/internal/feed"
)

// A backlog holds an import's new entries and the growth of its lists, so that they can be written
// list by list and each index page is visited once. It must be saved before either is read or deleted.
type backlog struct {
	lists map[feed.List]*waitingList
	// members holds the members of all entries, which leaves the collector nothing to trace.
	members []byte
	bytes   int
}

type waitingList struct {
	entries []waitingEntry
	// growth is how much the stored size lacks, and changed is set if the list's version does too.
	growth  int
	changed bool
}

type waitingEntry struct {
	start, end int32
	scores     feed.Scores
}

// bytesPerWaitingList covers a list and its slot in the map.
const bytesPerWaitingList = 160

func (b *backlog) of(list feed.List) *waitingList {
	if b.lists == nil {
		b.lists = map[feed.List]*waitingList{}
	}
	if b.lists[list] == nil {
		b.lists[list] = new(waitingList)
		b.bytes += bytesPerWaitingList
	}
	return b.lists[list]
}

func (b *backlog) add(list feed.List, member string, scores *feed.Scores) {
	waiting, start := b.of(list), len(b.members)
	b.members = append(b.members, member...)
	waiting.entries = append(waiting.entries, waitingEntry{int32(start), int32(len(b.members)), *scores})
	b.bytes += int(unsafe.Sizeof(waitingEntry{})) + len(member)
}

func (b *backlog) member(e waitingEntry) []byte { return b.members[e.start:e.end] }

// putOffSizes takes over a bulk transaction's changes to lists, and returns those whose sizes are needed now, to hold them to a cap.
func (g *group) putOffSizes(lists []feed.ListChange) (capped []feed.ListChange) {
	for _, change := range lists {
		if g.settings.Cap(change.List.Kind()) > 0 {
			capped = append(capped, change)
			continue
		}
		waiting := g.backlog.of(change.List)
		waiting.growth, waiting.changed = waiting.growth+change.Size, true
	}
	return capped
}

func (g *group) saveBacklog() {
	const rowsPerStatement = 4096
	b, position := &g.backlog, any(g.head.Position)
	if g.backfilling {
		position = int64(1) // these items were there all along, so walks that began earlier must show them
	}
	var rows [][]any
	insert := func() {
		// An entry that changed while it waited here was inserted then, with its later scores.
		g.insertRows(`entries`, entryTypes, rows, ` ON CONFLICT DO NOTHING`)
		rows = rows[:0]
	}
	var changes []feed.ListChange
	for _, list := range slices.Sorted(maps.Keys(b.lists)) {
		waiting := b.lists[list]
		slices.SortFunc(waiting.entries, func(x, y waitingEntry) int { return bytes.Compare(b.member(x), b.member(y)) })
		for _, e := range waiting.entries {
			rows = append(rows, entryRow(list, string(b.member(e)), &e.scores, position))
			if len(rows) == rowsPerStatement {
				insert()
			}
		}
		if waiting.changed {
			changes = append(changes, feed.ListChange{List: list, Size: waiting.growth})
		}
	}
	insert()
	for changes := range slices.Chunk(changes, rowsPerStatement) {
		g.saveLists(changes)
		g.logLists(changes)
	}
	*b = backlog{members: b.members[:0]}
}
