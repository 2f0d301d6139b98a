package memory

import (
	"encoding/binary"
	"strings"

	"zfeed/internal/feed"
)

const (
	// segmentBytes is the most that an offset of 16 bits can reach.
	segmentBytes = 1<<16 - 1
	// An item is its size in two bytes, its space in one, and its value.
	itemHeader = 3
	// batchSize is how many reads of main memory are started before the first is needed.
	batchSize = 32
)

// A key names a value. Its space is a record's kind, or a list's sort.
type key struct {
	space byte
	name  string
}

// An arena maps keys to values that begin with their own name, as feed.CutKey reads it.
//
// Values are appended to segments that never change afterwards, so readers can keep pieces of
// them without copying, and values loaded together lie together whatever their keys. Neither
// segments nor the index hold pointers, so the collector has nothing to trace.
//
// The oldest segment is evicted first, less the values that were read since they were put there.
type arena struct {
	index index
	// segments[0] has the number first. The last of them is a view of open.
	segments []string
	first    uint32
	open     strings.Builder
	// liveBytes counts the items that the index still leads to.
	liveBytes int
}

func newArena() *arena { return &arena{index: newIndex()} }

func (a *arena) bytes() int { return len(a.segments)*segmentBytes + a.index.bytes() }

func (a *arena) item(s *slot) string { return a.segments[s.segment-a.first][s.start:s.end] }

func keyOf(item string) key {
	name, _ := feed.CutKey(item[itemHeader:])
	return key{item[itemHeader-1], name}
}

// find returns the slot of a key, or nil.
func (a *arena) find(k key, hash uint32) *slot {
	for s := range a.index.matches(hash) {
		if keyOf(a.item(s)) == k {
			return s
		}
	}
	return nil
}

// peek returns a value, or "", without counting as a use of it.
func (a *arena) peek(k key) string {
	s := a.find(k, a.index.hash(k))
	if s == nil {
		return ""
	}
	return a.item(s)[itemHeader:]
}

// get finds the values of up to batchSize keys, "" where there is none. The caller will read about so many bytes of each.
func (a *arena) get(keys []key, values []string, bytes int) {
	var hashes [batchSize]uint32
	var slots [batchSize]*slot
	for i, k := range keys {
		hashes[i] = a.index.hash(k)
	}
	a.index.prefetch(hashes[:len(keys)])
	for i := range keys {
		slots[i] = a.index.firstMatch(hashes[i])
	}
	a.prefetch(slots[:len(keys)], bytes)
	for i, k := range keys {
		s := slots[i]
		if s != nil && keyOf(a.item(s)) != k {
			s = a.find(k, hashes[i])
		}
		values[i] = ""
		if s != nil {
			s.markUsed()
			values[i] = a.item(s)[itemHeader:]
		}
	}
}

// prefetch brings the start of items into the processor's cache. Nothing in the loop waits for what it
// reads, so the cache misses overlap. The result only keeps the compiler from leaving the reads out.
//
//go:noinline
func (a *arena) prefetch(slots []*slot, bytes int) (sum byte) {
	const line = 64
	for _, s := range slots {
		if s != nil {
			item := a.item(s)
			last := min(len(item), bytes) - 1
			sum += item[0] + item[min(line, last)] + item[min(2*line, last)] + item[min(3*line, last)] + item[last]
		}
	}
	return sum
}

// set replaces a key's value. One too large for a segment is not kept.
func (a *arena) set(k key, value string) {
	if itemHeader+len(value) > segmentBytes {
		a.remove(k)
		return
	}
	hash := a.index.hash(k)
	s := a.find(k, hash)
	if s == nil {
		s = a.index.add(hash)
	}
	a.liveBytes += itemHeader + len(value) - s.size()
	a.write(s, k.space, value)
}

func (a *arena) write(s *slot, space byte, value string) {
	size := itemHeader + len(value)
	if len(a.segments) == 0 || a.open.Len()+size > segmentBytes {
		a.open.Reset()
		a.open.Grow(segmentBytes)
		a.segments = append(a.segments, "")
	}
	last, start := len(a.segments)-1, a.open.Len()
	a.open.Write([]byte{byte(size), byte(size >> 8), space})
	a.open.WriteString(value)
	a.segments[last] = a.open.String()
	s.segment, s.start, s.end = a.first+uint32(last), uint16(start), uint16(start+size)
}

func (a *arena) remove(k key) {
	s := a.find(k, a.index.hash(k))
	if s != nil {
		a.drop(s)
	}
}

func (a *arena) drop(s *slot) {
	a.liveBytes -= s.size()
	a.index.remove(s)
}

// shrink evicts down to a size. It also compacts an arena that is mostly replaced values,
// a segment at a time, so that a small site does not grow to the limit.
func (a *arena) shrink(limit int) {
	if len(a.segments) > 16 && len(a.segments)*segmentBytes > 3*a.liveBytes {
		a.recycle(func(*slot) bool { return true })
	}
	for len(a.segments) > 1 && a.bytes() > limit {
		// Sparing only half a segment bounds the work, even if everything is in use.
		spare := segmentBytes / 2
		a.recycle(func(s *slot) bool {
			if !s.takeUsed() {
				return false
			}
			spare -= s.size()
			return spare >= 0
		})
	}
}

// recycle frees the oldest segment, and moves to the newest those of its values that are to be kept.
func (a *arena) recycle(keep func(*slot) bool) {
	oldest := a.segments[0]
	for start := 0; start < len(oldest); {
		size := int(binary.LittleEndian.Uint16([]byte(oldest[start : start+2])))
		item := oldest[start : start+size]
		k := keyOf(item)
		s := a.find(k, a.index.hash(k))
		switch {
		case s == nil || s.segment != a.first || int(s.start) != start: // removed or replaced
		case keep(s):
			a.write(s, k.space, item[itemHeader:])
		default:
			a.drop(s)
		}
		start += size
	}
	a.segments[0] = ""
	a.segments = a.segments[1:]
	a.first++
}
