package store

import (
	"context"
	"database/sql"
	"time"
)

// ReadFor runs one statement that lasts so long, whatever the machine's speed.
func (s *Store) ReadFor(ctx context.Context, length time.Duration) error {
	return s.eachRow(ctx, s.readers, `SELECT database_id FROM state`, nil, func(*sql.Rows) error {
		time.Sleep(length)
		return nil
	})
}
