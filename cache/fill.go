package cache

import (
	"context"
	"slices"

	"github.com/redis/go-redis/v9"

	"zfeed/internal/feed"
)

// Span is the log positions, inclusive, during which something read from SQL is known to be true.
// It is cached only while the mark lies within them: later commits are then still to be applied to it.
type Span struct{ From, Through int64 }

// withinLua tests the mark, KEYS[1], against the epoch, ARGV[1], and a Span.
const withinLua = `
local epoch, position = string.match(redis.call('GET', KEYS[1]) or '', '^(%S+) (%d+)')
local function within(from, through)
  return epoch == ARGV[1] and tonumber(from) <= tonumber(position) and tonumber(position) <= tonumber(through)
end
`

// fillScript caches records and short feeds.
//
//	KEYS  the mark, then one key per step
//	ARGV  the epoch, then per step a Span, a lifetime, n, and n arguments that are one of:
//	        'bitmap', its bytes
//	        'records', then pairs of key and encoded record
//	        'feed', size, version, then pairs of score and member
var fillScript = redis.NewScript(headerLua + withinLua + `
local at = 2
for k = 2, #KEYS do
  local key, first, last = KEYS[k], at + 4, at + 3 + tonumber(ARGV[at + 3])
  if within(ARGV[at], ARGV[at + 1]) then
    if ARGV[first] == 'bitmap' then
      redis.call('SET', key, ARGV[last])
    elseif ARGV[first] == 'records' then
      redis.call('HSET', key, unpack(ARGV, first + 1, last))
    elseif redis.call('EXISTS', key) == 0 then
      local held = (last - first - 2) / 2
      redis.call('ZADD', key, '+inf', header(ARGV[first + 1], held, ARGV[first + 2]), unpack(ARGV, first + 3, last))
    end
    redis.call('EXPIRE', key, ARGV[at + 2])
  end
  at = last + 1
end
return 1`)

// MaxFill is the most entries or records in one step. Lua can unpack 8,000 values.
const MaxFill = 1000

// Fill gathers records and short feeds to cache in one round trip.
type Fill struct {
	cache *Cache
	epoch string
	keys  []string
	args  []any
	// bytes estimates the memory that it will take in Redis.
	bytes int
}

// keyOverhead and argumentOverhead are what Redis adds to the bytes that it is sent.
const keyOverhead, argumentOverhead = 1000, 50

// NewFill starts an empty Fill.
func (c *Cache) NewFill(epoch string) *Fill {
	return &Fill{cache: c, epoch: epoch, keys: []string{c.keys.mark}, args: []any{epoch}}
}

func (f *Fill) step(key string, span Span, args []any) {
	f.keys = append(f.keys, key)
	f.args = append(append(f.args, span.From, span.Through, lifetimeSeconds(), len(args)), args...)
	f.bytes += keyOverhead + argumentOverhead*len(args)
	for _, arg := range args {
		encoded, _ := arg.([]byte)
		f.bytes += len(encoded)
	}
}

// Records adds records that nothing changed through a log position.
func (f *Fill) Records(records []feed.Record, through int64) {
	for records := range slices.Chunk(records, MaxFill) {
		refs := make([]feed.Ref, len(records))
		for i, record := range records {
			refs[i] = record.ID()
		}
		buckets, indexes := feed.GroupByBucket(refs)
		for b, bucket := range buckets {
			args := []any{"records"}
			for _, i := range indexes[b] {
				if checkIns, ok := records[i].(*feed.CheckIns); ok {
					args = []any{"bitmap", checkIns.Bitmap}
				} else {
					args = append(args, refs[i].Key, feed.Encode(make([]byte, 0, 256), records[i]))
				}
			}
			f.step(f.cache.keys.bucket(f.epoch, bucket), Span{0, through}, args)
		}
	}
}

// Feed adds a feed's first entries, at most MaxFill of its size. The span begins at its latest change.
func (f *Fill) Feed(of feed.Feed, entries []feed.Entry, size int, span Span) {
	f.step(f.cache.keys.feed(f.epoch, of.List, of.Sort), span, appendPairs([]any{"feed", size, span.From}, entries))
}

func appendPairs(args []any, entries []feed.Entry) []any {
	for _, entry := range entries {
		args = append(args, entry.Score, entry.Member)
	}
	return args
}

// Send caches whatever the mark has not left behind, and empties the Fill.
func (f *Fill) Send(ctx context.Context) (err error) {
	if len(f.keys) > 1 {
		_, err = f.cache.run(ctx, fillScript, f.keys, f.args...)
	}
	f.cache.filled.Add(int64(f.bytes))
	f.keys, f.args, f.bytes = f.keys[:1], f.args[:1], 0
	return err
}

// Full reports whether the Fill has about as much as Redis should do in one step.
func (f *Fill) Full() bool { return f.bytes > 512<<10 }
