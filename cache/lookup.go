package cache

import (
	"context"

	"github.com/redis/go-redis/v9"

	"zfeed/internal/feed"
)

// LookupResult is the cache's answer to a lookup, for one list.
type LookupResult struct {
	feed.LookupResult
	Outcome Outcome
}

// NeedsListings reports whether a list's members can be found in an order only by their scores.
func NeedsListings(list feed.List, sort feed.Sort) bool { return layoutOf(list, sort) == scored }

// Lookup finds members in lists, in one round trip. A list that NeedsListings is searched
// where those say that its members are, and is Beyond unless all are there.
func (c *Cache) Lookup(ctx context.Context, want Want, lookup feed.Lookup, listings []feed.Listing) ([]LookupResult, Reading) {
	parts := c.newParts(want)
	partOf := func(list feed.List) *part { return &parts[feedPartition(len(parts), list, lookup.Sort)] }
	commands := make([][]redis.Cmder, len(lookup.Lists))
	for i, list := range lookup.Lists {
		part := partOf(list)
		key := part.partition.keys.feed(part.epoch, list, lookup.Sort)
		commands[i] = lookupCommands(ctx, key, membersIn(list, lookup, listings), lookup.Count)
		part.commands = append(part.commands, commands[i]...)
	}
	reading := c.read(ctx, want, parts)
	results := make([]LookupResult, len(lookup.Lists))
	for i, list := range lookup.Lists {
		part := partOf(list)
		if part.believed {
			result, err := parseLookup(lookup, layoutOf(list, lookup.Sort), commands[i])
			c.report(ctx, err)
			result.Position = part.mark.Position
			results[i] = result
		}
	}
	return results, reading
}

// membersIn returns the members sought, as a list's set would hold them.
func membersIn(list feed.List, lookup feed.Lookup, listings []feed.Listing) []any {
	scores := map[string]int64{}
	for _, listing := range listings {
		if listing.List == list {
			scores[listing.Member] = listing.Scores()[lookup.Sort]
		}
	}
	layout, members := layoutOf(list, lookup.Sort), make([]any, len(lookup.Members))
	for i, member := range lookup.Members {
		members[i] = layout.member(feed.Entry{Score: scores[member], Member: member})
	}
	return members
}

// lookupCommands read a list's header, its members' scores, and then their ranks if they are to be counted.
func lookupCommands(ctx context.Context, key string, members []any, count bool) []redis.Cmder {
	commands := []redis.Cmder{readHeader(ctx, key), redis.NewSliceCmd(ctx, append([]any{"zmscore", key}, members...)...)}
	for i := 0; count && i < len(members); i++ {
		commands = append(commands, redis.NewIntCmd(ctx, "zrevrank", key, members[i]))
	}
	return commands
}

func parseLookup(lookup feed.Lookup, l layout, commands []redis.Cmder) (LookupResult, error) {
	h, cached := firstHeader(commands[0].(*redis.StringSliceCmd).Val())
	if !cached {
		return LookupResult{Outcome: Absent}, nil
	}
	scores, ranks := commands[1].(*redis.SliceCmd).Val(), commands[2:]
	places := map[string]feed.Place{}
	for i, member := range lookup.Members {
		text, held := scores[i].(string)
		if !held && (!h.whole() || l == scored) {
			return LookupResult{Outcome: Beyond}, nil
		} else if !held {
			continue
		}
		score, err := parseScore(text)
		if err != nil {
			return LookupResult{}, err
		}
		place := feed.Place{Score: score}
		if lookup.Count {
			place.Above = int(ranks[i].(*redis.IntCmd).Val()) - 1 // the header ranks first
		}
		places[member] = place
	}
	return LookupResult{feed.LookupResult{Places: places, Total: h.size}, Hit}, nil
}
