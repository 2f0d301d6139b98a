package plan_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"zfeed/graph"
	"zfeed/graph/model"
	"zfeed/internal/feed"
	"zfeed/internal/plan"
)

// world resolves part of zfeed's schema from memory. Post and comment n has the
// key n, and comment n replies to n-1. Some keys make a field fail.
type world struct {
	graph.ResolverRoot
	users    []*feed.User
	posts    []*feed.Post
	comments []*feed.Comment
	entries  []feed.Entry

	changes chan chan *feed.Change[feed.Post]
	// onAuthor, if set, runs inside Post.author.
	onAuthor func(context.Context)
	// onCreate, if set, runs inside createPost.
	onCreate func()

	mu    sync.Mutex
	calls []string
	quiet bool
	log   bytes.Buffer
}

const worldSize = 100

var errSecret = errors.New("pq: password authentication failed")

func newWorld() *world {
	w := &world{changes: make(chan chan *feed.Change[feed.Post], 100)}
	for i := range worldSize {
		key, at := strconv.Itoa(i), feed.Time(1_700_000_000_123_456+int64(i)*1e6)
		w.users = append(w.users, &feed.User{Key: key, Name: "User " + key})
		w.posts = append(w.posts, &feed.Post{
			Key: key, Title: "A title of ordinary length, number " + key, URL: new("https://example.com/articles/" + key),
			AuthorKey: key, CreatedAt: at, VoteCount: i - 1,
		})
		w.comments = append(w.comments, &feed.Comment{
			Key: key, Body: strings.Repeat("Some words in a comment. ", 5), AuthorKey: key, CreatedAt: at,
			SubjectRef: feed.Ref{Kind: []feed.Kind{feed.KindPost, feed.KindVideo}[i%2], Key: key},
		})
		w.entries = append(w.entries, feed.Entry{Score: int64(at), Member: key})
	}
	w.posts[1] = &feed.Post{Key: "1", Title: "\"<é>\"\\\n\t\x01 日本語 🎉", Tags: []string{"a", `"b"`}, EditedAt: new(feed.Time(1))}
	return w
}

type scopeKey struct{}

type scope struct {
	number   int64
	personal bool
}

func scopeOf(ctx context.Context) *scope {
	if s, ok := ctx.Value(scopeKey{}).(*scope); ok {
		return s
	}
	return new(scope)
}

func (w *world) executor(limits plan.Limits) *plan.Executor {
	var scopes atomic.Int64
	return plan.New(plan.Config{
		Schema: graph.Schema(), Table: graph.Table(w), Limits: limits, MaxPage: worldSize,
		Scope: func(ctx context.Context) context.Context {
			return context.WithValue(ctx, scopeKey{}, &scope{number: scopes.Add(1)})
		},
		Personal: func(ctx context.Context) bool { return scopeOf(ctx).personal },
		Log:      slog.New(slog.NewTextHandler(&w.log, nil)),
	})
}

func (w *world) note(format string, args ...any) {
	if !w.quiet {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.calls = append(w.calls, fmt.Sprintf(format, args...))
	}
}

func request(t testing.TB, query, variables string) plan.Request {
	t.Helper()
	r := plan.Request{Query: query}
	if variables != "" {
		require.NoError(t, json.Unmarshal([]byte(variables), &r.Variables))
	}
	return r
}

// execute returns no data for a request that Prepare refused.
func execute(t testing.TB, e *plan.Executor, query, variables string) (string, gqlerror.List) {
	t.Helper()
	operation, errs := e.Prepare(t.Context(), request(t, query, variables))
	if errs != nil {
		return "", errs
	}
	result := operation.Run(t.Context(), nil)
	return string(result.Data), result.Errors
}

func requireError(t testing.TB, errs gqlerror.List, code feed.Code, text string) {
	t.Helper()
	require.NotEmpty(t, errs)
	require.Equal(t, string(code), errs[0].Extensions["code"], errs[0].Message)
	require.Contains(t, errs[0].Message, text)
}

func byKey[T any](records []*T, key string) *T {
	if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(records) {
		return records[i]
	}
	return nil
}

