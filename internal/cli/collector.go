package cli

import (
	"context"
	"math"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"zfeed/internal/batch"
)

const (
	// minGarbageBytes is the least garbage that may gather between collections.
	minGarbageBytes = 48 << 20
	// spareBytes is for the runtime, the caches of queries, and garbage, once every other bound is reached.
	spareBytes = 192 << 20
)

// paceCollector keeps GOGC suited to the heap until ctx ends, unless the
// operator has set it. At Go's default a small heap is collected every few
// hundred requests, and cached records, which cost nothing to trace, count twice.
//
// It also sets a soft limit just above boundedBytes, since a burst of large requests can outrun any percentage.
func paceCollector(ctx context.Context, cachedBytes func() int, boundedBytes int) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}}
	percent, limit := 100, boundedBytes+spareBytes
	debug.SetMemoryLimit(int64(limit))
	defer debug.SetMemoryLimit(math.MaxInt64)
	defer debug.SetGCPercent(percent)
	batch.Every(ctx, 250*time.Millisecond, func() {
		metrics.Read(samples)
		live := max(4<<20, int(samples[0].Value.Uint64()+samples[1].Value.Uint64()))
		wantedPercent := 100 * max(minGarbageBytes, live-cachedBytes()) / live
		if differs(wantedPercent, percent) {
			percent = wantedPercent
			debug.SetGCPercent(percent)
		}
		// A limit that the live heap has outgrown would keep the collector running without cease.
		wantedLimit := max(boundedBytes+spareBytes, live+live/3)
		if differs(wantedLimit, limit) {
			limit = wantedLimit
			debug.SetMemoryLimit(int64(limit))
		}
	})
}

// differs ignores small changes, as each new setting stops the world.
func differs(wanted, current int) bool { return wanted < current*9/10 || wanted > current*11/10 }
