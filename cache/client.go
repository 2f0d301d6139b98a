package cache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

// defaultTimeout is short because SQL can answer instead.
const defaultTimeout = 250 * time.Millisecond

const (
	// neverResend is go-redis's MaxRetries for none. A command whose reply was lost must not run twice.
	neverResend = -1
	// resp2 spares a check for push messages around every reply.
	resp2 = 2
	// onePool has pipelines use the pool that the URL sizes.
	onePool = -1
)

// go-redis would log every failed dial; the breaker logs an outage once.
var silenceClient = sync.OnceFunc(logging.Disable)

// newClient follows Sentinel if the URL has a master_name.
func newClient(address string, connected func()) (*redis.Client, error) {
	silenceClient()
	parsed, err := url.Parse(address)
	if err != nil { // its message would repeat the password
		return nil, errors.New("--redis-url: expected redis://user:password@host:port/database, with special characters percent-encoded")
	}
	onConnect := func(context.Context, *redis.Conn) error {
		connected()
		return nil
	}
	shorten := func(timeouts ...*time.Duration) {
		for _, timeout := range timeouts {
			*timeout = cmp.Or(*timeout, defaultTimeout)
		}
	}
	if parsed.Query().Has("master_name") {
		o, err := redis.ParseFailoverURL(address)
		if err != nil {
			return nil, fmt.Errorf("--redis-url: %w", err)
		}
		if o.ReplicaOnly || o.RouteByLatency || o.RouteRandomly {
			return nil, errors.New("--redis-url: zfeed reads from the primary only; remove replica_only and route_*")
		}
		shorten(&o.DialTimeout, &o.ReadTimeout, &o.WriteTimeout, &o.PoolTimeout)
		o.OnConnect, o.MaxRetries, o.DialerRetries, o.Protocol, o.DisableIdentity = onConnect, neverResend, 1, resp2, true
		o.PipelinePoolSize = onePool
		return redis.NewFailoverClient(o), nil
	}
	if parsed.Query().Has("addr") {
		return nil, fmt.Errorf("--redis-url: several addresses need master_name, for Sentinel; %w", errCluster)
	}
	o, err := redis.ParseURL(address)
	if err != nil {
		return nil, fmt.Errorf("--redis-url: %w", err)
	}
	shorten(&o.DialTimeout, &o.ReadTimeout, &o.WriteTimeout, &o.PoolTimeout)
	o.OnConnect, o.MaxRetries, o.DialerRetries, o.Protocol, o.DisableIdentity = onConnect, neverResend, 1, resp2, true
	o.PipelinePoolSize = onePool
	return redis.NewClient(o), nil
}

var errCluster = errors.New("zfeed cannot use Redis Cluster, because it updates many keys in one step: " +
	"give it a single primary, alone or through Sentinel")

// greet tells a Redis that is set up wrongly from one that is merely away.
func (c *Cache) greet(ctx context.Context, log *slog.Logger) error {
	err := c.call(func() error { return c.client.Ping(ctx).Err() })
	switch {
	case err == nil:
	case isRefusal(err) && strings.Contains(err.Error(), "cluster mode"):
		return errCluster
	case redis.HasErrorPrefix(err, "DB index"): // which is all that a Valkey Cluster says
		return fmt.Errorf("the server has no such database, or is a Redis Cluster, which zfeed cannot use: %w", err)
	case isRefusal(err) && !redis.IsLoadingError(err) && !redis.IsMasterDownError(err) && !redis.HasErrorPrefix(err, "BUSY") && !redis.HasErrorPrefix(err, "MISCONF"):
		return fmt.Errorf("the server refused the connection: %w", err)
	default:
		log.Warn("Redis cannot be reached; starting without it", "error", err)
		return nil
	}
	// Where INFO is not allowed, a Cluster shows itself by refusing zfeed's commands.
	info := c.client.Info(ctx, "server").Val()
	switch {
	case strings.Contains(info, "_mode:cluster"):
		return errCluster
	case strings.Contains(info, "_mode:sentinel"):
		return errors.New("this is a Sentinel: add ?master_name=NAME")
	}
	return nil
}
