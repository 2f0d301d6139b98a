package cache

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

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
//	ARGV  the epoch, the token, the lease's seconds, this step's number, then for publishing
//	      a Span, the size and a lifetime, then n, n members to remove, and pairs of score and member
//	→     -1 if the build is lost, 1 if the feed is published, else 0
var buildScript = redis.NewScript(headerLua + withinLua + `
local lease, set, step = KEYS[2], KEYS[3], tonumber(ARGV[4])
if epoch ~= ARGV[1] or (redis.call('GET', lease) or ARGV[2]) ~= ARGV[2] then return -1 end
if redis.call('EXISTS', KEYS[4]) == 1 then return 1 end
redis.call('SET', lease, ARGV[2], 'EX', ARGV[3])
redis.call('ZADD', set, '+inf', '\2' .. step)
redis.call('EXPIRE', set, ARGV[3])
if step > 0 and redis.call('ZREM', set, '\2' .. (step - 1)) == 0 then return -1 end

local pairsAt = 10 + tonumber(ARGV[9])
for i = 10, pairsAt - 1 do redis.call('ZREM', set, ARGV[i]) end
for i = pairsAt, #ARGV, 2000 do redis.call('ZADD', set, unpack(ARGV, i, math.min(i + 1999, #ARGV))) end
if not within(ARGV[5], ARGV[6]) then return 0 end

redis.call('ZADD', set, '+inf', header(ARGV[7], redis.call('ZCARD', set) - 1, ARGV[5]))
redis.call('ZREM', set, '\2' .. step)
redis.call('RENAME', set, KEYS[4])
redis.call('EXPIRE', KEYS[4], ARGV[8])
return 1`)

// abandonScript frees a build's set, and its lease if it still holds it.
//
//	KEYS  the lease, the set being built
//	ARGV  the token
var abandonScript = redis.NewScript(`
if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end
return redis.call('UNLINK', KEYS[2])`)

// Build is a long feed being put together aside, by one server at a time.
type Build struct {
	cache        *Cache
	epoch, token string
	keys         []string
	steps        int
}

// NewBuild prepares a build. Its first step takes the lease.
func (c *Cache) NewBuild(epoch string, f feed.Feed) *Build {
	token := rand.Text()
	keys := []string{c.keys.mark, c.keys.lease(epoch, f), c.keys.building(epoch, token), c.keys.feed(epoch, f.List, f.Sort)}
	return &Build{cache: c, epoch: epoch, token: token, keys: keys}
}

// Step removes and sets entries. Then, if the mark lies within span, it makes
// the set the cached form of a feed of this size. It reports whether the feed is now cached.
func (b *Build) Step(ctx context.Context, remove []string, set []feed.Entry, size int, span Span) (bool, error) {
	args := []any{b.epoch, b.token, leaseSeconds, b.steps, span.From, span.Through, size, lifetimeSeconds(), len(remove)}
	for _, member := range remove {
		args = append(args, member)
	}
	b.steps++
	result, err := b.cache.run(ctx, buildScript, b.keys, appendPairs(args, set)...)
	if err != nil {
		return false, err
	}
	state, err := result.Int()
	if state < 0 {
		return false, ErrBuildLost
	}
	return state > 0, err
}

// Close frees what the build still holds. What it cannot free expires.
func (b *Build) Close(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_, _ = b.cache.run(ctx, abandonScript, b.keys[1:3], b.token)
}
