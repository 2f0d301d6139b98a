package mirror

import (
	"context"

	"zfeed/cache"
	"zfeed/internal/budget"
	"zfeed/internal/feed"
)

// Reader is one operation's way into the data. Its reads never go back in time.
// It is not safe for concurrent use.
type Reader struct {
	mirror *Mirror
	// position is the latest that the reader has seen, or 0 before it has asked Redis or SQL.
	position int64
	// cacheFailed spares the operation a second wait for the same Redis.
	cacheFailed bool
	// loaded counts the bytes of the records read.
	loaded int
	loan   feed.Loan
	ranked *rankedRun
}

// Reader starts an operation.
func (m *Mirror) Reader() Reader {
	if !m.shared() {
		return m.LatestReader()
	}
	return Reader{mirror: m}
}

// LatestReader starts a read that may be answered from memory alone. It shows this server's own writes, and
// those of others as soon as this server has heard of them.
func (m *Mirror) LatestReader() Reader { return Reader{mirror: m, position: m.requiredPosition()} }

// End lets other operations use the memory of the records that this one has recalled, which must all be out of use. It is optional.
func (r *Reader) End() { r.loan.Return() }

// Recall fills in those of the records that are kept in process and known to be
// as new as anything the reader has read. It does no I/O.
func (r *Reader) Recall(refs []feed.Ref, records []feed.Record) {
	if r.position != 0 {
		r.mirror.metrics.recalled.Add(float64(r.mirror.recent.memory.Records(refs, records, r.position, &r.loan)))
	}
}

// recordsPerRead is the most records that one trip to Redis or SQL asks for.
const recordsPerRead = 500

// Records reads each record from the process if it can, else from Redis, else from SQL. A missing one is nil.
func (r *Reader) Records(ctx context.Context, refs []feed.Ref) ([]feed.Record, error) {
	records := make([]feed.Record, len(refs))
	r.Recall(refs, records)
	var missed []int
	var asked []feed.Ref
	for i, record := range records {
		if record == nil {
			missed, asked = append(missed, i), append(asked, refs[i])
		}
	}
	found, err := r.recordsElsewhere(ctx, asked)
	if err != nil {
		return nil, err
	}
	for n, record := range found {
		records[missed[n]] = record
	}
	return records, nil
}

func (r *Reader) recordsElsewhere(ctx context.Context, refs []feed.Ref) ([]feed.Record, error) {
	records := make([]feed.Record, len(refs))
	for start := 0; start < len(refs); start += recordsPerRead {
		if err := r.readRecordsInTurn(ctx, refs[start:min(start+recordsPerRead, len(refs))], records[start:]); err != nil {
			return nil, err
		}
	}
	return records, nil
}

func (r *Reader) readRecords(ctx context.Context, refs []feed.Ref, records []feed.Record) error {
	m := r.mirror
	encoded, reply, err := r.recordsFromRedis(ctx, refs)
	if err != nil {
		return err
	}
	var missed []int
	var asked []feed.Ref
	if reply.believed {
		feed.DecodeAll(refs, encoded, records, nil)
	}
	for i, ref := range refs {
		if reply.believed && encoded[i] != "" {
			if records[i] != nil {
				continue
			}
			encoded[i] = ""
		}
		missed, asked = append(missed, i), append(asked, ref)
	}
	if reply.believed {
		m.recent.keep(refs, encoded, reply.Oldest)
	}
	m.metrics.records.count(len(refs)-len(missed), len(missed), reply.Whole() || !m.shared())
	if len(missed) == 0 {
		return nil
	}

	position := m.recent.position.Load()
	stored, err := r.recordsFromSQL(ctx, asked)
	if err != nil {
		return err
	}
	encoded = make([]string, len(stored))
	var buffer []byte
	fillBytes := 0
	for j, record := range stored {
		records[missed[j]] = record
		if record == nil || !asked[j].Kind.Traits().Cached {
			stored[j] = nil // no commit would ever drop it from a cache
			continue
		}
		buffer = feed.Encode(buffer[:0], record)
		encoded[j] = string(buffer)
		if len(buffer) > largestSharedRecord || fillBytes > bytesPerFill {
			stored[j] = nil
			continue
		}
		fillBytes += len(buffer)
	}
	m.recent.keep(asked, encoded, position)
	if reply.believed {
		m.filler.wantRecords(reply.epochs, asked, stored, position)
	}
	return nil
}

// recordsFromRedis reads encoded records, and counts them.
func (r *Reader) recordsFromRedis(ctx context.Context, refs []feed.Ref) (encoded []string, reply cacheReply, err error) {
	m := r.mirror
	if !m.shared() {
		return nil, cacheReply{}, nil
	}
	if err := m.inFlight.Acquire(ctx, int64(len(refs))); err != nil {
		return nil, cacheReply{}, err
	}
	defer m.inFlight.Release(int64(len(refs)))
	reply = r.fromCache(func(want cache.Want) (reading cache.Reading) {
		encoded, reading = m.cache.Records(ctx, want, refs)
		return reading
	})
	if !reply.believed {
		return nil, cacheReply{}, nil
	}
	claim := budget.From(ctx)
	for _, text := range encoded {
		if err := r.count(claim, len(text)); err != nil {
			return nil, cacheReply{}, err
		}
	}
	return encoded, reply, nil
}

// recordsFromSQL counts each record as it arrives, so that a read past a limit stops there.
func (r *Reader) recordsFromSQL(ctx context.Context, refs []feed.Ref) ([]feed.Record, error) {
	claim := budget.From(ctx)
	var buffer []byte
	return r.mirror.stored(ctx, refs, func(record feed.Record) error {
		buffer = feed.Encode(buffer[:0], record)
		return r.count(claim, len(buffer))
	})
}

// stored reads records from SQL, as store.RecordsWithin does. A missing one of an optional kind is blank.
func (m *Mirror) stored(ctx context.Context, refs []feed.Ref, count func(feed.Record) error) ([]feed.Record, error) {
	s, err := m.Store()
	if err != nil {
		return nil, err
	}
	records, err := s.RecordsWithin(ctx, refs, count)
	for i, record := range records {
		if record == nil && refs[i].Kind.Traits().Optional {
			records[i] = refs[i].Blank()
		}
	}
	return records, err
}
