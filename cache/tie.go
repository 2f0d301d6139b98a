package cache

import (
	"context"
	"errors"
	"slices"

	"github.com/redis/go-redis/v9"

	"zfeed/internal/feed"
)

// shortTie is the most members of a tie that are simply read. Times seldom tie
// by more, and a plain command costs a fraction of a script.
const shortTie = 16

// errUnplaced asks for a scan to be made again, thoroughly.
var errUnplaced = errors.New("the tie does not show where its anchor lies")

// tieSource finds a position in a tie of any length, by rank. It is sent whole,
// because a script that Redis has forgotten cannot be resent inside a transaction.
//
//	KEYS  the feed
//	ARGV  score, member, 'up' or 'down', limit
//	→     how many entries sort above the member, 1 if it is in the tie, and the members that follow it
const tieSource = `
local key = KEYS[1]
local score, member, direction, limit = unpack(ARGV)
local first = redis.call('ZCOUNT', key, '(' .. score, '+inf')
local stop = first + redis.call('ZCOUNT', key, score, score)
local at, present = redis.call('ZREVRANK', key, member), 1
if not at or at < first or at >= stop then
  -- Redis ranks only members. No other member begins with this, so it sorts just where the anchor would.
  local probe = member .. '\0'
  redis.call('ZREM', key, probe) -- a full Redis lets a script go on once it has written
  redis.call('ZADD', key, score, probe)
  at, present = redis.call('ZREVRANK', key, probe), 0
  redis.call('ZREM', key, probe)
end
local from, to = at + present, math.min(at + present + limit, stop)
if direction == 'up' then from, to = math.max(at - limit, first), at end
-- The header ranks first.
return {at - 1, present, from < to and redis.call('ZREVRANGE', key, from, to - 1) or {}}`

// A tie is what an exclusive bound leaves out: the entries with the anchor's own score.
type tie struct {
	// above counts those that sort above the anchor, and present is 1 if it is among them.
	above, present int
	// ranked is set if above also counts the higher scores.
	ranked bool
	// rest holds those that follow it, in the scan's direction.
	rest []string
}

func readTie(ctx context.Context, key any, l layout, scan feed.Scan, long bool) redis.Cmder {
	if !long {
		return redis.NewStringSliceCmd(ctx, "zrevrangebyscore", key, scan.From.Score, scan.From.Score, "limit", 0, shortTie+1)
	}
	direction := "down"
	if scan.Ascending {
		direction = "up"
	}
	return redis.NewCmd(ctx, "eval", tieSource, 1, key, scan.From.Score, l.member(scan.From), direction, scan.Limit)
}

func parseTie(command redis.Cmder, l layout, scan feed.Scan) (t tie, err error) {
	if short, ok := command.(*redis.StringSliceCmd); ok {
		t, err = splitTie(short.Val(), l, scan)
	} else {
		reply := command.(*redis.Cmd).Val().([]any)
		t = tie{above: int(reply[0].(int64)), present: int(reply[1].(int64)), ranked: true}
		for _, member := range reply[2].([]any) {
			t.rest = append(t.rest, member.(string))
		}
	}
	if scan.Ascending {
		slices.Reverse(t.rest)
	}
	return t, err
}

// splitTie does for a whole short tie, highest first, what tieSource does for a long one.
func splitTie(members []string, l layout, scan feed.Scan) (t tie, err error) {
	if len(members) > shortTie {
		return tie{}, errUnplaced
	}
	for _, member := range members {
		if key := l.key(member); key > scan.From.Member {
			t.above++
		} else if key == scan.From.Member {
			t.present = 1
		}
	}
	t.rest = members[t.above+t.present:]
	if scan.Ascending {
		t.rest = members[:t.above]
	}
	return t, nil
}
