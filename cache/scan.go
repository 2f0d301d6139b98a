package cache

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/redis/go-redis/v9"

	"zfeed/internal/feed"
)

// Outcome says whether the cache could answer.
type Outcome int

// The outcomes of a read.
const (
	// Unknown means that the feed's partition did not answer, or is not current enough.
	Unknown Outcome = iota
	// Absent means that the feed is not cached.
	Absent
	// Beyond means that it is, but the answer lies past its window or in its past.
	Beyond
	Hit
)

// Slice is the cache's answer to a scan.
type Slice struct {
	feed.Slice
	Outcome Outcome
	// Below is set if the scan started below every entry held.
	Below bool
}

// Scan answers scans in one round trip, or in two if a cursor turns out to lie in a long tie, or above all that is left of its own.
func (c *Cache) Scan(ctx context.Context, want Want, scans []feed.Scan) ([]Slice, Reading) {
	answers, reading := c.scan(ctx, want, scans, false)
	if errors.Is(reading.Err, errUnplaced) {
		return c.scan(ctx, want, scans, true)
	}
	return answers, reading
}

func (c *Cache) scan(ctx context.Context, want Want, scans []feed.Scan, thorough bool) ([]Slice, Reading) {
	parts, reads := c.newParts(want), make([]scanRead, len(scans))
	for i, scan := range scans {
		part := &parts[feedPartition(len(parts), scan.List, scan.Sort)]
		key := part.partition.keys.feed(part.epoch, scan.List, scan.Sort)
		reads[i] = scanRead{part: part, layout: layoutOf(scan.List, scan.Sort), header: headerRead{key: key}}
		reads[i].queue(ctx, scan, thorough)
	}
	reading := c.read(ctx, want, parts)
	answers := make([]Slice, len(scans))
	for i := range reads {
		read := &reads[i]
		if !read.part.believed {
			continue
		}
		var err error
		answers[i], err = read.answer(scans[i], read.part.mark.Position)
		if errors.Is(err, errUnplaced) {
			return nil, Reading{Err: err}
		}
		c.report(ctx, err)
	}
	return answers, reading
}

// A scanRead is the commands that answer one scan.
type scanRead struct {
	part   *part
	layout layout
	// header has no reply where entries begins with it.
	header  headerRead
	entries *redis.StringSliceCmd
	// An anchored scan also reads the rest of its tie. If it needsRank, and the tie is a short one, it counts the higher scores too.
	tie    redis.Cmder
	higher *redis.IntCmd
}

// needsRank is false for the usual later page, whose anchor shows that something lies behind it.
func needsRank(scan feed.Scan) bool {
	return scan.Count || scan.Ascending || scan.AsOf == 0 && scan.Moves()
}

func readHeader(ctx context.Context, key any) *redis.StringSliceCmd {
	return redis.NewStringSliceCmd(ctx, "zrevrange", key, 0, 0)
}

func (r *scanRead) queue(ctx context.Context, scan feed.Scan, thorough bool) {
	key := any(r.header.key)
	r.part.commands = slices.Grow(r.part.commands, 3)
	add := func(command redis.Cmder) { r.part.commands = append(r.part.commands, command) }
	byScore := func(command, from, to any, limit int) *redis.StringSliceCmd {
		return r.layout.readRange(ctx, command, key, from, to, "limit", 0, limit)
	}
	switch {
	case scan.Anchored():
		exclusive := any("(" + strconv.FormatInt(scan.From.Score, 10))
		if scan.Ascending {
			r.entries = byScore("zrangebyscore", exclusive, belowHeader, scan.Limit)
		} else {
			r.entries = byScore("zrevrangebyscore", exclusive, "-inf", scan.Limit)
		}
		isLong := thorough || scan.Sort == feed.ByVotes
		r.tie = readTie(ctx, key, r.layout, scan, isLong)
		add(r.tie)
		if !isLong && needsRank(scan) {
			r.higher = redis.NewIntCmd(ctx, "zcount", key, exclusive, belowHeader)
			add(r.higher)
		}
	case scan.Ascending:
		r.entries = r.layout.readRange(ctx, "zrange", key, scan.Skip, scan.Skip+scan.Limit-1)
	case scan.Skip > 0:
		r.entries = r.layout.readRange(ctx, "zrevrange", key, scan.Skip+1, scan.Skip+scan.Limit)
	default:
		r.entries = byScore("zrevrangebyscore", "+inf", "-inf", scan.Limit+1)
		add(r.entries)
		return
	}
	add(r.entries)
	r.part.headers = append(r.part.headers, &r.header)
}

func (r *scanRead) answer(scan feed.Scan, position int64) (Slice, error) {
	top := r.entries.Val()
	if r.header.reply != nil {
		top = r.header.reply.Val()
	}
	h, cached := firstHeader(top)
	if !cached {
		return Slice{Outcome: Absent}, nil
	}
	if scan.AsOf != 0 && (scan.AsOf < h.version || scan.AsOf > position) {
		return Slice{Outcome: Beyond}, nil
	}

	slice := feed.Slice{Total: h.size, Position: position, Counted: true, Frozen: scan.AsOf != 0}
	var rest []string
	// above counts the entries held that sort above the starting point.
	above := 0
	if scan.Anchored() {
		t, err := parseTie(r.tie, r.layout, scan)
		if err != nil {
			return Slice{}, err
		}
		rest, above, slice.Counted = t.rest, t.above, t.ranked || r.higher != nil
		if r.higher != nil {
			above += int(r.higher.Val())
		} else if !t.ranked && above+t.present == 0 {
			return Slice{}, errUnplaced
		}
		slice.Behind = above + t.present
		if scan.Ascending {
			slice.Behind = h.size - above
		}
	} else if scan.Ascending {
		above = h.held
	}
	slice.Entries = make([]feed.Entry, 0, len(rest)+min(scan.Limit, len(r.entries.Val())))
	for _, member := range rest {
		slice.Entries = append(slice.Entries, feed.Entry{Score: scan.From.Score, Member: r.layout.key(member)})
	}
	entries, err := r.layout.appendEntries(slice.Entries, r.entries.Val())
	if err != nil {
		return Slice{}, err
	}
	slice.Entries = entries[:min(len(entries), scan.Limit)]

	if h.whole() || scan.Ascending && above < h.held || !scan.Ascending && len(slice.Entries) == scan.Limit {
		return Slice{Slice: slice, Outcome: Hit}, nil
	}
	return Slice{Outcome: Beyond, Below: slice.Counted && scan.Anchored() && above == h.held}, nil
}

func firstHeader(members []string) (header, bool) {
	if len(members) == 0 {
		return header{}, false
	}
	return parseHeader(members[0])
}
