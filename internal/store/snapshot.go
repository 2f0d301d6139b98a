package store

import (
	"context"
	"database/sql"

	"zfeed/internal/feed"
)

// Snapshot reads the database as it stood at one moment, while writes go on.
type Snapshot struct {
	store *Store
	ctx   context.Context
	sql   *sql.Tx
}

// Snapshot calls read with a snapshot that lasts until it returns.
func (s *Store) Snapshot(ctx context.Context, read func(*Snapshot) error) error {
	tx, err := s.dialect.snapshot(ctx, s.readers)
	if err != nil {
		return s.translate(ctx, err)
	}
	defer tx.Rollback()
	// The first read fixes the moment.
	if _, err := s.texts(ctx, tx, `SELECT database_id FROM state`); err != nil {
		return err
	}
	return read(&Snapshot{s, ctx, tx})
}

// Each visits every record of a kind, in key order. It reads a page at a time,
// so visit may use the snapshot too.
func (s *Snapshot) Each(kind feed.Kind, visit func(feed.Record) error) error {
	t := tables[kind]
	query := `SELECT ` + t.selected + ` FROM ` + t.name + ` t WHERE t.key > $1 ORDER BY t.key LIMIT 500`
	for after := ""; ; {
		var page []feed.Record
		err := s.store.eachRecord(s.ctx, s.sql, kind, query, []any{after}, func(record feed.Record) error {
			page = append(page, record)
			return nil
		})
		if err != nil || len(page) == 0 {
			return err
		}
		after = page[len(page)-1].ID().Key
		for _, record := range page {
			if err := visit(record); err != nil {
				return err
			}
		}
	}
}

// Records is Store.Records within the snapshot.
func (s *Snapshot) Records(refs []feed.Ref) ([]feed.Record, error) {
	return s.store.records(s.ctx, s.sql, refs)
}