func mapped[P, V any](parents []P, value func(P) V) ([]V, error) {
	values := make([]V, len(parents))
	for i, parent := range parents {
		values[i] = value(parent)
	}
	return values, nil
}

func pageOf[T any](w *world, nodes []*T, first *int) (*feed.Connection[T], error) {
	size := feed.DefaultPageSize
	if first != nil {
		size = *first
	}
	if size < 0 || size > worldSize {
		return nil, feed.Errorf(feed.BadUserInput, "first is out of range (max-page)")
	}
	page := feed.Page{Feed: feed.AllPosts.Of("").In(feed.New), Entries: w.entries[:size], Total: worldSize, HasNext: true}
	return feed.NewConnection(page, nodes[:size], func(_ context.Context, p *feed.Page) (int, error) {
		if len(p.Entries) == 4 {
			return 0, feed.DatabaseDown(errSecret)
		}
		return 1, nil
	}), nil
}

func commentPages[P any](w *world, parents []P, first *int) (pages []*model.CommentConnection, err error) {
	pages = make([]*model.CommentConnection, len(parents))
	for i := range pages {
		if pages[i], err = pageOf(w, w.comments, first); err != nil {
			return nil, err
		}
	}
	return pages, nil
}

func (w *world) node(ref feed.Ref) feed.Node {
	switch {
	case byKey(w.posts, ref.Key) == nil:
		return nil
	case ref.Kind == feed.KindPost:
		return byKey(w.posts, ref.Key)
	case ref.Kind == feed.KindComment:
		return byKey(w.comments, ref.Key)
	case ref.Kind == feed.KindVideo:
		return &feed.Video{Key: ref.Key, Episode: new(3), DurationSeconds: new(1.5), Latitude: new(-33.25), Longitude: new(1e-9)}
	}
	return byKey(w.users, ref.Key)
}

type (
	queries struct {
		graph.QueryResolver
		w *world
	}
	posts struct {
		graph.PostResolver
		w *world
	}
	comments struct {
		graph.CommentResolver
		w *world
	}
	mutations struct {
		graph.MutationResolver
		w *world
	}
	subscriptions struct {
		graph.SubscriptionResolver
		w *world
	}
)

func (w *world) Query() graph.QueryResolver               { return queries{w: w} }
func (w *world) Post() graph.PostResolver                 { return posts{w: w} }
func (w *world) Comment() graph.CommentResolver           { return comments{w: w} }
func (w *world) Mutation() graph.MutationResolver         { return mutations{w: w} }
func (w *world) Subscription() graph.SubscriptionResolver { return subscriptions{w: w} }

func (q queries) Node(_ context.Context, id feed.Ref) (feed.Node, error) { return q.w.node(id), nil }

func (q queries) Nodes(_ context.Context, ids []*feed.Ref) ([]feed.Node, error) {
	return mapped(ids, func(id *feed.Ref) feed.Node { return q.w.node(*id) })
}

func (q queries) OnlineCount(context.Context) (*int, error) { return new(7), nil }

func (q queries) Post(ctx context.Context, key string) (*feed.Post, error) {
	switch key {
	case "secret":
		return nil, errSecret
	case "panic":
		panic(errSecret)
	case "limited":
		return nil, &feed.Error{Code: feed.RateLimited, Message: "slow down", RetryAfter: 1500 * time.Millisecond, Cause: errSecret}
	case "slow":
		<-ctx.Done()
		return nil, fmt.Errorf("reading: %w", ctx.Err())
	}
	return byKey(q.w.posts, key), nil
}

func (q queries) Comment(_ context.Context, key string) (*feed.Comment, error) {
	if key == "orphan" {
		return &feed.Comment{Key: key}, nil
	}
	return byKey(q.w.comments, key), nil
}

func (q queries) Posts(ctx context.Context, page feed.PageArgs, order *feed.Order, _, _ *string, _, _ *feed.Time) (*model.PostConnection, error) {
	q.w.note("posts %s, wanted %v", *order, plan.WantedFrom(ctx))
	return pageOf(q.w, q.w.posts, page.First)
}

