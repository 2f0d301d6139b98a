package feed

import "context"

// Actor is the caller of an operation. The zero Actor is anonymous.
type Actor struct {
	// Key is the user's key: the token's subject.
	Key string
	// Name names the user if this request creates them.
	Name  string
	Admin bool
	// Address identifies an anonymous caller for rate limits.
	Address string
}

// SignedIn reports whether the caller sent a token.
func (a Actor) SignedIn() bool { return a.Key != "" }

type actorKey struct{}

// WithActor attaches the caller to ctx.
func WithActor(ctx context.Context, actor Actor) context.Context {
	return context.WithValue(ctx, actorKey{}, &actor)
}

// ActorFrom returns the caller attached to ctx, or an anonymous one.
func ActorFrom(ctx context.Context) Actor {
	if actor, ok := ctx.Value(actorKey{}).(*Actor); ok {
		return *actor
	}
	return Actor{}
}
