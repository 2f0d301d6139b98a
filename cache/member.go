package cache

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"strconv"

	"github.com/redis/go-redis/v9"

	"zfeed/internal/feed"
)

// A layout is how a feed's entries are stored as the members of its sorted set.
type layout byte

const (
	// A plain member is the entry's own.
	plain layout = iota
	// A scored member goes on with a zero byte and its score, so that a page needs no WITHSCORES.
	// That halves the reply, and spares Redis printing the scores, which is slow in version 7.0.
	// No key holds a zero byte, so ties keep their order.
	scored
)

const scoreSuffixBytes = 1 + 8

// layoutOf picks the scored layout for the site's own lists in the order of time, which most operations start with.
// In the others, members are often looked up without their scores.
func layoutOf(list feed.List, sort feed.Sort) layout {
	if list.Traits().Owner == 0 && !(feed.Feed{List: list, Sort: sort}).Moves() {
		return scored
	}
	return plain
}

func (l layout) member(entry feed.Entry) string {
	if l == plain {
		return entry.Member
	}
	member := append(append(make([]byte, 0, 64), entry.Member...), 0)
	return string(binary.BigEndian.AppendUint64(member, uint64(entry.Score)))
}

// key returns the entry's own member.
func (l layout) key(member string) string {
	if l == plain {
		return member
	}
	return member[:max(0, len(member)-scoreSuffixBytes)]
}

// scoresAndMembers returns the arguments of a ZADD.
func (l layout) scoresAndMembers(entries []feed.Entry) []any {
	values := make([]any, 0, 2*len(entries))
	for _, entry := range entries {
		values = append(values, entry.Score, l.member(entry))
	}
	return values
}

// readRange returns a command that reads a range of a sorted set, in the form that appendEntries takes.
func (l layout) readRange(ctx context.Context, args ...any) *redis.StringSliceCmd {
	if l == plain {
		args = append(args, "withscores")
	}
	return redis.NewStringSliceCmd(ctx, args...)
}

// appendEntries reads the reply to readRange, leaving out the header.
func (l layout) appendEntries(entries []feed.Entry, reply []string) ([]feed.Entry, error) {
	width := 1
	if l == plain {
		width = 2
	}
	entries = slices.Grow(entries, len(reply)/width)
	for item := range slices.Chunk(reply, width) {
		if isHeader(item[0]) {
			continue
		}
		score, err := l.score(item)
		if err != nil {
			return nil, err
		}
		entries = append(entries, feed.Entry{Score: score, Member: l.key(item[0])})
	}
	return entries, nil
}

func (l layout) score(item []string) (int64, error) {
	switch member := item[0]; {
	case l == plain:
		return parseScore(item[1])
	case len(member) > scoreSuffixBytes && member[len(member)-scoreSuffixBytes] == 0:
		return int64(binary.BigEndian.Uint64([]byte(member[len(member)-8:]))), nil
	}
	return 0, errBadReply
}

// parseScore also takes a float, as some servers print a large round score with an exponent.
func parseScore(text string) (int64, error) {
	whole, err := strconv.Atoi(text)
	if err == nil {
		return int64(whole), nil
	}
	score, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, errors.Join(errBadReply, err)
	}
	return int64(score), nil
}
