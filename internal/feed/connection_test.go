package feed_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/feed"
)

// pageOfABC holds the ranks 11 to 13 of a moving feed.
func pageOfABC() feed.Page {
	return feed.Page{
		Feed: topPosts, Entries: []feed.Entry{{Score: 3, Member: "A"}, {Score: 2, Member: "B"}, {Score: 1, Member: "C"}},
		HasPrevious: true, HasNext: true, Total: 30, Position: 9, AsOf: 7, FirstRank: 11,
	}
}

// posts returns a post for each letter, and nil for each dash.
func posts(letters string) []*feed.Post {
	nodes := make([]*feed.Post, len(letters))
	for i, letter := range letters {
		if letter != '-' {
			nodes[i] = &feed.Post{Key: string(letter)}
		}
	}
	return nodes
}

func decodeTop(t *testing.T, text string) feed.Cursor {
	t.Helper()
	cursor, err := topPosts.DecodeCursor(text)
	require.NoError(t, err)
	return cursor
}

func TestDroppedNodesLoseTheirEdgesAndLeaveNoGapInTheRanks(t *testing.T) {
	for _, c := range []struct {
		nodes    string
		backward bool
		ranks    map[string]int
		// onward is the rank in the cursor that the walk goes on from.
		onward int
	}{
		{"ABC", false, map[string]int{"A": 11, "B": 12, "C": 13}, 13},
		{"-BC", false, map[string]int{"B": 11, "C": 12}, 12},
		{"A-C", false, map[string]int{"A": 11, "C": 12}, 12},
		{"AB-", false, map[string]int{"A": 11, "B": 12}, 12},
		{"---", false, map[string]int{}, 10},
		{"ABC", true, map[string]int{"A": 11, "B": 12, "C": 13}, 11},
		{"-BC", true, map[string]int{"B": 12, "C": 13}, 12},
		{"AB-", true, map[string]int{"A": 12, "B": 13}, 12},
		{"---", true, map[string]int{}, 14},
	} {
		t.Run(c.nodes, func(t *testing.T) {
			page := pageOfABC()
			page.Backward = c.backward
			connection := feed.NewConnection(page, posts(c.nodes), nil)

			ranks := map[string]int{}
			for i, edge := range connection.Edges {
				rank, err := edge.Rank(t.Context())
				require.NoError(t, err)
				ranks[edge.Node.Key] = rank
				cursor := decodeTop(t, edge.Cursor())
				assert.Equal(t, edge.Node.Key, cursor.Member)
				assert.Equal(t, rank, cursor.Rank)
				assert.Equal(t, page.AsOf, cursor.AsOf)
				assert.Same(t, edge.Node, connection.Nodes()[i])
			}
			assert.Equal(t, c.ranks, ranks)

			info := connection.PageInfo()
			start, end := decodeTop(t, *info.StartCursor()), decodeTop(t, *info.EndCursor())
			assert.Equal(t, page.Entries[0], start.Entry)
			assert.Equal(t, page.Entries[2], end.Entry)
			assert.True(t, info.HasPreviousPage && info.HasNextPage)
			onward := end
			if c.backward {
				onward = start
			}
			assert.Equal(t, c.onward, onward.Rank)
		})
	}
}

func TestPageInfoNeedsNoNodes(t *testing.T) {
	bare, full := feed.NewConnection[feed.Post](pageOfABC(), nil, nil), feed.NewConnection(pageOfABC(), posts("ABC"), nil)
	assert.Equal(t, 30, bare.TotalCount)
	assert.Equal(t, full.PageInfo().StartCursor(), bare.PageInfo().StartCursor())
	assert.Equal(t, full.PageInfo().EndCursor(), bare.PageInfo().EndCursor())
}

func TestAnEmptyPageHasNoCursors(t *testing.T) {
	info := feed.NewConnection[feed.Post](feed.Page{Feed: newPosts}, nil, nil).PageInfo()
	assert.Nil(t, info.StartCursor())
	assert.Nil(t, info.EndCursor())
}

func TestAnUnknownRankIsCountedOnlyWhenAskedFor(t *testing.T) {
	page := pageOfABC()
	page.Feed, page.FirstRank = newPosts, 0
	var (
		calls   int
		failure error
	)
	connection := feed.NewConnection(page, posts("ABC"), func(context.Context, *feed.Page) (int, error) {
		calls++
		return 21, failure
	})
	assert.NotEmpty(t, connection.Edges[2].Cursor())
	assert.Zero(t, calls)

	rank, err := connection.Edges[2].Rank(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 23, rank)

	failure = errors.New("no database")
	_, err = connection.Edges[2].Rank(t.Context())
	assert.ErrorIs(t, err, failure)
}

func TestAConnectionsLiveTokenNamesThePositionItWasReadAt(t *testing.T) {
	token, err := feed.DecodeLiveToken(feed.NewConnection(pageOfABC(), posts("ABC"), nil).LiveToken(), feed.KindPost)
	require.NoError(t, err)
	assert.Equal(t, feed.LiveToken{Feed: topPosts, Position: 9}, token)
}
