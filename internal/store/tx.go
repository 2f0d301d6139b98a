package store

import (
	"math"

	"zfeed/internal/feed"
)

// Tx is one write's view of the database. Changes gather in memory; the store
// then writes the rows, derives their entries and logs the difference.
//
// No method returns an error. After a failure of SQL, reads find nothing and
// the write fails with that cause, whatever it returns.
type Tx struct {
	group   *group
	pending map[feed.Ref]*edit
	order   []*edit
	// While guessing, records not yet read are taken to be absent, and noted in guessed.
	// Unless that stays nil, the attempt is discarded.
	guessing bool
	guessed  []feed.Ref
}

// A row is one record as the group knows it. A nil record is absent.
type row struct {
	ref feed.Ref
	// stored is what SQL holds, and accepted what it will after the next flush.
	stored, accepted feed.Record
	dirty, announce  bool
}

// An edit is a change to a row by a write that could still fail.
type edit struct {
	row      *row
	record   feed.Record
	announce bool
}

// Get returns a copy of a record, or nil if there is none.
func Get[T any, P feed.RecordOf[T]](tx *Tx, key string) P {
	record, _ := tx.Get(feed.Ref{Kind: feed.KindOf[T, P](), Key: key}).(P)
	return record
}

// Get returns a copy of a record, or nil if there is none.
func (tx *Tx) Get(ref feed.Ref) feed.Record {
	if record := tx.current(ref); record != nil {
		return feed.Clone(record)
	}
	return nil
}

// Has reports whether a record exists.
func (tx *Tx) Has(ref feed.Ref) bool { return tx.current(ref) != nil }

func (tx *Tx) current(ref feed.Ref) feed.Record {
	if e := tx.pending[ref]; e != nil {
		return e.record
	}
	return tx.row(ref).accepted
}

// Prefetch reads many records at once, for later calls to find.
func (tx *Tx) Prefetch(refs ...feed.Ref) {
	if !tx.guessing {
		tx.group.load(refs)
		return
	}
	for _, ref := range refs {
		tx.row(ref)
	}
}

// Put adds or replaces a record with a copy of this one.
func (tx *Tx) Put(record feed.Record) { tx.set(record.ID(), feed.Clone(record), true) }

// PutQuietly is Put for a change that subscribers need not hear of.
func (tx *Tx) PutQuietly(record feed.Record) { tx.set(record.ID(), feed.Clone(record), false) }

// Delete removes a record if it exists.
func (tx *Tx) Delete(ref feed.Ref) { tx.set(ref, nil, true) }

func (tx *Tx) set(ref feed.Ref, record feed.Record, announce bool) {
	if tx.group.reset { // an import fails as a whole
		tx.group.accept(&edit{tx.row(ref), record, announce})
		return
	}
	e := tx.pending[ref]
	if e == nil {
		if tx.pending == nil {
			tx.pending = map[feed.Ref]*edit{}
		}
		e = &edit{row: tx.row(ref)}
		tx.pending[ref], tx.order = e, append(tx.order, e)
	}
	e.record, e.announce = record, e.announce || announce
}

func (tx *Tx) accept() {
	for _, e := range tx.order {
		tx.group.accept(e)
	}
}

// Members returns the members of some lists, in no order. Like every search
// it sees earlier writes, but this one's changes only in an import.
func (tx *Tx) Members(lists ...feed.List) []string {
	d := tx.group.store.dialect
	return tx.search(`SELECT member FROM entries WHERE list `+d.inTextSet("$1"), d.textSetArg(listNames(lists)))
}

// Sift returns, in order, up to limit members of a list that sort after a key: those that another list has too, or those that it lacks.
func (tx *Tx) Sift(list, other feed.List, inOther bool, after string, limit int) []string {
	return tx.search(`SELECT member FROM entries e WHERE list = $1 AND member > $4
		AND ((SELECT 1 FROM entries o WHERE o.list = $2 AND o.member = e.member) IS NOT NULL) = $3
		ORDER BY member LIMIT $5`, string(list), string(other), inOther, after, limit)
}

