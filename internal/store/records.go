package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"zfeed/internal/budget"
	"zfeed/internal/feed"
)

// A table holds one kind of record. Its columns come from the record's Fields.
type table struct {
	name           string
	columns, types []string
	// selected is the columns as a SELECT names them, and target the table with its columns as an INSERT does.
	selected, target string
}

var tables = describeTables()

func describeTables() map[feed.Kind]*table {
	described := map[feed.Kind]*table{}
	for _, kind := range feed.StoredKinds() {
		t := &table{name: kind.Traits().Table}
		for _, c := range columnsOf(kind.New()) {
			t.columns, t.types = append(t.columns, c.name), append(t.types, c.sqlType)
		}
		t.selected = "t." + strings.Join(t.columns, ", t.")
		t.target = t.name + " (" + strings.Join(t.columns, ", ") + ")"
		described[kind] = t
	}
	return described
}

func (t *table) upsert(d *dialect) string {
	assignments := make([]string, len(t.columns)-1)
	for i, name := range t.columns[1:] {
		assignments[i] = name + " = excluded." + name
	}
	return fmt.Sprintf(`INSERT INTO %s %s ON CONFLICT (key) DO UPDATE SET %s`, t.target, d.rowSource(t.types), strings.Join(assignments, ", "))
}

// Records reads records by one statement per kind. A missing one is nil.
func (s *Store) Records(ctx context.Context, refs []feed.Ref) ([]feed.Record, error) {
	return s.records(ctx, s.readers, refs)
}

// RecordsWithin is Records for a caller with a limit. It shows count each record as it arrives, and stops at its first error.
// It fails with budget.ErrNoTurn if it may be bulky while many others are.
func (s *Store) RecordsWithin(ctx context.Context, refs []feed.Ref, count func(feed.Record) error) ([]feed.Record, error) {
	if s.bulkyReads != nil && isBulky(refs) && budget.From(ctx).LacksTurn() {
		wait, cancel := context.WithTimeout(ctx, bulkyPatience)
		defer cancel()
		if !s.bulkyReads.TryAcquire(1) && s.bulkyReads.Acquire(wait, 1) != nil {
			return nil, cmp.Or(context.Cause(ctx), budget.ErrNoTurn)
		}
		defer s.bulkyReads.Release(1)
	}
	return s.countedRecords(ctx, brief{s.readers}, refs, count)
}

const (
	// bulkyBytes is more than the records of an ordinary page can come to.
	bulkyBytes = 4 << 20
	// bulkyPatience is how long a bulky read waits behind others before it joins the line for a turn, which is fair to each client.
	bulkyPatience = 100 * time.Millisecond
)

func isBulky(refs []feed.Ref) bool {
	bytes := 0
	for _, ref := range refs {
		bytes += ref.Kind.Traits().LongText
	}
	return bytes > bulkyBytes
}

func (s *Store) records(ctx context.Context, q querier, refs []feed.Ref) ([]feed.Record, error) {
	return s.countedRecords(ctx, q, refs, func(feed.Record) error { return nil })
}

func (s *Store) countedRecords(ctx context.Context, q querier, refs []feed.Ref, count func(feed.Record) error) ([]feed.Record, error) {
	keys := map[feed.Kind][]string{}
	for _, ref := range refs {
		keys[ref.Kind] = append(keys[ref.Kind], ref.Key)
	}
	found := make(map[feed.Ref]feed.Record, len(refs))
	for kind, t := range tables {
		if keys[kind] == nil {
			continue
		}
		query := `SELECT ` + t.selected + ` FROM ` + t.name + ` t WHERE t.key ` + s.dialect.inTextSet("$1")
		err := s.eachRecord(ctx, q, kind, query, []any{s.dialect.textSetArg(keys[kind])}, func(record feed.Record) error {
			found[record.ID()] = record
			return count(record)
		})
		if err != nil {
			return nil, err
		}
	}
	records := make([]feed.Record, len(refs))
	for i, ref := range refs {
		records[i] = found[ref]
	}
	return records, nil
}

// eachRecord runs a query that selects a table's columns.
func (s *Store) eachRecord(ctx context.Context, q querier, kind feed.Kind, query string, args []any, visit func(feed.Record) error) error {
	var columns columnList
	targets := make([]any, len(tables[kind].columns))
	return s.eachRow(ctx, q, query, args, func(rows *sql.Rows) error {
		record := kind.New()
		columns = columns[:0]
		record.Fields(&columns)
		for i := range columns {
			targets[i] = &columns[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		return visit(record)
	})
}

// valuesOf returns a record's row.
func valuesOf(record feed.Record) []any {
	columns := columnsOf(record)
	values := make([]any, len(columns))
	for i := range columns {
		values[i] = columns[i].value()
	}
	return values
}
