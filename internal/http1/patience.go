package http1

import (
	"math"
	"time"
)

const (
	// sweepInterval is how often connections are checked for being overdue. Timers would cost each request three changes.
	sweepInterval = 250 * time.Millisecond
	bodyTimeout   = 30 * time.Second
	// idleTimeout outlasts those of common load balancers, so that they close first.
	idleTimeout = 2 * time.Minute
	// tightTimeout is all the time that a client gets while memory is short.
	tightTimeout = time.Second
	forever      = time.Duration(math.MaxInt64)
)

// A phase is what a connection is waiting for its client to do.
type phase uint8

const (
	// opened and idle wait for a request: the first, or a later one.
	opened phase = iota
	idle
	readingHead
	readingBody
	// busy waits for nothing, since a handler keeps its own time.
	busy
	dropped
)

// A state is a phase in its lowest byte, and above that a count of the phases entered.
type state = uint64

// enter reports false if the connection has been dropped.
func (c *Conn) enter(next phase) bool {
	before := c.state.Load()
	return phase(before) != dropped && c.state.CompareAndSwap(before, (before>>8+1)<<8|state(next))
}

// lastSeen is what the sweeps have seen of a connection.
type lastSeen struct {
	state state
	// since is when it was first found in that state, and heardAt when its client last sent anything.
	since, heardAt time.Time
}

// dropOverdue closes the connections that have been in a phase for as long as it may last,
// and those that have waited in vain for their clients to send anything for maxSilence.
func (s *Server) dropOverdue(maxSilence time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	for conn, seen := range s.conns {
		current := conn.state.Load()
		if current != seen.state {
			*seen = lastSeen{current, now, now}
		}
		if conn.heard.Swap(false) {
			seen.heardAt = now
		}
		overdue := now.Sub(seen.since) >= s.patience(phase(current)) || phase(current) < busy && now.Sub(seen.heardAt) >= maxSilence
		if overdue && conn.state.CompareAndSwap(current, state(dropped)) {
			_ = conn.Close()
		}
	}
}

func (s *Server) patience(p phase) time.Duration {
	switch retiring := s.retiring.Load(); {
	case p == idle && retiring:
		return 0
	case p == idle:
		return idleTimeout
	case p == opened && retiring:
		return min(s.ClientTimeout, tightTimeout)
	case p == opened, p == readingHead:
		return s.ClientTimeout
	case p == readingBody:
		return bodyTimeout
	}
	return forever
}
