//go:build linux

package main

import (
	"errors"
	"math"
	"time"
)

const cacheReads = "zfeed_cache_reads_total"

// A result is what one load cost.
type result struct {
	requests          int
	cpu, elapsed, p99 time.Duration
	commits           float64
	// pageHits and recordHits are the shares of reads that SQL did not answer; NaN if there were no reads.
	pageHits, recordHits float64
}

func (r result) microseconds() float64 { return r.cpu.Seconds() * 1e6 / float64(r.requests) }

// measure runs loads side by side. The requests counted are those of the first.
func (z *site) measure(first load, others ...load) result {
	before, cpu, began := z.metrics(), z.cpu(), time.Now()
	var waits []func() []time.Duration
	for _, other := range others {
		waits = append(waits, z.begin(other))
	}
	latencies := z.begin(first)()
	elapsed := time.Since(began)
	for _, wait := range waits {
		wait()
	}
	if cpu = z.cpu() - cpu; cpu <= 0 {
		check(errors.New("no CPU time was counted: does the kernel lack /proc/PID/schedstat?"))
	}
	after := z.metrics()
	hits := func(kind string) float64 {
		reads := func(outcome string) float64 {
			return after(cacheReads, kind, outcome) - before(cacheReads, kind, outcome)
		}
		return (reads("hit") + reads("memory")) / reads("")
	}
	commits := after("zfeed_log_position") - before("zfeed_log_position")
	return result{len(latencies), cpu, elapsed, p99(latencies), commits, hits("page"), hits("record")}
}

func (z *site) timed(next source) load { return load{next: next, count: forever, length: z.duration} }

// warm sends the requests in rounds, until the cache answers them all or stops getting better at it.
func (z *site) warm(requests []request) {
	for previous := math.Inf(1); ; {
		before := z.metrics()(cacheReads, "miss")
		z.begin(load{next: cycle(requests), count: len(requests), length: 2 * z.duration})()
		z.awaitFills()
		misses := z.metrics()(cacheReads, "miss") - before
		if misses == 0 || misses > previous/2 {
			return
		}
		previous = misses
	}
}

// reads measures the requests, warm and in random order.
func (z *site) reads(requests []request) result {
	return z.measure(z.warmed(requests))
}

func (z *site) warmed(requests []request) load {
	if len(requests) == 0 {
		check(errors.New("there is nothing to ask for"))
	}
	z.random.Shuffle(len(requests), func(i, j int) { requests[i], requests[j] = requests[j], requests[i] })
	z.warm(requests)
	return z.timed(cycle(requests))
}

// writes measures mutations, after a few that open connections and prepare statements.
func (z *site) writes(next source) result {
	const warmUp = 4 * clients
	z.send(next, warmUp)
	z.awaitFills()
	return z.measure(z.timed(func(n int) request { return next(warmUp + n) }))
}
