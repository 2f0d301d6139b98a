package httpapi

import (
	"cmp"
	"net/http"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"zfeed/internal/auth"
	"zfeed/internal/budget"
	"zfeed/internal/feed"
	"zfeed/internal/http1"
	"zfeed/internal/plan"
)

// exchange is one request over HTTP.
type exchange struct {
	*Server
	*http1.Exchange
	accepts accepted
}

func (x *exchange) serveOperation() *refusal {
	if !x.accepts.json && !x.accepts.events {
		return refuse(http.StatusNotAcceptable, feed.BadUserInput, "Accept must allow %s, %s or %s", graphqlType, jsonType, eventStreamType)
	}
	caller, refused := x.identify(x.Exchange, x.Header("Authorization"))
	if refused != nil {
		return refused
	}
	claim := x.memory.Claim(caller.Actor)
	defer claim.Close()
	result, refused := x.answer(caller, claim)
	switch {
	case refused != nil:
		return refused
	case result.subscription != nil:
		// A subscription reserves its own memory.
		claim.Close()
		return x.streamEvents(caller, result.subscription)
	}
	defer result.reply.free()
	x.sendReply(claim, result.reply, result.cacheable)
	return nil
}

// An outcome is a finished reply, or a subscription, which outlasts a request's slot, unstarted.
type outcome struct {
	subscription *plan.Operation
	reply        *buffer
	cacheable    bool
}

// answer holds one of the request slots only while the server is at work, so that slow clients cannot fill them.
func (x *exchange) answer(caller auth.Identity, claim *budget.Claim) (outcome, *refusal) {
	body, refused := x.receiveBody(claim)
	if refused != nil {
		return outcome{}, refused
	}
	start := time.Now()
	deadline := &lazyDeadline{client: x.Exchange, at: start.Add(x.limits.Duration)}
	defer deadline.cancel()
	ctx := budget.With(deadline, claim)
	var request params
	if refused := x.readParams(ctx, body, &request); refused != nil {
		return outcome{}, refused
	}
	if refused := x.requests.enter(); refused != nil {
		return outcome{}, refused
	}
	defer x.requests.leave()
	if refused := x.admit(ctx, caller.Actor); refused != nil {
		return outcome{}, refused
	}
	operation, refused := x.prepare(ctx, &request)
	isGet := x.Method == http.MethodGet
	switch {
	case refused != nil:
		return outcome{}, refused
	case operation.Kind() == ast.Mutation && isGet:
		x.Reply.Set("Allow", http.MethodPost)
		return outcome{}, refuse(http.StatusMethodNotAllowed, feed.BadUserInput, "send a mutation by POST")
	case operation.Kind() == ast.Subscription && x.accepts.events:
		return outcome{subscription: operation}, nil
	case operation.Kind() == ast.Subscription:
		return outcome{}, badRequest("a subscription needs a WebSocket (%s) or Accept: %s", subprotocol, eventStreamType)
	}
	reply := replies.get()
	sound, refused := x.run(ctx, caller, operation, start, reply)
	return outcome{reply: reply, cacheable: isGet && sound && !caller.Actor.SignedIn()}, refused
}

func (x *exchange) refuse(refused *refusal) {
	reply := scratch.get()
	defer reply.free()
	x.addFailure(reply, refused.errors)
	if refused.status == 0 && !x.accepts.json {
		x.sendOneEvent(reply.bytes)
		return
	}
	status := refused.status
	if status == 0 {
		// Older clients read the errors only from a 200.
		if status = http.StatusOK; x.accepts.graphql {
			status = http.StatusBadRequest
		}
	}
	x.Reply.Set("Cache-Control", "no-store")
	switch status {
	case http.StatusUnauthorized:
		x.Reply.Set("WWW-Authenticate", `Bearer error="invalid_token"`)
	case http.StatusMethodNotAllowed:
		x.Reply.Set("Allow", cmp.Or(string(x.Reply.Peek("Allow")), "GET, POST"))
	case http.StatusServiceUnavailable:
		x.Reply.Set("Retry-After", "1")
	}
	x.sendJSON(status, reply.bytes)
}
