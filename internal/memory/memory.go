// Package memory keeps records and lists in process, within a size, and true as
// of the last commit that it was given. It does no I/O.
package memory

import (
	"sync"

	"zfeed/internal/feed"
)

// Memory is safe for concurrent use. Each read names the least log position that
// its caller accepts, and finds nothing while the Memory is behind that.
type Memory struct {
	mu       sync.RWMutex
	position int64
	limit    int
	// arena holds the records, and the lists of one run.
	arena *arena
	// long holds the other lists, which take longBytes together.
	long      map[key]*list
	longBytes int
	// journals hold the latest moves, the older first.
	journals [2]journal
}

// New returns a Memory of about so many bytes at most. With none, it keeps nothing.
func New(bytes int) *Memory {
	return &Memory{limit: bytes, arena: newArena(), long: map[key]*list{}}
}

// Enabled reports whether anything can be kept.
func (m *Memory) Enabled() bool { return m.limit > 0 }

// Bytes estimates the memory in use.
func (m *Memory) Bytes() int {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.arena.bytes() + m.longBytes + m.journalBytes()
}

// Position is that of the last commit applied.
func (m *Memory) Position() int64 {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.position
}

// Apply brings what is kept up to the next commit.
func (m *Memory) Apply(commit *feed.Commit) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.noteMoves(commit)
	m.position = commit.Position
	if commit.Reset {
		m.reset(commit)
		return
	}
	var buffer []byte
	for i, ref := range commit.Records {
		k := recordKey(ref)
		if commit.Saved == nil || commit.Saved[i] == nil {
			m.arena.remove(k)
		} else if m.arena.peek(k) != "" {
			buffer = feed.Encode(buffer[:0], commit.Saved[i])
			m.arena.set(k, string(buffer))
		}
	}
	for i := range commit.Lists {
		m.applyToLists(&commit.Lists[i], commit.Position)
	}
	m.shrink()
}

// reset spares the long lists that a bulk commit did not touch, since they are slow to read again.
func (m *Memory) reset(commit *feed.Commit) {
	m.arena = newArena()
	if !commit.Bulk {
		m.long, m.longBytes = map[key]*list{}, 0
	}
	for _, change := range commit.Lists {
		for _, sort := range change.List.Traits().Sorts {
			m.dropLong(listKey(change.List, sort))
		}
	}
}

func (m *Memory) shrink() {
	m.evictLong(m.longLimit()+m.limit/16, 0)
	m.arena.shrink(m.limit - m.longBytes - m.journalBytes())
}

func recordKey(ref feed.Ref) key { return key{byte(ref.Kind), ref.Key} }

// Records fills in the records that are kept, and counts them. Their strings share this memory.
func (m *Memory) Records(refs []feed.Ref, records []feed.Record, position int64, loan *feed.Loan) (found int) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if m.position < position {
		return 0
	}
	var keys [batchSize]key
	var values [batchSize]string
	for start := 0; start < len(refs); start += batchSize {
		batch := refs[start:min(start+batchSize, len(refs))]
		for i, ref := range batch {
			keys[i] = recordKey(ref)
		}
		m.arena.get(keys[:len(batch)], values[:], segmentBytes)
		found += feed.DecodeAll(batch, values[:], records[start:], loan)
	}
	return found
}

// KeepRecords adds encoded records, which must be true as of the last commit applied.
func (m *Memory) KeepRecords(refs []feed.Ref, encoded []string) {
	if !m.Enabled() || len(refs) == 0 {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for i, ref := range refs {
		m.arena.set(recordKey(ref), encoded[i])
	}
	m.shrink()
}
