package memory_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/feed"
	"zfeed/internal/memory"
)

// A model is a list as SQL would have it, highest first, beside a Memory that follows it.
type model struct {
	*testing.T
	*rand.Rand
	memory  *memory.Memory
	feed    feed.Feed
	entries []feed.Entry
	log     []*feed.Commit
	version int64
}

func downward(a, b feed.Entry) int { return b.Compare(a) }

func (m *model) anyEntry() feed.Entry {
	return feed.Entry{Score: m.Int64N(40) - 10, Member: fmt.Sprint("m", m.IntN(400))}
}

// write adds, moves or removes an entry.
func (m *model) write() {
	entry, position := m.anyEntry(), int64(len(m.log)+1)
	item := feed.ItemChange{Member: entry.Member, New: &feed.Scores{feed.ByVotes: entry.Score}}
	old := slices.IndexFunc(m.entries, func(e feed.Entry) bool { return e.Member == entry.Member })
	if old >= 0 {
		item.Old = &feed.Scores{feed.ByVotes: m.entries[old].Score}
		m.entries = slices.Delete(m.entries, old, old+1)
	}
	if old >= 0 && m.IntN(2) == 0 {
		item.New = nil
	} else {
		at, _ := slices.BinarySearchFunc(m.entries, entry, downward)
		m.entries = slices.Insert(m.entries, at, entry)
		if item.Reorders(feed.ByVotes) {
			m.version = position
		}
	}
	change := feed.ListChange{List: m.feed.List, Size: len(m.entries), Items: []feed.ItemChange{item}}
	m.log = append(m.log, &feed.Commit{Position: position, Lists: []feed.ListChange{change}})
	m.memory.Apply(m.log[position-1])
}

func (m *model) scan(scan feed.Scan) feed.Slice {
	entries := slices.Clone(m.entries)
	if scan.Ascending {
		slices.Reverse(entries)
	}
	slice := feed.Slice{Total: len(entries), Counted: true, Position: int64(len(m.log)), Frozen: scan.AsOf != 0}
	if scan.Anchored() {
		entries = slices.DeleteFunc(entries, func(e feed.Entry) bool { return !scan.From.Precedes(e, scan.Ascending) })
		slice.Behind = slice.Total - len(entries)
	}
	entries = entries[min(scan.Skip, len(entries)):]
	slice.Entries = append(slice.Entries, entries[:min(scan.Limit, len(entries))]...)
	return slice
}

// load reads the next piece, with writes before and after it is read.
func (m *model) load() {
	scan := feed.Scan{From: m.memory.Extent(m.feed).Last, Limit: 1 + m.IntN(90)}
	for range m.IntN(10) {
		m.write()
	}
	slice := m.scan(scan)
	piece := memory.Piece{Feed: m.feed, After: scan.From, Entries: slice.Entries, Ends: len(slice.Entries) < scan.Limit, Total: slice.Total, Version: m.version}
	for range m.IntN(30) {
		m.write()
	}
	m.memory.KeepPiece(piece, m.log[slice.Position:])
}

func (m *model) checkScan() (hit bool) {
	scan := feed.Scan{List: m.feed.List, Sort: m.feed.Sort, Ascending: m.IntN(2) == 0, Limit: 1 + m.IntN(70)}
	switch m.IntN(4) {
	case 0:
		scan.From = m.anyEntry()
	case 1:
		scan.From = m.entries[m.IntN(len(m.entries))]
	case 2:
		scan.Skip = m.IntN(len(m.entries) + 5)
	}
	if m.IntN(3) == 0 {
		scan.AsOf = int64(len(m.log) + 1 - m.IntN(4))
	}
	changed := scan.AsOf != 0 && (scan.AsOf < m.version || scan.AsOf > int64(len(m.log)))
	answers := make([]feed.Slice, 1)
	if len(m.memory.Scan([]feed.Scan{scan}, answers, 0)) > 0 {
		require.True(m, changed || !m.memory.Extent(m.feed).Whole, "a whole list gave no answer")
		return false
	}
	require.False(m, changed, "an order that has changed was answered")
	answers[0].Entries = append([]feed.Entry(nil), answers[0].Entries...)
	require.Equal(m, m.scan(scan), answers[0], "%+v", scan)
	return true
}

func (m *model) checkLookup() {
	members := []string{m.anyEntry().Member, m.anyEntry().Member}
	want := feed.LookupResult{Places: map[string]feed.Place{}, Total: len(m.entries), Position: int64(len(m.log))}
	for above, entry := range m.entries {
		if slices.Contains(members, entry.Member) {
			want.Places[entry.Member] = feed.Place{Score: entry.Score, Above: above}
		}
	}
	whole := m.memory.Extent(m.feed).Whole
	results := make([]feed.LookupResult, 1)
	misses := m.memory.Lookup(feed.Lookup{Lists: []feed.List{m.feed.List}, Sort: m.feed.Sort, Members: members}, results, 0)
	ranked, rankMisses := m.memory.Rank(m.feed, members, want, 0)
	require.False(m, whole && len(misses)+len(rankMisses) > 0)
	if len(misses) == 0 {
		require.Equal(m, fmt.Sprint(want), fmt.Sprint(results[0]))
	}
	if len(rankMisses) == 0 {
		require.Equal(m, want, ranked)
	}
}

