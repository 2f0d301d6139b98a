package store

import (
	"context"
	"database/sql"

	"zfeed/internal/feed"
)

// upkeepBatch bounds one transaction of upkeep, so that writers never wait long behind it.
const upkeepBatch = 500

// PruneLog drops the commits logged before a time, and what only they needed.
func (s *Store) PruneLog(ctx context.Context, before feed.Time) error {
	for {
		var through int64
		err := s.eachRow(ctx, s.readers, `SELECT coalesce(max(position), 0)
			FROM (SELECT position, logged_at FROM changes ORDER BY position LIMIT $2) oldest WHERE logged_at < $1`,
			[]any{int64(before), upkeepBatch}, func(rows *sql.Rows) error { return rows.Scan(&through) })
		if err != nil || through == 0 {
			return err
		}
		err = s.transact(ctx, false, func(g *group) error {
			g.horizon = max(g.horizon, through)
			g.exec(`DELETE FROM changes WHERE position <= $1`, through)
			g.exec(`DELETE FROM past_entries WHERE replaced_at <= $1`, through)
			g.exec(`DELETE FROM lists WHERE size = 0 AND version <= $1`, through)
			return nil
		})
		if err != nil {
			return err
		}
	}
}

// ageColumns holds the indexed time of each kind of record that expires.
var ageColumns = map[feed.Kind]string{feed.KindWatchEntry: "watched_at", feed.KindReceipt: "created_at"}

// Expire deletes the watch entries or receipts from before a time.
func (s *Store) Expire(ctx context.Context, kind feed.Kind, before feed.Time) error {
	query := `SELECT key FROM ` + tables[kind].name + ` WHERE ` + ageColumns[kind] + ` < $1 LIMIT $2`
	for {
		if expired, err := s.texts(ctx, s.readers, query, int64(before), 1); err != nil || len(expired) == 0 {
			return err
		}
		err := s.Write(ctx, func(tx *Tx) error {
			tx.DeleteAll(kind, tx.search(query, int64(before), upkeepBatch))
			return nil
		})
		if err != nil {
			return err
		}
	}
}

// SetVoteWeight sets the seconds that a vote is worth, for every server on this
// database, and ranks stored posts again if that changes it.
func (s *Store) SetVoteWeight(ctx context.Context, seconds int) error {
	var stored int
	err := s.eachRow(ctx, s.readers, `SELECT vote_weight FROM state`, nil, func(rows *sql.Rows) error { return rows.Scan(&stored) })
	if err != nil || stored == seconds {
		return err
	}
	return s.transact(ctx, true, func(g *group) error {
		g.voteWeight = seconds
		position := g.nextCommit().Position
		g.exec(`UPDATE entries SET heat_score = `+heatSQL("time_score", "vote_score", "$1")+`, since = $2 WHERE heat_score IS NOT NULL`, seconds, position)
		g.exec(`UPDATE lists SET version = $1 WHERE name IN (SELECT list FROM entries WHERE heat_score IS NOT NULL)`, position)
		return nil
	})
}

// heatSQL is the heat of feed.Listing.Scores, for ranking many rows in place.
func heatSQL(time, votes, weight string) string {
	heat := `(` + time + ` / 1000 + ` + votes + ` * ` + weight + ` * 1000)`
	const limit = `9007199254740991`
	return `CASE WHEN ` + heat + ` > ` + limit + ` THEN ` + limit + ` WHEN ` + heat + ` < -` + limit + ` THEN -` + limit + ` ELSE ` + heat + ` END`
}
