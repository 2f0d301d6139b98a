package faults_test

import (
	"fmt"
	"net/http"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/apptest"
	"zfeed/internal/feed"
	"zfeed/internal/testenv"
)

const postsChanged = `subscription($since: String!) { postsChanged(since: $since) { addedEdges { node { key } } } }`

func sinceNow(s *apptest.Server) apptest.Vars {
	return apptest.Vars{"since": s.Anonymous().Do(`{ posts { liveToken } }`, nil).Get("posts.liveToken").Str}
}

func TestWithoutSQLOnlyCachedPublicPagesAreServed(t *testing.T) {
	t.Parallel()
	for _, outage := range []string{"crashed", "silent"} {
		t.Run(outage, func(t *testing.T) {
			t.Parallel()
			site := apptest.NewSite(t, apptest.SQLiteRedis)
			site.RedisURL += "?read_timeout=30s&dial_timeout=30s"
			var fail, heal func()
			if outage == "crashed" {
				postgres := testenv.StartPostgres(t, testenv.PostgresOptions{})
				site.DatabaseURL, fail, heal = postgres.URL, postgres.Stop, postgres.Start
			} else {
				proxy := testenv.StartProxy(t, testenv.PostgresURL(t))
				site.DatabaseURL, fail = proxy.URL, func() { heal = proxy.Hold("").Release }
			}
			s := site.Start()
			alice, club := s.As("alice"), apptest.ID(feed.KindChannel, "club")
			createPosts(s, "1", "2")
			mutate(s.Admin(), `createChannel(input: {key: "club", name: "Club"})`)
			mutate(s.Admin(), `addChannelMember(channelId: %q, userKey: "alice")`, club)
			private := []string{`{ channel(key: "club") { name } }`, `{ viewer { notifications { totalCount } } }`}
			for _, query := range append(private, frontPage) {
				alice.Do(query, nil)
			}
			since := sinceNow(s)
			sub := s.Anonymous().Subscribe(apptest.WebSocket, postsChanged, since)
			await(t, "the subscriber", func() bool { return s.Metric("zfeed_subscribers") == 1 })
			s.Settle()

			fail()
			awaitReadiness(s, http.StatusServiceUnavailable)
			status, _ := get(s, "/healthz")
			assert.Equal(t, http.StatusOK, status)
			assert.Zero(t, s.Metric("zfeed_sql_up"))
			cached := s.Anonymous().Send(frontPage, nil)
			assert.Equal(t, `[["2","1"],true]`, cached.Get("[data.posts.nodes.#.title,extensions.stale,errors]").Raw)

			refusals := s.Anonymous().Subscribe(apptest.SSE, postsChanged, since).Rest()
			require.Len(t, refusals, 1)
			for _, query := range append(private, `{ posts(order: TOP) { totalCount } }`, `mutation { createPost(input: {title: "lost"}) { __typename } }`) {
				refusals = append(refusals, alice.Send(query, nil))
			}
			for _, reply := range refusals {
				assert.Equal(t, "UNAVAILABLE", reply.Code(), reply.Raw)
				assert.Equal(t, "the database is unavailable; try again shortly", reply.Get("errors.0.message").Str)
			}
			_, reason := get(s, "/readyz")
			assert.Equal(t, "the database is unavailable; try again shortly\n", reason)

			heal()
			awaitReadiness(s, http.StatusOK)
			createPosts(s, "3")
			assert.Equal(t, `[["3","2","1"]]`, s.Anonymous().Send(frontPage, nil).Get("[data.posts.nodes.#.title,extensions.stale,errors]").Raw)
			assert.Equal(t, "Club", alice.Do(private[0], nil).Get("channel.name").Str)
			assert.Equal(t, "3", sub.Next().Get("addedEdges.0.node.key").Str)
			site.Check()
		})
	}
}

func TestSIGTERMEndsStreamsAndFinishesRequestsInFlight(t *testing.T) {
	t.Parallel()
	ctx, site := t.Context(), apptest.NewSite(t, apptest.PostgresRedis)
	p := spawn(site, nil, "--drain-delay=3s", "--max-duration=1m").ready()
	var subs []*apptest.Subscription
	for _, transport := range apptest.Transports {
		subs = append(subs, p.Anonymous().Subscribe(transport, postsChanged, sinceNow(p.Server)))
	}

	// Holding the log's lock keeps a write in flight.
	conn, err := pgx.Connect(ctx, site.DatabaseURL)
	require.NoError(t, err)
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, `BEGIN; SELECT FROM state FOR UPDATE`)
	require.NoError(t, err)
	admin, replies := p.Admin(), make(chan apptest.Reply, 1)
	go func() {
		reply, err := admin.Try(`mutation { createPost(input: {title: "last"}) { post { title } } }`, nil)
		assert.NoError(t, err)
		replies <- reply
	}()
	await(t, "the write to wait", func() (waiting bool) {
		require.NoError(t, conn.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid)))`).Scan(&waiting))
		return waiting
	})

	require.NoError(t, p.cmd.Process.Signal(syscall.SIGTERM))
	awaitReadiness(p.Server, http.StatusServiceUnavailable)
	assert.Empty(t, titles(p.Server), "reads go on through the delay")
	for _, sub := range subs {
		assert.Empty(t, sub.Rest())
	}
	_, err = conn.Exec(ctx, `ROLLBACK`)
	require.NoError(t, err)
	assert.Equal(t, "last", (<-replies).Get("data.createPost.post.title").Str)
	require.NoError(t, p.cmd.Wait())
	assert.Equal(t, "last", titles(site.Start()))
}

func TestSeveralServersStartAtOnceOnANewDatabase(t *testing.T) {
	t.Parallel()
	for _, backend := range []apptest.Backend{apptest.SQLiteRedis, apptest.PostgresRedis} {
		t.Run(backend.Name, func(t *testing.T) {
			t.Parallel()
			site := apptest.NewSite(t, backend)
			site.RedisURL += "?read_timeout=30s&dial_timeout=30s"
			servers := make([]*process, 4)
			for i := range servers {
				servers[i] = spawn(site, nil)
			}
			for i, p := range servers {
				createPosts(p.ready().Server, fmt.Sprint(i))
			}
			for _, p := range servers {
				assert.Equal(t, "3 2 1 0", titles(p.Server))
			}
			site.Check()
		})
	}
}