func TestAListLoadedDuringWritesEqualsASortedSlice(t *testing.T) {
	hits, wholes := 0, 0
	for seed := range uint64(30) {
		m := &model{T: t, Rand: rand.New(rand.NewPCG(seed, 2)), memory: memory.New(mebibyte)}
		m.feed = feed.Feed{List: feed.UserPosts.Of("ada"), Sort: feed.ByVotes}
		for range 10 + 20*seed {
			m.write()
		}
		for step := range 400 {
			if step%50 == 0 {
				m.load()
			}
			m.write()
			m.checkLookup()
			if m.checkScan() {
				hits++
			}
		}
		if m.memory.Extent(m.feed).Whole {
			wholes++
		}
	}
	assert.Greater(t, hits, 3000)
	assert.Greater(t, wholes, 10)
}

// keepTags keeps whole lists that share many of their entries.
func keepTags(m *memory.Memory, count, size int) (lists []feed.List, all []feed.Entry) {
	random := rand.New(rand.NewPCG(3, 3))
	for n := range count {
		var entries []feed.Entry
		for range random.IntN(size + 1) {
			post := random.IntN(count * size / 2)
			entries = append(entries, feed.Entry{Score: int64(post / 3), Member: fmt.Sprint("post", post)})
		}
		slices.SortFunc(entries, downward)
		entries = slices.Compact(entries)
		lists, all = append(lists, feed.TagPosts.Of(fmt.Sprint(n))), append(all, entries...)
		m.KeepPiece(memory.Piece{Feed: feed.Feed{List: lists[n]}, Entries: entries, Ends: true, Total: len(entries)}, nil)
	}
	slices.SortFunc(all, downward)
	return lists, all
}

func TestAUnionHasEachEntryOnceAndNamesTheListsThatItLacks(t *testing.T) {
	m := memory.New(mebibyte)
	lists, all := keepTags(m, 50, 100)
	total := len(all)
	all = slices.Compact(all)
	for _, ascending := range []bool{false, true} {
		scan := feed.Scan{Ascending: ascending, Limit: 21}
		for rest := all; len(rest) > 0; rest = rest[min(len(rest), scan.Limit):] {
			union, misses := m.ScanUnion(append(lists, feed.TagPosts.Of("other")), scan, 0)
			require.Equal(t, rest[:min(len(rest), scan.Limit)], union.Entries)
			require.Equal(t, total, union.Total)
			require.Equal(t, []memory.Miss{{Index: len(lists), Reason: memory.Absent}}, misses)
			scan.From = union.Entries[len(union.Entries)-1]
		}
		slices.Reverse(all)
	}
}

func TestLongListsStayWithinTheMemory(t *testing.T) {
	m := memory.New(mebibyte)
	keepTags(m, 300, 1000)
	assert.LessOrEqual(t, m.Bytes(), mebibyte)
	assert.Greater(t, m.Bytes(), mebibyte/2)
}

func TestALongListInUseGivesWayOnlyToAMuchShorterOne(t *testing.T) {
	m, long := memory.New(mebibyte), feed.Feed{List: feed.AllPosts.Of("")}
	entries := make([]feed.Entry, 42_000)
	for n := range entries {
		entries[n] = feed.Entry{Score: int64(-n), Member: "post"}
	}
	require.True(t, m.KeepPiece(memory.Piece{Feed: long, Entries: entries, Ends: true, Total: len(entries)}, nil))
	require.Greater(t, m.Bytes(), mebibyte*3/4)

	assert.False(t, m.MakeRoom(30_000))
	assert.True(t, m.MakeRoom(100))
	extent := m.Extent(long)
	assert.InDelta(t, 36_750, extent.Held, 100)
	assert.Equal(t, memory.Extent{Held: extent.Held, Last: entries[extent.Held-1]}, extent)
}

func TestABulkCommitSparesOnlyTheLongListsThatItDoesNotName(t *testing.T) {
	m, record := memory.New(8*mebibyte), content(1, 5)
	lists, _ := keepTags(m, 2, 5000)
	keep(m, record)
	m.Apply(&feed.Commit{Reset: true, Bulk: true, Lists: []feed.ListChange{{List: lists[0]}}})
	assert.Nil(t, recall(m, record.ID()))
	assert.Zero(t, m.Extent(feed.Feed{List: lists[0]}))
	assert.True(t, m.Extent(feed.Feed{List: lists[1]}).Whole)
	m.Apply(&feed.Commit{Reset: true})
	assert.Zero(t, m.Extent(feed.Feed{List: lists[1]}))
}

func BenchmarkUnionOf5000Lists(b *testing.B) {
	m := memory.New(64 * mebibyte)
	lists, _ := keepTags(m, 5000, 20)
	for b.Loop() {
		m.ScanUnion(lists, feed.Scan{Limit: 21}, 0)
	}
}
