package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"zfeed/cache"
	"zfeed/internal/auth"
	"zfeed/internal/httpapi"
	"zfeed/internal/live"
	"zfeed/internal/mirror"
	"zfeed/internal/plan"
	"zfeed/internal/service"
	"zfeed/internal/store"
	"zfeed/resolvers"
)

// App is a running server.
type App struct {
	// URL is where it listens, without a path.
	URL string
	// MetricsURL is the same for --metrics-listen, or empty.
	MetricsURL string
	Store      *store.Store
	Mirror     *mirror.Mirror
	Service    *service.Service

	secret  string
	closers []func() error
	closing sync.Once
}

// Start runs `zfeed serve` with these flags inside this process, on the given
// clock. What the command would print or log goes to out.
func Start(ctx context.Context, flags []string, now func() time.Time, out io.Writer) (*App, error) {
	all, _, err := parse(append([]string{"serve"}, flags...))
	if err != nil {
		return nil, err
	}
	return all.Serve.start(&invocation{&all.Settings, ctx, strings.NewReader(""), out, out, all.logger(out), now})
}

// Close drains the server and releases everything, last opened first.
func (a *App) Close() (err error) {
	a.closing.Do(func() {
		for _, closer := range slices.Backward(a.closers) {
			err = errors.Join(err, closer())
		}
	})
	return err
}

func (a *App) onClose(closer func()) {
	a.closers = append(a.closers, func() error {
		closer()
		return nil
	})
}

func (c *serveCommand) start(in *invocation) (*App, error) {
	app := new(App)
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	var verifier *auth.Verifier
	err := c.prepareDemo(in, app)
	if err == nil {
		verifier, err = c.newVerifier(in, app, registry)
	}
	if err == nil {
		err = c.openData(in, app, registry)
	}
	if err == nil {
		err = c.listen(in, app, verifier, registry)
	}
	if err == nil {
		err = c.greet(in, app)
	}
	if err != nil {
		return nil, errors.Join(err, app.Close())
	}
	return app, nil
}

func (c *serveCommand) openData(in *invocation, app *App, registry *prometheus.Registry) (err error) {
	if app.Store, err = in.openStore(); err != nil {
		return err
	}
	app.closers = append(app.closers, app.Store.Close)
	registry.MustRegister(append(app.Store.Metrics(), app.Store.JobMetrics())...)
	if err := app.Store.CheckWritable(in.ctx); err != nil {
		return err
	}
	if err := c.fillDemo(in, app); err != nil {
		return err
	}
	var redis *cache.Cache
	if in.RedisURL != "" {
		redis, err = in.openCache(app.Store)
		if err != nil {
			return err
		}
		app.closers = append(app.closers, redis.Close)
	}
	app.Mirror, err = mirror.Open(in.ctx, app.Store, redis, mirror.Options{
		MemoryBytes: c.MemoryCache << 20, Window: in.CacheWindow,
		LoadBytes: 2 * max(c.MaxResponse, plan.DefaultLimits.ResponseBytes), Log: in.log, Metrics: registry,
	})
	if err != nil {
		return err
	}
	app.onClose(app.Mirror.Close)

	isEventWanted, err := c.startWebhooks(in, app, registry)
	if err != nil {
		return err
	}
	limits := in.limits()
	limits.Page, limits.Offset = c.MaxPage, c.MaxOffset
	app.Service, err = service.New(in.ctx, app.Mirror, service.Options{
		Limits: limits, VoteWindow: c.VoteWindow, PublicVoters: c.PublicVoters,
		Review: service.ReviewMode(c.Review), OnlyStaffPost: c.WhoCanPost == "staff", EveryoneCreatesChannels: c.WhoCanCreateChannels == "everyone",
		Timezone: in.zone, WritesPerMinute: c.MaxWrites, ViewsPerMinute: c.MaxViews,
		WriteBehindViews: c.ViewCounts == "write-behind", Webhook: isEventWanted, Now: in.now, Log: in.log,
	})
	if err != nil {
		return err
	}
	app.onClose(app.Service.Close)
	return nil
}

// listen opens the port last, so that whoever finds it open can be answered.
func (c *serveCommand) listen(in *invocation, app *App, verifier *auth.Verifier, registry *prometheus.Registry) error {
	server, err := httpapi.New(httpapi.Options{
		Executor: resolvers.NewExecutor(app.Service, live.NewHub(app.Service, app.Mirror, in.now), plan.Limits{
			Tokens: c.MaxTokens, Depth: c.MaxDepth, Edges: c.MaxEdges, Fields: c.MaxFields,
			Repeats: c.MaxRepeats, ResponseBytes: c.MaxResponse, EventTime: c.MaxDuration,
		}, in.log),
		Verifier: verifier, Stale: app.Service.Stale, Ready: app.Service.Ready, Seen: app.Service.Seen, Admit: app.Service.Admit,
		Registry: registry, Log: in.log, Now: in.now,
		Limits: httpapi.Limits{
			Body: c.MaxBody, Duration: c.MaxDuration, Requests: c.MaxRequests, Streams: c.MaxStreams, Memory: c.RequestMemory << 20,
			Subscriptions: c.MaxSubscriptions, KeepAlive: c.KeepAlive, ClientTimeout: c.ClientTimeout,
		},
		CORSOrigins: c.CORSOrigin, TrustedProxies: c.TrustedProxy, GraphiQLAssets: c.GraphiQLAssets, DrainDelay: c.DrainDelay,
	})
	if err != nil {
		return err
	}
	if err := c.listenForScrapers(in, app, server); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", c.Listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	app.URL = urlOf(listener)
	in.log.Info("listening", "address", listener.Addr().String(), "graphiql", app.URL+"/graphiql", "version", version())

	ctx, drain := context.WithCancel(context.WithoutCancel(in.ctx))
	var serving sync.WaitGroup
	serving.Go(func() { server.Serve(ctx, listener) })
	app.closers = append(app.closers, func() error {
		drain()
		serving.Wait()
		return nil
	})
	return nil
}

// listenForScrapers opens --metrics-listen. It closes after the API's port, so that a drain can be watched.
func (c *serveCommand) listenForScrapers(in *invocation, app *App, server *httpapi.Server) error {
	if c.MetricsListen == "" {
		return nil
	}
	listener, err := net.Listen("tcp", c.MetricsListen)
	if err != nil {
		return fmt.Errorf("--metrics-listen: %w", err)
	}
	app.MetricsURL = urlOf(listener)
	in.log.Info("serving metrics", "url", app.MetricsURL+"/metrics")

	ctx, stop := context.WithCancel(context.WithoutCancel(in.ctx))
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := server.ServeMetrics(ctx, listener); err != nil {
			in.log.Error("--metrics-listen stopped serving", "error", err)
		}
	})
	app.onClose(func() {
		stop()
		serving.Wait()
	})
	return nil
}

func urlOf(listener net.Listener) string {
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + address.String()
}
