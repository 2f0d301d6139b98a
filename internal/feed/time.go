package feed

import (
	"io"
	"time"
)

// Time is an instant in microseconds since 1970, and the GraphQL DateTime scalar.
type Time int64

// maxScore is the largest integer that a Redis score, a double, holds exactly.
const maxScore = 1<<53 - 1

// The years whose instants all fit a score.
const (
	firstYear = 1700
	lastYear  = 2250
)

// TimeOf converts a clock reading. Use CheckedTime for a time that a user gave.
func TimeOf(t time.Time) Time { return Time(t.UnixMicro()) }

// CheckedTime converts t, or refuses one that cannot be a score.
func CheckedTime(t time.Time) (Time, error) {
	if year := t.UTC().Year(); year < firstYear || year > lastYear {
		return 0, Errorf(BadUserInput, "a time must lie in the years %d to %d, got %d", firstYear, lastYear, year)
	}
	return TimeOf(t), nil
}

// Std converts to a time.Time in UTC.
func (t Time) Std() time.Time { return time.UnixMicro(int64(t)).UTC() }

// Add returns the instant d later.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Microseconds()) }

// String formats the instant as RFC 3339.
func (t Time) String() string { return t.Std().Format(time.RFC3339Nano) }

// AppendJSON appends the instant as an RFC 3339 JSON string.
func (t Time) AppendJSON(dst []byte) []byte {
	return append(t.Std().AppendFormat(append(dst, '"'), time.RFC3339Nano), '"')
}

// MarshalGQL writes the instant as RFC 3339.
func (t Time) MarshalGQL(w io.Writer) { _, _ = w.Write(t.AppendJSON(nil)) }

// UnmarshalGQL reads an RFC 3339 time in any zone.
func (t *Time) UnmarshalGQL(value any) error {
	text, _ := value.(string)
	parsed, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		return Errorf(BadUserInput, "expected an RFC 3339 time such as 2026-01-31T09:30:00Z, got %.64q", text)
	}
	*t, err = CheckedTime(parsed)
	return err
}
