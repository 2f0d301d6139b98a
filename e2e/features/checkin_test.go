package features_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/apptest"
)

const checkIns = `{ viewer { checkIns { today streak total } } }`

func setClock(s *apptest.Server, instant string) {
	at, err := time.Parse(time.RFC3339, instant)
	require.NoError(s.T, err)
	s.Clock.Set(at)
}

func TestAStreakCountsDaysInTheServersZone(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		alice := as(s, "alice")
		for _, step := range []struct{ at, before, after string }{
			{"2031-12-30T23:58:00-05:00", "false 0 0", "true 1 1"},
			{"2031-12-31T00:00:00-05:00", "false 1 1", "true 2 2"},
			{"2031-12-31T23:58:00-05:00", "true 2 2", "true 2 2"},
			{"2032-01-01T23:58:00-05:00", "false 2 2", "true 3 3"},
			{"2032-01-03T00:00:00-05:00", "false 0 3", "true 1 4"},
			// 14 March has 23 hours.
			{"2032-03-13T23:58:00-05:00", "false 0 4", "true 1 5"},
			{"2032-03-14T23:58:00-04:00", "false 1 5", "true 2 6"},
			{"2032-03-15T00:00:00-04:00", "false 2 6", "true 3 7"},
			// 7 November has 25.
			{"2032-11-07T00:00:00-04:00", "false 0 7", "true 1 8"},
			{"2032-11-07T23:58:00-05:00", "true 1 8", "true 1 8"},
			{"2032-11-08T23:58:00-05:00", "false 1 8", "true 2 9"},
		} {
			setClock(s, step.at)
			coldAndWarm(s, func() { assert.Equal(t, step.before, alice.do(checkIns), step.at) })
			assert.Equal(t, []string{step.after}, slices.Compact(together([]caller{alice, alice, alice}, checkIn)), step.at)
		}
		s.Check()
	}, "--timezone=America/New_York")
}

func TestCheckInsAreCachedAsABitmapOfDaysInUTC(t *testing.T) {
	t.Parallel()
	s := apptest.NewSite(t, apptest.SQLiteRedis).Start("--memory-cache=0")
	alice, redis := as(s, "alice"), s.Redis.Client
	setClock(s, "2030-01-01T23:58:00Z")
	alice.do(checkIn)
	untilCached(s, func() { alice.gets("true 1 1", checkIns) })
	setClock(s, "2030-01-02T00:00:00Z")
	alice.gets("true 2 2", checkIn)
	untilCached(s, func() { alice.gets("true 2 2", checkIns) })

	keys := redis.Keys(t.Context(), "*:k:alice").Val()
	require.Len(t, keys, 1)
	const daysFrom2020To2030 = 3653
	assert.EqualValues(t, 2, redis.BitCount(t.Context(), keys[0], nil).Val())
	assert.EqualValues(t, daysFrom2020To2030, redis.BitPos(t.Context(), keys[0], 1).Val())
}
