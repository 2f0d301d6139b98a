package httpapi

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/rs/cors"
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

func isPreflight(r *http.Request) bool {
	return r.Method == http.MethodOptions && r.Header.Get("Access-Control-Request-Method") != ""
}
