package cache

import (
	"cmp"
	"context"
	"sync"

	"github.com/redis/go-redis/v9"

	"zfeed/internal/batch"
)

// A request is some commands for one partition, which travel with those of concurrent callers.
type request struct {
	commands []redis.Cmder
	headers  []*headerRead
	mark     Mark
	err      error
}

// A headerRead asks for a feed's header. All that travel together share one command for each feed.
type headerRead struct {
	key   string
	reply *redis.StringSliceCmd
}

// send runs a request. After an error its commands may still be running, and must not be read.
func send(ctx context.Context, p *partition, queue *batch.Queue[*request], r *request) error {
	if !p.up.Load() {
		return ErrDown
	}
	if p.link.isPrompt {
		ctx = context.WithoutCancel(ctx) // to watch it would cost each page a timer
	}
	err := queue.Do(ctx, r)
	if err != nil {
		return err
	}
	return r.err
}

// readTogether runs requests in one atomic step with a read of the mark.
func (c *Cache) readTogether(p *partition, requests []*request) {
	pipe := p.link.client.TxPipeline()
	reply := redis.NewStringCmd(c.lifetime, "get", p.keys.mark)
	_ = pipe.Process(c.lifetime, sentOnce{reply}) // only queues it
	headers := map[string]*redis.StringSliceCmd{}
	for _, r := range requests {
		_ = pipe.BatchProcess(c.lifetime, r.commands...)
		for _, h := range r.headers {
			if headers[h.key] == nil {
				headers[h.key] = readHeader(c.lifetime, h.key)
				_ = pipe.Process(c.lifetime, headers[h.key])
			}
			h.reply = headers[h.key]
		}
	}
	c.execute(p, pipe, requests)
	mark, err := parseMark(reply.Val()), firstError(reply)
	for _, r := range requests {
		r.mark, r.err = mark, cmp.Or(r.err, err)
	}
}

// countTogether keeps counters out of the reads' transaction, which a full Redis would refuse for their sake.
func (c *Cache) countTogether(p *partition, requests []*request) {
	pipe := p.link.client.Pipeline()
	for _, r := range requests {
		for _, command := range r.commands {
			_ = pipe.Process(c.lifetime, sentOnce{command}) // only queues it
		}
	}
	c.execute(p, pipe, requests)
}

func (c *Cache) execute(p *partition, pipe redis.Pipeliner, requests []*request) {
	var lost error
	if p.up.Load() {
		commands, err := pipe.Exec(c.lifetime)
		if err != nil && !isRefusal(err) {
			lost = err
		}
		_ = c.note(c.lifetime, p, cmp.Or(lost, firstError(commands...)))
	} else {
		lost = ErrDown
	}
	for _, r := range requests {
		r.err = cmp.Or(lost, firstError(r.commands...))
	}
}

// Want says which answers are current enough.
type Want struct {
	Epochs Epochs
	// Position is the lowest mark to believe.
	Position int64
}

// Reading tells how a read fared in the partitions that it needed.
type Reading struct {
	// Oldest and Newest are the positions of the marks that were believed, or 0 if none was.
	Oldest, Newest int64
	// Behind is set if some mark was not as wanted.
	Behind bool
	// Err is the error of some partition that did not answer.
	Err error
}

// Whole reports whether every partition was believed.
func (r Reading) Whole() bool { return r.Newest != 0 && !r.Behind && r.Err == nil }

// Slow reports whether the read waited in vain, as another might.
func (r Reading) Slow() bool {
	return r.Err != nil && r.Err != ErrDown && diagnose(r.Err).effect == silent //nolint:errorlint // never wrapped
}

// A part is what one read asks of one partition.
type part struct {
	request
	partition *partition
	epoch     string
	failure   error
	believed  bool
}

// newParts returns a part for each partition. Want must have their epochs.
func (c *Cache) newParts(want Want) []part {
	parts := make([]part, len(want.Epochs))
	for i, p := range c.partitions() {
		parts[i].partition, parts[i].epoch = p, want.Epochs[i]
	}
	return parts
}

// read sends all parts that have commands at once, and judges each by its own mark.
func (c *Cache) read(ctx context.Context, want Want, parts []part) Reading {
	asked := make([]*part, 0, 1)
	for i := range parts {
		if parts[i].commands != nil {
			asked = append(asked, &parts[i])
		}
	}
	sendParts(ctx, asked)
	var reading Reading
	for _, part := range asked {
		switch {
		case part.failure != nil:
			reading.Err = part.failure
		case !part.mark.satisfies(part.epoch, want.Position):
			reading.Behind = true
		default:
			part.believed = true
			reading.Oldest = min(cmp.Or(reading.Oldest, part.mark.Position), part.mark.Position)
			reading.Newest = max(reading.Newest, part.mark.Position)
		}
	}
	return reading
}

func sendParts(ctx context.Context, parts []*part) {
	if len(parts) == 1 {
		parts[0].send(ctx)
		return
	}
	var sending sync.WaitGroup
	for _, part := range parts {
		sending.Go(func() { part.send(ctx) })
	}
	sending.Wait()
}

func (p *part) send(ctx context.Context) {
	p.failure = send(ctx, p.partition, p.partition.reads, &p.request)
}
