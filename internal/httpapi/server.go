// Package httpapi serves GraphQL over HTTP, WebSocket and server-sent events, with GraphiQL, health checks and metrics.
package httpapi

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/rs/cors"
	"golang.org/x/time/rate"

	"zfeed/internal/budget"
	"zfeed/internal/feed"
	"zfeed/internal/tcp"
)

const (
	graphqlPath    = "/graphql"
	maxHeaderBytes = 64 << 10
	bodyTimeout    = 30 * time.Second
	// idleTimeout outlasts those of common load balancers, so that they close first.
	idleTimeout = 2 * time.Minute
)

// Server is zfeed's HTTP side. It serves one listener, once.
type Server struct {
	options   Options
	limits    Limits
	metrics   *metrics
	memory    *budget.Budget
	requests  *gate
	streams   *gate
	persisted persistedQueries
	proxies   proxies
	// cors is nil when no other origin is allowed.
	cors *cors.Cors
	// originWarnings spaces out the log lines about refused origins, which anyone can cause.
	originWarnings rate.Sometimes
	pages          *http.ServeMux

	draining atomic.Bool
	// closing ends when streams must.
	closing    context.Context
	endStreams context.CancelFunc
}

// New checks the options; an error names the setting at fault.
func New(options Options) (*Server, error) {
	if err := options.complete(); err != nil {
		return nil, err
	}
	origins, originsErr := newCORS(options.CORSOrigins)
	proxies, proxiesErr := parseProxies(options.TrustedProxies)
	pages := http.NewServeMux()
	if err := errors.Join(originsErr, proxiesErr, routeGraphiQL(pages, options.GraphiQLAssets)); err != nil {
		return nil, err
	}
	s := &Server{options: options, limits: options.Limits, persisted: newPersistedQueries(), proxies: proxies, cors: origins, pages: pages}
	s.originWarnings.Interval = time.Minute
	s.memory = budget.New(s.limits.Memory)
	s.metrics = newMetrics(options.Registry, s.memory)
	s.requests = newGate("max-requests", s.limits.Requests, s.metrics)
	s.streams = newGate("max-streams", s.limits.Streams, s.metrics)
	s.closing, s.endStreams = context.WithCancel(context.Background())

	pages.Handle("GET /{$}", http.RedirectHandler("/graphiql", http.StatusFound))
	pages.HandleFunc(metricsRoute, s.serveMetrics)
	pages.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	pages.HandleFunc("GET /readyz", s.serveReady)
	return s, nil
}

// Serve answers on listener until ctx ends, then drains: /readyz turns 503, streams
// close so that their clients reconnect, and requests in flight finish. It closes listener.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	// There is no WriteTimeout, which would cut streams: clientConn bounds each write instead.
	server := s.newHTTPServer(http.HandlerFunc(s.route))
	server.ConnContext = withConn
	server.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateIdle {
			tcp.GiveWay()
		}
	}
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(clientListener{listener, s.limits.ClientTimeout, s.memory}) }()
	select {
	case err := <-stopped:
		s.drain(server)
		return err
	case <-ctx.Done():
		s.draining.Store(true)
		server.SetKeepAlivesEnabled(false)
		time.Sleep(s.options.DrainDelay)
		s.drain(server)
		if err := <-stopped; !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	}
}

func (s *Server) newHTTPServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: s.limits.ClientTimeout,
		ReadTimeout:       bodyTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(s.options.Log.Handler(), slog.LevelWarn),
	}
}

func (s *Server) drain(server *http.Server) {
	ctx, cancel := context.WithTimeout(context.Background(), s.limits.Duration+s.limits.ClientTimeout)
	defer cancel()
	s.endStreams()
	// Shutdown does not wait for WebSockets; their gate does.
	if err := errors.Join(server.Shutdown(ctx), s.streams.close(ctx)); err != nil {
		s.options.Log.Warn("closing connections that did not drain in time", "error", err)
		_ = server.Close()
	}
}

func (s *Server) route(w http.ResponseWriter, r *http.Request) {
	conn := connOf(r)
	conn.beginRequest()
	defer conn.endRequest()
	if r.URL.Path != graphqlPath {
		s.pages.ServeHTTP(w, r)
		return
	}
	if refused := s.checkOrigin(r); refused != nil {
		s.refuseAsJSON(w, r, refused)
		return
	}
	if s.cors != nil {
		s.cors.HandlerFunc(w, r)
		if isPreflight(r) {
			return
		}
	}
	if isWebSocket(r) {
		s.serveSocket(w, r)
	} else {
		s.serveOperation(w, r)
	}
}

// openStream admits a WebSocket or an event stream, until closeStream.
func (s *Server) openStream() *refusal {
	if refused := s.streams.enter(); refused != nil {
		return refused
	}
	if err := s.memory.Reserve(budget.Streams, streamBytes); err != nil {
		s.streams.leave()
		return overloaded(err)
	}
	return nil
}

func (s *Server) closeStream() {
	s.memory.Release(streamBytes)
	s.streams.leave()
}

func (s *Server) serveReady(w http.ResponseWriter, _ *http.Request) {
	if s.draining.Load() {
		http.Error(w, "draining", http.StatusServiceUnavailable)
		return
	}
	if err := s.options.Ready(); err != nil {
		reason := "not ready"
		if known, ok := errors.AsType[*feed.Error](err); ok {
			reason = known.Message
		}
		http.Error(w, reason, http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}
