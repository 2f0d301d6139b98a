package faults_test

import (
	"context"
	"flag"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/apptest"
)

var (
	seed     = flag.Uint64("seed", 1, "seed of the fault test")
	duration = flag.Duration("duration", 15*time.Second, "how long the fault test goes on; every fault happens at least once")
)

const (
	// seeded posts are never deleted, so every walk must meet them. There are enough for a feed to be built aside.
	seeded  = 300
	writers = 4
	readers = 2
	// redisTimeout is twice the default, so that a busy machine seldom adds faults of its own.
	redisTimeout = 500 * time.Millisecond
)

// A deployment is two server processes on PostgreSQL, and on Redis through Sentinel.
type deployment struct {
	t       *testing.T
	site    *apptest.Site
	redis   *redisPair
	servers [2]atomic.Pointer[process]
	history history
}

func TestPromisesHoldWhileRedisAndServersFail(t *testing.T) {
	d := &deployment{t: t, site: apptest.NewSite(t, apptest.Backend{Postgres: true}), redis: startRedisPair(t)}
	d.site.RedisURL = d.redis.url(redisTimeout)
	seedPosts(d.site, seeded, "")
	d.start(0)
	d.start(1)
	d.awaitHealthy()

	ctx, stop := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	defer clients.Wait()
	defer stop()
	var all []*writer
	for i := range writers {
		all = append(all, d.newWriter(i))
	}
	for i, w := range all {
		clients.Go(func() { w.run(ctx) })
		if i < readers {
			clients.Go(func() { d.newClient(writers+i).keepReading(ctx, all) })
		}
	}
	clients.Go(func() { d.newClient(writers + readers).keepWalking(ctx) })

	injected := d.injectFaults(rand.New(rand.NewPCG(*seed, 0)))
	stop()
	clients.Wait()

	d.awaitHealthy()
	for i := range d.servers {
		d.audit(d.servers[i].Load().Server, all)
	}
	assert.NotContains(t, d.check(), "compared 0 feeds")
	h := &d.history
	late := h.judge(t)
	t.Logf("seed %d: %d writes (%d cut off by a kill), %d reads (%d missed a write, as an outage allows), %d walks; faults: %v",
		*seed, h.writes.Load(), h.cutOff.Load(), h.reads.Load(), late, h.walks.Load(), injected)
	assert.Positive(t, h.walks.Load())
}

func (d *deployment) start(slot int) {
	d.servers[slot].Store(spawn(d.site, nil, "--max-writes=0", "--max-views=0").ready())
}

func (d *deployment) awaitHealthy() {
	for i := range d.servers {
		awaitCached(d.servers[i].Load().Server)
	}
}

func (d *deployment) check() string {
	patient := *d.site
	patient.RedisURL = d.redis.url(time.Minute)
	code, output := patient.Run("", "check")
	require.Zero(d.t, code, output)
	return output
}

// injectFaults runs rounds of every fault in random order, and counts them.
func (d *deployment) injectFaults(random *rand.Rand) map[string]int {
	counts, faults := map[string]int{}, d.faults(random)
	for end := time.Now().Add(*duration); ; {
		for _, i := range random.Perm(len(faults)) {
			if d.t.Failed() || len(counts) == len(faults) && time.Now().After(end) {
				return counts
			}
			faults[i].inject()
			counts[faults[i].name]++
			d.awaitWrites(20)
			d.awaitHealthy()
			d.check() // now, since the next flush would hide a difference
			d.redis.forgetTraffic()
		}
	}
}

func (d *deployment) awaitWrites(count int64) {
	target := d.history.writes.Load() + count
	await(d.t, "more writes", func() bool { return d.history.writes.Load() >= target || d.t.Failed() })
}

type fault struct {
	name   string
	inject func()
}

// faults excuse a delay only for writes made during an outage: one acknowledged
// before it, or around a flush, an eviction or a kill, must be visible at once.
func (d *deployment) faults(random *rand.Rand) []fault {
	ctx, redis := d.t.Context(), d.redis
	outage := func(disturb func()) {
		start := time.Now()
		disturb()
		d.awaitHealthy()
		d.history.addOutage(start, time.Now())
	}
	return []fault{
		{"flush", func() { require.NoError(d.t, redis.primary.Client.FlushAll(ctx).Err()) }},
		{"evict", func() {
			for i := range 40 {
				// Most keys are those of records, so feeds and the mark get turns of their own.
				pattern := []string{"*", "*:f:*", "*:r:*", "*:f:*"}[i%4]
				if i == 30 {
					pattern = "*:mark"
				}
				if keys := redis.primary.Client.Keys(ctx, pattern).Val(); len(keys) > 0 {
					require.NoError(d.t, redis.primary.Client.Del(ctx, keys[random.IntN(len(keys))]).Err())
				}
				d.awaitWrites(1)
			}
		}},
		{"pause", func() {
			outage(func() {
				redis.primary.Pause()
				time.Sleep(redisTimeout/2 + time.Duration(random.Int64N(int64(3*redisTimeout))))
				redis.primary.Resume()
			})
		}},
		{"restore", func() {
			snapshot := redis.primary.Snapshot()
			d.awaitWrites(50)
			outage(func() { redis.primary.RestoreSnapshot(snapshot) })
		}},
		{"failover", func() {
			redis.attachReplica()
			outage(redis.failOver)
		}},
		{"drop", func() {
			outage(func() {
				for range 10 {
					redis.primary.proxy.DropReply([]string{"evalsha", "evalsha", "multi"}[random.IntN(3)])
					d.awaitWrites(3)
				}
				redis.primary.proxy.DropReplies("evalsha")
				d.awaitWrites(20)
				redis.primary.proxy.Restore()
			})
		}},
		{"kill", func() {
			slot := random.IntN(len(d.servers))
			d.servers[slot].Load().kill()
			d.awaitWrites(10)
			d.start(slot)
		}},
	}
}

// audit compares all that a server shows with what the writers were told.
func (d *deployment) audit(s *apptest.Server, all []*writer) {
	votes, posts := map[string]int64{}, seeded
	for _, w := range all {
		w.audit(s)
		posts += 1 + len(w.kept)
		for key := range w.votes {
			votes[key]++
		}
	}
	keys := walkOn(s, "TOP")
	assert.Len(d.t, keys, posts)
	for _, key := range keys {
		if strings.HasPrefix(key, "seed") {
			shown := s.Anonymous().Do(`query($key: String!) { post(key: $key) { voteCount } }`, apptest.Vars{"key": key})
			assert.Equal(d.t, votes[key], shown.Get("post.voteCount").Int(), "the votes of %s", key)
		}
	}
}
