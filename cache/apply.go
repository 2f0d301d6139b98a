package cache

import (
	"context"
	"maps"
	"slices"

	"zfeed/internal/feed"
)

// applyScript applies commits if the mark is at the place that they follow, and advances it.
// It changes cached feeds and drops cached records, but never creates either.
//
//	KEYS  the mark, then one key per change
//	ARGV  the place expected, the new one, the mark's lifetime, a channel or '', a message for it, the window,
//	      then per change one of:
//	        'key'
//	        'field', a record's key
//	        'feed', size, version, a list of score and member by turns; no score removes
//	→     the mark afterwards
var applyScript = newScript(argumentsLua + headerLua + markLua + `
local expected, reached, lifetime = take(), take(), take()
local channel, message, window = take(), take(), tonumber(take())
if place ~= expected then return mark end
clearMark() -- so that a partition in which a change fails is never believed

local function update(key, size, version, moves)
  local old = redis.call('ZRANGEBYSCORE', key, '+inf', '+inf')[1]
  if not old then return end
  local oldSize, oldHeld, oldVersion = parse(old)
  local whole, added = oldSize == oldHeld, false
  for i = 1, #moves, 2 do
    local score, member = moves[i], moves[i + 1]
    if score ~= '' then added = redis.call('ZADD', key, score, member) end
    -- Below the lowest entry held there may be others, so nothing can join there.
    if score == '' or not whole and redis.call('ZRANK', key, member) == 0 then redis.call('ZREM', key, member) end
  end
  local held = redis.call('ZCARD', key) - 1
  if held > window then
    redis.call('ZREMRANGEBYRANK', key, 0, held - window - 1)
    held = window
  end
  if held < tonumber(size) and held * 2 < window then return redis.call('UNLINK', key) end
  local new = header(size, held, added and version or oldVersion)
  redis.call('ZADD', key, '+inf', new)
  if new ~= old then redis.call('ZREM', key, old) end
end

for k = 2, #KEYS do
  local key, change = KEYS[k], take()
  if change == 'key' then
    redis.call('DEL', key)
  elseif change == 'field' then
    redis.call('HDEL', key, take())
  else
    update(key, take(), take(), takeList())
  end
end
mark = setMark(reached, target, lifetime)
if channel ~= '' then redis.call('PUBLISH', channel, message) end
return mark`)

// changesPerApply keeps one call of applyScript to some milliseconds, unless a single commit has more.
const changesPerApply = 2000

// Apply brings partitions forward by the first of the commits after each one's mark,
// or by more of them. It leaves alone a partition whose mark is elsewhere.
func (c *Cache) Apply(ctx context.Context, from Marks, after map[feed.Mark][]*feed.Commit) Marks {
	var all []*call
	for start, commits := range after {
		commits = firstCommits(commits)
		calls := make([]*call, c.Partitions())
		for _, number := range slices.Sorted(maps.Keys(from)) {
			if from[number].Mark == start {
				calls[number] = c.applyCall(number, from[number], commits[len(commits)-1].Mark, len(all) == 0)
				all = append(all, calls[number])
			}
		}
		for _, commit := range commits {
			addRecordChanges(calls, from, commit)
			addFeedChanges(calls, from, commit)
		}
	}
	return c.runOnMarks(ctx, applyScript, all)
}

func firstCommits(commits []*feed.Commit) []*feed.Commit {
	changes := 0
	for i, commit := range commits {
		changes += len(commit.Records)
		for _, change := range commit.Lists {
			changes += len(change.Items)
		}
		if changes >= changesPerApply {
			return commits[:i+1]
		}
	}
	return commits
}

// applyCall starts a partition's call. A cluster passes a message to all its nodes, so one call announces for all.
func (c *Cache) applyCall(number int, from Mark, to feed.Mark, announce bool) *call {
	p, channel := c.partitions()[number], ""
	if announce {
		channel = p.keys.changes
	}
	return markCall(p, from.place(), Mark{Epoch: from.Epoch, Mark: to}.place(), markSeconds, channel, to.Position, c.Window())
}

// addRecordChanges drops a commit's records from the partitions that have a call.
func addRecordChanges(calls []*call, from Marks, commit *feed.Commit) {
	for _, ref := range commit.Records {
		if !ref.Kind.Traits().Cached {
			continue
		}
		bucket := ref.Bucket()
		number := bucketPartition(len(calls), bucket)
		call := calls[number]
		if call == nil {
			continue
		}
		key := call.partition.keys.bucket(from[number].Epoch, bucket)
		if ref.Kind == feed.KindCheckIns {
			call.add(key, "key")
		} else {
			call.add(key, "field", ref.Key)
		}
	}
}

func addFeedChanges(calls []*call, from Marks, commit *feed.Commit) {
	for _, change := range commit.Lists {
		for _, sort := range change.List.Traits().Sorts {
			number := feedPartition(len(calls), change.List, sort)
			call, moves := calls[number], movesOf(change, sort)
			if call != nil && len(moves) > 0 {
				call.add(call.partition.keys.feed(from[number].Epoch, change.List, sort), "feed", change.Size, commit.Position)
				call.addList(moves)
			}
		}
	}
}

// movesOf returns a score, or "" for a removal, and a member for each change to a feed's set.
func movesOf(change feed.ListChange, sort feed.Sort) (moves []any) {
	layout := layoutOf(change.List, sort)
	for _, item := range change.Items {
		if !item.Reorders(sort) {
			continue
		}
		if item.New == nil || item.Old != nil && layout == scored {
			moves = append(moves, "", layout.member(feed.Entry{Score: item.Old[sort], Member: item.Member}))
		}
		if item.New != nil {
			moves = append(moves, item.New[sort], layout.member(feed.Entry{Score: item.New[sort], Member: item.Member}))
		}
	}
	return moves
}
