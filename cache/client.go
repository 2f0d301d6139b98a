package cache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"runtime"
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
	// noBackoff has a cluster's client try again at once, or not at all.
	noBackoff = -1
)

// go-redis would log every failed dial; the cache logs each cause once.
var silenceClient = sync.OnceFunc(logging.Disable)

// An addressError is a mistake in the URL, which no waiting cures.
type addressError struct{ error }

func badAddress(text string) error { return addressError{errors.New(text)} }

// connect returns the kind of client that the URL's server needs.
func (c *Cache) connect(ctx context.Context) (redis.UniversalClient, error) {
	silenceClient()
	address, err := url.Parse(c.options.URL)
	if err != nil { // its message would repeat the password
		return nil, badAddress("expected redis://user:password@host:port/database, with special characters percent-encoded")
	}
	switch query := address.Query(); {
	case query.Has("master_name"):
		return c.newSentinelClient()
	case query.Has("addr"):
		return c.newClusterClient(address)
	}
	client, err := c.newSingleClient()
	if err != nil {
		return nil, err
	}
	mode, err := askMode(ctx, client)
	if err == nil && mode != "cluster" && mode != "sentinel" {
		return client, nil
	}
	_ = client.Close() // nothing was written
	switch {
	case err != nil:
		return nil, err
	case mode == "sentinel":
		return nil, badAddress("this is a Sentinel: add ?master_name=NAME")
	}
	return c.newClusterClient(address)
}

// askMode uses HELLO, which no ACL can forbid. A proxy that does not know it has no mode.
func askMode(ctx context.Context, client *redis.Client) (string, error) {
	hello := redis.NewMapStringInterfaceCmd(ctx, "hello", resp2)
	err := client.Process(ctx, hello)
	if redis.HasErrorPrefix(err, "unknown command") {
		return "", nil
	}
	return fmt.Sprint(hello.Val()["mode"]), err
}

func (c *Cache) countConnection(context.Context, *redis.Conn) error {
	c.connections.Add(1)
	return nil
}

// setsTimeouts reports whether an address has any option such as read_timeout, in place of defaultTimeout.
func setsTimeouts(address string) bool { return strings.Contains(address, "_timeout=") }

func shorten(timeouts ...*time.Duration) {
	for _, timeout := range timeouts {
		*timeout = cmp.Or(*timeout, defaultTimeout)
	}
}

func (c *Cache) newSingleClient() (*redis.Client, error) {
	o, err := redis.ParseURL(c.options.URL)
	if err != nil {
		return nil, addressError{err}
	}
	shorten(&o.DialTimeout, &o.ReadTimeout, &o.WriteTimeout, &o.PoolTimeout)
	o.OnConnect, o.MaxRetries, o.DialerRetries = c.countConnection, neverResend, 1
	o.Protocol, o.DisableIdentity, o.PipelinePoolSize = resp2, true, onePool
	o.Dialer = newDialer(o.TLSConfig, o.DialTimeout)
	return redis.NewClient(o), nil
}

const primariesOnly = "zfeed reads from primaries only; remove replica_only, read_only and route_*"

func (c *Cache) newSentinelClient() (redis.UniversalClient, error) {
	o, err := redis.ParseFailoverURL(c.options.URL)
	if err != nil {
		return nil, addressError{err}
	}
	if o.ReplicaOnly || o.RouteByLatency || o.RouteRandomly {
		return nil, badAddress(primariesOnly)
	}
	shorten(&o.DialTimeout, &o.ReadTimeout, &o.WriteTimeout, &o.PoolTimeout)
	o.OnConnect, o.MaxRetries, o.DialerRetries = c.countConnection, neverResend, 1
	o.Protocol, o.DisableIdentity, o.PipelinePoolSize = resp2, true, onePool
	o.Dialer = newDialer(o.TLSConfig, o.DialTimeout)
	return redis.NewFailoverClient(o), nil
}

func (c *Cache) newClusterClient(address *url.URL) (redis.UniversalClient, error) {
	o, err := redis.ParseClusterURL(c.options.URL)
	switch {
	case err != nil:
		return nil, addressError{err}
	case o.ReadOnly || o.RouteByLatency || o.RouteRandomly:
		return nil, badAddress(primariesOnly)
	case strings.Trim(address.Path, "/0") != "":
		return nil, badAddress("a Redis Cluster has only database 0, and a Sentinel needs master_name")
	}
	shorten(&o.DialTimeout, &o.ReadTimeout, &o.WriteTimeout, &o.PoolTimeout)
	o.OnConnect, o.MaxRetries, o.DialerRetries = c.countConnection, neverResend, 1
	o.Protocol, o.DisableIdentity, o.PipelinePoolSize = resp2, true, onePool
	o.Dialer = newDialer(o.TLSConfig, o.DialTimeout)
	// One redirection finds a slot that has moved. Beyond that, SQL answers sooner.
	o.MaxRedirects, o.MinRetryBackoff, o.MaxRetryBackoff = 1, noBackoff, noBackoff
	// Each command is for one slot, so the client need not study its keys.
	o.DisableRoutingPolicies = true
	// One node may hold every partition, and each has a queue of reads and one of counts.
	o.PoolSize = cmp.Or(o.PoolSize, 2*len(clusterTags)+5*runtime.GOMAXPROCS(0))
	return redis.NewClusterClient(o), nil
}

// sentOnce keeps a cluster's client from resending a command whose reply was lost, as it would whatever MaxRetries says.
type sentOnce struct{ redis.Cmder }

func (sentOnce) NoRetry() bool { return true }
