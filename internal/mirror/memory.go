package mirror

import (
	"slices"
	"strings"

	"github.com/maypok86/otter/v2"

	"zfeed/internal/feed"
)

const (
	// maxShelfBytes bounds what adding a record has to copy.
	maxShelfBytes = 96 << 10
	// shelfOverhead and slotOverhead estimate what holding a shelf, and a record on it, takes.
	shelfOverhead, slotOverhead = 256, 12
)

// memory keeps encoded records in process, a shelf per bucket. A page's records
// then lie together, which spares a cache miss or several for each, and the
// collector has few objects to trace.
type memory struct {
	enabled bool
	shelves *otter.Cache[feed.Ref, *shelf]
}

// A shelf is some records of one bucket. It is replaced, never changed, so readers need no lock.
type shelf struct {
	// tails holds the end of each key that the bucket leaves out, and spans where its record lies in data.
	tails []uint16
	spans []span
	data  string
}

type span struct{ start, end uint32 }

func tailOf(ref, bucket feed.Ref) (tail uint16) {
	for _, b := range []byte(ref.Key[len(bucket.Key):]) {
		tail = tail<<8 | uint16(b)
	}
	return tail
}

func newMemory(bytes int) memory {
	return memory{bytes > 0, otter.Must(&otter.Options[feed.Ref, *shelf]{
		MaximumWeight: uint64(max(1, bytes)),
		Weigher: func(bucket feed.Ref, s *shelf) uint32 {
			return uint32(shelfOverhead + len(bucket.Key) + slotOverhead*len(s.tails) + len(s.data)*17/16) // the allocator rounds up
		},
		Executor: func(upkeep func()) { upkeep() },
	})}
}

func (m memory) bytes() int { return int(m.shelves.WeightedSize()) }

// recall fills in the records that are kept. Their strings point into the shelves.
func (m memory) recall(refs []feed.Ref, records []feed.Record) (found int) {
	var decoder feed.Decoder
	var bucket feed.Ref
	var s *shelf
	for i, ref := range refs {
		if ref.Bucket() != bucket {
			bucket = ref.Bucket()
			s, _ = m.shelves.GetIfPresent(bucket)
		}
		if s == nil {
			continue
		}
		if slot := slices.Index(s.tails, tailOf(ref, bucket)); slot >= 0 {
			records[i], _ = decoder.Decode(ref.Kind, s.record(slot)) // it was sound when it was kept
			found++
		}
	}
	return found
}

func (s *shelf) record(slot int) string { return s.data[s.spans[slot].start:s.spans[slot].end] }

// keep adds encoded records with distinct refs.
func (m memory) keep(refs []feed.Ref, encoded []string) {
	if !m.enabled {
		return
	}
	buckets, indexes := feed.GroupByBucket(refs)
	for b, bucket := range buckets {
		tails, records := make([]uint16, len(indexes[b])), make([]string, len(indexes[b]))
		for n, i := range indexes[b] {
			tails[n], records[n] = tailOf(refs[i], bucket), encoded[i]
		}
		m.shelve(bucket, tails, records)
	}
}

// shelve sets some of a bucket's records. An empty one is removed.
func (m memory) shelve(bucket feed.Ref, tails []uint16, records []string) {
	bucket.Key = strings.Clone(bucket.Key)
	m.shelves.Compute(bucket, func(old *shelf, found bool) (*shelf, otter.ComputeOp) {
		if !found {
			old = new(shelf)
		}
		// The newest come first, so the oldest are those that a full shelf leaves out.
		each := func(visit func(tail uint16, record string)) {
			size := 0
			fit := func(tail uint16, record string) {
				if record != "" && size+len(record) <= maxShelfBytes {
					size += len(record)
					visit(tail, record)
				}
			}
			for i, tail := range tails {
				fit(tail, records[i])
			}
			for slot, tail := range old.tails {
				if !slices.Contains(tails, tail) {
					fit(tail, old.record(slot))
				}
			}
		}
		count, size := 0, 0
		each(func(_ uint16, record string) { count, size = count+1, size+len(record) })

		s := &shelf{tails: make([]uint16, 0, count), spans: make([]span, 0, count)}
		var data strings.Builder
		data.Grow(size)
		each(func(tail uint16, record string) {
			s.tails, s.spans = append(s.tails, tail), append(s.spans, span{uint32(data.Len()), uint32(data.Len() + len(record))})
			data.WriteString(record)
		})
		s.data = data.String()
		return s, otter.WriteOp
	})
}

// replace updates a record if it is kept, or forgets it if its new form is nil.
func (m memory) replace(ref feed.Ref, record feed.Record) {
	bucket := ref.Bucket()
	tail := tailOf(ref, bucket)
	if s, _ := m.shelves.GetEntryQuietly(bucket); s.Value == nil || !slices.Contains(s.Value.tails, tail) {
		return
	}
	encoded := ""
	if record != nil {
		encoded = string(feed.Encode(nil, record))
	}
	m.shelve(bucket, []uint16{tail}, []string{encoded})
}

func (m memory) dropAll() { m.shelves.InvalidateAll() }
