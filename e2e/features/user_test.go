package features_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/apptest"
	"zfeed/internal/auth"
	"zfeed/internal/feed"
)

func TestATokenNamesOnlyAUserWhoHasNoName(t *testing.T) {
	apptest.EachBackend(t, func(t *testing.T, s *apptest.Server) {
		s.Import("members", `{"channelId":"car","userId":"alice"}`)
		assert.Equal(t, "alice", s.Anonymous().Do(`{ user(key: "alice") { name } }`, nil).Get("user.name").String())

		token, err := auth.Issue(apptest.Secret, feed.Actor{Key: "alice", Name: "Alice"}, time.Now().Add(time.Hour))
		require.NoError(t, err)
		alice := &apptest.Client{T: t, URL: s.URL, Token: token}
		name := func() string { return alice.Do(`{ viewer { user { name } } }`, nil).Get("viewer.user.name").String() }
		assert.Equal(t, "Alice", name())
		alice.Do(`mutation { updateProfile(input: {name: "alice"}) { viewer { id } } }`, nil)
		assert.Equal(t, "alice", name())
	})
}
