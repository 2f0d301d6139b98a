package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"zfeed/internal/feed"
)

const (
	// maxGroup is the most writes that share a commit.
	maxGroup = 256
	// groupLinger is the most that a commit waits for company, and only under load.
	groupLinger = 4 * time.Millisecond
	// guessingRounds is how often a write is put off to read with others, before it reads alone.
	guessingRounds = 4
	// stallTimeout is how long one statement of a write may take before its connection is given up.
	stallTimeout = 15 * time.Second
)

type write struct {
	ctx    context.Context
	change func(*Tx) error
	err    error
}

// Write runs change in a transaction that concurrent writes may share, and
// returns once that is durable. If change fails, only its own changes are
// dropped. It runs several times, and only the last counts, so it must leave
// nothing behind but its results.
func (s *Store) Write(ctx context.Context, change func(*Tx) error) error {
	w := &write{ctx: ctx, change: change}
	if err := s.writes.Do(ctx, w); err != nil {
		return &feed.Error{Code: feed.Unavailable, Message: "the write was not confirmed in time, and may or may not take effect", Cause: err}
	}
	return w.err
}

func (s *Store) commitGroup(writes []*write) {
	err := s.transact(context.Background(), grouped, func(g *group) error {
		g.run(writes)
		return nil
	})
	switch {
	case err == nil:
	case len(writes) > 1 && feed.CodeOf(err) != feed.Unavailable:
		// SQL refused something and rolled back. Find whose it was.
		for i := range writes {
			s.commitGroup(writes[i : i+1])
		}
	default:
		for _, w := range writes {
			w.err = err
		}
	}
}

// run carries out writes so that they read together. A write that asks for a
// record not yet read is told that there is none, and runs on to show what else
// it wants; it is then discarded, and tried again once all those are read.
func (g *group) run(writes []*write) {
	for round := 0; len(writes) > 0; round++ {
		var again []*write
		var wanted []feed.Ref
		for _, w := range writes {
			tx := &Tx{group: g, guessing: round < guessingRounds}
			if again != nil { // writes take effect in the order they came
				tx.guessed = []feed.Ref{}
			}
			if w.err = w.ctx.Err(); w.err == nil {
				w.err = tx.attempt(w.change)
			}
			if tx.guessed != nil {
				again, wanted = append(again, w), append(wanted, tx.guessed...)
			}
		}
		g.load(wanted)
		writes = again
	}
}

// attempt keeps a write's changes only if it succeeds, and guessed nothing.
func (tx *Tx) attempt(change func(*Tx) error) (err error) {
	defer func() {
		if panicked := recover(); panicked != nil {
			err = fmt.Errorf("panic in a write: %v\n%s", panicked, debug.Stack())
		}
	}()
	if err = change(tx); err == nil && tx.guessed == nil {
		tx.accept()
	}
	return err
}

// A mode is what a transaction holds.
type mode int

const (
	// grouped holds the writes that were waiting. Each may fail alone.
	grouped mode = iota
	// whole holds one change, which fails as a whole.
	whole
	// bulk is whole, and logs only which lists it changed.
	bulk
)

// A group is one SQL transaction that holds the log's lock.
type group struct {
	store *Store
	ctx   context.Context
	sql   *sql.Tx
	mode  mode
	stall *time.Timer
	// err is the first SQL error. Nothing is read or written after it.
	err error

	state
	commits []*feed.Commit
	// logged finds each list in a bulk commit.
	logged map[feed.List]int
	// backfilling is set once a record is relisted.
	backfilling bool

	rows  map[feed.Ref]*row
	dirty []*row
	// overfull holds how many entries each capped list must lose.
	overfull map[feed.List]int
	backlog  backlog
}

func (s *Store) transact(ctx context.Context, mode mode, run func(*group) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() { cancel(feed.DatabaseDown(errors.New("a write stalled"))) })
	defer stall.Stop()
	tx, err := s.dialect.begin(ctx, s.writer)
	if err != nil {
		return s.translate(ctx, err)
	}
	defer tx.Rollback()

	g := &group{store: s, ctx: ctx, sql: tx, mode: mode, stall: stall, rows: map[feed.Ref]*row{}, overfull: map[feed.List]int{}}
	g.query(selectState+s.dialect.forUpdate, nil, g.state.scan)
	before := g.state
	if err := run(g); err != nil && g.err == nil {
		return err
	}
	g.flush()
	g.trim()
	g.saveBacklog()
	g.saveLog()
	if g.state != before {
		g.saveState()
	}
	if g.err != nil {
		return g.err
	}
	if err := tx.Commit(); err != nil {
		return s.commitFailed(ctx, err)
	}
	s.checkpointer.wake()
	if len(g.commits) > 0 {
		s.health.noteWrite()
	}
	s.onCommit(g.head, g.commits)
	return nil
}

// proceed reports whether another statement may run, and gives it its time. A bulk transaction has only its caller's deadline.
func (g *group) proceed() bool {
	if g.mode == bulk {
		g.stall.Stop()
	} else {
		g.stall.Reset(stallTimeout)
	}
	return g.err == nil
}

func (g *group) query(query string, args []any, visit func(*sql.Rows) error) {
	if g.proceed() {
		g.err = g.store.eachRow(g.ctx, g.sql, query, args, visit)
	}
}

func (g *group) exec(statement string, args ...any) {
	if g.proceed() {
		_, err := g.sql.ExecContext(g.ctx, statement, args...)
		g.err = g.store.translate(g.ctx, err)
	}
}

// execRows runs a statement built around the dialect's rowSource.
func (g *group) execRows(rows [][]any, statement func(*dialect) string) {
	if len(rows) > 0 && g.proceed() {
		g.err = g.store.translate(g.ctx, g.store.dialect.execRows(g.ctx, g.sql, statement(g.store.dialect), rows))
	}
}

// insertRows adds rows to a target, which is a table and perhaps its columns. onConflict may be a clause that does nothing.
func (g *group) insertRows(target string, types []string, rows [][]any, onConflict string) {
	if insert := g.store.dialect.insertRows; insert == nil {
		g.execRows(rows, func(d *dialect) string { return `INSERT INTO ` + target + ` ` + d.rowSource(types) + onConflict })
	} else if len(rows) > 0 && g.proceed() {
		g.err = g.store.translate(g.ctx, insert(g.ctx, g.sql, target, rows, onConflict))
	}
}
