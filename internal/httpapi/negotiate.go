package httpapi

import (
	"strconv"
	"strings"
)

const (
	jsonType        = "application/json"
	graphqlType     = "application/graphql-response+json"
	eventStreamType = "text/event-stream"
)

// accepted is what a client's Accept header allows.
type accepted struct {
	// json is either JSON type; graphql says that the newer is preferred.
	json, graphql bool
	events        bool
}

func negotiate(accept string) accepted {
	if accept == "" {
		return accepted{json: true}
	}
	plain, graphql := quality(accept, jsonType, "application/*", "*/*"), quality(accept, graphqlType)
	return accepted{json: plain > 0 || graphql > 0, graphql: graphql > 0 && graphql >= plain, events: quality(accept, eventStreamType) > 0}
}

func acceptsGzip(acceptEncoding string) bool { return quality(acceptEncoding, "gzip", "*") > 0 }

// quality is the weight that a header gives the first of names that it lists, or zero.
func quality(header string, names ...string) float64 {
	for _, name := range names {
		for item := range strings.SplitSeq(header, ",") {
			if listed, parameters, _ := strings.Cut(item, ";"); strings.EqualFold(strings.TrimSpace(listed), name) {
				return weight(parameters)
			}
		}
	}
	return 0
}

func weight(parameters string) float64 {
	for parameter := range strings.SplitSeq(parameters, ";") {
		if text, ok := strings.CutPrefix(strings.TrimSpace(parameter), "q="); ok {
			q, _ := strconv.ParseFloat(text, 64)
			return q
		}
	}
	return 1
}
