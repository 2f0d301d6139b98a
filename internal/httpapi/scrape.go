package httpapi

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"zfeed/internal/feed"
)

const (
	metricsPath    = "/metrics"
	metricsRefusal = "/metrics needs an admin's token here; give scrapers a port of their own with --metrics-listen"
	// scraperTimeout outlasts the usual time between scrapes.
	scraperTimeout = 2 * time.Minute
)

// ServeMetrics answers /metrics on listener, to anyone, until ctx ends. It closes listener.
func (s *Server) ServeMetrics(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler: s.metricsPage, ReadTimeout: s.limits.ClientTimeout, WriteTimeout: scraperTimeout, IdleTimeout: scraperTimeout,
		ErrorLog: slog.NewLogLogger(s.options.Log.Handler(), slog.LevelWarn),
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func newMetricsPage(metrics prometheus.Gatherer) http.Handler {
	routes := http.NewServeMux()
	routes.Handle("GET "+metricsPath, promhttp.HandlerFor(metrics, promhttp.HandlerOpts{}))
	return routes
}

// serveMetrics answers on the API's port, which is public.
func (x *exchange) serveMetrics() *refusal {
	refused := x.mayScrape()
	if refused == nil {
		x.Reply.Set("Cache-Control", "no-store")
		x.serveWith(x.metricsPage)
	}
	return refused
}

func (x *exchange) mayScrape() *refusal {
	caller, refused := x.identify(x.Exchange, x.Header("Authorization"))
	switch {
	case refused != nil:
		return refused
	case !caller.Actor.SignedIn():
		return refuse(http.StatusUnauthorized, feed.Unauthenticated, metricsRefusal)
	case !caller.Actor.Admin:
		return refuse(http.StatusForbidden, feed.Forbidden, metricsRefusal)
	}
	// Metrics matter most in an outage, so an account that cannot be checked is let in on its token.
	ctx, cancel := context.WithTimeout(context.Background(), x.limits.Duration)
	defer cancel()
	refused = x.admit(ctx, caller.Actor)
	if refused != nil && refused.status == http.StatusUnauthorized {
		return refused
	}
	return nil
}
