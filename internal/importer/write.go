package importer

import (
	"context"
	"time"

	"zfeed/internal/feed"
	"zfeed/internal/importer/spool"
	"zfeed/internal/store"
)

const (
	// Batches are sized to hold the write lock for about batchTime, and leave
	// it free for batchPause, in which a running server's writer takes its turn.
	batchTime  = 400 * time.Millisecond
	batchPause = 8 * time.Millisecond

	minBatchRows, firstBatchRows, maxBatchRows = 50, 250, 10_000
)

// writeAll is the second pass.
func (im *importer) writeAll(ctx context.Context) error {
	for _, j := range im.jobs {
		if err := im.write(ctx, j); err != nil {
			return err
		}
	}
	span, err := im.spool.Seal(ctx, deletionShelf, nil)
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
	for done, rows := 0, firstBatchRows; done < j.span.Items; {
		items, err := im.spool.Read(ctx, j.span, done, rows, maxBatchBytes)
		if err != nil {
			return err
		}
		if done > 0 {
			time.Sleep(batchPause)
		}
		start := time.Now()
		if err := im.db.Import(ctx, func(tx *store.Tx) error { return im.writeBatch(tx, j, items) }); err != nil {
			return err
		}
		fitting := int(float64(len(items)) * float64(batchTime) / float64(time.Since(start)+1))
		rows = max(minBatchRows, min((rows+fitting)/2, 2*rows, maxBatchRows))
		done += len(items)
		im.Progress("writing "+j.kind.name, done, j.span.Items)
	}
	return nil
}

// writeBatch resolves the rows again, since a running server may have changed
// their records. One whose post or parent was deleted meanwhile is skipped, as
// it would have been deleted too.
func (im *importer) writeBatch(tx *store.Tx, j *job, items []spool.Item) error {
	batch := make([]*entry, len(items))
	for i, item := range items {
		batch[i] = entryOf(item)
	}
	next := 0
	return j.kind.resolve(&im.rules, withAuthors{tx}, batch, func(e *entry) error {
		if e.err == nil {
			e.err = j.kind.save(tx, e)
		}
		if e.err != nil {
			j.summary.skip(j.describe(e))
			if items[next].IsNew {
				j.summary.Added--
			} else {
				j.summary.Updated--
			}
		}
		next++
		return nil
	})
}

// withAuthors also prefetches the users whose karma follows the records.
type withAuthors struct{ *store.Tx }

func (w withAuthors) Prefetch(refs ...feed.Ref) {
	w.Tx.Prefetch(refs...)
	var authors []feed.Ref
	seen := map[feed.Ref]bool{}
	for _, ref := range refs {
		if (ref.Kind == feed.KindPost || ref.Kind == feed.KindComment) && !seen[ref] && w.Has(ref) {
			author, _ := w.Get(ref).(feed.Credited).Credit()
			authors, seen[ref] = append(authors, userRef(author)), true
		}
	}
	w.Tx.Prefetch(authors...)
}
