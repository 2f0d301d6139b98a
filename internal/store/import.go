package store

import (
	"context"
	"time"

	"zfeed/internal/feed"
)

// Import runs a large change in a transaction of its own, and logs only which lists it changed.
// Caches then start afresh, and so do the subscriptions to those lists. Walks go on.
func (s *Store) Import(ctx context.Context, change func(*Tx) error) error {
	return s.runWhole(ctx, bulk, change)
}

func (s *Store) runWhole(ctx context.Context, mode mode, change func(*Tx) error) error {
	return s.transact(ctx, mode, func(g *group) error { return (&Tx{group: g}).attempt(change) })
}

// maxLoggedImport is the most rows that an import may have for its changes to be logged one by one.
const maxLoggedImport = 5000

// A pace is how a long import divides its work.
type pace struct {
	// rows is the size of a step.
	rows int
	// A transaction takes steps for a turn. In the pause after it, a process that waits gets in.
	turn, pause time.Duration
	// backlogBytes is how much a transaction may put off from one step to the next.
	backlogBytes int
	// heldRows is how many users and tags it may keep unwritten. Step after step adds to their counts.
	heldRows int
}

var (
	// opening commits after one step, so that a database that cannot be written fails early.
	opening = pace{rows: 500, pause: sharing.pause}
	// sharing keeps other writers' waits under a second.
	sharing = pace{rows: 500, turn: 250 * time.Millisecond, pause: 8 * time.Millisecond}
	// alone is for when nobody can be waiting to write. A commit writes whole pages, and new
	// rows join lists all over the indexes, so the fewer the commits, the less is written.
	alone = pace{rows: 2000, turn: 5 * time.Second, pause: 20 * time.Millisecond, backlogBytes: 24 << 20, heldRows: 30_000}
)

// A Step makes the next part of an import, from up to so many rows of its source, and reports whether more remain.
type Step func(tx *Tx, rows int) (more bool, err error)

// ImportInSteps imports so many rows, and commits between steps. A few rows make ordinary commits, and many make
// those of Import. It makes way for other Stores' writes, but not for this one's. It calls report after steps,
// whenever that can keep no writer waiting.
func (s *Store) ImportInSteps(ctx context.Context, rows int, step Step, report func()) error {
	p, mode := opening, whole
	if rows > maxLoggedImport {
		mode = bulk
	}
	more, err := s.takeTurn(ctx, mode, p, step)
	for err == nil {
		if report(); !more {
			break
		}
		time.Sleep(p.pause)
		err = s.folderLock.whetherAlone(ctx, func(isAlone bool) (err error) {
			next := step
			if p = sharing; isAlone {
				p, next = alone, func(tx *Tx, rows int) (bool, error) {
					defer report()
					return step(tx, rows)
				}
			}
			more, err = s.takeTurn(ctx, mode, p, next)
			return err
		})
	}
	if err == nil && mode == bulk {
		_ = s.mergeWords(ctx, rows) // a failure is logged, and costs only speed
	}
	return err
}

func (s *Store) takeTurn(ctx context.Context, mode mode, p pace, step Step) (more bool, err error) {
	asked, gaveWay := time.Now(), false
	err = s.runWhole(ctx, mode, func(tx *Tx) (err error) {
		// SQLite has no queue for its lock. A long wait was for another import, whose pause is meant for a server.
		if gaveWay = s.folderLock != nil && time.Since(asked) > sharing.turn/2; gaveWay {
			return nil
		}
		for g, start := tx.group, time.Now(); ; {
			if more, err = step(tx, p.rows); err != nil {
				return err
			}
			g.endStep(p)
			tx.cost = 0
			if !more || g.err != nil || time.Since(start) >= p.turn {
				return nil
			}
		}
	})
	if err == nil {
		s.checkpointer.catchUp(ctx)
	}
	return more || gaveWay, err
}

// endStep writes a step's changes and forgets its records, but for what the pace lets wait.
func (g *group) endStep(p pace) {
	isHeld := func(r *row) bool {
		return (r.ref.Kind == feed.KindUser || r.ref.Kind == feed.KindTag) && r.stored != nil
	}
	var held, others []*row
	for _, r := range g.dirty {
		if isHeld(r) {
			held = append(held, r)
		} else {
			others = append(others, r)
		}
	}
	if len(held) > p.heldRows {
		held, others = nil, g.dirty
	}
	g.dirty = others
	g.flush()
	g.trim()
	clear(g.rows)
	for _, r := range held {
		g.rows[r.ref] = r
	}
	g.dirty = held
	if g.backlog.bytes > p.backlogBytes {
		g.saveBacklog()
	}
}