// VotesOn returns the keys of the votes on some subjects.
func (tx *Tx) VotesOn(subjects ...feed.Ref) []string {
	prefixes := make([]string, len(subjects))
	for i, subject := range subjects {
		prefixes[i] = subject.String()
	}
	// A vote's key is its subject, a control character, then the voter.
	d := tx.group.store.dialect
	var keys []string
	for _, lines := range tx.search(`SELECT coalesce((SELECT `+joinLines("v.key")+` FROM votes v WHERE v.key > wanted.value AND v.key < wanted.value || ' '), '')
		FROM `+d.textSet("$1", "wanted"), d.textSetArg(prefixes)) {
		keys = append(keys, feed.SplitLines(lines)...)
	}
	return keys
}

// Oldest returns the earliest members of a list: all that are older than
// before, and any more that it takes to leave keep.
func (tx *Tx) Oldest(list feed.List, before feed.Time, keep int) []string {
	newestFirst := `SELECT member FROM entries WHERE list = $1 AND time_score >= $2 ORDER BY time_score DESC, member DESC LIMIT $3 OFFSET $4`
	return append(tx.search(`SELECT member FROM entries WHERE list = $1 AND time_score < $2`, string(list), int64(before)),
		tx.search(newestFirst, string(list), int64(before), math.MaxInt32, keep)...)
}

// search is too costly to repeat: it finds nothing in an attempt that will be discarded, and otherwise ends the guessing.
func (tx *Tx) search(query string, args ...any) []string {
	if tx.guessed != nil {
		return nil
	}
	tx.guessing = false
	return tx.group.search(query, args...)
}

func (g *group) search(query string, args ...any) (found []string) {
	g.flush()
	if g.saveBacklog(); g.proceed() {
		found, g.err = g.store.texts(g.ctx, g.sql, query, args...)
	}
	return found
}

func (tx *Tx) row(ref feed.Ref) *row {
	g := tx.group
	switch {
	case g.rows[ref] != nil:
	case tx.guessing && ref.Key != "":
		tx.guessed = append(tx.guessed, ref)
		return new(row)
	default:
		g.load([]feed.Ref{ref})
	}
	return g.rows[ref]
}

func (g *group) load(refs []feed.Ref) {
	var unknown []feed.Ref
	for _, ref := range refs {
		if g.rows[ref] == nil {
			g.rows[ref] = &row{ref: ref}
			if ref.Key != "" {
				unknown = append(unknown, ref)
			}
		}
	}
	if len(unknown) == 0 || !g.proceed() {
		return
	}
	var records []feed.Record
	records, g.err = g.store.records(g.ctx, g.sql, unknown)
	for i, record := range records {
		r := g.rows[unknown[i]]
		r.stored, r.accepted = record, record
	}
}

func (g *group) accept(e *edit) {
	r := e.row
	if !r.dirty {
		g.dirty = append(g.dirty, r)
	}
	r.accepted, r.dirty, r.announce = e.record, true, r.announce || e.announce
}

// Refs names the records of one kind with these keys.
func Refs(kind feed.Kind, keys []string) []feed.Ref {
	refs := make([]feed.Ref, len(keys))
	for i, key := range keys {
		refs[i] = feed.Ref{Kind: kind, Key: key}
	}
	return refs
}

// DeleteAll removes the records of one kind with these keys.
func (tx *Tx) DeleteAll(kind feed.Kind, keys []string) {
	refs := Refs(kind, keys)
	tx.Prefetch(refs...)
	for _, ref := range refs {
		tx.Delete(ref)
	}
}

func listNames(lists []feed.List) []string {
	names := make([]string, len(lists))
	for i, list := range lists {
		names[i] = string(list)
	}
	return names
}
