// Package spool holds checked rows on disk until they are written, so that a
// source is read once and memory does not grow with it.
package spool

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	_ "modernc.org/sqlite" // registers the driver
)

// A database without a name is a private temporary file, which SQLite removes
// even if the process is killed. It lives as long as its one connection.
const schema = `
PRAGMA journal_mode = OFF;
PRAGMA cache_size = -16384;
CREATE TABLE item (
	id INTEGER PRIMARY KEY, shelf INTEGER, key TEXT, line INTEGER, priority INTEGER, is_new INTEGER,
	thread TEXT, parent TEXT, data BLOB);
CREATE UNIQUE INDEX item_key ON item (shelf, key);
CREATE INDEX item_parent ON item (shelf, parent) WHERE parent <> '';
CREATE TABLE queue (position INTEGER PRIMARY KEY, id INTEGER);
BEGIN;`

// Shelf tells apart the sets of items in one spool.
type Shelf int

// Item is one row. Of items with one Key, the last of the highest Priority is kept.
type Item struct {
	Key      string
	Line     int
	Priority int64
	// IsNew is set if the item's record is not yet stored.
	IsNew bool
	// Parent is the key of an item that must come first, or "". Both must have the same Thread.
	Thread, Parent string
	// Data is nil for an item that only links others, and takes its parent's Thread.
	Data []byte
}

// Spool is not safe for concurrent use.
type Spool struct {
	db       *sql.DB
	conn     *sql.Conn
	put, get *sql.Stmt
}

// Open creates an empty spool in the temporary directory.
func Open(ctx context.Context) (*Spool, error) {
	db, err := sql.Open("sqlite", "file:")
	if err != nil {
		return nil, failed(err)
	}
	s := &Spool{db: db}
	if err := s.prepare(ctx); err != nil {
		return nil, errors.Join(failed(err), s.Close())
	}
	return s, nil
}

func (s *Spool) prepare(ctx context.Context) (err error) {
	if s.conn, err = s.db.Conn(ctx); err != nil {
		return err
	}
	if _, err = s.conn.ExecContext(ctx, schema); err != nil {
		return err
	}
	s.put, err = s.conn.PrepareContext(ctx, `
		INSERT INTO item (shelf, key, line, priority, is_new, thread, parent, data) VALUES (?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (shelf, key) DO UPDATE SET line = excluded.line, priority = excluded.priority, thread = excluded.thread,
			parent = excluded.parent, data = excluded.data
		WHERE excluded.priority >= priority`)
	if err != nil {
		return err
	}
	s.get, err = s.conn.PrepareContext(ctx, `SELECT data FROM item WHERE shelf = ? AND key = ?`)
	return err
}

// Close discards the spool.
func (s *Spool) Close() error {
	for _, statement := range []*sql.Stmt{s.put, s.get} {
		if statement != nil {
			_ = statement.Close()
		}
	}
	if s.conn != nil {
		_ = s.conn.Close()
	}
	return s.db.Close()
}

func failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the import's temporary file (in TMPDIR): %w", err)
}

// Put adds an item. Like Get, it takes microseconds, which watching a context would multiply.
func (s *Spool) Put(shelf Shelf, item Item) error {
	var data any
	if item.Data != nil {
		data = item.Data
	}
	_, err := s.put.ExecContext(context.Background(),
		shelf, item.Key, item.Line, item.Priority, item.IsNew, item.Thread, item.Parent, data)
	return failed(err)
}

// Get returns an item's Data, and whether there is such an item.
func (s *Spool) Get(shelf Shelf, key string) (data []byte, found bool, err error) {
	err = s.get.QueryRowContext(context.Background(), shelf, key).Scan(&data)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, false, nil
	}
	return data, err == nil, failed(err)
}

// Span is a shelf's place in the order of writing.
type Span struct {
	first int
	// Items counts what is to be written, and New those with IsNew.
	Items, New int
}

// Order is the order of a shelf's items, but for parents coming first.
type Order bool

