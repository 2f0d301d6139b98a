package httpapi_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"go.uber.org/goleak"

	"zfeed/internal/auth"
	"zfeed/internal/feed"
	"zfeed/internal/httpapi"
	"zfeed/internal/plan"
)

// fasthttp keeps the Date header current for the life of the process.
func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/valyala/fasthttp.updateServerDate.func1"))
}

const (
	secret   = "a secret that is long enough"
	patience = 20 * time.Second

	// The schema is small, so that a test decides exactly when a field blocks or an event comes.
	schema = `
		type Query { caller: String!, address: String!, echo(id: ID): String!, fill(bytes: ID): String!, held: String!, broken: String }
		type Mutation { write: String!, held: String!, payload: Query }
		type Subscription { news(topic: ID): News! }
		type News { text: String! }`
	news = `subscription { news { text } }`
)

// fixture is a running server, and the controls of the schema behind it.
type fixture struct {
	t      testing.TB
	base   string
	client *http.Client
	// shutDown starts a drain, and served closes when it is over.
	shutDown context.CancelFunc
	served   chan struct{}

	writes atomic.Int32
	// A held field sends on entered, then waits for release to close.
	entered, release chan struct{}
	// subscribers maps each open subscription's channel to its context.
	subscribers sync.Map
}

type event = feed.Change[string]

func start(t testing.TB, options httpapi.Options) *fixture {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	f := &fixture{
		t: t, base: "http://" + listener.Addr().String(),
		client: &http.Client{Transport: &http.Transport{DisableCompression: true}, Timeout: patience},
		served: make(chan struct{}), entered: make(chan struct{}, 16), release: make(chan struct{}),
	}
	server, err := httpapi.New(f.wire(options))
	require.NoError(t, err)
	var ctx context.Context
	ctx, f.shutDown = context.WithCancel(context.Background())
	go func() {
		defer close(f.served)
		server.Serve(ctx, listener)
	}()
	t.Cleanup(func() {
		f.client.CloseIdleConnections()
		f.shutDown()
		<-f.served
	})
	return f
}

func (f *fixture) wire(options httpapi.Options) httpapi.Options {
	var err error
	options.Log = slog.New(slog.DiscardHandler)
	options.Verifier, err = auth.NewVerifier(f.t.Context(), auth.Options{Secret: secret, Now: options.Now})
	require.NoError(f.t, err)
	options.Executor = plan.New(plan.Config{
		Schema: gqlparser.MustLoadSchema(&ast.Source{Input: schema}), Table: f.table(),
		Limits: plan.DefaultLimits, MaxPage: feed.DefaultLimits.Page, Log: options.Log,
		Scope:    func(ctx context.Context) context.Context { return ctx },
		Personal: func(context.Context) bool { return false },
	})
	return options
}

func textArgument(name string) []plan.Argument {
	return []plan.Argument{plan.ArgumentOf(name, func(_ context.Context, value any) (string, error) { return fmt.Sprint(value), nil })}
}

func textField(arguments []plan.Argument, resolve func(ctx context.Context, args []any) (string, error)) *plan.Field {
	return &plan.Field{Arguments: arguments, Resolve: func(ctx context.Context, c *plan.Call, args []any) error {
		text, err := resolve(ctx, args)
		c.YieldLeaves(1, func(out []byte, _ int) []byte { return append(append(append(out, '"'), text...), '"') })
		return err
	}}
}

func (f *fixture) table() plan.Table {
	held := textField(nil, func(ctx context.Context, _ []any) (string, error) {
		f.entered <- struct{}{}
		select {
		case <-f.release:
			return "released", nil
		case <-ctx.Done():
			return "", ctx.Err()
		}
	})
	filler := strings.Repeat("x", 1<<20)
	return plan.Table{
		"Query": {Fields: map[string]*plan.Field{
			"held":    held,
			"caller":  textField(nil, func(ctx context.Context, _ []any) (string, error) { return feed.ActorFrom(ctx).Key, nil }),
			"address": textField(nil, func(ctx context.Context, _ []any) (string, error) { return feed.ActorFrom(ctx).Address, nil }),
			"broken":  textField(nil, func(context.Context, []any) (string, error) { return "", feed.DatabaseDown(nil) }),
			"echo":    textField(textArgument("id"), func(_ context.Context, args []any) (string, error) { return args[0].(string), nil }),
			"fill": textField(textArgument("bytes"), func(_ context.Context, args []any) (string, error) {
				size, err := json.Number(args[0].(string)).Int64()
				return filler[:size], err
			}),
		}},
		"Mutation": {Fields: map[string]*plan.Field{
			"held": held,
			"payload": {Resolve: func(_ context.Context, c *plan.Call, _ []any) error {
				plan.YieldPointer(c, f)
				return nil
			}},
			"write": textField(nil, func(context.Context, []any) (string, error) { return fmt.Sprint(f.writes.Add(1)), nil }),
		}},
		"Subscription": {Fields: map[string]*plan.Field{"news": {
			Arguments: textArgument("topic"),
			Subscribe: f.subscribe,
			Resolve: func(_ context.Context, c *plan.Call, _ []any) error {
				plan.YieldInterface(c, c.Parents[0])
				return nil
			},
		}}},
		"News": {Is: plan.Is[event], Fields: map[string]*plan.Field{"text": {Append: func(out []byte, parent any) []byte {
			return append(append(append(out, '"'), parent.(*event).LiveToken...), '"')
		}}}},
	}
}

