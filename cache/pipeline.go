package cache

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"

	"zfeed/internal/batch"
)

// A request is some commands that travel with those of concurrent callers.
// Each command keeps its own result; err is for the trip as a whole.
type request struct {
	commands []redis.Cmder
	mark     Mark
	err      error
}

// read runs commands in one atomic step with a read of the mark.
func (c *Cache) read(ctx context.Context, commands []redis.Cmder) (Mark, error) {
	return c.send(ctx, c.reads, commands)
}

func (c *Cache) send(ctx context.Context, queue *batch.Queue[*request], commands []redis.Cmder) (Mark, error) {
	if c.Down() {
		return Mark{}, ErrDown
	}
	r := &request{commands: commands}
	if err := queue.Do(ctx, r); err != nil {
		return Mark{}, err
	}
	return r.mark, r.err
}

func (c *Cache) readTogether(requests []*request) {
	pipe := c.client.TxPipeline()
	reply := pipe.Get(c.lifetime, c.keys.mark)
	c.execute(pipe, requests)
	mark := parseMark(reply.Val())
	for _, r := range requests {
		if r.mark = mark; r.err == nil && !errors.Is(reply.Err(), redis.Nil) {
			r.err = reply.Err()
		}
	}
}

// countTogether keeps counters out of the reads' transaction, which a full Redis would refuse for their sake.
func (c *Cache) countTogether(requests []*request) { c.execute(c.client.Pipeline(), requests) }

func (c *Cache) execute(pipe redis.Pipeliner, requests []*request) {
	for _, r := range requests {
		_ = pipe.BatchProcess(c.lifetime, r.commands...) // only queues them
	}
	err := c.call(func() error {
		_, err := pipe.Exec(c.lifetime)
		return err
	})
	if err != nil && !isRefusal(err) {
		for _, r := range requests {
			r.err = err
		}
	}
}
