package features_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"zfeed/internal/apptest"
	"zfeed/internal/feed"
)

const (
	checkIn    = `mutation { checkIn { viewer { checkIns { today streak total } } } }`
	recordView = `mutation { recordView(subjectId: %q) { subject { ... on Post { viewCount } ... on Video { viewCount } } } }`
)

func TestWritesPastTheRateAreRefusedUntilRetryAfter(t *testing.T) {
	t.Parallel()
	s := apptest.NewSite(t, apptest.Embedded).Start("--max-writes=3")
	alice := as(s, "alice")
	alice.post("first")
	s.Clock.Advance(20 * time.Second)
	refusal := alice.fails(feed.RateLimited, `mutation { a: checkIn { __typename } b: checkIn { __typename } createPost(input: {title: "t"}) { __typename } }`)
	assert.Contains(t, refusal.Get("message").Str, "max-writes")
	wait := refusal.Get("extensions.retryAfter").Int()
	assert.InDelta(t, 35, wait, 5)
	alice.gets("1 1", `{ posts { totalCount } viewer { checkIns { total } } }`)

	as(s, "bob").do(checkIn)
	for range 4 {
		asAdmin(s).do(checkIn)
	}
	s.Clock.Advance(time.Duration(wait) * time.Second)
	alice.post("second")
}

func TestServersOnOneRedisShareEachCallersRates(t *testing.T) {
	t.Parallel()
	site := apptest.NewSite(t, apptest.PostgresRedis)
	servers := []*apptest.Server{site.Start("--max-writes=4", "--max-views=2"), site.Start("--max-writes=4", "--max-views=2")}
	post := asAdmin(servers[0]).post("post")
	for _, s := range servers {
		as(s, "alice").vote(post, post)
		as(s, "alice").do(recordView, post)
		asStranger(s).do(recordView, post)
	}
	for _, s := range servers {
		assert.InDelta(t, 45, as(s, "alice").fails(feed.RateLimited, checkIn).Get("extensions.retryAfter").Int(), 15)
		as(s, "alice").fails(feed.RateLimited, recordView, post)
		assert.InDelta(t, 45, asStranger(s).fails(feed.RateLimited, recordView, post).Get("extensions.retryAfter").Int(), 15)
	}
	as(servers[1], "bob").gets("5", recordView, post)

	site.Redis.Stop()
	bob := as(servers[0], "bob")
	bob.vote(post, post, post, post)
	bob.fails(feed.RateLimited, checkIn)
}
