package httpapi

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"zfeed/internal/auth"
	"zfeed/internal/budget"
	"zfeed/internal/http1"
	"zfeed/internal/plan"
)

func (s *Server) prepare(ctx context.Context, request *params) (*plan.Operation, *refusal) {
	query := request.Query
	if extension := request.Extensions.PersistedQuery; extension != nil {
		var refused *refusal
		if query, refused = s.persisted.resolve(extension, query); refused != nil {
			return nil, refused
		}
	}
	if query == "" {
		return nil, badRequest("the request has no query; /graphiql has examples")
	}
	operation, errs := s.options.Executor.Prepare(ctx, plan.Request{Query: query, OperationName: request.OperationName, Variables: request.Variables})
	if err := budget.From(ctx).Refused(); err != nil {
		return nil, overloaded(err)
	}
	if len(errs) > 0 {
		return nil, &refusal{errors: errs}
	}
	return operation, nil
}

// run appends the reply to a query or mutation that arrived at start, and reports whether it is free of errors and fresh.
// A query that the budget stopped is refused. A mutation never is, as it may have written.
func (s *Server) run(ctx context.Context, caller auth.Identity, operation *plan.Operation, start time.Time, out *buffer) (sound bool, _ *refusal) {
	ctx = s.actAs(ctx, caller)
	out.add(`{"data":`)
	dataStart := len(out.bytes)
	result := operation.Run(ctx, out.bytes)
	if err := budget.From(ctx).Refused(); err != nil && operation.Kind() == ast.Query {
		return false, overloaded(err)
	}
	out.bytes = result.Data
	hasData := string(out.bytes[dataStart:]) != "null"

	if len(result.Errors) > 0 {
		out.add(`,"errors":`)
		s.addErrors(out, result.Errors)
	}
	stale := hasData && s.options.Stale()
	if stale {
		out.add(`,"extensions":{"stale":true}`)
	}
	out.add(`}`)

	latency := s.metrics.queries
	if operation.Kind() == ast.Mutation {
		latency = s.metrics.mutations
	}
	latency.Observe(time.Since(start).Seconds())
	return len(result.Errors) == 0 && !stale, nil
}

// errCut ends a stream that must not be reported complete: its client has left, or should reconnect.
var errCut = errors.New("the stream was cut")

// forward passes each of a subscription's replies to send, which must not modify or keep it.
// It returns nil at the stream's own end, errCut, or the stream's failure.
func (s *Server) forward(ctx context.Context, caller auth.Identity, stream *plan.Stream, conn *http1.Conn, send func(reply []byte) error) error {
	s.metrics.subscribers.Inc()
	defer s.metrics.subscribers.Dec()
	claim := s.memory.Claim(caller.Actor)
	defer claim.Close()
	// Events that are already waiting go out together, so the further behind a server falls, the less each costs.
	corked := false
	setCorked := func(wanted bool) {
		if wanted && !corked {
			conn.Cork()
		} else if corked && !wanted {
			conn.Uncork()
		}
		corked = wanted
	}
	defer setCorked(false)
	for {
		setCorked(stream.More())
		reply, err := stream.Next()
		setCorked(corked || stream.More())
		switch {
		case ctx.Err() != nil || s.expired(caller):
			return errCut
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		// Until the client has taken it, the event holds its text, a message and a cork.
		if err := claim.Hold(len(reply) + 2*scratchBytes); err != nil {
			return overloaded(err).errors
		}
		if send(reply) != nil {
			return errCut
		}
		_ = claim.Hold(0)
	}
}
