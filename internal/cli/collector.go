package cli

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"zfeed/internal/batch"
)

// minGarbageBytes is the least garbage that may gather between collections.
const minGarbageBytes = 48 << 20

// paceCollector keeps GOGC suited to the heap until ctx ends, unless the
// operator has set it. At Go's default a small heap is collected every few
// hundred requests, and cached records, which cost nothing to trace, count twice.
func paceCollector(ctx context.Context, cachedBytes func() int) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}}
	percent := 100
	batch.Every(ctx, 250*time.Millisecond, func() {
		metrics.Read(samples)
		live := max(4<<20, int(samples[0].Value.Uint64()+samples[1].Value.Uint64()))
		if wanted := 100 * max(minGarbageBytes, live-cachedBytes()) / live; wanted < percent*9/10 || wanted > percent*11/10 {
			percent = wanted
			debug.SetGCPercent(percent)
		}
	})
}
