package mirror

import (
	"context"

	"zfeed/cache"
	"zfeed/internal/store"
)

// Write is store.Write, and returns once every server on this Redis shows the result.
func (r *Reader) Write(ctx context.Context, change func(*store.Tx) error) error {
	m := r.mirror
	s, err := m.Store()
	if err != nil {
		return err
	}
	err = s.Write(ctx, change)
	if ctx.Err() != nil && err != nil {
		return err
	}
	// A refusal, such as a conflict, rests on data that the caller's next read must also see.
	m.showWrites()
	r.position = max(r.position, m.required.Load())
	return err
}

// showWrites waits for a step to take this server's commits to Redis. If that
// takes as long as freshFor, every server has by then read the head for itself.
func (m *Mirror) showWrites() {
	ctx, cancel := context.WithTimeout(context.Background(), freshFor)
	defer cancel()
	err := m.steps.Do(ctx, stepRequest{})
	if err != nil {
		m.require(m.tailer.lastCommitted())
	}
}

// A cacheReply tells how a read of Redis fared.
type cacheReply struct {
	cache.Reading
	// believed is false if all of the read's answers must be ignored.
	believed bool
	// epochs are those to fill with what was missed.
	epochs cache.Epochs
}

// fromCache calls read with what this operation requires of Redis.
func (r *Reader) fromCache(read func(cache.Want) cache.Reading) cacheReply {
	m := r.mirror
	epochs := m.currentEpochs()
	if len(epochs) == 0 || r.cacheFailed {
		return cacheReply{}
	}
	connections := m.heads.latest.Load().connections
	required := max(m.requiredPosition(), r.position)
	reading := read(cache.Want{Epochs: epochs, Position: required})
	r.cacheFailed = reading.Slow()
	if reading.Newest != 0 && m.cache.Connections() != connections {
		// A new connection may lead to an old snapshot, which lacks writes that this server has yet to hear of.
		m.confirmHead()
		required = max(required, m.required.Load())
		if reading.Oldest < required {
			reading = cache.Reading{Behind: true}
		}
	}
	if reading.Behind || reading.Newest > m.recent.position.Load() {
		m.steps.Offer(stepRequest{readMarks: reading.Behind, announced: max(required, reading.Newest)})
	}
	r.position = max(r.position, reading.Newest)
	return cacheReply{Reading: reading, believed: reading.Newest != 0, epochs: epochs}
}
