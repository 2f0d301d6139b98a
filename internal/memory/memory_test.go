package memory_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/feed"
	"zfeed/internal/memory"
)

const mebibyte = 1 << 20

func content(n, size int) *feed.Content {
	return &feed.Content{Key: fmt.Sprint("key", n), Text: strings.Repeat("x", size)}
}

func keep(m *memory.Memory, record feed.Record) {
	m.KeepRecords([]feed.Ref{record.ID()}, []string{string(feed.Encode(nil, record))})
}

func recall(m *memory.Memory, ref feed.Ref) feed.Record {
	records := make([]feed.Record, 1)
	m.Records([]feed.Ref{ref}, records, 0, nil)
	return records[0]
}

func save(m *memory.Memory, ref feed.Ref, record feed.Record) {
	m.Apply(&feed.Commit{Position: m.Position() + 1, Records: []feed.Ref{ref}, Saved: []feed.Record{record}})
}

func TestARecordIsItsLatestFormOrAbsent(t *testing.T) {
	random, m := rand.New(rand.NewPCG(1, 1)), memory.New(mebibyte/2)
	latest, hits := map[feed.Ref]feed.Record{}, 0
	for range 40_000 {
		record := content(random.IntN(3000), random.IntN(600))
		if random.IntN(500) == 0 {
			record.Text = strings.Repeat("y", 65_400+random.IntN(200)) // about the largest that is kept
		}
		ref := record.ID()
		switch random.IntN(8) {
		case 0:
			save(m, ref, nil)
			delete(latest, ref)
		case 1, 2:
			save(m, ref, record)
			latest[ref] = record
		case 3, 4:
			keep(m, record)
			latest[ref] = record
		default:
			found := recall(m, ref)
			if found != nil {
				require.Equal(t, latest[ref], found)
				hits++
			}
		}
		require.LessOrEqual(t, m.Bytes(), mebibyte/2)
	}
	assert.Greater(t, hits, 1000)
}

func TestRecordsInUseOutliveAStreamOfOthers(t *testing.T) {
	m, popular := memory.New(mebibyte), content(-1, 100)
	keep(m, popular)
	for n := range 20_000 {
		keep(m, content(n, 200))
		if n%1000 == 0 {
			require.Equal(t, popular, recall(m, popular.ID()))
		}
	}
	assert.Nil(t, recall(m, content(0, 0).ID()))
}

func TestChangingFewRecordsDoesNotFillTheMemory(t *testing.T) {
	m, quiet, busy := memory.New(64*mebibyte), content(1, 100), content(2, 1000)
	keep(m, quiet)
	keep(m, busy)
	for range 20_000 {
		save(m, busy.ID(), busy)
	}
	assert.Less(t, m.Bytes(), 2*mebibyte)
	assert.Equal(t, quiet, recall(m, quiet.ID()))
}

func TestKindsThatShareAKeyAreKeptApart(t *testing.T) {
	m, user, text := memory.New(mebibyte), &feed.User{Key: "key1", Name: "Ada"}, content(1, 5)
	keep(m, user)
	keep(m, text)
	assert.Equal(t, user, recall(m, user.ID()))
	assert.Equal(t, text, recall(m, text.ID()))
	assert.Nil(t, recall(m, feed.KindPost.Ref("key1")))
}

func TestNothingIsFoundBehindTheReader(t *testing.T) {
	m, record, list := memory.New(mebibyte), content(1, 5), feed.UserPosts.Of("ada")
	keep(m, record)
	require.True(t, m.KeepPiece(memory.Piece{Feed: feed.Feed{List: list}, Ends: true}, nil))
	assert.Zero(t, m.Records([]feed.Ref{record.ID()}, make([]feed.Record, 1), 1, nil))
	assert.Equal(t, []memory.Miss{{Reason: memory.Behind}}, m.Scan([]feed.Scan{{List: list, Limit: 1}}, make([]feed.Slice, 1), 1))
}

func TestAMemoryOfNoBytesKeepsNothing(t *testing.T) {
	m, record := memory.New(0), content(1, 5)
	keep(m, record)
	assert.Nil(t, recall(m, record.ID()))
	assert.False(t, m.KeepPiece(memory.Piece{Feed: feed.Feed{List: feed.AllPosts.Of("")}, Ends: true}, nil))
}
