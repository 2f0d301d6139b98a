package mirror

import (
	"context"

	"zfeed/cache"
	"zfeed/internal/feed"
	"zfeed/internal/store"
)

// View is one operation's way into the data. Its reads never go back in time.
// It is not safe for concurrent use.
type View struct {
	mirror *Mirror
	// position is the latest that the view has seen, or 0 before it has asked Redis or SQL.
	position int64
	// cacheFailed spares the operation a second wait for the same Redis.
	cacheFailed bool
	// loaded counts the bytes of the records read.
	loaded int
}

// View starts an operation.
func (m *Mirror) View() View { return View{mirror: m} }

// Write is store.Write, and returns once every server on this Redis shows the result.
func (v *View) Write(ctx context.Context, change func(*store.Tx) error) error {
	m := v.mirror
	s, err := m.Store()
	if err != nil {
		return err
	}
	// A refusal, such as a conflict, rests on data that the caller's next read must also see.
	err = s.Write(ctx, change)
	if ctx.Err() != nil && err != nil {
		return err
	}
	if syncErr := m.syncs.Do(context.WithoutCancel(ctx), syncRequest{}); syncErr != nil && err == nil {
		return feed.DatabaseDown(syncErr)
	}
	v.position = max(v.position, m.required.Load())
	return err
}

// fromCache calls read, and reports whether its answer can be believed.
func (v *View) fromCache(ctx context.Context, read func(epoch string) (cache.Mark, error)) (cache.Mark, bool) {
	m := v.mirror
	epoch, vetted := m.currentEpoch(), m.vetted.Load()
	required := max(m.required.Load(), v.position)
	if epoch == "" || v.cacheFailed {
		return cache.Mark{}, false
	}
	mark, err := read(epoch)
	if err == nil && m.cache.Connections() != vetted {
		err = m.Refresh(ctx)
		required = max(required, m.required.Load())
	}
	if err != nil {
		v.cacheFailed = true
		return mark, false
	}
	if mark.Epoch != epoch || mark.Position < required {
		m.syncs.Offer(syncRequest{readMark: true, announced: required})
		return mark, false
	}
	if mark.Position > m.recent.position.Load() {
		m.syncs.Offer(syncRequest{announced: mark.Position})
	}
	v.position = mark.Position
	return mark, true
}

// Scan answers scans from the cache where it can, and from SQL otherwise.
func (v *View) Scan(ctx context.Context, scans []feed.Scan) ([]feed.Slice, error) {
	m := v.mirror
	var cached []cache.Slice
	var mark cache.Mark
	believed := true
	if len(scans) == 1 && m.floors.below(scans[0]) {
		cached = []cache.Slice{{Outcome: cache.Beyond}}
	} else {
		mark, believed = v.fromCache(ctx, func(epoch string) (mark cache.Mark, err error) {
			mark, cached, err = m.cache.Scan(ctx, epoch, scans)
			return mark, err
		})
	}
	slices := make([]feed.Slice, len(scans))
	var missed []int
	var asked []feed.Scan
	var absent []feed.Feed
	for i, scan := range scans {
		if believed && cached[i].Outcome == cache.Hit {
			slices[i] = cached[i].Slice
			continue
		}
		missed, asked = append(missed, i), append(asked, scan)
		if believed && cached[i].Outcome == cache.Absent {
			absent = append(absent, feed.Feed{List: scan.List, Sort: scan.Sort})
		} else if believed && cached[i].Below {
			m.floors.note(scan)
		}
	}
	m.metrics.pages.count(len(scans)-len(missed), len(missed), believed)
	if len(missed) == 0 {
		return slices, nil
	}
	s, err := m.Store()
	if err != nil {
		return nil, err
	}
	m.filler.wantFeeds(mark.Epoch, absent)
	stored, err := s.Scan(ctx, asked)
	for j, slice := range stored {
		slices[missed[j]], v.position = slice.Slice, max(v.position, slice.Position)
	}
	return slices, err
}

