package cache

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"zfeed/internal/feed"
)

// leaseSeconds is how long a builder that died keeps others from its feed.
const leaseSeconds = 5

// ErrBuildLost means that another server is building the feed, or that Redis lost this build's work.
var ErrBuildLost = errors.New("the feed's build was lost")

// buildScript adds to a feed that is built aside, and may then publish it. The
// set's +inf member counts the steps, so that one evicted or restored midway is noticed.
//
//	KEYS  the mark, the lease, the set being built, the feed
//	ARGV  the epoch, the token, the lease's seconds, this step's number, a list of members to remove,
//	      a list of score and member by turns, then for publishing a Span, the size and a lifetime
//	→     -1 if the build is lost, 1 if the feed is published, else 0
var buildScript = newScript(argumentsLua + headerLua + markLua + withinLua + `
local _, lease, set, feed = unpack(KEYS)
local builtFor, token, leaseSeconds, step = take(), take(), take(), tonumber(take())
local removed, added = takeList(), takeList()
local from, through, size, lifetime = take(), take(), take(), take()
local function counter(step) return '\2' .. step end

if epoch ~= builtFor or (redis.call('GET', lease) or token) ~= token then return -1 end
if redis.call('EXISTS', feed) == 1 then return 1 end
redis.call('SET', lease, token, 'EX', leaseSeconds)
redis.call('ZADD', set, '+inf', counter(step))
redis.call('EXPIRE', set, leaseSeconds)
if step > 0 and redis.call('ZREM', set, counter(step - 1)) == 0 then return -1 end

for _, member in ipairs(removed) do redis.call('ZREM', set, member) end
local unpackable = 2000
for first = 1, #added, unpackable do
  redis.call('ZADD', set, unpack(added, first, math.min(first + unpackable - 1, #added)))
end
if not within(from, through) then return 0 end

redis.call('ZADD', set, '+inf', header(size, redis.call('ZCARD', set) - 1, from))
redis.call('ZREM', set, counter(step))
redis.call('RENAME', set, feed)
redis.call('EXPIRE', feed, lifetime)
return 1`)

// abandonScript frees a build's set, and its lease if it still holds it.
//
//	KEYS  the lease, the set being built
//	ARGV  the token
var abandonScript = newScript(`
local lease, set = unpack(KEYS)
if redis.call('GET', lease) == ARGV[1] then redis.call('DEL', lease) end
return redis.call('UNLINK', set)`)

// Build is a long feed being put together aside, by one server at a time.
type Build struct {
	cache        *Cache
	partition    *partition
	layout       layout
	epoch, token string
	// The keys of its lease, of the set being built, and of the feed.
	lease, set, feed string
	steps            int
}

// NewBuild prepares a build. Its first step takes the lease.
func (c *Cache) NewBuild(epochs Epochs, f feed.Feed) *Build {
	p := c.partitions()[feedPartition(len(epochs), f.List, f.Sort)]
	epoch, token := epochs[p.number], rand.Text()
	return &Build{
		cache: c, partition: p, layout: layoutOf(f.List, f.Sort), epoch: epoch, token: token,
		lease: p.keys.lease(epoch, f), set: p.keys.building(epoch, token), feed: p.keys.feed(epoch, f.List, f.Sort),
	}
}

// Step removes some entries and then sets others. Then, if the mark lies within span, it makes
// the set the cached form of a feed of this size. It reports whether the feed is now cached.
func (b *Build) Step(ctx context.Context, remove, set []feed.Entry, size int, span Span) (bool, error) {
	removed := make([]any, len(remove))
	for i, entry := range remove {
		removed[i] = b.layout.member(entry)
	}
	step := markCall(b.partition, b.epoch, b.token, leaseSeconds, b.steps)
	step.keys = append(step.keys, b.lease, b.set, b.feed)
	step.addList(removed)
	step.addList(b.layout.scoresAndMembers(set))
	step.args = append(step.args, span.From, span.Through, size, lifetimeSeconds())
	b.steps++
	reply, err := b.cache.runOne(ctx, buildScript, step)
	if err != nil {
		return false, err
	}
	state, err := reply.Int()
	if state < 0 {
		return false, ErrBuildLost
	}
	return state > 0, err
}

// Close frees what the build still holds. What it cannot free expires.
func (b *Build) Close(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	b.cache.run(ctx, abandonScript, &call{partition: b.partition, keys: []string{b.lease, b.set}, args: []any{b.token}})
}
