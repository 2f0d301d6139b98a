package memory

import (
	"sort"
	"strings"
	"unsafe"

	"zfeed/internal/feed"
)

const (
	// maxUndone is the most moves of one list that a read undoes. SQL finds its way among more by an index.
	maxUndone = 1000
	// movesShare is the part of the Memory that each of its two journals may take.
	movesShare = 32
	// listOverhead covers a list's slot in a journal.
	listOverhead = 96
)

// A journal holds the moves of the lists that home feeds are merged from, so that their past order can be
// had from the present one. A frozen walk would otherwise ask SQL about each of hundreds of lists that had a vote.
type journal struct {
	// after is the log position from which no move is missing.
	after  int64
	byList map[feed.List]*[]move
	bytes  int
}

// A move is a change to an item's scores. It has no `from` if the item was added, and no `to` if it was removed.
type move struct {
	position       int64
	member         string
	from, to       feed.Scores
	added, removed bool
}

func isJournaled(list feed.List) bool {
	return list.Kind() == feed.UserPosts || list.Kind() == feed.TagPosts || list.Kind() == feed.ChannelVideos
}

// noteMoves takes in the next commit. Once the newer journal is full, the older is dropped whole.
func (m *Memory) noteMoves(commit *feed.Commit) {
	older, newer := &m.journals[0], &m.journals[1]
	if commit.Reset || commit.Position != m.position+1 || !m.Enabled() {
		*older, *newer = journal{after: commit.Position}, journal{after: commit.Position}
		return
	}
	for i := range commit.Lists {
		if isJournaled(commit.Lists[i].List) {
			newer.add(&commit.Lists[i], commit.Position)
		}
	}
	if newer.bytes > m.limit/movesShare {
		*older, *newer = *newer, journal{after: commit.Position}
	}
}

func (m *Memory) journalBytes() int { return m.journals[0].bytes + m.journals[1].bytes }

func (j *journal) add(change *feed.ListChange, position int64) {
	for _, item := range change.Items {
		next := move{position: position, added: item.Old == nil, removed: item.New == nil}
		if !next.added {
			next.from = *item.Old
		}
		if !next.removed {
			next.to = *item.New
		}
		if next.added || next.removed || next.from != next.to {
			next.member = strings.Clone(item.Member)
			j.append(change.List, next)
		}
	}
}

func (j *journal) append(list feed.List, next move) {
	if j.byList == nil {
		j.byList = map[feed.List]*[]move{}
	}
	moves := j.byList[list]
	if moves == nil {
		moves = new([]move)
		j.byList[feed.List(strings.Clone(string(list)))] = moves
		j.bytes += listOverhead + len(list)
	}
	room := cap(*moves)
	*moves = append(*moves, next)
	j.bytes += (cap(*moves)-room)*int(unsafe.Sizeof(next)) + len(next.member)
}

// since returns a list's moves after a position, oldest first.
func (j *journal) since(list feed.List, position int64) []move {
	moves := j.byList[list]
	if moves == nil {
		return nil
	}
	first := sort.Search(len(*moves), func(i int) bool { return (*moves)[i].position > position })
	return (*moves)[first:]
}

// A shift is the sum of an item's moves since a walk began.
type shift struct {
	then, now int64
	// stayed is set if the item has been in the list all that time, and present if it is there now.
	stayed, present bool
}

// shifts fills in the items of a list that have moved since a scan's position, and reports whether they are known.
func (m *Memory) shifts(list feed.List, scan *feed.Scan, moved map[string]shift) bool {
	if !isJournaled(list) || scan.AsOf < m.journals[0].after || scan.AsOf > m.position {
		return false
	}
	older, newer := m.journals[0].since(list, scan.AsOf), m.journals[1].since(list, scan.AsOf)
	if len(older)+len(newer) > maxUndone {
		return false
	}
	clear(moved)
	for _, moves := range [][]move{older, newer} {
		for i := range moves {
			next := &moves[i]
			s, known := moved[next.member]
			if !known {
				s = shift{then: next.from[scan.Sort], stayed: true}
			}
			s.now, s.present = next.to[scan.Sort], !next.removed
			s.stayed = s.stayed && !next.added && !next.removed
			moved[next.member] = s
		}
	}
	return true
}

// mergePast adds to a union a list's answer to a frozen scan: its entries that have
// not moved, and the others at their old places. It reports whether the list holds enough.
func mergePast(union *feed.Slice, l *list, scan *feed.Scan, moved map[string]shift) bool {
	wider := *scan
	wider.Limit += len(moved)
	s, held := l.locate(&wider)
	if !held {
		return false
	}
	union.Total += l.total
	union.Behind += s.behind
	for n, reaches := 0, true; reaches && n < s.to-s.from; n++ {
		entry := l.entry(s.nth(n, scan))
		if _, hasMoved := moved[entry.Member]; !hasMoved {
			union.Entries, reaches = scan.Offer(union.Entries, entry)
		}
	}
	isBehind := func(entry feed.Entry) bool { return scan.Anchored() && !scan.From.Precedes(entry, scan.Ascending) }
	for member, shifted := range moved {
		if shifted.present && isBehind(feed.Entry{Score: shifted.now, Member: member}) {
			union.Behind--
		}
		then := feed.Entry{Score: shifted.then, Member: member}
		if shifted.stayed && isBehind(then) {
			union.Behind++
		} else if shifted.stayed {
			union.Entries, _ = scan.Offer(union.Entries, then)
		}
	}
	return true
}
