package store

import (
	"context"
	"database/sql"
	"encoding/json"

	"zfeed/internal/feed"
)

// LastChanges returns the log positions at which some lists last changed, lowest
// first, and the horizon after which the log is whole. It leaves out positions before that.
func (s *Store) LastChanges(ctx context.Context, lists []feed.List) (positions []int64, horizon int64, err error) {
	query := `SELECT DISTINCT s.horizon, coalesce(l.version, 0) FROM state s
		LEFT JOIN lists l ON l.name ` + s.dialect.inTextSet("$1") + ` AND l.version > s.horizon ORDER BY 2`
	err = s.eachRow(ctx, s.readers, query, []any{s.dialect.textSetArg(listNames(lists))}, func(rows *sql.Rows) error {
		var position int64
		err := rows.Scan(&horizon, &position)
		if position != 0 {
			positions = append(positions, position)
		}
		return err
	})
	return positions, horizon, err
}

// Commit returns the commit at a position, or nil if the log no longer has it.
func (s *Store) Commit(ctx context.Context, position int64) (commit *feed.Commit, err error) {
	err = s.eachRow(ctx, s.readers, `SELECT stamp, body FROM changes WHERE position = $1`, []any{position}, func(rows *sql.Rows) error {
		var body sql.RawBytes
		commit = &feed.Commit{Position: position}
		if err := rows.Scan(&commit.Stamp, &body); err != nil {
			return err
		}
		return json.Unmarshal(body, commit)
	})
	return commit, err
}
