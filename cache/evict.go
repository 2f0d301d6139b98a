package cache

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	keysPerScan = 1000
	// evictedShare is the part of its keys that zfeed drops from a Redis that is full and evicts none itself.
	evictedShare = 0.25
	// evictionPause spares a Redis that is full of others' keys from being scanned without cease.
	evictionPause = time.Minute
)

// DropOldEpochs unlinks the keys that no mark refers to.
func (c *Cache) DropOldEpochs(ctx context.Context) error {
	marks := c.Marks(ctx)
	var answering []*partition
	for number := range marks {
		answering = append(answering, c.partitions()[number])
	}
	return c.eachKeys(ctx, answering, func(p *partition, keys []string) error {
		isCurrent := func(key string) bool { return p.keys.parse(key).epoch == marks[p.number].Epoch }
		return c.unlink(ctx, p, slices.DeleteFunc(keys, isCurrent))
	})
}

// An evictor makes room in a full Redis, which would otherwise refuse even the transactions that read.
type evictor struct {
	cache *Cache
	// A Redis just short of its limit takes a small write, and still refuses fills. Room is then made at
	// lengthening intervals, since what it refused may be a feed that would never fit.
	forcedAt time.Time
	interval time.Duration
}

// mayForce reports whether it is time to evict from a Redis that has some room left, and starts the next interval if so.
func (e *evictor) mayForce() bool {
	since := time.Since(e.forcedAt)
	if since < e.interval {
		return false
	}
	e.forcedAt, e.interval = time.Now(), min(2*e.interval, evictionPause)
	if since > 2*evictionPause {
		e.interval = time.Second
	}
	return true
}

// makeRoom evicts at random from the partitions that have refused something for want of memory.
func (e *evictor) makeRoom() {
	c, ctx := e.cache, e.cache.lifetime
	if !slices.ContainsFunc(c.partitions(), func(p *partition) bool { return p.full.Load() }) {
		return
	}
	forced := e.mayForce()
	var crowded []*partition
	for _, p := range c.partitions() {
		if forced && p.full.Load() || c.isFull(ctx, p) {
			crowded = append(crowded, p)
		}
		p.full.Store(false)
	}
	found := 0
	err := c.eachKeys(ctx, crowded, func(p *partition, keys []string) error {
		found += len(keys)
		return c.unlink(ctx, p, slices.DeleteFunc(keys, func(string) bool { return rand.Float64() >= evictedShare }))
	})
	if err == nil && len(crowded) > 0 && found == 0 {
		select {
		case <-time.After(evictionPause):
		case <-ctx.Done():
		}
	}
}

func (c *Cache) isFull(ctx context.Context, p *partition) bool {
	err := c.count(ctx, p, redis.NewStatusCmd(ctx, "set", p.keys.trial()[0], "", "px", 1))
	return err != nil && diagnose(err).effect == full
}

func (c *Cache) unlink(ctx context.Context, p *partition, keys []string) error {
	if len(keys) == 0 {
		return nil
	}
	return c.note(ctx, p, p.link.client.Unlink(ctx, keys...).Err())
}

// eachKeys visits the keys of all epochs in some partitions, a few at a time. It scans each server once.
func (c *Cache) eachKeys(ctx context.Context, partitions []*partition, visit func(*partition, []string) error) error {
	held := map[*redis.Client][]*partition{}
	for _, p := range partitions {
		if !p.up.Load() {
			return ErrDown
		}
		primary, err := p.primary(ctx)
		if err != nil {
			return c.note(ctx, p, err)
		}
		held[primary] = append(held[primary], p)
	}
	for primary, partitions := range held {
		err := c.eachKeysOn(ctx, primary, partitions, visit)
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Cache) eachKeysOn(ctx context.Context, primary *redis.Client, partitions []*partition, visit func(*partition, []string) error) error {
	for cursor := uint64(0); ; {
		keys, next, err := primary.Scan(ctx, cursor, partitions[0].keys.everyEpoch, keysPerScan).Result()
		if err != nil {
			return c.note(ctx, partitions[0], err)
		}
		for _, p := range partitions {
			isForeign := func(key string) bool { return !strings.HasPrefix(key, p.keys.epochs) }
			err := visit(p, slices.DeleteFunc(slices.Clone(keys), isForeign))
			if err != nil {
				return err
			}
		}
		cursor = next
		if cursor == 0 {
			return nil
		}
	}
}
