package auth

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/url"
	"sync"
	"time"

	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/time/rate"
)

const (
	fetchTimeout = 3 * time.Second
	refreshEvery = 15 * time.Minute
	// refetchEvery spaces the fetches that unknown key ids cause, since anyone can invent one.
	refetchEvery = 10 * time.Second
)

var asymmetricAlgorithms = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}

var (
	errNoKeys     = errors.New("the identity provider's keys (jwks-url) cannot be read; try again shortly")
	errUnknownKey = errors.New("the identity provider has no such key")
)

// provider holds an identity provider's public keys and what its tokens must claim.
type provider struct {
	// keys blocks until the first fetch has succeeded or failed.
	keys   func() (keyfunc.Keyfunc, error)
	claims *jwt.Validator
}

func newProvider(ctx context.Context, options Options, now func() time.Time) (*provider, error) {
	if address, err := url.ParseRequestURI(options.JWKSURL); err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http" {
		return nil, errors.New("jwks-url must be an http or https URL")
	}
	if options.Issuer == "" || options.Audience == "" {
		return nil, errors.New("jwks-url needs jwt-issuer and jwt-audience, or tokens meant for other services would be accepted")
	}
	log := cmp.Or(options.Log, slog.Default())
	logFailure := func(_ context.Context, err error) {
		if ctx.Err() == nil {
			log.Warn("cannot read the identity provider's keys", "error", err)
		}
	}
	keys := sync.OnceValues(func() (keyfunc.Keyfunc, error) {
		return keyfunc.NewDefaultOverrideCtx(ctx, []string{options.JWKSURL}, keyfunc.Override{
			HTTPTimeout:             fetchTimeout,
			RateLimitWaitMax:        fetchTimeout,
			RefreshInterval:         refreshEvery,
			RefreshUnknownKID:       rate.NewLimiter(rate.Every(refetchEvery), 1),
			RefreshErrorHandlerFunc: func(string) func(context.Context, error) { return logFailure },
		})
	})
	go func() { _, _ = keys() }()
	claims := jwt.NewValidator(jwt.WithIssuer(options.Issuer), jwt.WithAudience(options.Audience), jwt.WithTimeFunc(now))
	return &provider{keys: keys, claims: claims}, nil
}

func (p *provider) key(token *jwt.Token) (any, error) {
	keys, err := p.keys()
	if err != nil {
		return nil, errNoKeys
	}
	key, err := keys.Keyfunc(token)
	if all, _ := keys.VerificationKeySet(context.Background()); len(all.Keys) == 0 {
		return nil, errNoKeys
	}
	if err != nil {
		return nil, errUnknownKey
	}
	return key, nil
}
