package httpapi

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/semaphore"

	"zfeed/internal/feed"
)

// gate admits a bounded amount of work, and sheds the rest rather than queue it.
type gate struct {
	setting string
	size    int64
	slots   *semaphore.Weighted
	shed    prometheus.Counter
}

func newGate(setting string, size int, metrics *metrics) *gate {
	return &gate{setting, int64(size), semaphore.NewWeighted(int64(size)), metrics.shed.WithLabelValues(setting)}
}

// enter takes a slot, which leave returns.
func (g *gate) enter() *refusal {
	if g.slots.TryAcquire(1) {
		return nil
	}
	g.shed.Inc()
	return refuse(http.StatusServiceUnavailable, feed.Unavailable, "the server is at its limit of %d (%s); try again shortly", g.size, g.setting)
}

func (g *gate) leave() { g.slots.Release(1) }
