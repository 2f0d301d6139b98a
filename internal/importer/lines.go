package importer

import (
	"bufio"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"slices"
	"strings"

	"zfeed/internal/feed"
	"zfeed/internal/store"
)

const exportBatchRows = 200

var exportOptions = json.WithMarshalers(json.JoinMarshalers(
	json.MarshalFunc(func(t feed.Time) ([]byte, error) { return t.AppendJSON(nil), nil }),
	json.MarshalFunc(func(s feed.Status) ([]byte, error) { return s.AppendJSON(nil), nil }),
))

// A lineWriter writes the records of one kind as JSON Lines.
type lineWriter struct {
	snapshot *store.Snapshot
	kind     *kind
	// namesKind starts each object with the name of the kind.
	namesKind bool
	out       *bufio.Writer
	encoder   *jsontext.Encoder
	batch     []*recordRow
}

func newLineWriter(snapshot *store.Snapshot, k *kind, out io.Writer) *lineWriter {
	buffered := bufio.NewWriterSize(out, 64<<10)
	return &lineWriter{snapshot: snapshot, kind: k, out: buffered, encoder: jsontext.NewEncoder(buffered, exportOptions)}
}

func (w *lineWriter) add(record feed.Record) error {
	w.batch = append(w.batch, rowsOf(record)...)
	if len(w.batch) < exportBatchRows {
		return nil
	}
	return w.writeBatch()
}

// rowsOf returns a record's rows. A watch entry has one for each video, earliest first.
func rowsOf(record feed.Record) (rows []*recordRow) {
	watch, isWatch := record.(*feed.WatchEntry)
	if !isWatch {
		return []*recordRow{{record: record}}
	}
	positions := watch.Positions()
	slices.SortFunc(positions[:len(positions)-1], func(a, b feed.Position) int {
		return cmp.Or(cmp.Compare(a.At, b.At), strings.Compare(a.VideoKey, b.VideoKey))
	})
	for _, p := range positions {
		single := &feed.WatchEntry{UserKey: watch.UserKey, VideoKey: p.VideoKey, PositionSeconds: p.Seconds, WatchedAt: p.At}
		rows = append(rows, &recordRow{record: single, watched: watch.Watched()})
	}
	return rows
}

func (w *lineWriter) flush() error { return cmp.Or(w.writeBatch(), w.out.Flush()) }

func (w *lineWriter) writeBatch() error {
	batch := w.batch
	w.batch = nil
	err := w.addCompanions(batch)
	for i := 0; i < len(batch) && err == nil; i++ {
		fields := w.kind.fields(batch[i])
		if w.namesKind {
			fields = slices.Insert(fields, 0, field{"kind", optional, text{&w.kind.name}})
		}
		err = json.MarshalEncode(w.encoder, object(fields))
	}
	return err
}

// addCompanions gives rows what is stored apart from their records: a post's content, and metadata.
func (w *lineWriter) addCompanions(batch []*recordRow) error {
	var refs []feed.Ref
	var owners []*recordRow
	for _, row := range batch {
		if w.kind.stores == feed.KindPost {
			refs, owners = append(refs, contentRef(row.record)), append(owners, row)
		}
		if annotated, ok := row.record.(feed.Annotated); ok && annotated.Annotations().MetadataRevision != 0 {
			refs, owners = append(refs, feed.MetadataRef(row.record.ID())), append(owners, row)
		}
	}
	companions, err := w.snapshot.Records(refs)
	for i, companion := range companions {
		switch companion := companion.(type) {
		case *feed.Content:
			owners[i].content = &companion.Text
		case *feed.Metadata:
			owners[i].metadata = &companion.Object
		}
	}
	return err
}

// object is a JSON object whose members keep their order.
type object []field

func (o object) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if err := encoder.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for _, f := range o {
		if f.need == unexported {
			continue
		}
		if err := errors.Join(encoder.WriteToken(jsontext.String(f.name)), json.MarshalEncode(encoder, f.export())); err != nil {
			return err
		}
	}
	return encoder.WriteToken(jsontext.EndObject)
}
