package cache

import (
	"context"
	"crypto/rand"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"zfeed/internal/feed"
)

// Mark says how far the cache has followed the log. Keys of other epochs mean
// nothing. A Mark without an Epoch is a missing one.
type Mark struct {
	Epoch string
	feed.Mark
}

func (m Mark) text() string {
	if m.Epoch == "" {
		return ""
	}
	return m.Epoch + " " + strconv.FormatInt(m.Position, 10) + " " + strconv.FormatInt(m.Stamp, 10)
}

func parseMark(text string) Mark {
	epoch, rest, _ := strings.Cut(text, " ")
	position, stamp, _ := strings.Cut(rest, " ")
	mark := Mark{Epoch: epoch}
	var err error
	if mark.Position, err = strconv.ParseInt(position, 10, 64); err == nil {
		mark.Stamp, err = strconv.ParseInt(stamp, 10, 64)
	}
	if err != nil {
		return Mark{}
	}
	return mark
}

// Mark reads the mark.
func (c *Cache) Mark(ctx context.Context) (Mark, error) { return c.read(ctx, nil) }

// mintScript replaces the mark if it is still the one seen, or is no mark.
//
//	KEYS  the mark
//	ARGV  the mark seen, the new one, its lifetime
//	→     the mark afterwards
var mintScript = redis.NewScript(`
local mark = redis.call('GET', KEYS[1]) or ''
if mark ~= ARGV[1] and string.match(mark, '^%S+ %d+ %d+$') then return mark end
redis.call('DEL', KEYS[1]) -- a full Redis lets a script go on once it has written
redis.call('SET', KEYS[1], ARGV[2], 'EX', ARGV[3])
return ARGV[2]`)

// Mint starts an empty epoch at head, unless the mark has changed from seen. It returns the mark afterwards.
func (c *Cache) Mint(ctx context.Context, seen Mark, head feed.Mark) (Mark, error) {
	return c.moveMark(ctx, mintScript, []string{c.keys.mark}, seen.text(), Mark{rand.Text()[:10], head}.text(), int(markedFor.Seconds()))
}

func (c *Cache) moveMark(ctx context.Context, script *redis.Script, keys []string, args ...any) (Mark, error) {
	result, err := c.run(ctx, script, keys, args...)
	if err != nil {
		return Mark{}, err
	}
	text, err := result.Text()
	return parseMark(text), err
}

// Watch calls moved with the new position whenever a server advances the mark,
// as far as Redis delivers such messages, until the cache closes.
func (c *Cache) Watch(moved func(position int64)) {
	c.background.Go(func() {
		subscription := c.client.Subscribe(c.lifetime, c.keys.changes)
		context.AfterFunc(c.lifetime, func() { _ = subscription.Close() })
		for message := range subscription.Channel() {
			moved(parseMark(message.Payload).Position)
		}
	})
}

// DropEpochs unlinks the keys of every epoch but one.
func (c *Cache) DropEpochs(ctx context.Context, keep string) error {
	return c.eachKeys(ctx, func(keys []string) error {
		var stale []string
		for _, key := range keys {
			if epoch, _, _ := c.keys.parse(key); epoch != keep {
				stale = append(stale, key)
			}
		}
		if len(stale) == 0 {
			return nil
		}
		return c.call(func() error { return c.client.Unlink(ctx, stale...).Err() })
	})
}

// eachKeys visits the keys of all epochs, some at a time.
func (c *Cache) eachKeys(ctx context.Context, visit func([]string) error) error {
	for cursor := uint64(0); ; {
		var keys []string
		err := c.call(func() (err error) {
			keys, cursor, err = c.client.Scan(ctx, cursor, c.keys.epochs+"*", 1000).Result()
			return err
		})
		if err == nil {
			err = visit(keys)
		}
		if err != nil || cursor == 0 {
			return err
		}
	}
}
