package store

import "context"

const (
	// shortSteps is how many steps work may take before it counts as long.
	shortSteps = 100
	// stepsPerCommit is the most steps of long work that share a commit. The pages that they change must fit longWork's cache.
	stepsPerCommit = 4
)

// A Haul paces work that takes step after step. Most such work is soon over, and commits each step so that others hardly wait.
//
// SQLite writes a whole page for each row that a commit changes, and again at the next checkpoint, unless rows share pages.
// The more rows the work covers, the fewer do. So work that goes on for long puts several steps in a commit, and makes rarer
// checkpoints, for the price of longer waits and more memory and disk. PostgreSQL needs none of this.
type Haul struct {
	store *Store
	steps int
	// isLong is set while the writer has longWork's tuning.
	isLong bool
}

// StartHaul returns a Haul for one goroutine, which must End it.
func (s *Store) StartHaul() *Haul { return &Haul{store: s} }

// Stretch returns the change for the next Write. In long work it repeats step for a turn, unless that
// changes nothing. A step that fails leaves the earlier ones standing.
func (h *Haul) Stretch(step func(*Tx) error) func(*Tx) error {
	if !h.isLong {
		return step
	}
	asked := h.store.now() // the wait for another process's turn counts, or a writer could wait for both
	return func(tx *Tx) error {
		for range stepsPerCommit {
			if err := step(tx); err != nil || len(tx.order) == 0 || tx.guessed != nil {
				return err
			}
			tx.accept()
			*tx = Tx{group: tx.group}
			if tx.group.flush(); h.store.now().Sub(asked) >= sharing.turn {
				break
			}
		}
		return nil
	}
}

// Pause comes after each Write. It lets other writers in, who do not wait for the checkpoints that it makes.
func (h *Haul) Pause(ctx context.Context) error {
	GiveWay()
	if h.isLong {
		return h.store.checkpointAt(ctx, longWALPages)
	}
	if h.steps++; h.steps < shortSteps || h.store.checkpointer == nil {
		return nil
	}
	h.isLong = true
	return h.store.tuneWriter(ctx, longWork)
}

// End gives back what long work took. A failure is logged, and costs only speed.
func (h *Haul) End(ctx context.Context) {
	if h.isLong {
		_ = h.store.checkpointAt(ctx, 0)
		_ = h.store.tuneWriter(context.WithoutCancel(ctx), usualWork)
	}
}
