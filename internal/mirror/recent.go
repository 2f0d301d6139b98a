package mirror

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/VictoriaMetrics/fastcache"

	"zfeed/internal/feed"
)

// keptCommits covers the time that a read of SQL or a fill can take.
const keptCommits = 256

// recent holds the latest commits, and records that are true as of the last of them.
// The commits tell whether something read a moment ago has changed since.
type recent struct {
	mu sync.RWMutex
	// commits follow base, and none is a reset.
	base    feed.Mark
	commits []*feed.Commit
	// position is the head's, stored once the records that it changed are gone.
	position atomic.Int64
	// records lives outside the Go heap, so the collector never scans it. It is nil if disabled.
	records *fastcache.Cache
}

func newRecent(memoryBytes int) *recent {
	r := new(recent)
	if memoryBytes > 0 {
		r.records = fastcache.New(memoryBytes)
	}
	return r
}

func (r *recent) close() {
	if r.records != nil {
		r.records.Reset()
	}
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
		r.base, r.commits = commit.Mark, nil
		r.close()
	} else if r.commits = append(r.commits, commit); len(r.commits) > keptCommits {
		r.base, r.commits = r.commits[0].Mark, r.commits[1:]
	}
	for i := 0; r.records != nil && i < len(commit.Records); i++ {
		r.records.Del(appendKey(make([]byte, 0, 64), commit.Records[i]))
	}
	r.position.Store(commit.Position)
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

// whileTrue calls use for each of the refs, read at position or later, that has
// not changed since. No commit is added meanwhile. It returns the head's position.
func (r *recent) whileTrue(refs []feed.Ref, position int64, use func(index int)) int64 {
	r.mu.RLock()
	defer r.mu.RUnlock()
	commits, known := r.since(position)
	if !known {
		return 0
	}
	var changed map[feed.Ref]bool
	if len(commits) > 0 {
		changed = map[feed.Ref]bool{}
	}
	for _, commit := range commits {
		for _, ref := range commit.Records {
			changed[ref] = true
		}
	}
	for i, ref := range refs {
		if !changed[ref] {
			use(i)
		}
	}
	return r.position.Load()
}

// keep remembers encoded records that were read at position or later. Empty ones are skipped.
func (r *recent) keep(refs []feed.Ref, encoded []string, position int64) {
	if r.records == nil {
		return
	}
	var buffer []byte
	r.whileTrue(refs, position, func(i int) {
		if encoded[i] != "" {
			buffer = appendKey(buffer[:0], refs[i])
			keySize := len(buffer)
			buffer = append(buffer, encoded[i]...)
			r.records.Set(buffer[:keySize], buffer[keySize:])
		}
	})
}

var scratch = sync.Pool{New: func() any { return new([]byte) }}

// recall fills in the records that are kept, if all commits through position have been followed.
func (r *recent) recall(refs []feed.Ref, records []feed.Record, position int64) (found int) {
	if r.records == nil || r.position.Load() < position {
		return 0
	}
	pooled := scratch.Get().(*[]byte)
	defer scratch.Put(pooled)
	buffer, ends := (*pooled)[:0], make([]int, 0, 64)
	for _, ref := range refs {
		buffer = r.records.Get(buffer, appendKey(make([]byte, 0, 64), ref))
		ends = append(ends, len(buffer))
	}
	if cap(buffer) <= 1<<20 {
		*pooled = buffer
	}
	// One string backs all their fields.
	all, start := string(buffer), 0
	var decoder feed.Decoder
	for i, end := range ends {
		if end > start {
			records[i], _ = decoder.Decode(refs[i].Kind, all[start:end]) // decoded once already, before it was kept
			found++
		}
		start = end
	}
	return found
}

func appendKey(dst []byte, ref feed.Ref) []byte {
	return append(append(dst, byte(ref.Kind)), ref.Key...)
}
