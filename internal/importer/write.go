package importer

import (
	"context"
	"errors"
	"time"

	"zfeed/internal/feed"
	"zfeed/internal/importer/spool"
	"zfeed/internal/ledger"
	"zfeed/internal/store"
)

// writeAll is the second pass.
func (im *importer) writeAll(ctx context.Context) error {
	for _, j := range im.jobs {
		if err := im.write(ctx, j); err != nil {
			return err
		}
	}
	span, err := im.spool.Seal(ctx, deletionShelf, spool.AsPut, nil)
	if err != nil {
		return err
	}
	b, err := newBinding(&deletions, nil, nil)
	if err != nil {
		return err
	}
	return im.write(ctx, &job{binding: b, span: span})
}

func (im *importer) write(ctx context.Context, j *job) error {
	if j.span.Items == 0 {
		return nil
	}
	done := 0
	return im.db.ImportInSteps(ctx, func(tx *store.Tx, rows int) (more bool, err error) {
		items, err := im.spool.Read(ctx, j.span, done, rows, maxBatchBytes)
		done += im.writeBatch(tx, j, items)
		return done < j.span.Items, err
	}, func() { im.Progress("writing "+j.kind.name, done, j.span.Items) })
}

// maxSaveTime cuts short a batch whose rows each change many records, as a channel's new privacy does.
const maxSaveTime = 100 * time.Millisecond

var errUnfinished = errors.New("work remains for the next batch")

// writeBatch starts on the rows, and returns how many it finished. It resolves them again,
// since a running server may have changed their records. One whose post or parent
// was deleted meanwhile is skipped, as it would have been deleted too.
func (im *importer) writeBatch(tx *store.Tx, j *job, items []spool.Item) (done int) {
	batch := make([]*entry, len(items))
	for i, item := range items {
		batch[i] = entryOf(item)
		batch[i].bookmark = &j.bookmark
	}
	var start time.Time
	// resolve returns only what stops the visits, which is errUnfinished.
	_ = j.kind.resolve(&im.rules, withAuthors{tx}, batch, func(e *entry) error {
		if done == 0 {
			start = time.Now()
		}
		if e.err == nil {
			e.err = j.kind.save(tx, e)
		}
		if errors.Is(e.err, errUnfinished) {
			return e.err
		}
		if e.err != nil {
			j.summary.skip(j.describe(e))
			if items[done].IsNew {
				j.summary.Added--
			} else {
				j.summary.Updated--
			}
		}
		if done++; time.Since(start) > maxSaveTime {
			return errUnfinished
		}
		return nil
	})
	return done
}

// withAuthors also prefetches the users whose karma follows the records.
type withAuthors struct{ *store.Tx }

func (w withAuthors) Prefetch(refs ...feed.Ref) { ledger.PrefetchWithAuthors(w.Tx, refs) }
