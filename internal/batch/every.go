package batch

import (
	"context"
	"time"
)

// Every calls work at each interval until ctx ends. Ticks that pass meanwhile merge into one.
func Every(ctx context.Context, interval time.Duration, work func()) {
	for ticks := time.Tick(interval); ; {
		select {
		case <-ticks:
			work()
		case <-ctx.Done():
			return
		}
	}
}
