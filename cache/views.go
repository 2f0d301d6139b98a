package cache

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"

	"github.com/redis/go-redis/v9"

	"zfeed/internal/feed"
)

// addViewSource counts a view in the open batch. The batch gets its id, under
// the empty field, with its first view, so a copy from an old snapshot has the same one.
//
//	KEYS  the open batch, the batch being flushed
//	ARGV  the subject, an id for a new batch
//	→     the subject's views in both batches
const addViewSource = `
redis.call('HSETNX', KEYS[1], '', ARGV[2])
return redis.call('HINCRBY', KEYS[1], ARGV[1], 1) + (redis.call('HGET', KEYS[2], ARGV[1]) or 0)`

// AddView counts a view, and returns how many of the subject's are not yet
// flushed. If it reports the view as refused, it surely was not counted.
func (c *Cache) AddView(ctx context.Context, subject feed.Ref) (pending int, refused bool) {
	if c.Down() {
		return 0, true
	}
	keys := c.keys.views()
	count := redis.NewIntCmd(ctx, "eval", addViewSource, 2, keys[0], keys[1], subject.String(), rand.Text())
	if err := c.count(ctx, count); err != nil {
		return 0, isRefusal(err) || err == ErrDown //nolint:errorlint // never wrapped
	}
	return int(count.Val()), false
}

// ViewBatch is views to add to SQL, once for its ID.
type ViewBatch struct {
	ID     string
	Counts map[feed.Ref]int
}

// takeViewsScript closes the open batch, unless an earlier one is still being flushed.
//
//	KEYS  the open batch, the batch being flushed
//	→     the batch being flushed, as pairs of field and value
var takeViewsScript = redis.NewScript(`
if redis.call('EXISTS', KEYS[1]) == 1 then redis.call('RENAMENX', KEYS[1], KEYS[2]) end
return redis.call('HGETALL', KEYS[2])`)

// TakeViews returns the batch to flush, which has no ID if there is none. It
// returns the same one, to any server, until DropViews.
func (c *Cache) TakeViews(ctx context.Context) (ViewBatch, error) {
	result, err := c.run(ctx, takeViewsScript, c.keys.views())
	if err != nil {
		return ViewBatch{}, err
	}
	pairs, err := result.StringSlice()
	views := ViewBatch{Counts: map[feed.Ref]int{}}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[0] == "" {
			views.ID = pair[1]
		} else if views.Counts[feed.ParseRef(pair[0])], err = strconv.Atoi(pair[1]); err != nil {
			return ViewBatch{}, fmt.Errorf("read a view count: %w", err)
		}
	}
	return views, err
}

// dropViewsScript deletes the batch being flushed, if it is still this one.
//
//	KEYS  the batch being flushed
//	ARGV  its id
var dropViewsScript = redis.NewScript(`
if redis.call('HGET', KEYS[1], '') == ARGV[1] then redis.call('UNLINK', KEYS[1]) end
return 1`)

// DropViews forgets a batch that SQL has.
func (c *Cache) DropViews(ctx context.Context, id string) error {
	_, err := c.run(ctx, dropViewsScript, c.keys.views()[1:], id)
	return err
}
