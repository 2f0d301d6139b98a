package faults_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/apptest"
	"zfeed/internal/testenv"
)

var (
	seed     = flag.Uint64("seed", 1, "seed of the fault test")
	duration = flag.Duration("duration", 0, "how long the fault test goes on in each set-up; every fault happens at least once")
	rest     = flag.Duration("rest", 0, "how long each client of the fault test rests between requests")
)

const (
	// seeded posts are never deleted, so every walk must meet them. There are enough for a feed to be built aside.
	seeded  = 300
	writers = 4
	readers = 2
	// redisTimeout is twice the default, so that a busy machine seldom adds faults of its own.
	redisTimeout = 500 * time.Millisecond
)

// A deployment is two server processes on PostgreSQL and Redis.
type deployment struct {
	t     *testing.T
	site  *apptest.Site
	redis faultyRedis
	// postgres is nil unless it has a standby.
	postgres *testenv.PostgresPair
	servers  [2]atomic.Pointer[process]
	history  history
	// largePosts counts those that have been made to be deleted.
	largePosts int
}

// A faultyRedis is one way to run Redis, with what can go wrong with it.
type faultyRedis interface {
	// url ends in a query, to which parameters can be added.
	url() string
	faults(d *deployment, random *rand.Rand) []fault
	forgetTraffic()
}

func TestPromisesHoldWhileRedisAndServersFail(t *testing.T) {
	t.Run("sentinel", func(t *testing.T) { testPromises(&deployment{t: t, redis: startRedisPair(t)}) })
	t.Run("cluster", func(t *testing.T) { testPromises(&deployment{t: t, redis: redisCluster{testenv.StartCluster(t, 3)}}) })
	t.Run("standby", func(t *testing.T) {
		testPromises(&deployment{t: t, redis: startRedisPair(t), postgres: testenv.StartPostgresPair(t)})
	})
}

func testPromises(d *deployment) {
	t := d.t
	d.site = apptest.NewSite(t, apptest.Backend{Postgres: d.postgres == nil})
	if d.postgres != nil {
		d.site.DatabaseURL = d.postgres.URL
	}
	d.site.RedisURL = d.redisURL(redisTimeout)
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
	t.Logf("seed %d: %d writes (%d cut off by a kill or by SQL), %d reads (%d missed a write, as an outage allows), %d walks; faults: %v",
		*seed, h.writes.Load(), h.cutOff.Load(), h.reads.Load(), late, h.walks.Load(), injected)
	assert.Positive(t, h.walks.Load())
}

func (d *deployment) redisURL(timeout time.Duration) string {
	return fmt.Sprintf("%s&dial_timeout=%s&read_timeout=%[2]s&write_timeout=%[2]s&pool_timeout=%[2]s", d.redis.url(), timeout)
}

func (d *deployment) start(slot int) {
	d.servers[slot].Store(spawn(d.site, nil, "--max-writes=0", "--max-views=0").ready())
}

func (d *deployment) awaitHealthy() {
	for i := range d.servers {
		awaitReadiness(d.servers[i].Load().Server, http.StatusOK)
		awaitCached(d.servers[i].Load().Server)
	}
}

func (d *deployment) check() string {
	patient := *d.site
	patient.RedisURL = d.redisURL(time.Minute)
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
