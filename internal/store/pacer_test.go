package store_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/feed"
	"zfeed/internal/store"
)

// longPacer returns a Pacer that has taken so many steps that it counts as long.
func longPacer(t *testing.T, s *store.Store) *store.Pacer {
	t.Helper()
	pacer := s.NewPacer()
	for range store.ShortSteps {
		require.NoError(t, pacer.Pause(t.Context()))
	}
	return pacer
}

// addProduct is a step that adds one product to those that it finds, until there are so many.
func addProduct(upTo int) func(*store.Tx) error {
	return func(tx *store.Tx) error {
		if size := tx.Size(products); size < upTo {
			return put(fmt.Sprint(size), size)(tx)
		}
		return nil
	}
}

func TestOnlyLongWorkOnSQLiteCommitsSeveralStepsAtOnce(t *testing.T) {
	eachDialect(t, func(t *testing.T, options store.Options) {
		now := time.Now()
		options.Now = func() time.Time { return now }
		s := open(t, options)
		sizeAfter := func(pacer *store.Pacer) int {
			require.NoError(t, s.Write(t.Context(), pacer.Repeat(addProduct(7))))
			keys, _ := ranking(t, s, 0)
			return len(keys)
		}
		assert.Equal(t, 1, sizeAfter(s.NewPacer()))

		pacer := longPacer(t, s)
		defer pacer.End(t.Context())
		want := []int{5, 7, 7}
		if options.URL != "" {
			want = []int{2, 3, 4}
		}
		assert.Equal(t, want, []int{sizeAfter(pacer), sizeAfter(pacer), sizeAfter(pacer)})
		assertListsMatchRecords(t, s)
	})
}

func TestLongWorkStopsAtTheEndOfItsTurnOrAtAFailure(t *testing.T) {
	t.Parallel()
	now := time.Now()
	s := open(t, store.Options{Path: filepath.Join(t.TempDir(), "zfeed.db"), Now: func() time.Time { return now }})
	pacer := longPacer(t, s)
	defer pacer.End(t.Context())

	late := pacer.Repeat(addProduct(10))
	now = now.Add(time.Second)
	require.NoError(t, s.Write(t.Context(), late))
	keys, _ := ranking(t, s, 0)
	assert.Equal(t, []string{"0"}, keys, "the turn went by waiting")

	failure := errors.New("the third")
	err := s.Write(t.Context(), pacer.Repeat(func(tx *store.Tx) error {
		err := addProduct(10)(tx)
		if tx.Has(feed.KindProduct.Ref("3")) {
			return failure
		}
		return err
	}))
	require.ErrorIs(t, err, failure)
	keys, _ = ranking(t, s, 0)
	assert.Equal(t, []string{"2", "1", "0"}, keys)
	assertListsMatchRecords(t, s)
}
