package plan_test

import (
	"context"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"zfeed/graph/model"
	"zfeed/internal/budget"
	"zfeed/internal/feed"
	"zfeed/internal/plan"
)

const (
	authorEvents = `subscription($since: String!) { postsChanged(since: $since) { kind addedEdges { node { author { name } } } } }`
	authorReply  = `{"data":{"postsChanged":{"kind":"ADDED","addedEdges":[{"node":{"author":{"name":"User 0"}}}]}}}`
)

var memory = budget.New(64 << 20)

type subscriber struct {
	*plan.Stream
	changes chan *model.PostChange
}

func subscribe(ctx context.Context, t *testing.T, w *world, e *plan.Executor, query, variables string) subscriber {
	t.Helper()
	operation, errs := e.Prepare(t.Context(), request(t, query, variables))
	require.Empty(t, errs)
	stream, errs := operation.Subscribe(ctx, memory)
	require.Empty(t, errs)
	return subscriber{stream, <-w.changes}
}

func (s subscriber) receive(t *testing.T, change *model.PostChange) string {
	t.Helper()
	s.changes <- change
	reply, err := s.Next()
	require.NoError(t, err)
	return string(reply)
}

func added(t *testing.T, w *world) *model.PostChange {
	page, err := pageOf(w, w.posts, new(1))
	require.NoError(t, err)
	return &model.PostChange{Kind: feed.Added, AddedEdges: page.Edges}
}

func TestAnEventIsRenderedOnceForSubscribersWhoDifferOnlyInWhereTheyStarted(t *testing.T) {
	w := newWorld()
	e, change := w.executor(plan.DefaultLimits), added(t, w)
	for _, variables := range []string{`{"since": "a"}`, `{"since": "b"}`, `{"since": "c", "unused": 1}`} {
		assert.JSONEq(t, authorReply, subscribe(t.Context(), t, w, e, authorEvents, variables).receive(t, change))
	}
	assert.Equal(t, []string{"authors of 1 posts"}, w.calls)
}

func TestSubscribersWithOtherVariablesGetTheirOwnRendering(t *testing.T) {
	const query = `subscription($n: Int, $kind: Boolean!) { postsChanged(since: "") {
		kind @include(if: $kind) addedEdges { node { comments(first: $n) { nodes { key } } } } } }`
	w := newWorld()
	e, change, replies := w.executor(plan.DefaultLimits), added(t, w), map[string]bool{}
	for _, variables := range []string{`{"n": 1, "kind": true}`, `{"n": 2, "kind": true}`, `{"n": 1, "kind": false}`} {
		replies[subscribe(t.Context(), t, w, e, query, variables).receive(t, change)] = true
	}
	assert.Len(t, replies, 3)
}

func TestAPersonalRenderingIsNeverShared(t *testing.T) {
	const query = `subscription { postsChanged(since: "") { addedEdges { node { viewerHasVoted } } } }`
	w := newWorld()
	e, change := w.executor(plan.DefaultLimits), added(t, w)
	for _, c := range []struct{ user, voted string }{{"alice", "true"}, {"bob", "false"}, {"", "false"}, {"alice", "true"}} {
		ctx := feed.WithActor(t.Context(), feed.Actor{Key: c.user})
		assert.Contains(t, subscribe(ctx, t, w, e, query, "").receive(t, change), `"viewerHasVoted":`+c.voted)
	}
}

func TestASubscriberWhoLeavesWhileRenderingDoesNotSpoilTheEvent(t *testing.T) {
	w := newWorld()
	e, change := w.executor(plan.DefaultLimits), added(t, w)
	ctx, leave := context.WithCancel(t.Context())
	w.onAuthor = func(ctx context.Context) {
		leave()
		assert.NoError(t, ctx.Err())
	}
	leaver := subscribe(ctx, t, w, e, authorEvents, `{"since": ""}`)
	leaver.changes <- change
	_, err := leaver.Next()
	require.ErrorIs(t, err, io.EOF)
	assert.JSONEq(t, authorReply, subscribe(t.Context(), t, w, e, authorEvents, `{"since": ""}`).receive(t, change))
	assert.Len(t, w.calls, 1)
}

func TestRenderingAnEventHasATimeLimit(t *testing.T) {
	w, limits := newWorld(), plan.DefaultLimits
	limits.EventTime = time.Millisecond
	w.onAuthor = func(ctx context.Context) { <-ctx.Done() }
	const query = `subscription { postsChanged(since: "") { addedEdges { node { author { id } comments { totalCount } } } } }`
	reply := subscribe(t.Context(), t, w, w.executor(limits), query, "").receive(t, added(t, w))
	assert.Contains(t, reply, `{"data":null,"errors":[`)
	assert.Contains(t, reply, "max-duration")
}

func TestAStreamEnds(t *testing.T) {
	w := newWorld()
	e := w.executor(plan.DefaultLimits)
	t.Run("with the error of a change", func(t *testing.T) {
		s := subscribe(t.Context(), t, w, e, authorEvents, `{"since": ""}`)
		s.changes <- &model.PostChange{Err: feed.Missing("channel")}
		_, err := s.Next()
		var errs gqlerror.List
		require.ErrorAs(t, err, &errs)
		requireError(t, errs, feed.NotFound, "no such channel")
	})
	t.Run("when its changes do", func(t *testing.T) {
		s := subscribe(t.Context(), t, w, e, authorEvents, `{"since": ""}`)
		close(s.changes)
		_, err := s.Next()
		require.ErrorIs(t, err, io.EOF)
	})
	t.Run("when its context does", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		s := subscribe(ctx, t, w, e, authorEvents, `{"since": ""}`)
		cancel()
		_, err := s.Next()
		require.ErrorIs(t, err, io.EOF)
	})
	t.Run("before it starts if the resolver refuses", func(t *testing.T) {
		operation, errs := e.Prepare(t.Context(), request(t, authorEvents, `{"since": "bad"}`))
		require.Empty(t, errs)
		_, errs = operation.Subscribe(t.Context(), memory)
		requireError(t, errs, feed.BadCursor, "bad token")
	})
}
