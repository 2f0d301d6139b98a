// Package httpapi serves GraphQL over HTTP, WebSocket and server-sent events, with GraphiQL, health checks and metrics.
package httpapi

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/rs/cors"
	"golang.org/x/time/rate"

	"zfeed/internal/budget"
	"zfeed/internal/feed"
	"zfeed/internal/http1"
)

const (
	graphqlPath = "/graphql"
	// streamBytes is what a WebSocket or an event stream holds beyond its connection.
	streamBytes = 12 << 10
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
	metricsPage    http.Handler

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
	s.metrics, s.metricsPage = newMetrics(options.Registry, s.memory), newMetricsPage(options.Registry)
	s.requests = newGate("max-requests", s.limits.Requests, s.metrics)
	s.streams = newGate("max-streams", s.limits.Streams, s.metrics)
	s.closing, s.endStreams = context.WithCancel(context.Background())

	pages.Handle("GET /{$}", http.RedirectHandler("/graphiql", http.StatusFound))
	pages.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { writeOK(w) })
	pages.HandleFunc("GET /readyz", s.serveReady)
	return s, nil
}

// Serve answers on listener until ctx ends, then drains: /readyz turns 503, streams
// close so that their clients reconnect, and requests in flight finish. It closes listener.
func (s *Server) Serve(ctx context.Context, listener net.Listener) {
	server := http1.New(http1.Config{Handle: s.handle, Memory: s.memory, ClientTimeout: s.limits.ClientTimeout, Log: s.options.Log})
	context.AfterFunc(ctx, func() {
		s.draining.Store(true)
		server.Retire()
		time.Sleep(s.options.DrainDelay)
		s.endStreams()
		_ = listener.Close()
	})
	server.Serve(listener, s.limits.Duration+s.limits.ClientTimeout)
}

func (s *Server) handle(request *http1.Exchange) {
	x := exchange{s, request, accepted{json: true}}
	if refused := x.route(); refused != nil {
		x.refuse(refused)
	}
}

func (x *exchange) route() *refusal {
	switch {
	case x.Path == metricsPath:
		return x.serveMetrics()
	case x.Path == "*": // as some load balancers check, by OPTIONS
		x.Send(http.StatusOK, nil)
		return nil
	case x.Path != graphqlPath:
		x.serveWith(x.pages)
		return nil
	}
	if answered, refused := x.checkOrigin(); answered || refused != nil {
		return refused
	}
	if x.isWebSocket() {
		return x.serveSocket()
	}
	x.accepts = negotiate(x.HeaderList("Accept"))
	return x.serveOperation()
}

func (x *exchange) serveWith(handler http.Handler) {
	x.Stream(func(w http.ResponseWriter) { handler.ServeHTTP(w, x.Request()) })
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
	writeOK(w)
}

func writeOK(w http.ResponseWriter) {
	const text = "ok\n"
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(len(text)))
	_, _ = io.WriteString(w, text)
}
