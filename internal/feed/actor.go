package feed

import (
	"context"
	"net/mail"
	"strings"
)

// Actor is the caller of an operation. The zero Actor is anonymous.
type Actor struct {
	// Key is the user's key: the token's subject.
	Key string
	// Name and AvatarURL are the token's profile, or "". Name is never the key or an email address.
	Name, AvatarURL string
	// IssuedAt is when the token was made, or zero if it does not say.
	IssuedAt Time
	Admin    bool
	// Address identifies an anonymous caller for rate limits.
	Address string
}

// SignedIn reports whether the caller sent a token.
func (a Actor) SignedIn() bool { return a.Key != "" }

// IsEmailAddress reports whether a name would publish an email address, bare or as in "Ann <ann@example.com>".
func IsEmailAddress(name string) bool {
	parsed, err := mail.ParseAddress(name)
	if err != nil {
		return false
	}
	_, domain, _ := strings.CutLast(parsed.Address, "@")
	return strings.Contains(domain, ".")
}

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
