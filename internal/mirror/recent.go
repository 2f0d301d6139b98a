package mirror

import (
	"slices"
	"sync"
	"sync/atomic"

	"zfeed/internal/feed"
	"zfeed/internal/memory"
)

// keptCommits covers the time that a read of SQL or a fill can take. A job's commits are
// slower and far larger than most, so fewer of them are kept: as many as hold keptRecords.
const keptCommits, keptRecords = 256, 25_000

// recent holds the latest commits, and the records and lists that are true as of the last of them.
// The commits tell whether something read a moment ago has changed since.
type recent struct {
	mu sync.RWMutex
	// commits follow base, and none is a reset.
	base    feed.Mark
	commits []*feed.Commit
	// records counts those that the commits changed.
	records int
	// position is the head's, stored once the records that it changed are gone.
	position atomic.Int64
	memory   *memory.Memory
}

func (r *recent) head() feed.Mark {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if len(r.commits) == 0 {
		return r.base
	}
	return r.commits[len(r.commits)-1].Mark
}

func (r *recent) add(commit *feed.Commit) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if commit.Reset {
		r.base, r.commits, r.records = commit.Mark, nil, 0
	} else {
		r.commits, r.records = append(r.commits, commit), r.records+len(commit.Records)
		r.dropOldest()
	}
	r.memory.Apply(commit)
	commit.Saved = nil
	r.position.Store(commit.Position)
}

func (r *recent) dropOldest() {
	tooLarge := r.records > keptRecords
	for len(r.commits) > keptCommits || len(r.commits) > 1 && r.records > keptRecords {
		oldest := r.commits[0]
		r.base, r.commits, r.records = oldest.Mark, r.commits[1:], r.records-len(oldest.Records)
	}
	if tooLarge {
		// The copy lets go of the dropped commits. Their slots cannot be cleared, since callers of after may hold them.
		r.commits = slices.Clone(r.commits)
	}
}

// after returns the commits that follow a mark, if it is a recent one of this log.
func (r *recent) after(mark feed.Mark) ([]*feed.Commit, bool) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	commits, known := r.since(mark.Position)
	if known && len(commits) < len(r.commits) {
		return commits, r.commits[len(r.commits)-len(commits)-1].Mark == mark
	}
	return commits, known && r.base == mark
}

func (r *recent) since(position int64) ([]*feed.Commit, bool) {
	skip := position - r.base.Position
	if skip < 0 || skip > int64(len(r.commits)) {
		return nil, false
	}
	return r.commits[skip:], true
}

// listTrueThrough returns the latest position at which a list read at position is known to be the same.
func (r *recent) listTrueThrough(list feed.List, position int64) int64 {
	r.mu.RLock()
	defer r.mu.RUnlock()
	commits, _ := r.since(position)
	for _, commit := range commits {
		if slices.ContainsFunc(commit.Lists, func(change feed.ListChange) bool { return change.List == list }) {
			break
		}
		position = commit.Position
	}
	return position
}

// unchanged returns those of the values whose records, read at position or later, have not changed since.
// It leaves out zero values. The caller holds the lock.
func unchanged[V comparable](r *recent, refs []feed.Ref, values []V, position int64) ([]feed.Ref, []V) {
	commits, known := r.since(position)
	if !known {
		return nil, nil
	}
	changed := map[feed.Ref]bool{}
	for _, commit := range commits {
		for _, ref := range commit.Records {
			changed[ref] = true
		}
	}
	keptRefs, kept := make([]feed.Ref, 0, len(refs)), make([]V, 0, len(refs))
	for i, ref := range refs {
		if values[i] != *new(V) && !changed[ref] {
			keptRefs, kept = append(keptRefs, ref), append(kept, values[i])
		}
	}
	return keptRefs, kept
}

// stillTrue returns those of the records read at position or later that are true as of the position returned.
func (r *recent) stillTrue(refs []feed.Ref, records []feed.Record, position int64) ([]feed.Record, int64) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	_, records = unchanged(r, refs, records, position)
	return records, r.position.Load()
}

// keep remembers encoded records that were read at position or later.
func (r *recent) keep(refs []feed.Ref, encoded []string, position int64) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	r.memory.KeepRecords(unchanged(r, refs, encoded, position))
}

// keepPiece remembers a piece of a list that was read at position, unless that is yet to be read.
func (r *recent) keepPiece(piece memory.Piece, position int64) bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	commits, known := r.since(position)
	return known && r.memory.KeepPiece(piece, commits)
}
