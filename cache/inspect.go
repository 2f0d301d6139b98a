package cache

import (
	"context"
	"slices"

	"github.com/redis/go-redis/v9"

	"zfeed/internal/feed"
)

// Walk visits everything cached in an epoch: each feed, and the records a bucket at a time.
func (c *Cache) Walk(ctx context.Context, epoch string, visitFeed func(feed.Feed) error, visitRecords func([]feed.Ref) error) error {
	return c.eachKeys(ctx, func(keys []string) error {
		for _, key := range keys {
			var err error
			switch keyEpoch, space, name := c.keys.parse(key); {
			case keyEpoch != epoch || name == "":
			case space == feedSpace && len(name) > 1 && slices.Contains(sortLetters[:], name[:1]):
				err = visitFeed(feed.Feed{List: feed.List(name[1:]), Sort: feed.Sort(slices.Index(sortLetters[:], name[:1]))})
			case space == checkInsSpace:
				err = visitRecords([]feed.Ref{{Kind: feed.KindCheckIns, Key: name}})
			case space == recordSpace:
				var refs []feed.Ref
				if refs, err = c.bucketRefs(ctx, key, feed.Kind(name[0])); err == nil {
					err = visitRecords(refs)
				}
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *Cache) bucketRefs(ctx context.Context, key string, kind feed.Kind) (refs []feed.Ref, err error) {
	err = c.call(func() error {
		fields, err := c.client.HKeys(ctx, key).Result()
		for _, field := range fields {
			refs = append(refs, feed.Ref{Kind: kind, Key: field})
		}
		return err
	})
	return refs, err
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
func (c *Cache) Inspect(ctx context.Context, epoch string, f feed.Feed, skip, limit int) (Mark, Excerpt, error) {
	key := c.keys.feed(epoch, f.List, f.Sort)
	top, members := readHeader(ctx, key), redis.NewIntCmd(ctx, "zcard", key)
	pairs := redis.NewStringSliceCmd(ctx, "zrevrange", key, skip+1, skip+limit, "withscores")
	mark, err := c.read(ctx, []redis.Cmder{top, members, pairs})
	if err != nil {
		return Mark{}, Excerpt{}, err
	}
	h, headed := firstHeader(top.Val())
	excerpt := Excerpt{Size: h.size, Gone: members.Val() == 0}
	excerpt.Intact = excerpt.Gone || headed && h.held == int(members.Val())-1
	excerpt.Entries, err = appendEntries(nil, pairs.Val())
	return mark, excerpt, err
}
