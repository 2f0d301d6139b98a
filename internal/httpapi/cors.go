package httpapi

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/rs/cors"

	"zfeed/internal/feed"
)

const preflightSeconds = 2 * 60 * 60

// newCORS returns nil for no origins, which the library would take to mean all of them.
func newCORS(origins []string) (*cors.Cors, error) {
	if len(origins) == 0 {
		return nil, nil
	}
	for _, origin := range origins {
		parsed, err := url.Parse(origin)
		if origin != "*" && (err != nil || parsed.Host == "" || !strings.EqualFold(origin, parsed.Scheme+"://"+parsed.Host)) {
			return nil, fmt.Errorf("cors-origin must be * or a scheme and host with no path, such as https://app.example.com, got %q", origin)
		}
	}
	return cors.New(cors.Options{
		AllowedOrigins: origins,
		AllowedMethods: []string{http.MethodGet, http.MethodPost},
		AllowedHeaders: []string{"*"},
		ExposedHeaders: []string{"ETag", "Retry-After", "WWW-Authenticate"},
		MaxAge:         preflightSeconds,
	}), nil
}

// checkOrigin gives the reply its CORS headers, and answers a preflight. It refuses that, or a WebSocket,
// from a page that may not call the API. A browser shows its user no reason, so the log has it too.
func (x *exchange) checkOrigin() (answered bool, _ *refusal) {
	origin := x.Header("Origin")
	isPreflight := x.Method == http.MethodOptions && x.Header("Access-Control-Request-Method") != ""
	// A POST has an Origin even from the server's own page, and one from another has passed its preflight.
	if origin != "" && x.Method != http.MethodPost && !x.allows(origin) {
		x.originWarnings.Do(func() {
			x.options.Log.Warn("a page from another origin called the API; allow it with --cors-origin", "origin", fmt.Sprintf("%.200s", origin))
		})
		// It is the browser that keeps a GET's reply from the page.
		if isPreflight || x.isWebSocket() {
			return false, refuse(http.StatusForbidden, feed.Forbidden, "pages from %.200q may not call this server; allow them with --cors-origin", origin)
		}
	}
	switch {
	case x.cors == nil:
		return false, nil
	case isPreflight:
		x.serveWith(http.HandlerFunc(x.cors.HandlerFunc))
		return true, nil
	}
	added := headersOnly{headers: http.Header{}}
	x.cors.HandlerFunc(added, requestFrom(origin, x.Method))
	x.AddHeaders(added.headers)
	return false, nil
}

func (x *exchange) allows(origin string) bool {
	parsed, err := url.Parse(origin)
	return err == nil && strings.EqualFold(parsed.Host, x.Header("Host")) || x.cors != nil && x.cors.OriginAllowed(requestFrom(origin, x.Method))
}

// requestFrom is all that the library reads of a request that is no preflight.
func requestFrom(origin, method string) *http.Request {
	return &http.Request{Method: method, Header: http.Header{"Origin": {origin}}}
}

// headersOnly is all that it uses of that request's writer.
type headersOnly struct {
	http.ResponseWriter
	headers http.Header
}

func (h headersOnly) Header() http.Header { return h.headers }
