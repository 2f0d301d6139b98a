package httpapi

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/coder/websocket"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"zfeed/internal/budget"
	"zfeed/internal/feed"
	"zfeed/internal/plan"
)

const maxIDBytes = 255

// task is one operation on a socket.
type task struct {
	*socket
	id string
	// head opens each of the task's messages, up to the value of its type.
	head   string
	cancel context.CancelFunc
}

// start prepares the operation on the reading goroutine, so that a socket cannot send faster than it is served.
func (k *socket) start(id string, payload jsontext.Value) *websocket.CloseError {
	switch {
	case k.caller == nil:
		return closeWith(closeUnauthorized, "send connection_init first")
	case k.expired(*k.caller):
		k.expire()
		return nil
	case id == "" || len(id) > maxIDBytes:
		return closeWith(closeBadRequest, "id must be 1 to %d bytes", maxIDBytes)
	}
	// The decoder has refused invalid UTF-8, which is all that quoting can fail on.
	head, _ := jsontext.AppendQuote([]byte(`{"id":`), id)
	ctx, cancel := context.WithCancel(k.ctx)
	t := &task{socket: k, id: id, head: string(head) + `,"type":`, cancel: cancel}

	k.mu.Lock()
	_, taken := k.open[id]
	k.open[id] = t
	count := len(k.open)
	k.mu.Unlock()
	if taken {
		return closeWith(closeDuplicateID, "Subscriber for %.20s already exists", id)
	}
	if count > k.limits.Subscriptions {
		t.fail(errorList(feed.TooComplex, "a socket may have at most %d operations open (max-subscriptions)", k.limits.Subscriptions))
		return nil
	}
	return t.begin(ctx, payload)
}

// begin reads the task's request, and runs it on a goroutine of its own.
func (t *task) begin(ctx context.Context, payload jsontext.Value) *websocket.CloseError {
	start, claim := time.Now(), t.memory.Claim(t.caller.Actor)
	timed, stopTimer := context.WithDeadline(budget.With(ctx, claim), start.Add(t.limits.Duration))
	finish := func() {
		stopTimer()
		claim.Close()
	}
	var request params
	refused := decodeWithin(timed, "the payload", payload, &request)
	if refused != nil && refused.status == http.StatusBadRequest {
		finish()
		return closeWith(closeBadRequest, "%s", refused.errors[0].Message)
	}
	if refused == nil {
		refused = t.admit(timed, t.caller.Actor)
	}
	var operation *plan.Operation
	if refused == nil {
		operation, refused = t.prepare(timed, &request)
	}
	if refused != nil {
		finish()
		t.refuse(refused)
		return nil
	}
	t.workers.Go(func() {
		defer t.cancel()
		defer t.survivePanic()
		defer finish()
		if operation.Kind() == ast.Subscription {
			finish() // A subscription reserves its own memory.
			t.subscribe(ctx, operation)
			return
		}
		t.answer(ctx, timed, operation, start)
	})
	return nil
}

// refuse fails the task, or closes the socket if it is the caller who is refused.
func (t *task) refuse(refused *refusal) {
	if refused.status != http.StatusUnauthorized {
		t.fail(refused.errors)
		return
	}
	t.metrics.countErrors(refused.errors)
	t.finishAndClose(closeForbidden, refused.errors[0].Message)
}

// stop ends an operation at its client's request.
func (k *socket) stop(id string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if t, ok := k.open[id]; ok {
		t.cancel()
		delete(k.open, id)
	}
}

// survivePanic does for a task's goroutine what the server does for a handler's.
func (k *socket) survivePanic() {
	if cause := recover(); cause != nil {
		k.options.Log.Error("an operation panicked", "panic", cause, "stack", string(debug.Stack()))
		k.close(closeInternal, "internal error")
	}
}

// answer runs a query or mutation under timed. Only the end of ctx means that its client wants no reply.
func (t *task) answer(ctx, timed context.Context, operation *plan.Operation, start time.Time) {
	if !t.answering.TryRLock() {
		return // The socket is closing, and the client will resend on the next.
	}
	defer t.answering.RUnlock()
	reply := replies.get()
	defer reply.free()
	refused := t.runInSlot(timed, operation, start, reply)
	holdReply(budget.From(timed), reply)
	if refused != nil {
		t.fail(refused.errors)
		return
	}
	if ctx.Err() == nil && t.next(reply.bytes) == nil {
		t.complete()
	}
}

func (t *task) runInSlot(ctx context.Context, operation *plan.Operation, start time.Time, reply *buffer) *refusal {
	if refused := t.requests.enter(); refused != nil {
		return refused
	}
	defer t.requests.leave()
	_, refused := t.run(ctx, *t.caller, operation, start, reply)
	return refused
}

func (t *task) subscribe(ctx context.Context, operation *plan.Operation) {
	stream, errs := operation.Subscribe(t.actAs(ctx, *t.caller), t.memory)
	if len(errs) > 0 {
		t.fail(errs)
		return
	}
	switch err := t.forward(ctx, *t.caller, stream, t.upgrade.Conn, t.next); {
	case err == nil:
		t.complete()
	case !errors.Is(err, errCut):
		t.fail(t.streamErrors(err))
	case t.expired(*t.caller):
		t.expire()
	}
}

func (t *task) next(reply []byte) error { return t.send(`"next","payload":`, reply) }

func (t *task) complete() {
	if t.release() {
		_ = t.send(`"complete"`, nil)
	}
}

func (t *task) fail(errs gqlerror.List) {
	if t.release() {
		payload := scratch.get()
		defer payload.free()
		t.addErrors(payload, errs)
		_ = t.send(`"error","payload":`, payload.bytes)
	}
}

// release frees the id before the client can learn that it is free.
// It reports false if the client has stopped the task, and may have reused the id.
func (t *task) release() bool {
	t.cancel()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.open[t.id] != t {
		return false
	}
	delete(t.open, t.id)
	return true
}

func (t *task) send(kind string, payload []byte) error {
	if len(t.head)+len(kind)+len(payload) >= scratchBytes {
		return t.writePieces([]byte(t.head+kind), payload, []byte("}"))
	}
	text := scratch.get()
	defer text.free()
	text.add(t.head)
	text.add(kind)
	text.bytes = append(text.bytes, payload...)
	text.add("}")
	return t.write(text.bytes)
}
