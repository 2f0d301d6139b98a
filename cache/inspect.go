package cache

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"

	"zfeed/internal/feed"
)

// Walk visits everything cached in some epochs: each feed, and the records a bucket at a time.
func (c *Cache) Walk(ctx context.Context, epochs Epochs, visitFeed func(feed.Feed) error, visitRecords func([]feed.Ref) error) error {
	if len(epochs) == 0 {
		return ErrDown
	}
	visit := func(p *partition, key string) error {
		parsed := p.keys.parse(key)
		switch {
		case parsed.epoch != epochs[p.number]:
		case parsed.feed.List != "":
			return visitFeed(parsed.feed)
		case parsed.bucket.Kind == feed.KindCheckIns:
			return visitRecords([]feed.Ref{parsed.bucket})
		case parsed.bucket.Kind != 0:
			refs, err := c.bucketRefs(ctx, p, key, parsed.bucket.Kind)
			if err != nil {
				return err
			}
			return visitRecords(refs)
		}
		return nil
	}
	return c.eachKeys(ctx, c.partitions(), func(p *partition, keys []string) error {
		for _, key := range keys {
			err := visit(p, key)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *Cache) bucketRefs(ctx context.Context, p *partition, key string, kind feed.Kind) ([]feed.Ref, error) {
	fields, err := p.link.client.HKeys(ctx, key).Result()
	refs := make([]feed.Ref, len(fields))
	for i, field := range fields {
		refs[i] = feed.Ref{Kind: kind, Key: field}
	}
	return refs, c.note(ctx, p, err)
}

// Excerpt is part of a cached feed, exactly as Redis holds it.
type Excerpt struct {
	Entries []feed.Entry
	// Size is what the header claims.
	Size int
	// Intact is set if there is a header and it counts the set's members rightly. A set that is gone is intact.
	Intact, Gone bool
}

// Inspect reads up to limit entries of a cached feed, after the first skip.
func (c *Cache) Inspect(ctx context.Context, want Want, f feed.Feed, skip, limit int) (Excerpt, Reading) {
	parts := c.newParts(want)
	part := &parts[feedPartition(len(parts), f.List, f.Sort)]
	key := part.partition.keys.feed(part.epoch, f.List, f.Sort)
	top, members := readHeader(ctx, key), redis.NewIntCmd(ctx, "zcard", key)
	held := plain.readRange(ctx, "zrevrange", key, skip+1, skip+limit)
	part.commands = []redis.Cmder{top, members, held}
	reading := c.read(ctx, want, parts)
	if !part.believed {
		return Excerpt{}, reading
	}
	h, headed := firstHeader(top.Val())
	entries, err := plain.appendEntries(nil, held.Val())
	layout := layoutOf(f.List, f.Sort)
	for i, entry := range entries {
		// A member that disagrees with its score is left whole, and so differs from any in SQL.
		if own := (feed.Entry{Score: entry.Score, Member: layout.key(entry.Member)}); layout.member(own) == entry.Member {
			entries[i] = own
		}
	}
	excerpt := Excerpt{Entries: entries, Size: h.size, Gone: members.Val() == 0}
	excerpt.Intact = excerpt.Gone || headed && h.held == int(members.Val())-1 && !errors.Is(err, errBadReply)
	return excerpt, reading
}
