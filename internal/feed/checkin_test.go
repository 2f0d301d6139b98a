package feed_test

import (
	"slices"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/feed"
)

func dayAt(t *testing.T, zone, instant string) feed.Day {
	t.Helper()
	location, err := time.LoadLocation(zone)
	require.NoError(t, err)
	parsed, err := time.Parse(time.RFC3339, instant)
	require.NoError(t, err)
	return feed.DayOf(parsed.In(location))
}

func checkedIn(t *testing.T, days ...feed.Day) *feed.CheckIns {
	t.Helper()
	checkIns := new(feed.CheckIns)
	for _, day := range days {
		require.NoError(t, checkIns.Add(day))
	}
	return checkIns
}

func TestDaysTurnAtLocalMidnight(t *testing.T) {
	for _, c := range []struct {
		name, zone, earlier, later string
		apart                      feed.Day
	}{
		{"year end", "UTC", "2025-12-31T23:59:59Z", "2026-01-01T00:00:00Z", 1},
		{"leap year's end", "UTC", "2024-12-31T23:59:59Z", "2025-01-01T00:00:00Z", 1},
		{"over a leap day", "UTC", "2024-02-28T12:00:00Z", "2024-03-01T12:00:00Z", 2},
		{"year end east of UTC", "Asia/Shanghai", "2025-12-31T15:59:59Z", "2025-12-31T16:00:00Z", 1},
		{"UTC's midnight elsewhere", "Asia/Shanghai", "2025-12-31T23:59:59Z", "2026-01-01T00:00:00Z", 0},
		{"23-hour day", "America/New_York", "2026-03-08T00:00:00-05:00", "2026-03-09T00:00:00-04:00", 1},
		{"25-hour day", "America/New_York", "2026-11-01T00:00:00-04:00", "2026-11-01T23:59:59-05:00", 0},
		{"day without a midnight", "America/Santiago", "2024-09-07T23:59:59-04:00", "2024-09-08T01:00:00-03:00", 1},
	} {
		earlier, later := dayAt(t, c.zone, c.earlier), dayAt(t, c.zone, c.later)
		assert.Equal(t, c.apart, later-earlier, c.name)
	}
	assert.Equal(t, "2026-01-01", dayAt(t, "Asia/Shanghai", "2025-12-31T16:00:00Z").String())
}

func TestAStreakCrossesTheYearAndStandsForOneMoreDay(t *testing.T) {
	newYear := dayAt(t, "UTC", "2025-01-01T12:00:00Z")
	checkIns := checkedIn(t, newYear-4, newYear-2, newYear-1, newYear)
	assert.Equal(t, &feed.CheckInSummary{Today: true, Streak: 3, Total: 4}, checkIns.Summary(newYear))
	assert.Equal(t, &feed.CheckInSummary{Streak: 3, Total: 4}, checkIns.Summary(newYear+1))
	assert.Equal(t, &feed.CheckInSummary{Total: 4}, checkIns.Summary(newYear+2))
}

func TestCheckInsCountOnceADayInRedisBitOrder(t *testing.T) {
	checkIns := checkedIn(t, 15, 0, 1, 15)
	assert.Equal(t, []feed.Day{0, 1, 15}, slices.Collect(checkIns.Days()))
	assert.Equal(t, []byte{0b11000000, 0b00000001}, checkIns.Bitmap)
	assert.Equal(t, &feed.CheckInSummary{Today: true, Streak: 2, Total: 3}, checkIns.Summary(1))
}

func TestACheckInBeforeTheFirstDayIsRefused(t *testing.T) {
	assertCode(t, feed.BadUserInput, new(feed.CheckIns).Add(dayAt(t, "UTC", "2019-12-31T23:59:59Z")))
}
