package apptest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"zfeed/internal/auth"
	"zfeed/internal/feed"
)

// Vars are an operation's variables.
type Vars = map[string]any

// Client sends GraphQL operations by POST. It is safe for concurrent use, though only Try may be called off the test's goroutine.
type Client struct {
	T testing.TB
	// URL is the server's, without a path. Token is "" for an anonymous client.
	URL, Token string
}

// Token signs a token that outlasts any test's clock.
func Token(t testing.TB, user string, admin bool) string {
	t.Helper()
	token, err := auth.Issue(Secret, feed.Actor{Key: user, Admin: admin}, time.Now().AddDate(50, 0, 0))
	require.NoError(t, err)
	return token
}

// Anonymous returns a client without a token.
func (s *Server) Anonymous() *Client { return &Client{T: s.T, URL: s.URL} }

// As returns a client signed in as an ordinary user.
func (s *Server) As(user string) *Client { return &Client{s.T, s.URL, Token(s.T, user, false)} }

// Admin returns a client signed in as the admin "admin".
func (s *Server) Admin() *Client { return &Client{s.T, s.URL, Token(s.T, "admin", true)} }

// Reply is a whole response. Read it with gjson paths, such as "data.posts.nodes.#.key".
type Reply struct {
	gjson.Result
	Status int
}

// Code returns the first error's code, or "" if there is no error.
func (r Reply) Code() string { return r.Get("errors.0.extensions.code").String() }

var httpClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}, Timeout: time.Minute}

// Try sends an operation. It fails only if no response arrives.
func (c *Client) Try(query string, vars Vars) (Reply, error) {
	body, err := json.Marshal(map[string]any{"query": query, "variables": vars})
	if err != nil {
		return Reply{}, err
	}
	request, err := http.NewRequest(http.MethodPost, c.URL+"/graphql", bytes.NewReader(body))
	if err != nil {
		return Reply{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	return Reply{gjson.ParseBytes(body), response.StatusCode}, err
}

// Send sends an operation that may give errors.
func (c *Client) Send(query string, vars Vars) Reply {
	c.T.Helper()
	reply, err := c.Try(query, vars)
	require.NoError(c.T, err)
	return reply
}

// Do sends an operation that must succeed, and returns its data.
func (c *Client) Do(query string, vars Vars) gjson.Result {
	c.T.Helper()
	reply := c.Send(query, vars)
	require.False(c.T, reply.Get("errors").Exists() || !reply.Get("data").IsObject(), "%s\n%v\ngave %s", query, vars, reply.Raw)
	return reply.Get("data")
}

// Strings returns the elements of a JSON array as text. It never returns nil.
func Strings(array gjson.Result) []string {
	texts := []string{}
	for _, element := range array.Array() {
		texts = append(texts, element.String())
	}
	return texts
}

// ID returns the GraphQL id of a record.
func ID(kind feed.Kind, key string) string { return feed.Ref{Kind: kind, Key: key}.GlobalID() }
