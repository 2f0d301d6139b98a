//go:build linux

package main

import (
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// probePause is the time between a probe's rounds.
const probePause = 50 * time.Millisecond

// A probe is an ordinary client that writes and reads by turns. Its results may be read once it has stopped.
type probe struct {
	longestWrite, longestRead time.Duration

	isStopping atomic.Bool
	running    errgroup.Group
}

func (z *site) startProbe() *probe {
	p, client := &probe{}, z.dial()
	page := operation("", "{ posts(order: HOT) { nodes { title author { name } } } }", nil, 0)
	check(client.do(page))
	timed := func(req request, longest *time.Duration) error {
		sent := time.Now()
		err := client.do(req)
		*longest = max(*longest, time.Since(sent))
		return err
	}
	p.running.Go(func() (err error) {
		defer client.Close()
		for err == nil && !p.isStopping.Load() {
			err = errors.Join(timed(z.vote(0), &p.longestWrite), timed(page, &p.longestRead))
			time.Sleep(probePause)
		}
		return err
	})
	return p
}

func (p *probe) stop() error {
	p.isStopping.Store(true)
	return p.running.Wait()
}