// Lookup finds members in lists, in the cache if it knows about them all.
func (v *View) Lookup(ctx context.Context, lookup feed.Lookup) ([]feed.Sighting, error) {
	m := v.mirror
	var cached []cache.Sighting
	mark, believed := v.fromCache(ctx, func(epoch string) (mark cache.Mark, err error) {
		mark, cached, err = m.cache.Lookup(ctx, epoch, lookup)
		return mark, err
	})
	var sightings []feed.Sighting
	var absent []feed.Feed
	for i := 0; believed && i < len(cached); i++ {
		switch cached[i].Outcome {
		case cache.Hit:
			sightings = append(sightings, cached[i].Sighting)
		case cache.Absent:
			absent = append(absent, feed.Feed{List: lookup.Lists[i], Sort: lookup.Sort})
		}
	}
	if len(sightings) == len(lookup.Lists) {
		m.metrics.pages.count(len(sightings), 0, believed)
		return sightings, nil
	}
	m.metrics.pages.count(0, len(lookup.Lists), believed)
	s, err := m.Store()
	if err != nil {
		return nil, err
	}
	m.filler.wantFeeds(mark.Epoch, absent)
	if sightings, err = s.Lookup(ctx, lookup); err == nil {
		v.position = max(v.position, sightings[0].Position)
	}
	return sightings, err
}

// Recall fills in those of the records that are kept in process and known to be
// as new as anything the view has read. It does no I/O.
func (v *View) Recall(refs []feed.Ref, records []feed.Record) {
	if v.position != 0 {
		v.mirror.metrics.recalled.Add(float64(v.mirror.recent.recall(refs, records, v.position)))
	}
}

// recordsPerRead bounds how far one read can overshoot Options.LoadBytes.
const recordsPerRead = 500

// Records reads records from the cache, and from SQL those that it lacks. A missing one is nil.
func (v *View) Records(ctx context.Context, refs []feed.Ref) ([]feed.Record, error) {
	records := make([]feed.Record, len(refs))
	for start := 0; start < len(refs); start += recordsPerRead {
		if limit := v.mirror.loadBytes; limit > 0 && v.loaded > limit {
			return nil, feed.Errorf(feed.TooComplex, "the operation reads more than %d bytes of records (max-response)", limit)
		}
		if err := v.readRecords(ctx, refs[start:min(start+recordsPerRead, len(refs))], records[start:]); err != nil {
			return nil, err
		}
	}
	return records, nil
}

func (v *View) readRecords(ctx context.Context, refs []feed.Ref, records []feed.Record) error {
	m := v.mirror
	var encoded []string
	mark, believed := v.fromCache(ctx, func(epoch string) (mark cache.Mark, err error) {
		mark, encoded, err = m.cache.Records(ctx, epoch, refs)
		return mark, err
	})
	var missed []int
	var asked []feed.Ref
	var decoder feed.Decoder
	for i, ref := range refs {
		if believed && encoded[i] != "" {
			if records[i], _ = decoder.Decode(ref.Kind, encoded[i]); records[i] != nil {
				v.loaded += len(encoded[i])
				continue
			}
			encoded[i] = ""
		}
		missed, asked = append(missed, i), append(asked, ref)
	}
	if believed {
		m.recent.keep(refs, encoded, mark.Position)
	}
	m.metrics.records.count(len(refs)-len(missed), len(missed), believed)
	if len(missed) == 0 {
		return nil
	}

	position := m.recent.position.Load()
	stored, err := m.stored(ctx, asked)
	if err != nil {
		return err
	}
	encoded = make([]string, len(stored))
	var buffer []byte
	for j, record := range stored {
		if records[missed[j]] = record; record != nil {
			buffer = feed.Encode(buffer[:0], record)
			encoded[j], v.loaded = string(buffer), v.loaded+len(buffer)
		}
	}
	m.recent.keep(asked, encoded, position)
	if believed {
		m.filler.wantRecords(mark.Epoch, asked, stored, position)
	}
	return nil
}

// stored reads records from SQL. A user who never checked in gets an empty record, which can be cached.
func (m *Mirror) stored(ctx context.Context, refs []feed.Ref) ([]feed.Record, error) {
	s, err := m.Store()
	if err != nil {
		return nil, err
	}
	records, err := s.Records(ctx, refs)
	for i, record := range records {
		if record == nil && refs[i].Kind == feed.KindCheckIns {
			records[i] = &feed.CheckIns{Key: refs[i].Key}
		}
	}
	return records, err
}
