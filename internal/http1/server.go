// Package http1 serves HTTP/1.1 within a memory budget.
//
// fasthttp parses and writes the headers. Its own server is no use here, since each connection would keep a buffer as
// long as the longest header allowed. net/http's would take a sixth of a page's time.
package http1

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"zfeed/internal/batch"
	"zfeed/internal/budget"
	"zfeed/internal/tcp"
)

// acceptPause gives descriptors time to come free.
const acceptPause = 100 * time.Millisecond

// Config is what a Server needs. Every field is required.
type Config struct {
	// Handle answers a request. It must not keep the exchange.
	Handle func(*Exchange)
	Memory *budget.Budget
	// ClientTimeout is how long a client has to send its headers, or to take a write.
	ClientTimeout time.Duration
	Log           *slog.Logger
}

// Server serves one listener, once.
type Server struct {
	Config
	retiring atomic.Bool
	// evictions spaces out the searches for a connection to make room for a new one.
	evictions rate.Sometimes

	mu    sync.Mutex
	conns map[*Conn]*lastSeen
}

// New returns a Server.
func New(config Config) *Server {
	return &Server{Config: config, conns: map[*Conn]*lastSeen{}, evictions: rate.Sometimes{Interval: sweepInterval}}
}

// Serve accepts connections until listener is closed. It then gives those that are open the grace to finish, and closes the rest.
func (s *Server) Serve(listener net.Listener, grace time.Duration) {
	var sweeper, serving sync.WaitGroup
	sweeping, stopSweeping := context.WithCancel(context.Background())
	sweeper.Go(func() {
		batch.Every(sweeping, min(sweepInterval, s.ClientTimeout/4), func() { s.dropOverdue(forever) })
	})
	defer sweeper.Wait()
	defer stopSweeping()

	warnings := rate.Sometimes{Interval: time.Minute}
	for {
		accepted, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			break
		}
		if err != nil {
			warnings.Do(func() { s.Log.Warn("cannot accept a connection", "error", err) })
			time.Sleep(acceptPause)
		} else if conn := s.admit(accepted); conn != nil {
			serving.Go(func() { s.serveConn(conn) })
		}
	}
	s.Retire()
	s.drain(&serving, grace)
}

// Retire closes the idle connections, and makes every reply from now on the last of its connection.
func (s *Server) Retire() {
	s.retiring.Store(true)
	s.dropOverdue(forever)
}

func (s *Server) drain(serving *sync.WaitGroup, grace time.Duration) {
	drained := make(chan struct{})
	go func() {
		serving.Wait()
		close(drained)
	}()
	select {
	case <-drained:
	case <-time.After(grace):
		s.mu.Lock()
		defer s.mu.Unlock()
		s.Log.Warn("closing connections that did not drain in time", "count", len(s.conns))
		for conn := range s.conns {
			_ = conn.Close()
		}
	}
}

// admit makes room for a connection by dropping silent ones, if need be. Failing that, it closes this one and returns nil.
func (s *Server) admit(accepted net.Conn) *Conn {
	err := s.Memory.Reserve(budget.Connections, connectionBytes)
	if err != nil {
		s.evictions.Do(func() {
			s.dropOverdue(tightTimeout)
			err = s.Memory.Reserve(budget.Connections, connectionBytes)
		})
	}
	if err != nil {
		_ = accepted.Close()
		return nil
	}
	conn, now := newConn(accepted, &s.Config), time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.conns[conn] = &lastSeen{since: now, heardAt: now}
	return conn
}

func (s *Server) serveConn(conn *Conn) {
	defer func() {
		if cause := recover(); cause != nil {
			s.Log.Error("a request panicked", "panic", cause, "stack", string(debug.Stack()))
		}
		conn.closeGently()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.conns, conn)
	}()
	for conn.awaitRequest() && s.serveRequest(conn) {
		conn.enter(idle)
		tcp.GiveWay()
	}
}

// serveRequest reports whether the connection can take another.
func (s *Server) serveRequest(conn *Conn) bool {
	x := newExchange(conn, &s.retiring)
	defer x.end()
	if x.readHead() {
		s.Handle(x)
	}
	return x.reusable
}
