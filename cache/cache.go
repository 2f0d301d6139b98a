// Package cache is all of zfeed's Redis: feeds in sorted sets, records in
// hashes, the marks that say how current they are, and a few counters.
//
// Keys are divided into partitions, each in one slot and with a mark of its own. A single
// primary has one partition, and a cluster has several, which fail and recover separately.
//
// The package logs and counts every error from Redis, so a caller that can do without an answer may ignore its error.
package cache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"zfeed/internal/batch"
	"zfeed/internal/failure"
)

// DefaultWindow is the most entries of one feed that are cached, unless Options say otherwise.
const DefaultWindow = 1_000_000

// Options say which Redis to use, and for what.
type Options struct {
	// URL is the address of a primary, a Sentinel or any node of a cluster.
	URL string
	// DatabaseID keeps apart the keys of SQL databases that share a Redis.
	DatabaseID string
	Window     int
	Log        *slog.Logger
}

// Cache is a connection to Redis. It is safe for concurrent use.
type Cache struct {
	options Options
	// link is nil until Redis has answered once, and said whether it is a cluster.
	link        atomic.Pointer[link]
	connections atomic.Int64
	failures    *failure.Reporter
	// outage is set from when a partition fails until all work again.
	outage atomic.Bool

	background sync.WaitGroup
	lifetime   context.Context
	stop       context.CancelFunc
}

// Open connects. It fails for a Redis that refuses zfeed, but not for one that
// does not answer: that one is used once it does.
func Open(ctx context.Context, options Options) (*Cache, error) {
	counter := prometheus.CounterOpts{Name: "zfeed_redis_errors_total", Help: "Commands and connections that failed, by cause."}
	c := &Cache{options: options, failures: failure.NewReporter(options.Log, "Redis failed", counter)}
	c.options.Window = cmp.Or(options.Window, DefaultWindow)
	c.lifetime, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	err := c.probe(ctx)
	if err != nil && diagnose(err).effect == misconfigured {
		return nil, errors.Join(fmt.Errorf("--redis-url: %w", withCure(err)), c.Close())
	}
	if err != nil {
		c.report(ctx, err)
		c.beginOutage()
	}
	c.every(probeInterval, func() { c.report(c.lifetime, c.probe(c.lifetime)) })
	c.every(probeInterval, (&evictor{cache: c}).makeRoom)
	return c, nil
}

// Close disconnects.
func (c *Cache) Close() error {
	c.stop()
	// Closing the client first ends any wait for Redis. A probe may still be making one.
	early := c.link.Load()
	err := early.close()
	c.background.Wait()
	if early == nil {
		return c.link.Load().close()
	}
	return err
}

// Window is the most entries of one feed that are cached.
func (c *Cache) Window() int { return c.options.Window }

// Partitions is how many there are, or 0 before Redis has first answered.
func (c *Cache) Partitions() int { return len(c.partitions()) }

// Connections counts the connections made so far. A new one may lead to a Redis
// that has restarted from an old snapshot.
func (c *Cache) Connections() int64 { return c.connections.Load() }

// Errors returns the metric of Redis's failures, for the caller to register.
func (c *Cache) Errors() prometheus.Collector { return c.failures }

func (c *Cache) partitions() []*partition {
	l := c.link.Load()
	if l == nil {
		return nil
	}
	return l.partitions
}

func (c *Cache) every(interval time.Duration, work func()) {
	c.background.Go(func() { batch.Every(c.lifetime, interval, work) })
}
