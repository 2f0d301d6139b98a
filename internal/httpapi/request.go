package httpapi

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"zfeed/internal/budget"
	"zfeed/internal/feed"
)

// params are a GraphQL request, on any transport.
type params struct {
	Query         string                    `json:"query"`
	OperationName string                    `json:"operationName"`
	Variables     map[string]jsontext.Value `json:"variables"`
	Extensions    extensions                `json:"extensions"`
}

type extensions struct {
	PersistedQuery *persistedQuery `json:"persistedQuery"`
}

// decode reads the JSON object that is named by what. Nothing in target refers to text afterwards.
func decode(what string, text []byte, target any) *refusal {
	err := json.Unmarshal(text, target)
	if err == nil {
		return nil
	}
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
		if mismatch.JSONPointer == "" {
			return badRequest("%s must be a JSON object", what)
		}
		return badRequest("%.100s has the wrong type in %s", mismatch.JSONPointer.LastToken(), what)
	}
	return badRequest("%s is not valid JSON: %.200s", what, strings.TrimPrefix(err.Error(), "jsontext: "))
}

func badRequest(format string, args ...any) *refusal {
	return refuse(http.StatusBadRequest, feed.BadUserInput, format, args...)
}

// receiveBody returns that of a POST, which the claim then holds, or nil for a GET.
func (x *exchange) receiveBody(claim *budget.Claim) (*buffer, *refusal) {
	switch {
	case x.Method == http.MethodGet:
		return nil, nil
	case x.Method != http.MethodPost:
		return nil, refuse(http.StatusMethodNotAllowed, feed.BadUserInput, "send GraphQL by GET or POST")
	case !isJSON(x.Header("Content-Type")): // Requiring JSON also makes a browser ask before it posts from another origin.
		return nil, refuse(http.StatusUnsupportedMediaType, feed.BadUserInput, "Content-Type must be application/json, in UTF-8")
	}
	body, err := scratch.get(), errTooLong
	if source, length := x.Body(); length <= x.limits.Body {
		err = body.receive(source, x.limits.Body, claim)
	}
	if err == nil {
		return body, nil
	}
	body.free()
	switch {
	case errors.Is(err, errTooLong):
		return nil, refuse(http.StatusRequestEntityTooLarge, feed.TooComplex, "the body must be at most %d bytes (max-body)", x.limits.Body)
	case errors.Is(err, budget.ErrFull):
		return nil, overloaded(err)
	}
	return nil, badRequest("the body did not arrive whole")
}

// readParams reads a request from its body, which it frees, or without one from its URL.
func (x *exchange) readParams(ctx context.Context, body *buffer, request *params) *refusal {
	if body == nil {
		return readURL(ctx, x.RawQuery, request)
	}
	defer body.free()
	return decodeWithin(ctx, "the body", body.bytes, request)
}

// Decoded JSON is taken to hold a multiple of its text, and a value for each comma.
const bytesPerJSONByte, bytesPerJSONValue = 3, 96

// decodeWithin is decode for JSON that may hold variables, which grow many times over as they are read.
func decodeWithin(ctx context.Context, what string, text []byte, target any) *refusal {
	if err := budget.From(ctx).Take(ctx, len(text)*bytesPerJSONByte+bytes.Count(text, []byte(","))*bytesPerJSONValue); err != nil {
		return overloaded(err)
	}
	return decode(what, text, target)
}

func isJSON(contentType string) bool {
	if contentType == jsonType {
		return true
	}
	mediaType, parameters, err := mime.ParseMediaType(contentType)
	charset := parameters["charset"]
	return err == nil && mediaType == jsonType && (charset == "" || strings.EqualFold(charset, "utf-8"))
}

func readURL(ctx context.Context, rawQuery string, request *params) *refusal {
	values, err := url.ParseQuery(rawQuery)
	if err != nil {
		return badRequest("the URL's parameters are malformed: %v", err)
	}
	request.Query, request.OperationName = values.Get("query"), values.Get("operationName")
	if text := values.Get("variables"); text != "" {
		if refused := decodeWithin(ctx, "variables", []byte(text), &request.Variables); refused != nil {
			return refused
		}
	}
	if text := values.Get("extensions"); text != "" {
		return decode("extensions", []byte(text), &request.Extensions)
	}
	return nil
}
