package mirror

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"zfeed/internal/feed"
	"zfeed/internal/store"
)

const (
	// pollInterval bounds how long a commit can go unnoticed when Redis does not announce it.
	pollInterval = 250 * time.Millisecond
	// freshFor is how long a read of the log's head lets a server answer from its caches.
	// So once this long has passed since a commit, every server that can reach SQL shows it.
	freshFor = 600 * time.Millisecond
	// headTimeout is how long SQL may be silent before it counts as out of reach.
	headTimeout = 2 * time.Second
)

var errSilent = feed.DatabaseDown(errors.New("a read of the change log got no answer"))

// AwaitServers returns once every server on a database shows what has been committed so far, whatever its cache.
func AwaitServers(ctx context.Context, db *store.Store) {
	alone, err := db.Alone(ctx)
	if alone && err == nil {
		return
	}
	select {
	case <-time.After(freshFor):
	case <-ctx.Done():
	}
}

// A headReading is one attempt to read the log's head.
type headReading struct {
	// head is from the latest attempt that succeeded.
	head feed.Mark
	// fell is set if that is below a position seen before, so that SQL has lost commits, in a restore or a failover.
	fell  bool
	began time.Time
	// connections is how many had been made to Redis by then.
	connections int64
	err         error
}

// A headReader reads the head apart from the rest of the log, so that no backlog can delay it.
type headReader struct {
	latest atomic.Pointer[headReading]
	// turn is a lock that is granted in order, so that those who wait learn of an outage after one timeout.
	turn chan struct{}
}

func (h *headReader) start() {
	h.turn = make(chan struct{}, 1)
	h.latest.Store(new(headReading))
}

// Stale reports whether SQL is out of reach, so that what the caches hold may be out of date.
func (m *Mirror) Stale() bool { return m.heads.latest.Load().err != nil }

// requiredPosition returns the position that an answer from a cache must have reached.
func (m *Mirror) requiredPosition() int64 {
	if time.Since(m.heads.latest.Load().began) >= freshFor {
		m.confirmHead()
	}
	return m.required.Load()
}

// confirmHead returns once a read of the head has begun and ended, or at once while SQL is out of reach.
func (m *Mirror) confirmHead() {
	asked := time.Now()
	if m.Stale() {
		return
	}
	m.heads.turn <- struct{}{}
	defer func() { <-m.heads.turn }()
	latest := m.heads.latest.Load()
	if latest.err == nil && !latest.began.After(asked) {
		m.readHead()
	}
}

// pollHead reads the head even while SQL is out of reach, which is how its return is noticed.
func (m *Mirror) pollHead() error {
	m.heads.turn <- struct{}{}
	defer func() { <-m.heads.turn }()
	m.readHead()
	return m.heads.latest.Load().err
}

// readHead requires the head of all later reads. The caller has the turn.
func (m *Mirror) readHead() {
	ctx, cancel := context.WithTimeoutCause(m.lifetime, headTimeout, errSilent)
	defer cancel()
	last, required := m.heads.latest.Load(), m.required.Load()
	reading := &headReading{began: time.Now(), connections: m.connections()}
	reading.head, reading.err = m.store.Head(ctx)
	if reading.err != nil {
		reading.head = last.head
	} else {
		reading.fell = reading.head.Position < required
		m.required.CompareAndSwap(required, reading.head.Position)
		m.require(reading.head.Position)
	}
	m.heads.latest.Store(reading)
	switch {
	case m.lifetime.Err() != nil:
	case reading.err != nil && last.err == nil:
		m.log.Error("SQL cannot be reached; serving only cached public pages until it can", "error", reading.err)
	case reading.err == nil && last.err != nil:
		m.log.Info("SQL can be reached again")
	}
}

// require keeps later reads from believing a cache that is below position.
func (m *Mirror) require(position int64) {
	for {
		required := m.required.Load()
		if required >= position || m.required.CompareAndSwap(required, position) {
			return
		}
	}
}

func (m *Mirror) connections() int64 {
	if !m.shared() {
		return 0
	}
	return m.cache.Connections()
}
