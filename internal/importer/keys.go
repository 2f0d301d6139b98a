package importer

import (
	"encoding/json/v2"
	"errors"
	"regexp"
	"strings"

	"zfeed/internal/feed"
	"zfeed/internal/importer/source"
	"zfeed/internal/importer/value"
)

var (
	roundedNumber = regexp.MustCompile(`^\d[.,]\d+[eE]\+\d+$`)
	errRounded    = errors.New("this long number was rounded by a spreadsheet or a data frame; export the column as text")
)

// key is a record's own key.
type key text

func (k key) export() any { return *k.to }
func (k key) read(r *rules, cell source.Cell) error {
	switch {
	case cell.Text == "":
		return errEmpty
	case cell.Type != source.Text && strings.Contains(cell.Text, "+") && roundedNumber.MatchString(cell.Text):
		return errRounded
	}
	if err := text(k).read(r, cell); err != nil {
		return err
	}
	return unnamed(r.limits.CheckKey("", cell.Text))
}

// reference is another record's key. One that would read as nobody, such as NA, is spelled {"key":"NA"}.
type reference text

type spelledKey struct {
	Key string `json:"key"`
}

func namesNothing(cell source.Cell) bool {
	return value.IsEmpty(cell.Text) || cell.Type == source.Untyped && cell.Text == "NaN"
}

func (k reference) export() any {
	switch {
	case *k.to == "":
		return nil
	case value.IsEmpty(*k.to), *k.to == deletedAuthor:
		return spelledKey{*k.to}
	}
	return *k.to
}

func (k reference) read(r *rules, cell source.Cell) error {
	var spelled spelledKey
	switch {
	case namesNothing(cell):
		*k.to = ""
		return nil
	case cell.Type == source.Nested && json.Unmarshal([]byte(cell.Text), &spelled) == nil && spelled.Key != "":
		cell = source.Cell{Type: source.Text, Text: spelled.Key}
	}
	return key(k).read(r, cell)
}

// deletedAuthor is what Reddit and its like give as the author of what a former user wrote.
const deletedAuthor = "[deleted]"

// author refers to the user who wrote something.
type author text

func (a author) export() any { return reference(a).export() }
func (a author) read(r *rules, cell source.Cell) error {
	if cell.Text == deletedAuthor && !r.restoring {
		cell = source.Cell{Type: source.Null}
	}
	return reference(a).read(r, cell)
}

// subject is a reference to one of several kinds, such as those that a comment or vote can be on.
type subject struct {
	to   *feed.Ref
	kind feed.Kind
}

func (s subject) export() any {
	if s.to.Kind != s.kind {
		return nil
	}
	return reference{&s.to.Key}.export()
}

func (s subject) read(r *rules, cell source.Cell) error {
	if namesNothing(cell) {
		return nil
	}
	s.to.Kind = s.kind
	return reference{&s.to.Key}.read(r, cell)
}

// holdsKey reports whether a codec reads a key.
func holdsKey(c codec) bool {
	switch c := c.(type) {
	case key, reference, author, subject:
		return true
	case filled:
		return holdsKey(c.codec)
	}
	return false
}

// bareKey takes off what a CSV or XML file has around a key: space, and the ObjectId(…) that mongoexport writes.
func bareKey(cell source.Cell) source.Cell {
	if cell.Type != source.Untyped {
		return cell
	}
	cell.Text = strings.TrimSpace(cell.Text)
	inner, wrapped := strings.CutPrefix(cell.Text, "ObjectId(")
	if wrapped && strings.HasSuffix(inner, ")") {
		cell.Text = strings.Trim(inner, `"')`)
	}
	return cell
}

// deletedUser is how a typedKey spells feed.DeletedUser.
const deletedUser = "deleted user"

// typedKey is a reference that says its kind, as in channel:KEY.
type typedKey struct {
	to    *feed.Ref
	kinds []feed.Kind
}

func (t typedKey) export() any {
	if *t.to == feed.DeletedUser {
		return deletedUser
	}
	return t.to.Kind.Noun() + ":" + t.to.Key
}

func (t typedKey) read(r *rules, cell source.Cell) error {
	if value.IsEmpty(cell.Text) {
		return nil
	}
	var forms []string
	for _, kind := range t.kinds {
		if kind == feed.KindUser && cell.Text == deletedUser {
			*t.to = feed.DeletedUser
			return nil
		}
		if key, ok := strings.CutPrefix(cell.Text, kind.Noun()+":"); ok {
			*t.to = kind.Ref(key)
			return unnamed(r.limits.CheckKey("", key))
		}
		forms = append(forms, kind.Noun()+":KEY")
	}
	return errors.New("expected " + strings.Join(forms, " or "))
}
