package httpapi

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"zfeed/internal/auth"
	"zfeed/internal/plan"
)

// eventStream writes server-sent events in the "distinct connections" mode of the graphql-sse protocol.
type eventStream struct {
	// mu orders events and keep-alives.
	mu sync.Mutex
	w  io.Writer
}

// sendEvents replies with the events that send writes.
func (x *exchange) sendEvents(send func(*eventStream)) {
	x.Reply.SetContentType(eventStreamType + "; charset=utf-8")
	// Proxies must neither keep, compress nor buffer the stream.
	x.Reply.Set("Cache-Control", "no-store, no-transform")
	x.Reply.Set("X-Accel-Buffering", "no")
	x.Stream(func(w http.ResponseWriter) { send(&eventStream{w: w}) })
}

// write sends one event. Encoded JSON holds no line break, so a reply is one data line.
func (e *eventStream) write(prefix string, data []byte) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	text := scratch.get()
	defer text.free()
	text.add(prefix)
	if len(prefix)+len(data) < scratchBytes-1 {
		text.bytes = append(text.bytes, data...)
	} else {
		// The writer's first failure stays.
		_, _ = e.w.Write(text.bytes)
		_, _ = e.w.Write(data)
		text.bytes = text.bytes[:0]
	}
	text.add("\n\n")
	_, err := e.w.Write(text.bytes)
	return err
}

func (e *eventStream) next(reply []byte) error { return e.write("event: next\ndata: ", reply) }
func (e *eventStream) keepAlive() error        { return e.write(":", nil) }
func (e *eventStream) complete()               { _ = e.write("event: complete\ndata:", nil) }

func (e *eventStream) endWith(reply []byte) {
	if e.next(reply) == nil {
		e.complete()
	}
}

// sendOneEvent answers a client that accepts only events with a single reply.
func (x *exchange) sendOneEvent(reply []byte) {
	x.sendEvents(func(events *eventStream) { events.endWith(reply) })
}

// streamEvents runs a subscription. A drain or an expired token ends it without
// a complete event, which makes the client reconnect with its current token.
func (x *exchange) streamEvents(caller auth.Identity, operation *plan.Operation) *refusal {
	if refused := x.openStream(); refused != nil {
		return refused
	}
	defer x.closeStream()
	ctx, cancel := x.untilExpiry(x.actAs(context.Background(), caller), caller)
	defer cancel()
	defer context.AfterFunc(x.closing, cancel)()
	stream, errs := operation.Subscribe(ctx, x.memory)
	switch {
	case len(errs) == 0:
		x.sendEvents(func(events *eventStream) { x.relay(ctx, cancel, caller, stream, events) })
	case ctx.Err() != nil:
		x.sendEvents(func(*eventStream) {})
	default:
		return &refusal{errors: errs}
	}
	return nil
}

// relay sends a stream's events until it ends. cancel ends ctx, and with it the stream.
func (x *exchange) relay(ctx context.Context, cancel func(), caller auth.Identity, stream *plan.Stream, events *eventStream) {
	x.metrics.eventStreams.Inc()
	defer x.metrics.eventStreams.Dec()
	x.Conn.ExpectAcks()
	if events.keepAlive() != nil { // which also sends the headers
		return
	}
	defer x.Watch(cancel)()
	var pinger sync.WaitGroup
	defer pinger.Wait()
	defer cancel()
	pinger.Go(func() {
		defer cancel()
		for sleep(ctx, x.limits.KeepAlive) && events.keepAlive() == nil {
		}
	})
	err := x.forward(ctx, caller, stream, x.Conn, events.next)
	cancel()
	pinger.Wait() // so that no keep-alive follows the last event

	switch {
	case err == nil:
		events.complete()
	case !errors.Is(err, errCut):
		reply := scratch.get()
		defer reply.free()
		x.addFailure(reply, x.streamErrors(err))
		events.endWith(reply.bytes)
	}
}

// sleep reports whether the whole duration passed before ctx ended.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}
