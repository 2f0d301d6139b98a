package httpapi

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"zfeed/internal/auth"
	"zfeed/internal/feed"
	"zfeed/internal/http1"
)

// identify verifies an Authorization value. An empty one is an anonymous caller, whose Expires is zero.
func (s *Server) identify(x *http1.Exchange, authorization string) (auth.Identity, *refusal) {
	var caller auth.Identity
	if authorization != "" {
		var err error
		caller, err = s.options.Verifier.Verify(bearerToken(authorization))
		if err != nil {
			status := http.StatusUnauthorized
			if feed.CodeOf(err) == feed.Unavailable {
				status = http.StatusServiceUnavailable
			}
			return caller, refuse(status, feed.CodeOf(err), "%v", err)
		}
	}
	caller.Actor.Address = s.proxies.address(x)
	return caller, nil
}

// admit asks Options.Admit about a signed-in caller.
func (s *Server) admit(ctx context.Context, actor feed.Actor) *refusal {
	if !actor.SignedIn() {
		return nil
	}
	err := s.options.Admit(ctx, actor)
	if err == nil {
		return nil
	}
	known, ok := errors.AsType[*feed.Error](err)
	switch {
	case ok && known.Code == feed.Unauthenticated:
		return refuse(http.StatusUnauthorized, known.Code, "%s", known.Message)
	case ok:
		return refuse(http.StatusServiceUnavailable, feed.Unavailable, "%s", known.Message)
	case ctx.Err() == nil:
		s.options.Log.Error("cannot check a caller's account", "error", err)
	}
	return refuse(http.StatusServiceUnavailable, feed.Unavailable, "the account cannot be checked; try again shortly")
}

func bearerToken(authorization string) string {
	if scheme, token, _ := strings.Cut(authorization, " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return authorization
}

// actAs returns the context in which the caller's operation runs.
func (s *Server) actAs(ctx context.Context, caller auth.Identity) context.Context {
	if caller.Actor.SignedIn() {
		s.options.Seen(caller.Actor.Key)
	}
	return feed.WithActor(ctx, caller.Actor)
}

func (s *Server) expired(caller auth.Identity) bool {
	return caller.Actor.SignedIn() && !s.options.Now().Before(caller.Expires)
}

// untilExpiry returns a context that also ends when the caller's token does.
func (s *Server) untilExpiry(ctx context.Context, caller auth.Identity) (context.Context, context.CancelFunc) {
	if !caller.Actor.SignedIn() {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, caller.Expires.Sub(s.options.Now()))
}

// proxies are the peers whose X-Forwarded-For is believed.
type proxies []netip.Prefix

func parseProxies(texts []string) (proxies, error) {
	var trusted proxies
	for _, text := range texts {
		prefix, err := netip.ParsePrefix(text)
		if address, addressErr := netip.ParseAddr(text); addressErr == nil {
			prefix, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("trusted-proxy must be an IP address or a range such as 10.0.0.0/8, got %q", text)
		}
		trusted = append(trusted, prefix)
	}
	return trusted, nil
}

func (p proxies) trust(address netip.Addr) bool {
	return slices.ContainsFunc(p, func(prefix netip.Prefix) bool { return prefix.Contains(address) })
}

// address is the nearest hop that is not a trusted proxy. Whatever lies further left, the client wrote.
func (p proxies) address(x *http1.Exchange) string {
	client := x.Conn.Peer
	if !p.trust(client) {
		return callerAddress(client)
	}
	for _, text := range slices.Backward(strings.Split(x.HeaderList("X-Forwarded-For"), ",")) {
		hop, ok := parseHop(strings.TrimSpace(text))
		if !ok {
			break
		}
		if client = hop; !p.trust(hop) {
			break
		}
	}
	return callerAddress(client)
}

// parseHop accepts a port, which some load balancers add.
func parseHop(text string) (netip.Addr, bool) {
	address, err := netip.ParseAddr(text)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(text)
		address = withPort.Addr()
	}
	return address.Unmap().WithZone(""), address.IsValid()
}

// callerAddress names an IPv6 caller by its /64, since one customer holds all of it.
func callerAddress(address netip.Addr) string {
	if address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().String()
	}
	return address.String()
}
