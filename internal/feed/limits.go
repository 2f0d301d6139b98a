package feed

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Limits bound pages and what records may hold. The API and imports share them.
type Limits struct {
	Page, Offset int
	// Key is in bytes, and also bounds tags and idempotency keys.
	Key int
	// Title, Comment and Content are in characters. Title also bounds names and addresses.
	Title, Comment, Content int
	Tags                    int
}

// DefaultLimits are the limits unless settings say otherwise.
var DefaultLimits = Limits{Page: 100, Offset: 1_000_000, Key: 255, Title: 300, Comment: 30_000, Content: 100_000, Tags: 10}

// MaxKeyLimit is the most that Limits.Key can be: an index row in PostgreSQL holds up to three keys.
const MaxKeyLimit = 800

const maxURLBytes = 8192

var decimal = regexp.MustCompile(`^[0-9]{1,30}(\.[0-9]{1,30})?$`)

// IsKey reports whether text could be a key or tag: UTF-8 without control characters, and not empty.
func IsKey(text string) bool {
	return text != "" && utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == 0x7f })
}

// isStoredKey is IsKey for keys that may be compound.
func isStoredKey(text string) bool { return IsKey(strings.ReplaceAll(text, keySeparator, "/")) }

// CleanTags trims tags and drops empty and repeated ones.
func CleanTags(tags []string) []string {
	clean, seen := []string{}, map[string]bool{"": true}
	for _, tag := range tags {
		if tag = strings.TrimSpace(tag); !seen[tag] {
			clean, seen[tag] = append(clean, tag), true
		}
	}
	return clean
}

func invalid(field, format string, args ...any) error {
	return &Error{Code: BadUserInput, Field: field, Message: field + " " + fmt.Sprintf(format, args...)}
}

func (l *Limits) checkPage(args PageArgs) error {
	within := func(field string, value *int, limit int, setting string) error {
		if value != nil && (*value < 0 || *value > limit) {
			return invalid(field, "must be 0 to %d (%s), got %d", limit, setting, *value)
		}
		return nil
	}
	return cmp.Or(within("first", args.First, l.Page, "max-page"), within("last", args.Last, l.Page, "max-page"),
		within("offset", args.Offset, l.Offset, "max-offset"))
}

// CheckKey refuses text that cannot be a key, naming the field that it came from.
func (l *Limits) CheckKey(field, key string) error {
	switch {
	case len(key) > l.Key:
		return invalid(field, "must be at most %d bytes (max-key), got %d", l.Key, len(key))
	case !IsKey(key):
		return invalid(field, "must be text without control characters, and not empty")
	}
	return nil
}

// Check refuses a record whose own fields are out of bounds, with an Error
// that names the field. It does not look at keys or references.
func (l *Limits) Check(record Record) error {
	switch r := record.(type) {
	case *User:
		return cmp.Or(l.checkName("name", r.DisplayName(), r.Key), checkURL("avatarUrl", r.AvatarURL))
	case *Post:
		return cmp.Or(l.checkName("title", r.Title, ""), checkURL("url", r.URL), l.checkTags(r.Tags))
	case *Content:
		return checkText("content", &r.Text, l.Content, "max-content")
	case *Comment:
		if !r.IsDeleted {
			return cmp.Or(checkFilled("body", r.Body), checkText("body", &r.Body, l.Comment, "max-comment"))
		}
	case *Channel:
		return l.checkName("name", r.Name, r.Key)
	case *Video:
		return l.checkVideo(r)
	case *Product:
		if r.Price != nil && !decimal.MatchString(*r.Price) {
			return invalid("price", "must be a decimal such as 19.99, got %.40q", *r.Price)
		}
		return l.checkName("name", r.Name, "")
	case *WatchEntry:
		return checkRange("positionSeconds", &r.PositionSeconds, 0, maxScore)
	}
	return nil
}

func (l *Limits) checkVideo(v *Video) error {
	if (v.Latitude == nil) != (v.Longitude == nil) {
		return invalid("latitude", "and longitude must be given together")
	}
	if v.Episode != nil && (*v.Episode < 0 || *v.Episode > math.MaxInt32) {
		return invalid("episode", "must be 0 to %d, got %d", math.MaxInt32, *v.Episode)
	}
	return cmp.Or(
		checkText("title", v.Title, l.Title, "max-title"), checkText("address", v.Address, l.Title, "max-title"),
		checkURL("url", v.URL), checkURL("thumbnailUrl", v.ThumbnailURL),
		checkRange("durationSeconds", v.DurationSeconds, 0, maxScore), checkRange("sizeBytes", v.SizeBytes, 0, maxScore),
		checkRange("latitude", v.Latitude, -90, 90), checkRange("longitude", v.Longitude, -180, 180),
	)
}

// checkName accepts a name that merely repeats the key, whatever its length.
func (l *Limits) checkName(field, name, key string) error {
	if name != "" && name == key {
		return nil
	}
	return cmp.Or(checkFilled(field, name), checkText(field, &name, l.Title, "max-title"))
}

func (l *Limits) checkTags(tags []string) error {
	if len(tags) > l.Tags {
		return invalid("tags", "must be at most %d (max-tags), got %d", l.Tags, len(tags))
	}
	for _, tag := range tags {
		if err := l.CheckKey("tags", tag); err != nil {
			return err
		}
	}
	return nil
}

func checkFilled(field, text string) error {
	if strings.TrimSpace(text) == "" {
		return invalid(field, "must not be empty")
	}
	return nil
}

func checkText(field string, text *string, limit int, setting string) error {
	switch {
	case text == nil:
		return nil
	case !utf8.ValidString(*text) || strings.Contains(*text, "\x00"):
		return invalid(field, "must be UTF-8 text without NUL characters")
	case len(*text) > limit && utf8.RuneCountInString(*text) > limit:
		return invalid(field, "must be at most %d characters (%s), got %d", limit, setting, utf8.RuneCountInString(*text))
	}
	return nil
}

// checkURL keeps out schemes such as javascript:, which a frontend would put in a link.
func checkURL(field string, text *string) error {
	if text == nil {
		return nil
	}
	if len(*text) > maxURLBytes {
		return invalid(field, "must be at most %d bytes, got %d", maxURLBytes, len(*text))
	}
	parsed, err := url.Parse(*text)
	if err != nil || !IsKey(*text) || parsed.Host == "" || !slices.Contains([]string{"http", "https"}, parsed.Scheme) {
		return invalid(field, "must be an http or https URL, got %.80q", *text)
	}
	return nil
}

func checkRange(field string, value *float64, low, high float64) error {
	if value != nil && (math.IsNaN(*value) || *value < low || *value > high) {
		return invalid(field, "must be %.0f to %.0f, got %g", low, high, *value)
	}
	return nil
}