func (p posts) Author(ctx context.Context, parents []*feed.Post) ([]*feed.User, error) {
	p.w.note("authors of %d posts", len(parents))
	if p.w.onAuthor != nil {
		p.w.onAuthor(ctx)
	}
	return mapped(parents, func(post *feed.Post) *feed.User { return byKey(p.w.users, post.AuthorKey) })
}

func (p posts) Content(context.Context, []*feed.Post) ([]string, error) {
	return nil, feed.Missing("content")
}

func (p posts) VotingEndsAt(context.Context, []*feed.Post) ([]*feed.Time, error) {
	return nil, feed.DatabaseDown(errSecret)
}

func (p posts) ViewerHasVoted(ctx context.Context, parents []*feed.Post) ([]bool, error) {
	scopeOf(ctx).personal = true
	return mapped(parents, func(*feed.Post) bool { return feed.ActorFrom(ctx).Key == "alice" })
}

func (p posts) Comments(_ context.Context, parents []*feed.Post, page feed.PageArgs, _ *feed.Order) ([]*model.CommentConnection, error) {
	p.w.note("comments of %d posts", len(parents))
	return commentPages(p.w, parents, page.First)
}

func (c comments) Replies(_ context.Context, parents []*feed.Comment, page feed.PageArgs, _ *feed.Order) ([]*model.CommentConnection, error) {
	return commentPages(c.w, parents, page.First)
}

func (c comments) Author(_ context.Context, parents []*feed.Comment) ([]*feed.User, error) {
	c.w.note("authors of %d comments", len(parents))
	return mapped(parents, func(comment *feed.Comment) *feed.User { return byKey(c.w.users, comment.AuthorKey) })
}

func (c comments) Subject(_ context.Context, parents []*feed.Comment) ([]feed.Commentable, error) {
	return mapped(parents, func(comment *feed.Comment) feed.Commentable {
		subject, _ := c.w.node(comment.SubjectRef).(feed.Commentable)
		return subject
	})
}

func (c comments) Parent(_ context.Context, parents []*feed.Comment) ([]*feed.Comment, error) {
	return mapped(parents, func(comment *feed.Comment) *feed.Comment {
		n, _ := strconv.Atoi(comment.Key)
		return byKey(c.w.comments, strconv.Itoa(n-1))
	})
}

func (c comments) Ancestors(_ context.Context, parents []*feed.Comment) ([][]*feed.Comment, error) {
	return mapped(parents, func(comment *feed.Comment) []*feed.Comment {
		n, err := strconv.Atoi(comment.Key)
		if err != nil {
			return []*feed.Comment{c.w.comments[0], nil}
		}
		return c.w.comments[:n]
	})
}

func (m mutations) CreatePost(ctx context.Context, input model.CreatePostInput) (*model.CreatePostPayload, error) {
	m.w.note("create %s in scope %d", input.Title, scopeOf(ctx).number)
	if m.w.onCreate != nil {
		m.w.onCreate()
	}
	if input.Title == "" {
		return nil, &feed.Error{Code: feed.BadUserInput, Field: "title", Message: "title must not be empty"}
	}
	return &model.CreatePostPayload{Post: &feed.Post{Title: input.Title + input.Content, Tags: input.Tags, EditedAt: input.CreatedAt}}, nil
}

func (m mutations) UpdatePost(_ context.Context, input model.UpdatePostInput) (*model.UpdatePostPayload, error) {
	return &model.UpdatePostPayload{Post: &feed.Post{Title: fmt.Sprint(input.URL.IsSet()), URL: input.URL.Value()}}, nil
}

func (s subscriptions) PostsChanged(ctx context.Context, since string) (<-chan *model.PostChange, error) {
	if since == "bad" {
		return nil, feed.Errorf(feed.BadCursor, "bad token")
	}
	changes := make(chan *model.PostChange, 1)
	s.w.changes <- changes
	return plan.Pull(ctx, func() (*model.PostChange, bool) {
		select {
		case change := <-changes:
			return change, false
		case <-ctx.Done():
			return nil, false
		}
	}), nil
}
