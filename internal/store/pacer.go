package store

import "context"

const (
	// ShortSteps is how many steps work may take before it counts as long.
	ShortSteps = 100
	// stepsPerTransaction is the most steps of long work that share one. The pages that they change must fit longWork's cache.
	stepsPerTransaction = 4
)

// A tuning sizes SQLite's write-ahead log, and the writer's page cache.
type tuning struct {
	// walPages is the log's length at which a checkpoint is due. A page has 4 KiB.
	walPages int64
	// walBytes is the size at which its file is kept for reuse.
	walBytes int64
	cacheKiB int64
}

var (
	usualWork = tuning{walPages: 4000, walBytes: 64 << 20, cacheKiB: 24_000}
	longWork  = tuning{walPages: 50_000, walBytes: 256 << 20, cacheKiB: 64_000}
)

// A Pacer spaces out work that takes step after step. Most such work is soon over, and commits each step so that others hardly wait.
//
// SQLite writes a whole page for each row that a transaction changes, and again at the next checkpoint, unless rows share pages.
// The more rows the work covers, the fewer do. So long work puts several steps in a transaction, and makes rarer checkpoints,
// for the price of longer waits and more memory and disk. PostgreSQL needs none of this.
type Pacer struct {
	store *Store
	steps int
}

// NewPacer returns a Pacer for one goroutine, which must End it.
func (s *Store) NewPacer() *Pacer { return &Pacer{store: s} }

func (p *Pacer) isLong() bool { return p.steps >= ShortSteps && p.store.checkpointer != nil }

// Repeat returns the change for the next Write. In long work it repeats step for a turn, unless that
// changes nothing. A step that returns an error leaves the earlier ones standing, unless SQL refused something.
func (p *Pacer) Repeat(step func(*Tx) error) func(*Tx) error {
	if !p.isLong() {
		return step
	}
	asked := p.store.now() // the wait for another process's turn counts, or a writer could wait for both
	return func(tx *Tx) error {
		for range stepsPerTransaction {
			if err := step(tx); err != nil || len(tx.order) == 0 || tx.guessed != nil {
				return err // an attempt that guessed is discarded, and the Write runs it again
			}
			tx.accept()
			tx.group.flush()
			*tx = Tx{group: tx.group} // it guesses no more, so the Write cannot run an accepted step again
			if p.store.now().Sub(asked) >= sharing.turn {
				break
			}
		}
		return nil
	}
}

// Pause comes after each Write. It lets other writers in, and waits for any checkpoint that is due.
func (p *Pacer) Pause(ctx context.Context) error {
	p.store.rest(ctx)
	p.steps++
	if p.isLong() && p.steps == ShortSteps {
		return p.store.tune(ctx, &longWork)
	}
	return nil
}

// End gives back what long work took. The store logs any failure.
func (p *Pacer) End(ctx context.Context) {
	if p.isLong() {
		_ = p.store.tune(context.WithoutCancel(ctx), &usualWork)
		p.store.checkpointer.catchUp(ctx)
	}
}

func (s *Store) tune(ctx context.Context, t *tuning) error {
	s.checkpointer.tuning.Store(t)
	return s.setPragma(ctx, "cache_size", -t.cacheKiB)
}