// The orders that a shelf can have.
const (
	AsPut Order = false
	ByKey Order = true
)

// Seal ends a shelf and orders it. An item that no chain of parents leads
// to is removed, and given to orphan with whether its parent was put.
func (s *Spool) Seal(ctx context.Context, shelf Shelf, order Order, orphan func(item Item, parentPut bool) error) (Span, error) {
	var span Span
	if err := s.conn.QueryRowContext(ctx, `SELECT coalesce(max(position), 0) + 1 FROM queue`).Scan(&span.first); err != nil {
		return span, failed(err)
	}
	// An item has one parent and a root is reached from none, so each comes once and a cycle never does.
	_, err := s.conn.ExecContext(ctx, `
		WITH RECURSIVE reached (place, id, key, thread, has_data) AS (
			SELECT iif(?2, key, id), id, key, thread, data IS NOT NULL FROM item NOT INDEXED WHERE shelf = ?1 AND parent = ''
			UNION ALL
			SELECT iif(?2, child.key, child.id), child.id, child.key, reached.thread, child.data IS NOT NULL
			FROM reached CROSS JOIN item child INDEXED BY item_parent
			WHERE child.shelf = ?1 AND child.parent = reached.key AND child.parent <> ''
				AND (child.thread = reached.thread OR child.data IS NULL)
			ORDER BY 1)
		INSERT INTO queue (id) SELECT id FROM reached WHERE has_data`, shelf, order == ByKey)
	if err != nil {
		return span, failed(err)
	}
	var put int
	err = s.conn.QueryRowContext(ctx, `
		SELECT count(*), coalesce(sum(is_new), 0), (SELECT count(*) FROM item NOT INDEXED WHERE shelf = ? AND data IS NOT NULL)
		FROM queue JOIN item USING (id) WHERE position >= ?`, shelf, span.first).Scan(&span.Items, &span.New, &put)
	if err != nil || put == span.Items {
		return span, failed(err)
	}
	return span, s.removeOrphans(ctx, shelf, span, orphan)
}

func (s *Spool) removeOrphans(ctx context.Context, shelf Shelf, span Span, orphan func(Item, bool) error) error {
	const unreached = `shelf = ?1 AND data IS NOT NULL AND id NOT IN (SELECT id FROM queue WHERE position >= ?2)`
	rows, err := s.conn.QueryContext(ctx, `
		SELECT line, data, EXISTS (SELECT 1 FROM item WHERE shelf = ?1 AND key = child.parent) AS parent_put
		FROM item child WHERE `+unreached+` ORDER BY parent_put, line`, shelf, span.first)
	if err != nil {
		return failed(err)
	}
	defer rows.Close()
	for rows.Next() {
		var item Item
		var parentPut bool
		if err := rows.Scan(&item.Line, &item.Data, &parentPut); err != nil {
			return failed(err)
		}
		if err := orphan(item, parentPut); err != nil {
			return err
		}
	}
	if err := rows.Err(); err != nil {
		return failed(err)
	}
	_, err = s.conn.ExecContext(ctx, `DELETE FROM item WHERE `+unreached, shelf, span.first)
	return failed(err)
}

// Read returns the Line, IsNew and Data of a span's items from offset on: up to limit,
// and fewer if they reach maxBytes.
func (s *Spool) Read(ctx context.Context, span Span, offset, limit, maxBytes int) ([]Item, error) {
	rows, err := s.conn.QueryContext(ctx, `
		SELECT line, is_new, data FROM queue JOIN item USING (id) WHERE position >= ? AND position < ? ORDER BY position`,
		span.first+offset, span.first+min(offset+limit, span.Items))
	if err != nil {
		return nil, failed(err)
	}
	defer rows.Close()
	var items []Item
	for size := 0; size < maxBytes && rows.Next(); {
		var item Item
		if err := rows.Scan(&item.Line, &item.IsNew, &item.Data); err != nil {
			return nil, failed(err)
		}
		items, size = append(items, item), size+len(item.Data)
	}
	return items, failed(rows.Err())
}
