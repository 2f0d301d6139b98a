package feed

import (
	"iter"
	"math/bits"
	"time"
)

// Day is a calendar date, counted from 1 January 2020.
type Day int

var firstDay = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

// DayOf returns the date that t shows in its own zone. Dates are counted, not
// hours, so a day of 23 or 25 hours is still one day.
func DayOf(t time.Time) Day {
	year, month, day := t.Date()
	return Day(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Sub(firstDay) / (24 * time.Hour))
}

// String formats the date as 2006-01-02.
func (d Day) String() string { return firstDay.AddDate(0, 0, int(d)).Format(time.DateOnly) }

// CheckIns holds the days on which one user checked in.
type CheckIns struct {
	// Key is the user's key.
	Key string
	// Bitmap has one bit per Day, in Redis's bit order.
	Bitmap []byte
}

// CheckInSummary is what a user sees of their check-ins.
type CheckInSummary struct {
	Today  bool
	Streak int
	Total  int
}

func (c *CheckIns) ID() Ref             { return Ref{KindCheckIns, c.Key} }
func (c *CheckIns) Owner() string       { return c.Key }
func (c *CheckIns) Listings() []Listing { return nil }

func (c *CheckIns) Fields(f Fields) {
	f.Text("key", &c.Key)
	f.Bytes("days", &c.Bitmap)
}

// Has reports whether the user checked in on day.
func (c *CheckIns) Has(day Day) bool {
	return day >= 0 && int(day/8) < len(c.Bitmap) && c.Bitmap[day/8]&(0x80>>(day%8)) != 0
}

// Add records a check-in.
func (c *CheckIns) Add(day Day) error {
	if day < 0 {
		return Errorf(BadUserInput, "a check-in must be on %s or later, got %s", Day(0), day)
	}
	c.Bitmap = append(c.Bitmap, make([]byte, max(0, int(day/8)+1-len(c.Bitmap)))...)
	c.Bitmap[day/8] |= 0x80 >> (day % 8)
	return nil
}

// Days yields the days checked in, earliest first.
func (c *CheckIns) Days() iter.Seq[Day] {
	return func(yield func(Day) bool) {
		for day := range Day(8 * len(c.Bitmap)) {
			if c.Has(day) && !yield(day) {
				return
			}
		}
	}
}

// Summary counts the check-ins. A streak that ended yesterday still stands.
func (c *CheckIns) Summary(today Day) *CheckInSummary {
	summary := &CheckInSummary{Today: c.Has(today)}
	for _, eight := range c.Bitmap {
		summary.Total += bits.OnesCount8(eight)
	}
	if summary.Today {
		summary.Streak = 1
	}
	for day := today - 1; c.Has(day); day-- {
		summary.Streak++
	}
	return summary
}
