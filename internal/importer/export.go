package importer

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"zfeed/internal/feed"
	"zfeed/internal/store"
)

const (
	exportBatchRows = 200
	partialSuffix   = ".partial"
)

var exportOptions = json.WithMarshalers(json.MarshalFunc(func(t feed.Time) ([]byte, error) { return t.AppendJSON(nil), nil }))

// Export writes every record of a kind as JSON Lines that File reads back.
func Export(ctx context.Context, db *store.Store, kind string, out io.Writer) error {
	k, err := kindNamed(kind)
	if err != nil {
		return err
	}
	return db.Snapshot(ctx, func(snapshot *store.Snapshot) error { return k.export(snapshot, out) })
}

// ExportAll writes every kind, as of one moment, to a directory that it creates.
// The files take their names only once all are whole.
func ExportAll(ctx context.Context, db *store.Store, dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	err := db.Snapshot(ctx, func(snapshot *store.Snapshot) error {
		for _, k := range kinds {
			file, err := os.OpenFile(k.fileIn(dir)+partialSuffix, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
			if err != nil {
				return err
			}
			if err := errors.Join(k.export(snapshot, file), file.Sync(), file.Close()); err != nil {
				return err
			}
		}
		return nil
	})
	for _, k := range kinds {
		if err == nil {
			err = os.Rename(k.fileIn(dir)+partialSuffix, k.fileIn(dir))
		}
		if err != nil {
			_ = os.Remove(k.fileIn(dir) + partialSuffix) // it may never have been made
		}
	}
	return err
}

func (k *kind) export(snapshot *store.Snapshot, out io.Writer) error {
	buffered := bufio.NewWriterSize(out, 64<<10)
	encoder := jsontext.NewEncoder(buffered, exportOptions)
	var batch []*entry
	flush := func() error {
		err := addContents(snapshot, batch)
		for i := 0; i < len(batch) && err == nil; i++ {
			err = json.MarshalEncode(encoder, object(k.fields(batch[i])))
		}
		batch = batch[:0]
		return err
	}
	err := snapshot.Each(k.stores, func(record feed.Record) error {
		e := &entry{record: record}
		if watch, ok := record.(*feed.WatchEntry); ok {
			e.watched = watch.Watched()
		}
		if batch = append(batch, e); len(batch) < exportBatchRows {
			return nil
		}
		return flush()
	})
	if err == nil {
		err = flush()
	}
	if err != nil {
		return err
	}
	return buffered.Flush()
}

// addContents gives a batch of posts their text, and leaves other kinds alone.
func addContents(snapshot *store.Snapshot, batch []*entry) error {
	var refs []feed.Ref
	for _, e := range batch {
		if e.record.ID().Kind == feed.KindPost {
			refs = append(refs, contentRef(e.record))
		}
	}
	contents, err := snapshot.Records(refs)
	for i, record := range contents {
		if content, ok := record.(*feed.Content); ok {
			batch[i].content = &content.Text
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
		if err := errors.Join(encoder.WriteToken(jsontext.String(f.name)), json.MarshalEncode(encoder, f.export())); err != nil {
			return err
		}
	}
	return encoder.WriteToken(jsontext.EndObject)
}
