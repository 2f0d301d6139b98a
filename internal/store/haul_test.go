package store_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/feed"
	"zfeed/internal/store"
)

// longHaul returns a Haul that has taken so many steps that it counts as long.
func longHaul(t *testing.T, s *store.Store) *store.Haul {
	t.Helper()
	haul := s.StartHaul()
	for range 100 {
		require.NoError(t, haul.Pause(t.Context()))
	}
	return haul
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
		sizeAfter := func(haul *store.Haul) int {
			require.NoError(t, s.Write(t.Context(), haul.Stretch(addProduct(7))))
			keys, _ := ranking(t, s, 0)
			return len(keys)
		}
		assert.Equal(t, 1, sizeAfter(s.StartHaul()))

		haul := longHaul(t, s)
		defer haul.End(t.Context())
		want := []int{5, 7, 7}
		if options.URL != "" {
			want = []int{2, 3, 4}
		}
		assert.Equal(t, want, []int{sizeAfter(haul), sizeAfter(haul), sizeAfter(haul)})
		assertListsMatchRecords(t, s)
	})
}

func TestLongWorkStopsAtTheEndOfItsTurnOrAtAFailure(t *testing.T) {
	t.Parallel()
	now := time.Now()
	s := open(t, store.Options{Path: filepath.Join(t.TempDir(), "zfeed.db"), Now: func() time.Time { return now }})
	haul := longHaul(t, s)
	defer haul.End(t.Context())

	late := haul.Stretch(addProduct(10))
	now = now.Add(time.Second)
	require.NoError(t, s.Write(t.Context(), late))
	keys, _ := ranking(t, s, 0)
	assert.Equal(t, []string{"0"}, keys, "the turn went by waiting")

	failure := errors.New("the third")
	err := s.Write(t.Context(), haul.Stretch(func(tx *store.Tx) error {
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

func TestLongWorkKeepsTheWriteAheadLogBoundedAndThenGivesItsRoomBack(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "zfeed.db")
	s := open(t, store.Options{Path: path})
	logMegabytes := func() int64 {
		info, err := os.Stat(path + "-wal")
		require.NoError(t, err)
		return info.Size() >> 20
	}
	// rewrite logs 10 MB.
	rewrite := func(n int) {
		require.NoError(t, s.Write(t.Context(), func(tx *store.Tx) error {
			tx.Put(&feed.Metadata{Key: "m", Object: feed.JSON(strings.Repeat(string(rune('A'+n)), 10<<20))})
			return nil
		}))
	}

	haul := longHaul(t, s)
	for n := range 26 {
		rewrite(n)
		require.NoError(t, haul.Pause(t.Context()))
	}
	assert.InDelta(t, 200, logMegabytes(), 20)

	haul.End(t.Context())
	for n := range 8 {
		rewrite(n)
	}
	assert.LessOrEqual(t, logMegabytes(), int64(64))
}
