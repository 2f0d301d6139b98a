// Package loaders batches and remembers the reads of one query, mutation field
// or subscription event. What it returns, the caller may see.
package loaders

import (
	"context"

	"zfeed/internal/feed"
	"zfeed/internal/service"
)

// A scope is one operation's loaded records. The executor runs an operation on
// one goroutine, so it needs no lock.
type scope struct {
	context.Context
	session *service.Session
	// loaded is nil until the first load.
	*loaded
}

type scopeKey struct{}

func (s *scope) Value(key any) any {
	if key == (scopeKey{}) {
		return s
	}
	return s.Context.Value(key)
}

// With starts a scope for the caller in ctx.
func With(ctx context.Context, svc *service.Service) context.Context {
	return &scope{Context: ctx, session: svc.Session(feed.ActorFrom(ctx))}
}

// End frees what the scope has loaded, for another to use. No record of it may be used afterwards. It is optional.
func End(ctx context.Context) {
	s := scopeOf(ctx)
	s.session.End()
	if s.loaded != nil {
		s.release()
		s.loaded = nil
	}
}

func scopeOf(ctx context.Context) *scope { return ctx.Value(scopeKey{}).(*scope) }

// Session returns the scope's session, for mutations and reads that need no batching.
func Session(ctx context.Context) *service.Session { return scopeOf(ctx).session }

// Personal reports whether anything read in the scope could differ for another caller.
func Personal(ctx context.Context) bool { return Session(ctx).Personal() }
