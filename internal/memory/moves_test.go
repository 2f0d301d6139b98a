package memory_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"zfeed/internal/feed"
	"zfeed/internal/memory"
)

func TestAFrozenUnionIsAnsweredAsItStoodOrNotAtAll(t *testing.T) {
	type item struct{ score, born int64 }
	const commits = 2000
	random := rand.New(rand.NewPCG(1, 0))
	lists := []feed.List{feed.UserPosts.Of("a"), feed.UserPosts.Of("b"), feed.TagPosts.Of("c")}
	m := memory.New(1 << 20) // the moves outgrow their share of this
	for _, list := range lists {
		require.True(t, m.KeepPiece(memory.Piece{Feed: list.In(feed.Top), Ends: true}, nil))
	}
	history, sizes := []map[string]item{{}}, map[feed.List]int{}
	answered, missed := 0, 0
	for position := int64(1); position <= commits; position++ {
		n := random.IntN(40)
		now, list := maps.Clone(history[position-1]), lists[n%len(lists)]
		change := feed.ItemChange{Member: fmt.Sprint(n)}
		old, present := now[change.Member]
		if present {
			change.Old = &feed.Scores{feed.ByVotes: old.score}
		} else {
			old.born = position
		}
		delete(now, change.Member)
		if !present || random.IntN(5) > 0 {
			now[change.Member] = item{random.Int64N(5), old.born}
			change.New = &feed.Scores{feed.ByVotes: now[change.Member].score}
		}
		sizes[list] += change.Growth()
		history = append(history, now)
		m.Apply(&feed.Commit{Position: position, Lists: []feed.ListChange{{List: list, Size: sizes[list], Items: []feed.ItemChange{change}}}})

		age := random.Int64N([]int64{30, 30, commits}[position%3])
		scan := feed.Scan{Sort: feed.ByVotes, Ascending: random.IntN(2) == 0, Limit: 1 + random.IntN(8), AsOf: max(1, position-age)}
		if random.IntN(4) > 0 {
			scan.From = feed.Entry{Score: random.Int64N(5), Member: fmt.Sprint(random.IntN(40))}
		}
		got, misses := m.ScanUnion(lists, scan, position)
		if misses != nil {
			require.Greater(t, age, int64(30))
			missed++
			continue
		}
		answered++
		var ahead []feed.Entry
		behind := 0
		for member, then := range history[scan.AsOf] {
			entry := feed.Entry{Score: then.score, Member: member}
			switch {
			case now[member].born != then.born:
			case !scan.Anchored() || scan.From.Precedes(entry, scan.Ascending):
				ahead = append(ahead, entry)
			default:
				behind++
			}
		}
		slices.SortFunc(ahead, feed.Entry.Compare)
		if !scan.Ascending {
			slices.Reverse(ahead)
		}
		require.Equal(t, ahead[:min(len(ahead), scan.Limit)], got.Entries, "%+v at %d", scan, position)
		require.Equal(t, [2]int{behind, len(now)}, [2]int{got.Behind, got.Total}, "%+v at %d", scan, position)
	}
	require.Positive(t, answered)
	require.Positive(t, missed)
}
