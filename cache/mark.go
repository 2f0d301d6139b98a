package cache

import (
	"context"
	"crypto/rand"
	"strconv"
	"strings"

	"zfeed/internal/feed"
)

// Mark says how far a partition has applied the log. Keys of other epochs mean
// nothing. A Mark without an Epoch is a missing one.
type Mark struct {
	Epoch string
	feed.Mark
	// Target is a position that some server has acknowledged without waiting for the
	// partition to catch up. No server believes the partition until it has.
	Target int64
}

// Marks holds marks by partition. A method leaves out of its result the partitions that failed.
type Marks map[int]Mark

// Epochs holds for each partition the epoch whose keys may be used, or "".
type Epochs []string

// Known is the highest position that the mark knows to exist.
func (m Mark) Known() int64 { return max(m.Position, m.Target) }

func (m Mark) satisfies(epoch string, position int64) bool {
	return m.Epoch != "" && m.Epoch == epoch && m.Position >= max(position, m.Target)
}

// place is the mark's text up to its target.
func (m Mark) place() string {
	if m.Epoch == "" {
		return ""
	}
	return m.Epoch + " " + strconv.FormatInt(m.Position, 10) + " " + strconv.FormatInt(m.Stamp, 10)
}

func parseMark(text string) Mark {
	epoch, rest, _ := strings.Cut(text, " ")
	numbers, ok := parseThreeNumbers(rest)
	if !ok {
		return Mark{}
	}
	return Mark{Epoch: epoch, Position: numbers[0], Stamp: numbers[1], Target: numbers[2]}
}

// markLua reads the mark, which is every script's first key. Its parts are nil if it is missing.
const markLua = `
local mark = redis.call('GET', KEYS[1]) or ''
local place, epoch, position, target = string.match(mark, '^((%S+) (%d+) %d+) (%d+)$')
local function clearMark()
  redis.call('DEL', KEYS[1]) -- a full Redis lets a script go on once it has written
end
local function setMark(place, target, lifetime)
  redis.call('SET', KEYS[1], place .. ' ' .. target, 'EX', lifetime)
  return place .. ' ' .. target
end
`

// readMarkScript returns the mark. Unlike a transaction, it is allowed on a full Redis.
var readMarkScript = newScript(`return redis.call('GET', KEYS[1]) or ''`)

// Marks reads every partition's mark.
func (c *Cache) Marks(ctx context.Context) Marks {
	var calls []*call
	for _, p := range c.partitions() {
		calls = append(calls, markCall(p))
	}
	return c.runOnMarks(ctx, readMarkScript, calls)
}

// restartScript starts an epoch, if the mark is still the one seen, or is no mark.
//
//	KEYS  the mark
//	ARGV  the place seen, the new one, its lifetime
//	→     the mark afterwards
var restartScript = newScript(markLua + `
local seen, fresh, lifetime = unpack(ARGV)
if place and place ~= seen then return mark end
clearMark()
return setMark(fresh, 0, lifetime)`)

// Restart gives partitions an empty epoch at head, unless their marks have changed from those seen.
func (c *Cache) Restart(ctx context.Context, seen Marks, head feed.Mark) Marks {
	fresh := Mark{Epoch: rand.Text()[:10], Mark: head}
	var calls []*call
	for number, mark := range seen {
		calls = append(calls, markCall(c.partitions()[number], mark.place(), fresh.place(), markSeconds))
	}
	return c.runOnMarks(ctx, restartScript, calls)
}

// targetScript raises the mark's target.
//
//	KEYS  the mark
//	ARGV  the target, the mark's lifetime
//	→     the mark afterwards
var targetScript = newScript(markLua + `
local wanted, lifetime = unpack(ARGV)
if not place or tonumber(target) >= tonumber(wanted) then return mark end
clearMark()
return setMark(place, wanted, lifetime)`)

// RaiseTarget keeps every server from believing partitions until they have reached a position.
// It touches one key in each, so it also works while their slots move.
func (c *Cache) RaiseTarget(ctx context.Context, partitions []int, position int64) Marks {
	var calls []*call
	for _, number := range partitions {
		calls = append(calls, markCall(c.partitions()[number], position, markSeconds))
	}
	return c.runOnMarks(ctx, targetScript, calls)
}

func markCall(p *partition, args ...any) *call {
	return &call{partition: p, keys: []string{p.keys.mark}, args: args}
}

func (c *Cache) runOnMarks(ctx context.Context, s script, calls []*call) Marks {
	c.run(ctx, s, calls...)
	marks := make(Marks, len(calls))
	for _, call := range calls {
		if call.err == nil {
			text, _ := call.reply.Val().(string)
			marks[call.partition.number] = parseMark(text)
		}
	}
	return marks
}
