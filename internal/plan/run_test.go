package plan_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/feed"
	"zfeed/internal/plan"
)

func TestEachResolverIsCalledOnceForAllItsParents(t *testing.T) {
	w := newWorld()
	_, errs := execute(t, w.executor(plan.DefaultLimits), nestedQuery, "")
	require.Empty(t, errs)
	assert.Equal(t, []string{"posts NEW, wanted {true true true false}", "authors of 20 posts", "comments of 20 posts", "authors of 60 comments"}, w.calls)
}

func TestAConnectionResolverLearnsHowMuchIsSelected(t *testing.T) {
	for selection, wanted := range map[string]plan.Wanted{
		"pageInfo { endCursor } e: edges { rank }":           {Nodes: true, PageInfo: true, Rank: true},
		"... { nodes { id } }":                               {Nodes: true},
		"edges { rank: cursor node { id } }":                 {Nodes: true},
		"totalCount pageInfo { endCursor }":                  {Total: true, PageInfo: true},
		"nodes: totalCount edges @skip(if: true) { cursor }": {Total: true},
	} {
		w := newWorld()
		_, errs := execute(t, w.executor(plan.DefaultLimits), "{ posts {"+selection+"} }", "")
		require.Empty(t, errs)
		assert.Equal(t, []string{fmt.Sprint("posts NEW, wanted ", wanted)}, w.calls, selection)
	}
}

func TestAKeySelectedThroughTwoInterfacesAppearsOnce(t *testing.T) {
	data, errs := execute(t, newWorld().executor(plan.DefaultLimits),
		`{ post(key: "2") { ... on Votable { id } ... on Commentable { id } ... @defer { key } } }`, "")
	require.Empty(t, errs)
	assert.Equal(t, `{"post":{"id":`+id(feed.KindPost, "2")+`,"key":"2"}}`, data)
}

func TestACachedQueryFollowsItsVariables(t *testing.T) {
	e := newWorld().executor(plan.DefaultLimits)
	const query = `query($n: Int, $keys: Boolean!) { posts(first: $n) { nodes { key @include(if: $keys) } } }`
	for range 2 {
		for variables, nodes := range map[string]string{
			`{"n": 1, "keys": true}`: `{"key":"0"}`, `{"n": 2, "keys": true}`: `{"key":"0"},{"key":"1"}`, `{"n": 2, "keys": false}`: `{},{}`,
		} {
			data, errs := execute(t, e, query, variables)
			require.Empty(t, errs)
			assert.JSONEq(t, `{"posts":{"nodes":[`+nodes+`]}}`, data)
		}
	}
}

func TestOperationsThatShareAFragmentKeepTheirOwnDefaults(t *testing.T) {
	e := newWorld().executor(plan.DefaultLimits)
	const query = `query A($n: Int) { ...F } query B($n: Int = 1) { ...F } fragment F on Query { posts(first: $n) { nodes { key } } }`
	for name, size := range map[string]int{"A": feed.DefaultPageSize, "B": 1} {
		operation, errs := e.Prepare(t.Context(), plan.Request{Query: query, OperationName: name})
		require.Empty(t, errs)
		data := string(operation.Run(t.Context(), []byte("prefix")).Data)
		assert.True(t, strings.HasPrefix(data, "prefix{"))
		assert.Equal(t, size, strings.Count(data, "key"))
	}
	for name, text := range map[string]string{"": "operationName", "C": `named "C"`} {
		_, errs := e.Prepare(t.Context(), plan.Request{Query: query, OperationName: name})
		requireError(t, errs, "GRAPHQL_VALIDATION_FAILED", text)
	}
}

func TestACauseIsLoggedAndNeverShown(t *testing.T) {
	for _, key := range []string{"secret", "panic"} {
		w := newWorld()
		data, errs := execute(t, w.executor(plan.DefaultLimits), `{ post(key: "`+key+`") { id } onlineCount }`, "")
		assert.JSONEq(t, `{"post": null, "onlineCount": 7}`, data)
		requireError(t, errs, feed.Internal, "internal error")
		assert.NotContains(t, errs.Error(), "password")
		assert.Contains(t, w.log.String(), errSecret.Error())
	}
}

func TestARateLimitSaysWhenToRetry(t *testing.T) {
	_, errs := execute(t, newWorld().executor(plan.DefaultLimits), `{ post(key: "limited") { id } }`, "")
	require.Len(t, errs, 1)
	assert.Equal(t, "slow down", errs[0].Message)
	assert.Equal(t, map[string]any{"code": "RATE_LIMITED", "retryAfter": 2}, errs[0].Extensions)
}

func TestADeadlineNamesItsLimitAndACancellationIsNotLogged(t *testing.T) {
	w := newWorld()
	operation, errs := w.executor(plan.DefaultLimits).Prepare(t.Context(), plan.Request{Query: `{ post(key: "slow") { id } posts { totalCount } }`})
	require.Empty(t, errs)

	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	requireError(t, operation.Run(ctx, nil).Errors, feed.Unavailable, "max-duration")

	ctx, cancel = context.WithCancel(t.Context())
	cancel()
	requireError(t, operation.Run(ctx, nil).Errors, feed.Unavailable, "cancelled")
	assert.Empty(t, w.log.String())
	assert.Empty(t, w.calls, "no resolver starts once the context has ended")
}

