package importer

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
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
	kind     *kind
	supplies []supply
	columns  []string
	// unit is what the source's rows are counted in.
	unit string
}

// A supply is one field's origin.
type supply struct {
	field
	// column is the name looked for, or "" for none. mapped says that --map gave it.
	column string
	mapped bool
	// constant is what --set gave.
	constant source.Cell
	// found holds the columns of that name. JSON rows may each spell it their own way.
	found []int
}

func (s *supply) available() bool { return len(s.found) > 0 || s.constant.Type != source.Absent }

func newBinding(k *kind, maps, sets []string) (*binding, error) {
	b := &binding{kind: k, unit: "line"}
	for _, f := range k.blankFields() {
		b.supplies = append(b.supplies, supply{field: f, column: f.name})
	}
	for _, pair := range maps {
		s, column, err := b.assign("--map", pair, "column")
		if err != nil {
			return nil, err
		}
		s.column, s.mapped = column, true
	}
	for _, pair := range sets {
		s, text, err := b.assign("--set", pair, "value")
		if err != nil {
			return nil, err
		}
		s.column, s.constant = "", source.Cell{Type: source.Text, Text: text}
		if text == "" {
			s.constant.Type = source.Null
		}
	}
	return b, nil
}

func (b *binding) assign(flag, pair, noun string) (*supply, string, error) {
	name, given, ok := strings.Cut(pair, "=")
	i := b.index(name)
	switch {
	case !ok:
		return nil, "", fmt.Errorf("%s takes field=%s, got %q", flag, noun, pair)
	case i < 0:
		return nil, "", fmt.Errorf("%s %s: %s have no field %q; their fields are %s", flag, pair, b.kind.name, name,
			strings.Join(namesOf(b.kind.blankFields(), required, oneOf, optional), ", "))
	case b.supplies[i].mapped || b.supplies[i].available():
		return nil, "", fmt.Errorf("%s %s: %s is given twice", flag, pair, b.supplies[i].name)
	}
	return &b.supplies[i], given, nil
}

func (b *binding) index(field string) int {
	return slices.IndexFunc(b.supplies, func(s supply) bool { return normalize(s.name) == normalize(field) })
}

func (b *binding) wants(column string) bool {
	column = normalize(column)
	return column != "" && slices.ContainsFunc(b.supplies, func(s supply) bool { return normalize(s.column) == column })
}

// learn binds the columns that are new since the last call.
func (b *binding) learn(columns []string) {
	for position := len(b.columns); position < len(columns); position++ {
		name := normalize(columns[position])
		for i := range b.supplies {
			s := &b.supplies[i]
			// --map can pick among names that differ only in spelling.
			overruled := s.mapped && columns[position] != s.column && slices.Contains(columns, s.column)
			if s.column != "" && normalize(s.column) == name && !overruled {
				s.found = append(s.found, position)
			}
		}
	}
	b.columns = columns
}

// complete checks, once the columns are all known, that none is missing.
func (b *binding) complete() error {
	hasChoice := false
	for _, s := range b.supplies {
		if s.mapped && s.column != "" && !s.available() {
			return fmt.Errorf("--map %s=%s: there is no such column; %s", s.name, s.column, b.listColumns())
		}
		hasChoice = hasChoice || s.need == oneOf && s.available()
	}
	for _, s := range b.supplies {
		if s.need == required && !s.available() {
			return b.missing(s.name)
		}
	}
	if choices := namesOf(b.kind.blankFields(), oneOf); choices != nil && !hasChoice {
		return b.missing(choices...)
	}
	return nil
}

func (b *binding) missing(fields ...string) error {
	return fmt.Errorf("no column gives %s; name one with --map %s=COLUMN; %s", strings.Join(fields, " or "), fields[0], b.listColumns())
}

func (b *binding) listColumns() string {
	const most = 100
	var quoted []string
	for _, name := range b.columns[:min(most, len(b.columns))] {
		quoted = append(quoted, fmt.Sprintf("%.60q", name))
	}
	if len(b.columns) > most {
		quoted = append(quoted, "and more")
	}
	return "the columns found are " + strings.Join(quoted, ", ")
}

// errTwoColumns would fail every row of a table alike, so it stops the import.
var errTwoColumns = errors.New("pick one with --map, or rename one")

// entry arranges a row's cells by field.
func (b *binding) entry(row source.Row) *entry {
	e := &entry{line: row.Line, err: row.Fault, cells: make([]source.Cell, len(b.supplies))}
	for i := 0; i < len(b.supplies) && e.err == nil; i++ {
		s := &b.supplies[i]
		e.cells[i] = s.constant
		for _, position := range s.found {
			switch cell := row.Cells[position]; {
			case cell.Type == source.Absent:
			case e.cells[i].Type != source.Absent && e.cells[i] != cell:
				e.err = fmt.Errorf("columns %q and %q both give %s; %w", b.columns[s.found[0]], b.columns[position], s.name, errTwoColumns)
			default:
				e.cells[i] = cell
			}
		}
		if s.need == required && e.cells[i].Type == source.Absent {
			e.err = b.missing(s.name)
		}
	}
	return e
}

// describe words an invalid row's fault in full, and as a reason that like rows share.
func (b *binding) describe(e *entry) (reason string, full error) {
	place := b.unit + " " + strconv.Itoa(e.line)
	reason, _, _ = strings.Cut(e.err.Error(), ", got ")
	reason, _, _ = strings.Cut(reason, ";")
	fault, ok := errors.AsType[*fieldError](e.err)
	if !ok || b.index(fault.field) < 0 {
		return reason, fmt.Errorf("%s: %w", place, e.err)
	}
	i := b.index(fault.field)
	switch s := b.supplies[i]; {
	case s.constant.Type != source.Absent:
		place += ", --set " + s.name
	case len(s.found) > 0:
		place += fmt.Sprintf(", column %q", b.columns[s.found[0]])
	}
	return reason, fmt.Errorf("%s, value %.80q: %w", place, e.cells[i].Text, fault)
}

// usage lists the columns read, each with its field if that is named otherwise, and those ignored.
func (b *binding) usage() (used, ignored []string) {
	for position, column := range b.columns {
		if !strconv.CanBackquote(column) || column == "" {
			column = strconv.Quote(column)
		}
		before := len(used)
		for _, s := range b.supplies {
			switch {
			case !slices.Contains(s.found, position):
			case s.name == column:
				used = append(used, column)
			default:
				used = append(used, column+" as "+s.name)
			}
		}
		if len(used) == before {
			ignored = append(ignored, column)
		}
	}
	return used, ignored
}
