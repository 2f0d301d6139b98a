package store_test

import (
	"database/sql"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/feed"
	"zfeed/internal/store"
	"zfeed/internal/testenv"
)

// eachDialect runs a test on a database of each kind that no store has opened yet.
func eachDialect(t *testing.T, test func(*testing.T, store.Options)) {
	t.Helper()
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, store.Options{Path: filepath.Join(t.TempDir(), "zfeed.db")})
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, store.Options{URL: testenv.PostgresURL(t)})
	})
}

func open(t *testing.T, options store.Options) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

// connect goes behind the store's back.
func connect(t *testing.T, options store.Options) *sql.DB {
	t.Helper()
	driver, address := "sqlite", options.Path
	if options.URL != "" {
		driver, address = "pgx", options.URL
	}
	db, err := sql.Open(driver, address)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	return db
}

var products = feed.Products.Of("")

func put(key string, votes int) func(*store.Tx) error {
	return func(tx *store.Tx) error {
		tx.Put(&feed.Product{Key: key, Name: key, VoteCount: votes})
		return nil
	}
}

// ranking returns the products, best first, as of a log position or, for 0, now.
func ranking(t *testing.T, s *store.Store, asOf int64) (keys []string, frozen bool) {
	t.Helper()
	found, err := s.Scan(t.Context(), []feed.Scan{{List: products, Sort: feed.ByVotes, Limit: 1000, AsOf: asOf}})
	require.NoError(t, err)
	for _, entry := range found[0].Entries {
		keys = append(keys, entry.Member)
	}
	return keys, found[0].Frozen
}

func logAfter(t *testing.T, s *store.Store, mark feed.Mark) store.Tail {
	t.Helper()
	tail, err := s.Log(t.Context(), mark, 1000)
	require.NoError(t, err)
	return tail
}

func head(t *testing.T, s *store.Store) feed.Mark {
	t.Helper()
	return logAfter(t, s, feed.Mark{}).Head
}

func TestSeveralStoresCanOpenOneNewDatabaseAtOnce(t *testing.T) {
	eachDialect(t, func(t *testing.T, options store.Options) {
		ids := make([]string, 4)
		var openers sync.WaitGroup
		for i := range ids {
			openers.Go(func() {
				if s, err := store.Open(t.Context(), options); assert.NoError(t, err) {
					ids[i] = s.ID()
					assert.NoError(t, s.Close())
				}
			})
		}
		openers.Wait()
		id := open(t, options).ID()
		require.NotEmpty(t, id)
		require.Equal(t, []string{id, id, id, id}, ids)
	})
}

func TestADatabaseOfANewerFormatIsRefused(t *testing.T) {
	eachDialect(t, func(t *testing.T, options store.Options) {
		open(t, options)
		_, err := connect(t, options).ExecContext(t.Context(), `INSERT INTO zfeed_migrations (version_id, is_applied) VALUES (999, true)`)
		require.NoError(t, err)
		_, err = store.Open(t.Context(), options)
		require.ErrorContains(t, err, "its format is version 999")
	})
}
