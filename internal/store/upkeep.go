package store

import (
	"context"
	"database/sql"
	"time"

	"zfeed/internal/feed"
)

const (
	// These bound one transaction of upkeep, so that writers never wait long behind it.
	commitsPerPrune = 100
	rowsPerPrune    = 2000
	// SQLite reads all of a commit to drop it, and an import's may hold megabytes.
	bytesPerPrune = 8 << 20
)

// PruneLog drops the commits logged before a time, and what only they needed.
func (s *Store) PruneLog(ctx context.Context, before feed.Time) error {
	for {
		var through int64
		err := s.eachRow(ctx, s.readers, `SELECT coalesce(max(position), 0) FROM (
				SELECT position, logged_at, `+bytesBefore+` FROM changes WHERE position < (SELECT min(position) FROM changes) + $2
			) oldest WHERE logged_at < $1 AND bytes_before < $3`,
			[]any{int64(before), commitsPerPrune, bytesPerPrune}, func(rows *sql.Rows) error { return rows.Scan(&through) })
		if err != nil || through == 0 {
			return err
		}
		if err := s.transact(ctx, whole, func(g *group) error { return g.prune(through) }); err != nil {
			return err
		}
		s.rest(ctx)
	}
}

// prune drops some of what the commits through a position left behind, or the commits themselves once nothing is.
func (g *group) prune(through int64) error {
	g.horizon = max(g.horizon, through)
	dropped := 0
	count := func(*sql.Rows) error {
		dropped++
		return nil
	}
	g.query(`DELETE FROM past_entries WHERE (replaced_at, list, member) IN
		(SELECT replaced_at, list, member FROM past_entries WHERE replaced_at <= $1 ORDER BY replaced_at LIMIT $2) RETURNING 1`,
		[]any{through, rowsPerPrune}, count)
	g.query(`DELETE FROM lists WHERE name IN (SELECT name FROM lists WHERE size = 0 AND version <= $1 LIMIT $2) RETURNING 1`,
		[]any{through, rowsPerPrune}, count)
	if dropped < rowsPerPrune {
		g.exec(`DELETE FROM retags WHERE position <= $1`, through)
		g.exec(`DELETE FROM changes WHERE position <= $1`, through)
	}
	return g.err
}

// GiveWay pauses between the transactions of long work. SQLite has no queue for its lock, so another process could otherwise wait to the end.
func GiveWay() { time.Sleep(sharing.pause) }

// rest gives way, and waits for any checkpoint that is due. It is for work of any length.
func (s *Store) rest(ctx context.Context) {
	GiveWay()
	s.checkpointer.catchUp(ctx)
}

// ageColumns holds the indexed time of each kind of record that expires.
var ageColumns = map[feed.Kind]string{feed.KindWatchEntry: "watched_at", feed.KindReceipt: "created_at"}

func selectOlder(kind feed.Kind) string {
	return `SELECT key FROM ` + tables[kind].name + ` WHERE ` + ageColumns[kind] + ` < $1 LIMIT $2`
}

// Older returns the keys of up to limit watch entries or receipts from before a time.
func (tx *Tx) Older(kind feed.Kind, before feed.Time, limit int) []string {
	return tx.search(selectOlder(kind), int64(before), limit)
}

// Expire deletes the watch entries or receipts from before a time.
func (s *Store) Expire(ctx context.Context, kind feed.Kind, before feed.Time) error {
	for {
		expired, err := s.texts(ctx, s.readers, selectOlder(kind), int64(before), 1)
		if err != nil || len(expired) == 0 {
			return err
		}
		err = s.Write(ctx, func(tx *Tx) error {
			tx.DeleteAll(kind, tx.Older(kind, before, tx.Room()))
			return nil
		})
		if err != nil {
			return err
		}
		s.rest(ctx)
	}
}
