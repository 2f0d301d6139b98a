package feed_test

import (
	"encoding/base64"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/feed"
)

// largestScore is the largest integer that a Redis score holds exactly.
const largestScore = 1<<53 - 1

var (
	newPosts = feed.AllPosts.Of("").In(feed.New)
	topPosts = feed.AllPosts.Of("").In(feed.Top)

	someFeeds = []feed.Feed{
		newPosts, topPosts, feed.AllPosts.Of("").In(feed.Hot),
		feed.TagPosts.Of("go").In(feed.New), feed.TagPosts.Of("Go").In(feed.New), feed.UserPosts.Of("go").In(feed.New),
		feed.PostComments.Of("1").In(feed.New), feed.PostComments.Of("1").In(feed.Old), feed.VideoComments.Of("1").In(feed.New),
		feed.WatchHistory.Of("alice").Feed(), feed.WatchHistory.Of("bob").Feed(),
	}

	someCursor = feed.Cursor{Score: 1_700_000_000_000_000, Member: "post-1", AsOf: 7, Rank: 3}
)

func assertCode(t *testing.T, want feed.Code, err error, context ...any) {
	t.Helper()
	require.Error(t, err, context...)
	assert.Equal(t, want, feed.CodeOf(err), context...)
}

// damage returns every truncation of a token, every flip of one bit, and an extension.
func damage(t *testing.T, token string) []string {
	t.Helper()
	damaged := []string{token + "AAAA"}
	for end := range len(token) {
		damaged = append(damaged, token[:end])
	}
	data, err := base64.RawURLEncoding.DecodeString(token)
	require.NoError(t, err)
	for bit := range 8 * len(data) {
		data[bit/8] ^= 1 << (bit % 8)
		damaged = append(damaged, base64.RawURLEncoding.EncodeToString(data))
		data[bit/8] ^= 1 << (bit % 8)
	}
	return damaged
}

func TestACursorWorksOnlyInItsOwnFeedAndOrder(t *testing.T) {
	for _, issuer := range someFeeds {
		for _, reader := range someFeeds {
			cursor, err := reader.DecodeCursor(issuer.EncodeCursor(someCursor))
			if issuer == reader {
				require.NoError(t, err)
				assert.Equal(t, someCursor.Entry, cursor.Entry)
			} else {
				assertCode(t, feed.BadCursor, err, "from %v in %v", issuer, reader)
			}
		}
	}
}

func TestADamagedCursorIsRefused(t *testing.T) {
	for _, f := range []feed.Feed{newPosts, topPosts} {
		for _, text := range damage(t, f.EncodeCursor(someCursor)) {
			_, err := f.DecodeCursor(text)
			assertCode(t, feed.BadCursor, err, text)
		}
	}
}

func TestACursorWithImpossibleContentsIsRefused(t *testing.T) {
	for name, spoil := range map[string]func(*feed.Cursor){
		"score too high": func(c *feed.Cursor) { c.Score = largestScore + 1 },
		"score too low":  func(c *feed.Cursor) { c.Score = -largestScore - 1 },
		"no member":      func(c *feed.Cursor) { c.Member = "" },
		"NUL in member":  func(c *feed.Cursor) { c.Member = "a\x00" },
		"invalid UTF-8":  func(c *feed.Cursor) { c.Member = "\xff" },
		"no position":    func(c *feed.Cursor) { c.AsOf = 0 },
		"negative rank":  func(c *feed.Cursor) { c.Rank = -1 },
	} {
		cursor := someCursor
		spoil(&cursor)
		_, err := topPosts.DecodeCursor(topPosts.EncodeCursor(cursor))
		assertCode(t, feed.BadCursor, err, name)
	}
}

func FuzzCursorRoundTrip(f *testing.F) {
	f.Add(uint8(0), int64(0), "a", int64(1), 1)
	f.Add(uint8(1), int64(-largestScore), "视频 1", int64(math.MaxInt64), math.MaxInt32)
	f.Add(uint8(9), int64(largestScore), feed.WatchKey("alice", feed.Ref{Kind: feed.KindVideo, Key: "1"}), int64(9), 0)
	f.Add(uint8(2), int64(math.MinInt64), "\x00", int64(-1), -1)
	f.Fuzz(func(t *testing.T, choice uint8, score int64, member string, asOf int64, rank int) {
		source := someFeeds[int(choice)%len(someFeeds)]
		want := feed.Cursor{Score: score, Member: member, AsOf: asOf, Rank: rank}
		got, err := source.DecodeCursor(source.EncodeCursor(want))
		if err != nil {
			assertCode(t, feed.BadCursor, err)
			sound := feed.IsKey(member) && score >= -largestScore && score <= largestScore && asOf > 0 && rank >= 0 && rank <= math.MaxInt32
			assert.False(t, sound, "a sound cursor was refused")
			return
		}
		if !source.Moves() {
			want.AsOf, want.Rank = 0, 0
		}
		assert.Equal(t, want, got)
	})
}

func FuzzDecodeCursor(f *testing.F) {
	for _, source := range someFeeds {
		f.Add(source.EncodeCursor(someCursor))
	}
	f.Add("not a cursor")
	f.Add(someToken.Encode())
	f.Fuzz(func(t *testing.T, text string) {
		for _, source := range someFeeds {
			cursor, err := source.DecodeCursor(text)
			if err != nil {
				assertCode(t, feed.BadCursor, err)
				continue
			}
			again, err := source.DecodeCursor(source.EncodeCursor(cursor))
			require.NoError(t, err)
			assert.Equal(t, cursor, again)
		}
	})
}

func TestACursorMadeUnderAListsAliasIsGood(t *testing.T) {
	cursor := feed.TagPosts.Of("Go").In(feed.New).EncodeCursor(feed.Cursor{Score: 1, Member: "a"})
	folded := feed.TagPosts.Of("go").In(feed.New)

	request, err := feed.NewPageRequest(folded, feed.PageArgs{After: &cursor, Alias: feed.TagPosts.Of("Go")}, &feed.DefaultLimits)
	require.NoError(t, err)
	assert.Equal(t, folded.List, request.Scan().List)
	assert.Equal(t, "a", request.Scan().From.Member)

	_, err = feed.NewPageRequest(folded, feed.PageArgs{After: &cursor, Alias: feed.TagPosts.Of("GO")}, &feed.DefaultLimits)
	assert.Equal(t, feed.BadCursor, feed.CodeOf(err))
}
