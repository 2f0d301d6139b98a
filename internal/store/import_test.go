package store_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/feed"
	"zfeed/internal/store"
)

func assertListsMatchRecords(t *testing.T, s *store.Store) {
	t.Helper()
	require.NoError(t, s.Snapshot(t.Context(), func(snapshot *store.Snapshot) error {
		audit := snapshot.AuditLists()
		for _, kind := range feed.StoredKinds() {
			require.NoError(t, snapshot.Each(kind, func(record feed.Record) error {
				audit.Expect(record)
				return nil
			}))
		}
		return audit.Finish(func(difference string) { t.Error(difference) })
	}))
}

func TestStepsMayChangeSearchAndDeleteWhatEarlierOnesAdded(t *testing.T) {
	eachDialect(t, func(t *testing.T, options store.Options) {
		s, random, model, steps := open(t, options), rand.New(rand.NewPCG(3, 4)), map[string]int{}, 0
		require.NoError(t, s.ImportInSteps(t.Context(), math.MaxInt, func(tx *store.Tx, _ int) (bool, error) {
			switch key := fmt.Sprint(random.IntN(12)); random.IntN(6) {
			case 0:
				delete(model, key)
				tx.Delete(feed.Ref{Kind: feed.KindProduct, Key: key})
			case 1:
				assert.ElementsMatch(t, slices.Collect(maps.Keys(model)), tx.Members(products, "", 100))
			default:
				model[key] = random.IntN(100)
				require.NoError(t, put(key, model[key])(tx))
			}
			if steps++; steps > 400 { // these still wait to be listed when their scores change
				require.NoError(t, put(fmt.Sprint("late", steps/2), steps)(tx))
				model[fmt.Sprint("late", steps/2)] = steps
			}
			return steps < 450, nil
		}, func() {}))

		found, err := s.Scan(t.Context(), []feed.Scan{{List: products, Sort: feed.ByVotes, Limit: 100}})
		require.NoError(t, err)
		listed := map[string]int{}
		for _, entry := range found[0].Entries {
			listed[entry.Member] = int(entry.Score)
		}
		assert.Equal(t, model, listed)
		assertListsMatchRecords(t, s)
	})
}

func TestStepsKeepACappedListToItsNewestEntries(t *testing.T) {
	eachDialect(t, func(t *testing.T, options store.Options) {
		s, times := open(t, options), rand.New(rand.NewPCG(5, 6)).Perm(20)
		require.NoError(t, s.ImportInSteps(t.Context(), math.MaxInt, func(tx *store.Tx, _ int) (bool, error) {
			tx.PutSettings(feed.Settings{HistoryLimit: 3})
			key := fmt.Sprint(times[0])
			tx.Put(&feed.WatchEntry{Key: key, UserKey: "alice", VideoKey: key, WatchedAt: feed.Time(times[0])})
			times = times[1:]
			return len(times) > 0, nil
		}, func() {}))

		found, err := s.Scan(t.Context(), []feed.Scan{{List: feed.WatchHistory.Of("alice"), Limit: 100}})
		require.NoError(t, err)
		assert.Equal(t, []feed.Entry{{Score: 19, Member: "19"}, {Score: 18, Member: "18"}, {Score: 17, Member: "17"}}, found[0].Entries)
		assertListsMatchRecords(t, s)
	})
}

func TestAFailedStepKeepsOnlyWhatWasCommitted(t *testing.T) {
	eachDialect(t, func(t *testing.T, options store.Options) {
		s, steps, broken := open(t, options), 0, errors.New("broken")
		err := s.ImportInSteps(t.Context(), math.MaxInt, func(tx *store.Tx, _ int) (bool, error) {
			steps++
			if require.NoError(t, put("a", steps)(tx)); steps == 2 {
				return true, broken
			}
			return true, nil
		}, func() {})
		require.ErrorIs(t, err, broken)
		assert.Equal(t, 1, votes(t, s))
		assertListsMatchRecords(t, s)
		open(t, options)
	})
}

func TestAnotherStoreWritesWhileAnImportGoesOn(t *testing.T) {
	eachDialect(t, func(t *testing.T, options store.Options) {
		server, importer := open(t, options), open(t, options)
		var written atomic.Bool
		steps := 0
		require.NoError(t, importer.ImportInSteps(t.Context(), math.MaxInt, func(tx *store.Tx, _ int) (bool, error) {
			if steps++; steps == 2 {
				go func() {
					defer written.Store(true)
					assert.NoError(t, server.Write(t.Context(), put("a", 7)))
				}()
			}
			return !written.Load(), put("b", steps)(tx)
		}, func() {}))
		assert.Equal(t, 7, votes(t, importer))
		assertListsMatchRecords(t, server)
	})
}

func TestAStoreOpensOnlyBetweenTheTransactionsOfALoneImport(t *testing.T) {
	t.Parallel()
	options := store.Options{Path: filepath.Join(t.TempDir(), "zfeed.db")}
	importer := open(t, options)
	openDuringImport := func(patience time.Duration) (err error) {
		steps := 0
		require.NoError(t, importer.ImportInSteps(t.Context(), math.MaxInt, func(*store.Tx, int) (bool, error) {
			if steps++; steps == 1 {
				return true, nil
			}
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			var s *store.Store
			if s, err = store.Open(ctx, options); err == nil {
				return false, s.Close()
			}
			return false, nil
		}, func() {}))
		return err
	}
	require.ErrorIs(t, openDuringImport(time.Second), context.DeadlineExceeded)
	server, err := store.Open(t.Context(), options)
	require.NoError(t, err)
	require.NoError(t, openDuringImport(time.Minute), "with a server there, the import is not alone")
	require.NoError(t, server.Close())
	require.ErrorIs(t, openDuringImport(time.Second), context.DeadlineExceeded)
}
