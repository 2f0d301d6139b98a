package importer

import (
	"context"
	"encoding/binary"
	"errors"
	"io"

	"zfeed/internal/feed"
	"zfeed/internal/importer/source"
	"zfeed/internal/importer/spool"
	"zfeed/internal/importer/value"
)

const (
	checkBatchRows = 1000
	// maxBatchBytes bounds the memory of a batch of long rows, in either pass.
	maxBatchBytes = 4 << 20
)

// check is the first pass over one kind.
func (im *importer) check(ctx context.Context, k *kind, open func(*binding) (source.Reader, error)) error {
	b, err := newBinding(k, im.Map, im.Set)
	if err != nil {
		return err
	}
	rows, err := open(b)
	if err != nil {
		return err
	}
	defer rows.Close()
	j := &job{binding: b, summary: Summary{Kind: k.name, DryRun: im.DryRun}}
	if b.learn(rows.Columns()); rows.HasHeader() && len(b.columns) > 0 {
		if err := b.complete(); err != nil {
			return err
		}
	}
	read := 0
	for {
		batch, readErr := j.readBatch(rows)
		if err := im.checkBatch(ctx, j, batch); err != nil {
			return err
		}
		read += len(batch)
		im.Progress("checking "+k.name, read, -1)
		if errors.Is(readErr, io.EOF) {
			return im.seal(ctx, j, read)
		} else if readErr != nil {
			return readErr
		}
	}
}

func (j *job) readBatch(rows source.Reader) (batch []*entry, err error) {
	for size := 0; len(batch) < checkBatchRows && size < maxBatchBytes; {
		row, err := rows.Next()
		if err != nil {
			return batch, err
		}
		j.learn(rows.Columns())
		batch = append(batch, j.entry(row))
		for _, cell := range row.Cells {
			size += len(cell.Text)
		}
	}
	return batch, nil
}

func (im *importer) checkBatch(ctx context.Context, j *job, batch []*entry) error {
	db := &preview{importer: im, ctx: ctx, checking: j.kind.stores, known: map[feed.Ref]feed.Record{}, err: context.Cause(ctx)}
	err := j.kind.resolve(&im.rules, db, batch, func(e *entry) error {
		if db.err != nil {
			return db.err
		}
		if e.err != nil {
			return im.reject(j, e)
		}
		item := spool.Item{Key: e.record.ID().Key, Line: e.line, IsNew: e.isNew, Data: packCells(e.cells)}
		switch record := e.record.(type) {
		case *feed.Comment:
			return im.spoolComment(db, record, item)
		case *feed.WatchEntry:
			item.Priority = int64(record.WatchedAt)
		}
		return im.spool.Put(j.kind.shelf(), item)
	})
	if err != nil {
		return err
	}
	return db.err
}

// reject skips an invalid row if it may, and otherwise returns what is wrong with it.
func (im *importer) reject(j *job, e *entry) error {
	reason, full := j.describe(e)
	if !im.SkipInvalid || errors.Is(e.err, value.ErrDayOrMonth) || errors.Is(e.err, value.ErrMixedMarks) || errors.Is(e.err, errTwoColumns) {
		return full
	}
	j.summary.skip(reason, full)
	return nil
}

// seal makes the checks that need every row, and counts.
func (im *importer) seal(ctx context.Context, j *job, read int) (err error) {
	if len(j.columns) > 0 {
		if err := j.complete(); err != nil {
			return err
		}
	}
	j.span, err = im.spool.Seal(ctx, j.kind.shelf(), j.kind.order, func(item spool.Item, parentPut bool) error {
		e := entryOf(item)
		if e.err = errNoParent; parentPut {
			e.err = errBadParent
		}
		return im.reject(j, e)
	})
	s := &j.summary
	s.Added, s.Updated, s.Repeated = j.span.New, j.span.Items-j.span.New, read-j.span.Items-s.Skipped
	s.Used, s.Ignored = j.usage()
	im.jobs = append(im.jobs, j)
	return err
}

// preview is the database as it will be once the kinds checked so far are written.
// As in a transaction, the first error sticks and later reads find nothing.
type preview struct {
	*importer
	ctx      context.Context
	checking feed.Kind
	known    map[feed.Ref]feed.Record
	err      error
}

func (p *preview) Prefetch(refs ...feed.Ref) {
	var unknown []feed.Ref
	for _, ref := range refs {
		if _, known := p.known[ref]; !known && ref.Key != "" && p.matters(ref.Kind) {
			p.known[ref], unknown = nil, append(unknown, ref)
		}
	}
	if p.err != nil || len(unknown) == 0 {
		return
	}
	var stored []feed.Record
	stored, p.err = p.db.Records(p.ctx, unknown)
	for i := 0; i < len(stored) && p.err == nil; i++ {
		p.known[unknown[i]], p.err = p.overlay(unknown[i], stored[i])
	}
}

// matters leaves out contents, and authors, who are created if unknown: only writing needs them.
func (p *preview) matters(kind feed.Kind) bool {
	return kind == p.checking || kind != feed.KindUser && kind != feed.KindContent
}

func (p *preview) overlay(ref feed.Ref, stored feed.Record) (feed.Record, error) {
	for _, j := range p.jobs {
		if j.kind.stores != ref.Kind {
			continue
		}
		data, _, err := p.spool.Get(j.kind.shelf(), ref.Key)
		if data == nil {
			return stored, err
		}
		e := entryOf(spool.Item{Data: data})
		err = j.kind.fill(&p.rules, e, stored)
		return e.record, err
	}
	return stored, nil
}

func (p *preview) Get(ref feed.Ref) feed.Record {
	p.Prefetch(ref)
	if record := p.known[ref]; record != nil {
		return feed.Clone(record)
	}
	return nil
}

func packCells(cells []source.Cell) []byte {
	size := 0
	for _, cell := range cells {
		size += 1 + binary.MaxVarintLen32 + len(cell.Text)
	}
	data := make([]byte, 0, size)
	for _, cell := range cells {
		data = append(binary.AppendUvarint(append(data, byte(cell.Type)), uint64(len(cell.Text))), cell.Text...)
	}
	return data
}

// entryOf reverses packCells.
func entryOf(item spool.Item) *entry {
	e, all := &entry{line: item.Line, cells: make([]source.Cell, 0, 16)}, string(item.Data)
	for at := 0; at < len(all); {
		size, width := binary.Uvarint(item.Data[at+1:])
		start := at + 1 + width
		e.cells = append(e.cells, source.Cell{Type: source.Type(all[at]), Text: all[start : start+int(size)]})
		at = start + int(size)
	}
	return e
}