func TestErrorsAreBoundedWhileEveryFailureIsNull(t *testing.T) {
	data, errs := execute(t, newWorld().executor(plan.DefaultLimits), `{ posts(first: 100) { nodes { a: votingEndsAt b: votingEndsAt } } }`, "")
	assert.Len(t, errs, 100)
	assert.Equal(t, 200, strings.Count(data, "null"))
}

func TestBadRequestsAreRefusedBeforeRunning(t *testing.T) {
	const (
		syntax, invalid feed.Code = "GRAPHQL_PARSE_FAILED", "GRAPHQL_VALIDATION_FAILED"

		sized   = `query($n: Int, $order: PostOrder, $tag: String) { posts(first: $n, order: $order, tag: $tag) { totalCount } }`
		created = `mutation($in: CreatePostInput!) { createPost(input: $in) { post { id } } }`
	)
	e := newWorld().executor(plan.DefaultLimits)
	for _, c := range []struct {
		query, variables string
		code             feed.Code
		text             string
	}{
		{"", "", syntax, "no operation"},
		{"{ posts {", "", syntax, "Expected Name"},
		{"{ psts { totalCount } }", "", invalid, `Did you mean "posts"`},
		{"{ " + strings.Repeat("x", 1<<20) + " }", "", invalid, "Cannot query field"},
		{`{ a: post(key: "1") { id } a: post(key: "2") { id } }`, "", invalid, "conflict"},
		{"{ ...A } fragment A on Query { ...B } fragment B on Query { ...A }", "", invalid, "within itself"},
		{`subscription { a: postsChanged(since: "") { kind } b: postsChanged(since: "") { kind } }`, "", invalid, "only one top level field"},
		{`subscription { postsChanged(since: "") @skip(if: true) { kind } }`, "", invalid, "exactly one"},
		{"{ posts(offset: 2147483648) { totalCount } }", "", feed.BadUserInput, "argument offset must be a whole number that fits 32 bits"},
		{sized, `{"n": -2147483649}`, feed.BadUserInput, "variable $n must be a whole number"},
		{sized, `{"n": 1.5}`, feed.BadUserInput, "got 1.5"},
		{sized, `{"n": "5"}`, feed.BadUserInput, `got "5"`},
		{sized, `{"order": "hot"}`, feed.BadUserInput, "must be of type PostOrder"},
		{sized, `{"tag": 5}`, feed.BadUserInput, "must be of type String"},
		{created, `{}`, feed.BadUserInput, "variable $in must be given"},
		{created, `{"in": "text"}`, feed.BadUserInput, "must be of type CreatePostInput"},
		{created, `{"in": {}}`, feed.BadUserInput, "$in.title must be given"},
		{created, `{"in": {"title": "a", "content": null}}`, feed.BadUserInput, "$in.content must be given"},
		{created, `{"in": {"title": "a", "tags": ["a", null]}}`, feed.BadUserInput, "$in.tags[1] must be given"},
		{created, `{"in": {"title": "a", "titel": "b"}}`, feed.BadUserInput, `"titel"`},
		{created, `{"in": {"title": "a", "createdAt": "today"}}`, feed.BadUserInput, "RFC 3339"},
		{`query($key: String = "1") { post(key: $key) { id } }`, `{"key": null}`, feed.BadUserInput, "argument key must be given"},
	} {
		data, errs := execute(t, e, c.query, c.variables)
		assert.Empty(t, data)
		requireError(t, errs, c.code, c.text)
		assert.LessOrEqual(t, len(errs[0].Message), 1000)
	}
}

func TestFloatsAreValidJSON(t *testing.T) {
	for value, want := range map[float64]string{
		0: "0", 5e9: "5000000000", -0.25: "-0.25", 1e-9: "1e-09", 1e300: "1e+300", math.Inf(-1): "null", math.NaN(): "null",
	} {
		assert.Equal(t, want, string(plan.AppendFloat(nil, value)))
	}
}

func FuzzAppendString(f *testing.F) {
	for _, special := range []string{`"`, `\`, "\x00", "\x1f", "\x7f", " ", "é", "\xff", "\xe2\x82", "\ufffd", "🎉"} {
		for at := range 18 {
			f.Add("seventeen letters"[:at] + special + "seventeen letters"[at:])
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		encoded := plan.AppendString(nil, text)
		require.True(t, utf8.Valid(encoded))
		var decoded string
		require.NoError(t, json.Unmarshal(encoded, &decoded))
		require.Equal(t, string([]rune(text)), decoded)
	})
}

func FuzzPrepare(f *testing.F) {
	for _, sample := range sampleRequests {
		f.Add(sample.query, sample.variables)
	}
	w := newWorld()
	w.quiet = true
	e := w.executor(plan.DefaultLimits)
	f.Fuzz(func(t *testing.T, query, variables string) {
		r := plan.Request{Query: query}
		if json.Unmarshal([]byte(variables), &r.Variables) != nil {
			r.Variables = nil
		}
		operation, errs := e.Prepare(t.Context(), r)
		require.NotEqual(t, operation == nil, errs == nil)
		if operation != nil {
			ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
			defer cancel()
			result := operation.Run(ctx, nil)
			require.True(t, json.Valid(result.Data), "%s", result.Data)
			errs = result.Errors
			w.log.Reset()
		}
		for _, err := range errs {
			require.NotEmpty(t, err.Extensions["code"])
		}
	})
}
