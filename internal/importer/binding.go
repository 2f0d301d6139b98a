package importer

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"zfeed/internal/importer/source"
)

// normalize makes names equal whatever their case, spaces, _ or -.
func normalize(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// A binding says where each of a kind's fields comes from.
type binding struct {
	kind    *kind
	origins []origin
	columns []string
	// width is the number of the kind's fields.
	width int
	// unit is what the source's rows are counted in.
	unit string
	// nulls is what --null gave.
	nulls []string
	// wrapper names an array of objects that may be the rows of a JSON file.
	wrapper string
}

// An origin is where one field comes from.
type origin struct {
	field
	// column is the name looked for, or "" for none. mapped says that --map gave it.
	column string
	mapped bool
	// constant is what --set gave.
	constant source.Cell
	// found holds the columns of that name. JSON rows may each spell it their own way.
	found []match
	// isMet is set once the column, or a value at the path within it, has been seen.
	isMet bool
	isKey bool
	// position is the field's among the kind's. member is the NAME of a metadata.NAME, several of which share one field.
	position int
	member   string
}

// A match is a column that gives a field, whole or by a path into its JSON.
type match struct {
	position int
	name     string
	path     []string
}

func (o *origin) available() bool { return len(o.found) > 0 || o.constant.Type != source.Absent }

func newBinding(k *kind, options Options) (*binding, error) {
	b := &binding{kind: k, unit: "line", nulls: options.Null}
	for i, f := range k.blankFields() {
		b.origins = append(b.origins, origin{field: f, column: f.name, isKey: holdsKey(f.codec), position: i})
		if f.name == membersField {
			b.origins[i].column = ""
		}
	}
	b.width = len(b.origins)
	for _, pair := range options.Map {
		o, column, err := b.assign("--map", pair, "column")
		if err != nil {
			return nil, err
		}
		o.column, o.mapped = column, true
	}
	for _, pair := range options.Set {
		o, text, err := b.assign("--set", pair, "value")
		if err != nil {
			return nil, err
		}
		o.column, o.constant = "", source.Cell{Type: source.Text, Text: text}
		if text == "" {
			o.constant.Type = source.Null
		}
	}
	return b, nil
}

func (b *binding) assign(flag, pair, noun string) (*origin, string, error) {
	name, given, ok := strings.Cut(pair, "=")
	b.addMemberOrigin(name)
	i := b.index(name)
	switch {
	case !ok:
		return nil, "", fmt.Errorf("%s takes field=%s, got %q", flag, noun, pair)
	case i < 0, name == membersField:
		return nil, "", fmt.Errorf("%s %s: %s have no field %q; their fields are %s", flag, pair, b.kind.name, name,
			strings.Join(namesOf(b.kind.blankFields(), required, oneOf, optional, unexported), ", "))
	case b.origins[i].mapped || b.origins[i].available():
		return nil, "", fmt.Errorf("%s %s: %s is given twice", flag, pair, b.origins[i].name)
	}
	return &b.origins[i], given, nil
}

// addMemberOrigin makes room for a field such as metadata.NAME, if the kind has metadata.
func (b *binding) addMemberOrigin(name string) {
	member, isMember := strings.CutPrefix(name, membersField)
	position := b.index(membersField)
	if isMember && member != "" && position >= 0 && b.index(name) < 0 {
		b.origins = append(b.origins, origin{name: name, position: position, member: member})
	}
}

func (b *binding) index(field string) int {
	return slices.IndexFunc(b.origins, func(o origin) bool { return o.name == field || o.member == "" && isNameOf(o.name, field) })
}

// isNameOf reports whether a field goes by a name. isDeleted has a second.
func isNameOf(field, name string) bool {
	return sameName(field, name) || field == "isDeleted" && sameName(name, "deleted")
}

func (b *binding) wants(column string) bool {
	return slices.ContainsFunc(b.origins, func(o origin) bool {
		_, matches := o.pathIn(column)
		return matches
	})
}

func sameName(a, b string) bool { return normalize(a) == normalize(b) }

// pathIn reports whether the origin is this column or lies within it, and by what path.
func (o *origin) pathIn(column string) (path []string, matches bool) {
	if normalize(column) == "" {
		return nil, false
	}
	if sameName(o.column, column) || !o.mapped && isNameOf(o.column, column) {
		return nil, true
	}
	names := strings.Split(o.column, ".")
	for i := 1; i < len(names) && o.mapped; i++ {
		if sameName(strings.Join(names[:i], "."), column) {
			return names[i:], true
		}
	}
	return nil, false
}

// learn binds the columns that are new since the last call.
func (b *binding) learn(columns []string) {
	for position := len(b.columns); position < len(columns); position++ {
		name := columns[position]
		for i := range b.origins {
			o := &b.origins[i]
			// --map can pick among names that differ only in spelling.
			overruled := o.mapped && name != o.column && slices.Contains(columns, o.column)
			path, matches := o.pathIn(name)
			if matches && !overruled {
				o.found = append(o.found, match{position, name, path})
				o.isMet = o.isMet || path == nil
			}
		}
	}
	b.columns = columns
}

// checkColumns checks, once the columns are all known, that none is missing.
func (b *binding) checkColumns() error {
	hasChoice := false
	for _, o := range b.origins {
		if o.mapped && o.column != "" && !o.available() {
			return fmt.Errorf("--map %s=%s: there is no such column; %s", o.name, o.column, b.listColumns())
		}
		hasChoice = hasChoice || o.need == oneOf && o.available()
	}
	for _, o := range b.origins {
		if o.need == required && !o.available() {
			return b.missing(o.name)
		}
	}
	if choices := namesOf(b.kind.blankFields(), oneOf); choices != nil && !hasChoice {
		return b.missing(choices...)
	}
	return nil
}

// checkAllFound is checkColumns for when the rows have been read too, so that a misspelled path shows.
func (b *binding) checkAllFound() error {
	for _, o := range b.origins {
		if len(o.found) > 0 && !o.isMet {
			return fmt.Errorf("--map %s=%s: no row has that in its column %q", o.name, o.column, o.found[0].name)
		}
	}
	return b.checkColumns()
}
