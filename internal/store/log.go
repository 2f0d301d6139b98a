package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"

	"zfeed/internal/feed"
)

func (g *group) saveLog() {
	rows, now := make([][]any, len(g.commits)), int64(feed.TimeOf(g.store.now()))
	for i, commit := range g.commits {
		body, _ := json.Marshal(commit) // holds nothing that JSON cannot
		rows[i] = []any{commit.Position, commit.Stamp, now, string(body)}
	}
	g.execRows(rows, func(d *dialect) string {
		return `INSERT INTO changes ` + d.rowSource([]string{intColumn, intColumn, intColumn, textColumn})
	})
}

// Tail is the part of the log that follows some mark.
type Tail struct {
	Head    feed.Mark
	Commits []*feed.Commit
	// Broken means that the log cannot lead from that mark to Head: it was
	// pruned or reset since, or the mark is not from this log.
	Broken bool
}

// Head returns the mark of the latest commit. If the database has moved under this Store, it moves the id that it claimed.
func (s *Store) Head(ctx context.Context) (feed.Mark, error) {
	var head feed.Mark
	var isInPlace bool
	err := s.eachRow(ctx, s.logReaders, `SELECT head, head_stamp, location = `+cmp.Or(s.location, "location")+` FROM state`, nil,
		func(rows *sql.Rows) error { return rows.Scan(&head.Position, &head.Stamp, &isInPlace) })
	if err == nil && !isInPlace {
		_ = s.moveID(ctx, s.id, s.location) // a failure is logged, and tried again at the next read
	}
	return head, err
}

// logBytes is the size after which a read of the log takes no further commit.
const logBytes = 256 << 10

// bytesBefore is a column of changes: the size of the commits that a query finds before this one. Neither database
// loads a body to measure it, but SQLite would load every one if the same query named it outside the sum.
const bytesBefore = `coalesce(sum(octet_length(body)) OVER (ORDER BY position ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0) AS bytes_before`

// logQuery reads the commits after $1 and through $2, until they pass $3 bytes.
const logQuery = `SELECT s.head, s.head_stamp, coalesce(c.position, 0), coalesce(c.stamp, 0), c.body
	FROM state s LEFT JOIN changes c ON $1 >= s.horizon AND c.position > $1 AND c.position <= (
		SELECT max(position) FROM (
			SELECT position, ` + bytesBefore + ` FROM changes WHERE position > $1 AND position <= $2
		) sized WHERE bytes_before < $3
	) ORDER BY 3`

// Log returns the head, and the first commits that follow a mark: up to limit of them, and fewer if they are large.
func (s *Store) Log(ctx context.Context, after feed.Mark, limit int) (Tail, error) {
	var tail Tail
	args := []any{after.Position, after.Position + int64(limit), logBytes}
	err := s.eachRow(ctx, s.logReaders, logQuery, args, func(rows *sql.Rows) error {
		commit, body := new(feed.Commit), sql.RawBytes{}
		err := rows.Scan(&tail.Head.Position, &tail.Head.Stamp, &commit.Position, &commit.Stamp, &body)
		if err != nil || commit.Position == 0 {
			return err
		}
		tail.Commits = append(tail.Commits, commit)
		return s.translate(ctx, json.Unmarshal(body, commit))
	})
	if len(tail.Commits) > 0 {
		tail.Broken = tail.Commits[0].Previous() != after
	} else {
		tail.Broken = tail.Head != after
	}
	return tail, err
}

// Alone reports whether this is known to be the only Store that has the database open.
func (s *Store) Alone(ctx context.Context) (alone bool, err error) {
	err = s.folderLock.whetherAlone(ctx, func(isAlone bool) error {
		alone = isAlone
		return nil
	})
	return alone, err
}
