package plan

import (
	"context"
	"encoding/json"
	"io"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"zfeed/internal/budget"
	"zfeed/internal/feed"
)

const typicalEventBytes = 1024

// anyChange is a feed.ChangeOf any type.
type anyChange interface{ Base() *feed.Event }

type streamKey struct{}

// Pull has the executor call next for a subscription's changes, which spares each a hand-over between goroutines.
// next waits for a change, and reports whether another is already waiting. It returns nil once the changes or ctx end.
// The result stands in for the channel that gqlgen has a resolver return.
func Pull[C any, P feed.ChangeOf[C]](ctx context.Context, next func() (change P, more bool)) <-chan P {
	ctx.Value(streamKey{}).(*Stream).next = func() (anyChange, bool) {
		change, more := next()
		if change == nil {
			return nil, false
		}
		return change, more
	}
	return nil
}

// Stream is one running subscription.
type Stream struct {
	ctx       context.Context
	operation *Operation
	next      func() (change anyChange, more bool)
	more      bool
	likeness  likeness
	memory    *budget.Budget
}

// Subscribe starts a subscription, which ends when ctx does. All of an executor's subscriptions must draw on the same memory.
func (o *Operation) Subscribe(ctx context.Context, memory *budget.Budget) (*Stream, gqlerror.List) {
	if o.Kind() != ast.Subscription {
		return nil, gqlerror.List{shown(feed.Errorf(feed.BadUserInput, "expected a subscription, got a %s", o.Kind()))}
	}
	s := &Stream{ctx: ctx, operation: o, memory: memory}
	if err := s.start(); err != nil {
		return nil, s.failure(err)
	}
	return s, nil
}

func (s *Stream) start() (err error) {
	defer recoverInto(&err)
	o := s.operation
	root := &o.program.root.fields[0]

	s.likeness, err = o.likeness()
	if err != nil {
		return err
	}
	if err := o.reserve(s.ctx, s.memory); err != nil {
		return err
	}
	ctx := context.WithValue(o.executor.config.Scope(s.ctx), streamKey{}, s)
	return root.Subscribe(root.withWanted(ctx), root.binding(o.bindings).args)
}

func (s *Stream) failure(cause error) gqlerror.List {
	root := &s.operation.program.root.fields[0]
	err := s.operation.executor.present(s.ctx, root, cause)
	err.Path = ast.Path{ast.PathName(root.node.Alias)}
	return gqlerror.List{err}
}

// More reports whether another event was waiting behind the one that Next returned.
func (s *Stream) More() bool { return s.more }

// Next waits for an event and returns its whole reply, which other subscribers
// share and nobody may change. The error is io.EOF at a normal end, and a
// gqlerror.List if the stream failed.
func (s *Stream) Next() ([]byte, error) {
	var change anyChange
	change, s.more = s.next()
	if change == nil || s.ctx.Err() != nil {
		return nil, io.EOF
	}
	event := change.Base()
	if event.Err != nil {
		return nil, s.failure(event.Err)
	}

	// The first subscriber renders for all, so its leaving must not cancel the
	// work. A personal rendering serves only subscribers who are the same caller.
	var own []byte
	shared := &s.operation.executor.renderings
	key := renderingKey{event: shared.numberOf(event), likeness: s.likeness}
	reply, err := shared.once(key, func() ([]byte, error) {
		reply, personal, err := s.render(change)
		if personal {
			reply, own = nil, reply
		}
		return reply, err
	})
	if err == nil && reply == nil {
		actor := feed.ActorFrom(s.ctx)
		key.personal, key.user, key.admin = true, actor.Key, actor.Admin
		reply, err = shared.once(key, func() (_ []byte, err error) {
			if own == nil {
				own, _, err = s.render(change)
			}
			return own, err
		})
	}
	switch {
	case s.ctx.Err() != nil:
		return nil, io.EOF
	case err != nil:
		return nil, s.failure(err)
	}
	return reply, nil
}

func (s *Stream) render(change anyChange) (reply []byte, personal bool, err error) {
	config := &s.operation.executor.config
	ctx, cancel := config.Limits.afresh(s.ctx)
	defer cancel()
	claim := s.memory.Claim(feed.ActorFrom(ctx))
	defer claim.Close()
	ctx = config.Scope(budget.With(ctx, claim))

	result := s.operation.execute(ctx, change, append(make([]byte, 0, typicalEventBytes), `{"data":`...))
	// An event must not be skipped, so the stream ends, and its client resumes from the one before.
	if err := claim.Refused(); err != nil {
		return nil, false, err
	}
	reply = result.Data
	if result.Errors != nil {
		errs, err := json.Marshal(result.Errors)
		if err != nil {
			return nil, false, err
		}
		reply = append(append(reply, `,"errors":`...), errs...)
	}
	return append(reply, '}'), config.Personal(ctx), nil
}
