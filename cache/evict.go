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
	// headroom is the least that must be free. With less, Redis would take a trial but refuse fills, and no room would ever be made.
	headroom = 1 << 20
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

// makeRoom evicts at random from a full Redis, which would otherwise refuse even the transactions that read.
func (c *Cache) makeRoom() {
	ctx := c.lifetime
	if !slices.ContainsFunc(c.partitions(), func(p *partition) bool { return p.full.Load() }) {
		return
	}
	var crowded []*partition
	for _, p := range c.partitions() {
		// What was refused may have freed its memory since, as a build does.
		if c.isFull(ctx, p) {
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

// isFull stores nothing, since its key does not exist. Redis counts a command that it has read as memory in use.
func (c *Cache) isFull(ctx context.Context, p *partition) bool {
	err := c.count(ctx, p, redis.NewStatusCmd(ctx, "set", p.keys.trial()[0], make([]byte, headroom), "xx"))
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
