package features_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/apptest"
	"zfeed/internal/feed"
)

const (
	history = `{ viewer { watchHistory { totalCount nodes { video { key } positionSeconds } } } }`
	report  = `mutation { recordWatch(input: {videoId: %q, positionSeconds: %d, watchedAt: %q}) { edge { rank node { video { key } positionSeconds } } } }`
)

func TestHistoryKeepsOneEntryPerSeriesAndPerLoneVideo(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		admin, alice := asAdmin(s), as(s, "alice")
		show := admin.channel("show", true)
		first, second := admin.video(show, "e1", "episode: 1"), admin.video(show, "e2", "episode: 2")
		trailer, extra := admin.video(show, "trailer"), admin.video(show, "extra")
		series, lone := alice.watch(first, 10), alice.watch(trailer, 20)
		alice.watch(extra, 30)
		coldAndWarm(s, func() { alice.gets("3 extra 30 trailer 20 e1 10", history) })

		assert.Equal(t, series, alice.watch(second, 5))
		alice.gets("3 e2 5 extra 30 trailer 20", history)
		cursor := alice.do(`{ viewer { watchHistory(first: 2) { pageInfo { endCursor } } } }`)
		alice.gets("3 trailer", `{ viewer { watchHistory(first: 2, after: %q) { totalCount nodes { video { key } } } } }`, cursor)

		alice.gets(lone, `mutation { deleteWatchEntry(id: %q) { deletedId } }`, lone)
		admin.do(`mutation { deleteVideo(id: %q) { deletedId } }`, extra)
		alice.gets("2 e2 5 null 30", history)
		alice.gets("0", `mutation { clearWatchHistory { viewer { watchHistory { totalCount } } } }`)
		alice.gets("null", `{ node(id: %q) { id } }`, series)
		s.Check()
	})
}

func TestTheLaterReportWinsWhicheverArrivesFirst(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		admin, alice := asAdmin(s), as(s, "alice")
		show := admin.channel("show", true)
		first, second := admin.video(show, "e1", "episode: 1"), admin.video(show, "e2", "episode: 2")
		alice.gets("1 e2 50", report, second, 50, ago(s, 30*time.Minute))
		alice.gets("1 e2 50", report, second, 10, ago(s, 40*time.Minute))
		alice.gets("1 e2 50", report, first, 90, ago(s, 50*time.Minute))
		alice.gets("1 e2 5", report, second, 5, ago(s, 20*time.Minute))
		alice.gets("2 trailer 1", report, admin.video(show, "trailer"), 1, ago(s, time.Hour))

		s.Import("watches", fmt.Sprintf(`{"userId":"alice","videoId":"e1","positionSeconds":1,"watchedAt":%q}`, ago(s, 25*time.Minute)),
			fmt.Sprintf(`{"userId":"alice","videoId":"trailer","positionSeconds":2,"watchedAt":%q}`, ago(s, 10*time.Minute)))
		alice.gets("2 trailer 2 e2 5", history)

		alice.gets("1 e1 7", report, first, 7, ago(s, -24*time.Hour))
		watchedAt := alice.Do(`{ viewer { watchHistory { nodes { watchedAt } } } }`, nil).Get("viewer.watchHistory.nodes.0.watchedAt").Time()
		assert.WithinDuration(t, s.Clock.Now(), watchedAt, time.Minute)
		s.Clock.Advance(time.Minute)
		alice.gets("1 e2 8", report, second, 8, ago(s, time.Second))
	})
}

func TestHistoryKeepsTheLatestFiftyUnlessSetOtherwise(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		var videos []string
		for i := range 53 {
			videos = append(videos, fmt.Sprintf(`{"id":"%d","channelId":"show","uploadedAt":"2026-01-01"}`, i))
		}
		asAdmin(s).channel("show", true)
		s.Import("videos", videos...)
		alice := as(s, "alice")
		for i := range 52 {
			alice.watch(apptest.ID(feed.KindVideo, fmt.Sprint(i)), i)
		}
		assert.Equal(t, 50, stored(s, "watches"))
		alice.gets("null", report, apptest.ID(feed.KindVideo, "52"), 0, ago(s, time.Hour))
		alice.gets("50 2", `{ viewer { watchHistory(last: 1) { totalCount nodes { video { key } } } } }`)

		require.NoError(t, s.Close())
		s = s.Start("--history-limit=2", "--history-retention=1h")
		as(s, "alice").gets("2 51 51 50 50", history)
		s.Clock.Advance(time.Hour)
		as(s, "alice").gets("0", history)
		s.Check()
	})
}

func TestAnExpiredEntryIsNeverShownAndIsSweptFromSQL(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		const day = 24 * time.Hour
		admin, alice := asAdmin(s), as(s, "alice")
		show := admin.channel("show", true)
		old, recent := admin.video(show, "old"), admin.video(show, "recent")
		entry := alice.watch(old, 1)
		as(s, "absent").watch(old, 1)
		s.Clock.Advance(7*day - time.Minute)
		alice.watch(recent, 2)
		require.NoError(t, s.Service.Sweep(t.Context()))
		coldAndWarm(s, func() { alice.gets("2 recent 2 old 1", history) })
		assert.Equal(t, 3, stored(s, "watches"))

		s.Clock.Advance(2 * time.Minute)
		alice.gets("null", `{ node(id: %q) { id } }`, entry)
		alice.fails(feed.NotFound, `mutation { deleteWatchEntry(id: %q) { deletedId } }`, entry)
		alice.gets("1 recent 2", history)
		alice.gets("null", report, old, 3, ago(s, 7*day+time.Minute))
		require.NoError(t, s.Service.Sweep(t.Context()))
		assert.Equal(t, 1, stored(s, "watches"))
		s.Check()
	})
}