func (f *fixture) subscribe(ctx context.Context, args []any) error {
	if args[0] == "hidden" {
		return feed.Missing("topic")
	}
	events := make(chan *event, 256)
	f.subscribers.Store(events, ctx)
	context.AfterFunc(ctx, func() { f.subscribers.Delete(events) })
	plan.Pull(ctx, func() (*event, bool) {
		select {
		case e := <-events:
			return e, len(events) > 0
		case <-ctx.Done():
			return nil, false
		}
	})
	return nil
}

func (f *fixture) eachSubscriber(visit func(chan *event)) {
	for events := range f.subscribers.Range {
		visit(events.(chan *event))
	}
}

func (f *fixture) emit(e *event)       { f.eachSubscriber(func(events chan *event) { events <- e }) }
func (f *fixture) publish(text string) { f.emit(&event{LiveToken: text}) }
func (f *fixture) endStreams()         { f.eachSubscriber(func(events chan *event) { close(events) }) }

func (f *fixture) awaitSubscribers(want int) {
	f.t.Helper()
	require.Eventually(f.t, func() bool { return f.countSubscribers() == want }, patience, time.Millisecond)
}

func (f *fixture) countSubscribers() (count int) {
	f.eachSubscriber(func(chan *event) { count++ })
	return count
}

func (f *fixture) awaitMetric(line string) {
	f.t.Helper()
	require.Eventually(f.t, func() bool {
		return strings.Contains(f.do(http.MethodGet, "/metrics", "", "Authorization", adminBearer(f.t)).body, "\n"+line+"\n")
	}, patience, 10*time.Millisecond, line)
}

func bearer(t testing.TB, user string, expires time.Time) string {
	t.Helper()
	token, err := auth.Issue(secret, feed.Actor{Key: user}, expires)
	require.NoError(t, err)
	return "Bearer " + token
}

func adminBearer(t testing.TB) string {
	t.Helper()
	token, err := auth.Issue(secret, feed.Actor{Key: "root", Admin: true}, inAnHour())
	require.NoError(t, err)
	return "Bearer " + token
}

func inAnHour() time.Time { return time.Now().Add(time.Hour) }

// shiftedClock is the real clock plus whatever a test adds.
type shiftedClock struct{ shift atomic.Int64 }

func (c *shiftedClock) now() time.Time { return time.Now().Add(time.Duration(c.shift.Load())) }

type reply struct {
	status int
	header http.Header
	body   string
}

// open sends a request with headers given as name, value, name, value.
func (f *fixture) open(method, path, body string, headers ...string) *http.Response {
	f.t.Helper()
	request, err := http.NewRequestWithContext(f.t.Context(), method, f.base+path, strings.NewReader(body))
	require.NoError(f.t, err)
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := f.client.Do(request)
	require.NoError(f.t, err)
	return response
}

func (f *fixture) do(method, path, body string, headers ...string) reply {
	f.t.Helper()
	response := f.open(method, path, body, headers...)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	require.NoError(f.t, err)
	return reply{response.StatusCode, response.Header, string(text)}
}

func queryBody(query string) string { return fmt.Sprintf(`{"query":%q}`, query) }
func queryPath(query string) string { return "/graphql?query=" + url.QueryEscape(query) }

func (f *fixture) post(query string, headers ...string) reply {
	f.t.Helper()
	return f.do(http.MethodPost, "/graphql", queryBody(query), headers...)
}

func (f *fixture) get(query string, headers ...string) reply {
	f.t.Helper()
	return f.do(http.MethodGet, queryPath(query), "", headers...)
}

// hold starts a request that stays in flight until f.release closes.
func (f *fixture) hold() <-chan reply {
	replies := make(chan reply, 1)
	go func() { replies <- f.post(`{ held }`) }()
	<-f.entered
	return replies
}

func (r reply) requireError(t testing.TB, status int, code feed.Code, mention string) {
	t.Helper()
	var decoded struct {
		Errors []struct {
			Message    string
			Extensions struct{ Code feed.Code }
		}
	}
	require.Equal(t, status, r.status, r.body)
	require.NoError(t, json.Unmarshal([]byte(r.body), &decoded))
	require.NotEmpty(t, decoded.Errors, r.body)
	require.Equal(t, code, decoded.Errors[0].Extensions.Code, r.body)
	require.Contains(t, decoded.Errors[0].Message, mention)
}
