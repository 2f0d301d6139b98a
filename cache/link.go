package cache

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/redis/go-redis/v9"

	"zfeed/internal/batch"
)

// requestsPerPipeline is the most requests that share a round trip.
const requestsPerPipeline = 128

// A link is a client, and the partitions that it reaches.
type link struct {
	client     redis.UniversalClient
	partitions []*partition
	// isPrompt is set if the client's own timeouts soon end any wait.
	isPrompt bool
}

// A partition is the keys that share a hash tag, and so can be used in one atomic step.
type partition struct {
	link   *link
	number int
	keys   keys

	reads, counts *batch.Queue[*request]

	// Only a probe tries a partition that is not up, so that no request waits on it.
	up atomic.Bool
	// silences counts the calls in a row that got no answer.
	silences atomic.Int32
	// full is set when Redis has refused a command for lack of memory.
	full atomic.Bool
}

func (c *Cache) newLink(client redis.UniversalClient) *link {
	l := &link{client: client, isPrompt: !setsTimeouts(c.options.URL)}
	tags := clusterTags[:1]
	if _, isCluster := client.(*redis.ClusterClient); isCluster {
		tags = clusterTags
	}
	for number, tag := range tags {
		p := &partition{link: l, number: number, keys: newKeys(c.options.DatabaseID, tag)}
		p.reads = batch.Start(requestsPerPipeline, func(requests []*request) { c.readTogether(p, requests) })
		p.counts = batch.Start(requestsPerPipeline, func(requests []*request) { c.countTogether(p, requests) })
		l.partitions = append(l.partitions, p)
	}
	return l
}

func (l *link) close() error {
	if l == nil {
		return nil
	}
	err := l.client.Close()
	for _, p := range l.partitions {
		p.reads.Close()
		p.counts.Close()
	}
	if errors.Is(err, redis.ErrClosed) {
		return nil
	}
	return err
}

// reloadSlots has a cluster's client ask again which node holds which slot.
func (l *link) reloadSlots(ctx context.Context) {
	if cluster, isCluster := l.client.(*redis.ClusterClient); isCluster {
		cluster.ReloadState(ctx)
	}
}

// primary returns the client of the server that holds the partition. It fails if the cluster has none.
func (p *partition) primary(ctx context.Context) (*redis.Client, error) {
	if cluster, isCluster := p.link.client.(*redis.ClusterClient); isCluster {
		return cluster.MasterForKey(ctx, p.keys.mark)
	}
	return p.link.client.(*redis.Client), nil
}
