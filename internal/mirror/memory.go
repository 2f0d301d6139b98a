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
		bucket.Key = strings.Clone(bucket.Key)
		m.shelves.Compute(bucket, func(old *shelf, found bool) (*shelf, otter.ComputeOp) {
			var tails []uint16
			var records []string
			size := 0
			// The newest come first, so the oldest are those that a full shelf leaves out.
			add := func(tail uint16, record string) {
				if size+len(record) <= maxShelfBytes {
					tails, records, size = append(tails, tail), append(records, record), size+len(record)
				}
			}
			for _, i := range indexes[b] {
				add(tailOf(refs[i], bucket), encoded[i])
			}
			for slot, added := 0, len(tails); found && slot < len(old.tails); slot++ {
				if !slices.Contains(tails[:added], old.tails[slot]) {
					add(old.tails[slot], old.record(slot))
				}
			}
			return newShelf(tails, records, size), otter.WriteOp
		})
	}
}

func newShelf(tails []uint16, records []string, size int) *shelf {
	var data strings.Builder
	data.Grow(size)
	spans := make([]span, len(records))
	for i, record := range records {
		spans[i] = span{uint32(data.Len()), uint32(data.Len() + len(record))}
		data.WriteString(record)
	}
	return &shelf{slices.Clone(tails), spans, data.String()}
}

// drop forgets a record. Its bytes stay until the shelf is next added to.
func (m memory) drop(ref feed.Ref) {
	bucket := ref.Bucket()
	m.shelves.ComputeIfPresent(feed.Ref{Kind: bucket.Kind, Key: strings.Clone(bucket.Key)}, func(s *shelf) (*shelf, otter.ComputeOp) {
		slot := slices.Index(s.tails, tailOf(ref, bucket))
		if slot < 0 {
			return s, otter.CancelOp
		}
		return &shelf{slices.Concat(s.tails[:slot], s.tails[slot+1:]), slices.Concat(s.spans[:slot], s.spans[slot+1:]), s.data}, otter.WriteOp
	})
}

func (m memory) dropAll() { m.shelves.InvalidateAll() }
