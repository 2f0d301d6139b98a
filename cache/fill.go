package cache

import (
	"context"
	"maps"
	"slices"

	"zfeed/internal/feed"
)

// Span is the log positions, inclusive, during which something read from SQL is known to be true.
// It is cached only while the mark lies within them: later commits are then still to be applied to it.
type Span struct{ From, Through int64 }

// withinLua tests the mark's position against a Span.
const withinLua = `
local function within(from, through)
  return tonumber(from) <= tonumber(position) and tonumber(position) <= tonumber(through)
end
`

// fillScript caches records and short feeds.
//
//	KEYS  the mark, then one key per item
//	ARGV  the epoch, then per item a Span, a lifetime and one of:
//	        'bitmap', its bytes
//	        'records', a list of key and encoded record by turns
//	        'feed', size, version, a list of score and member by turns
var fillScript = newScript(argumentsLua + headerLua + markLua + withinLua + `
if epoch ~= take() then return 0 end
for k = 2, #KEYS do
  local key, isTrue, lifetime, item = KEYS[k], within(take(), take()), take(), take()
  if item == 'bitmap' then
    local bytes = take()
    if isTrue then redis.call('SET', key, bytes) end
  elseif item == 'records' then
    local fields = takeList()
    if isTrue then redis.call('HSET', key, unpack(fields)) end
  else
    local size, version, entries = take(), take(), takeList()
    if isTrue and redis.call('EXISTS', key) == 0 then
      redis.call('ZADD', key, '+inf', header(size, #entries / 2, version), unpack(entries))
    end
  end
  -- A bucket is added to for ever, and must still expire.
  redis.call('EXPIRE', key, lifetime, 'NX')
end
return 1`)

// MaxFill is the most entries or records in one item. Lua can unpack 8,000 values.
const MaxFill = 1000

// Fill gathers records and short feeds to cache in one round trip.
type Fill struct {
	cache  *Cache
	epochs Epochs
	calls  map[int]*call
	// bytes estimates the memory that it will take in Redis.
	bytes int
}

// keyOverhead and argumentOverhead are what Redis adds to the bytes that it is sent.
const keyOverhead, argumentOverhead = 1000, 50

// NewFill starts an empty Fill.
func (c *Cache) NewFill(epochs Epochs) *Fill {
	return &Fill{cache: c, epochs: epochs, calls: map[int]*call{}}
}

func (f *Fill) callFor(number int) *call {
	if f.calls[number] == nil {
		f.calls[number] = markCall(f.cache.partitions()[number], f.epochs[number])
	}
	return f.calls[number]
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
			members := make([]feed.Record, len(indexes[b]))
			for n, i := range indexes[b] {
				members[n] = records[i]
			}
			f.addBucket(bucket, members, Span{0, through})
		}
	}
}

func (f *Fill) addBucket(bucket feed.Ref, records []feed.Record, span Span) {
	number := bucketPartition(len(f.epochs), bucket)
	call := f.callFor(number)
	key := call.partition.keys.bucket(f.epochs[number], bucket)
	f.bytes += keyOverhead
	if checkIns, is := records[0].(*feed.CheckIns); is {
		call.add(key, span.From, span.Through, lifetimeSeconds(), "bitmap", checkIns.Bitmap)
		f.bytes += len(checkIns.Bitmap)
		return
	}
	var fields []any
	for _, record := range records {
		encoded := feed.Encode(make([]byte, 0, 256), record)
		fields = append(fields, record.ID().Key, encoded)
		f.bytes += 2*argumentOverhead + len(encoded)
	}
	call.add(key, span.From, span.Through, lifetimeSeconds(), "records")
	call.addList(fields)
}

// Feed adds a feed's first entries, at most MaxFill of its size. The span begins at its latest change.
func (f *Fill) Feed(of feed.Feed, entries []feed.Entry, size int, span Span) {
	number := feedPartition(len(f.epochs), of.List, of.Sort)
	call := f.callFor(number)
	call.add(call.partition.keys.feed(f.epochs[number], of.List, of.Sort), span.From, span.Through, lifetimeSeconds(), "feed", size, span.From)
	call.addList(layoutOf(of.List, of.Sort).scoresAndMembers(entries))
	f.bytes += keyOverhead + 2*argumentOverhead*len(entries)
}

// Send caches whatever the marks have not left behind, and empties the Fill.
// What fails to be cached is missed, and so filled, again.
func (f *Fill) Send(ctx context.Context) {
	f.cache.run(ctx, fillScript, slices.Collect(maps.Values(f.calls))...)
	clear(f.calls)
	f.bytes = 0
}

// Full reports whether the Fill has about as much as Redis should do in one step.
func (f *Fill) Full() bool { return f.bytes > 512<<10 }
