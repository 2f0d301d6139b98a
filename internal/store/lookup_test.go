package store_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"zfeed/internal/feed"
	"zfeed/internal/store"
)

func TestALookupRanksAnyMembersAsASortedSliceDoes(t *testing.T) {
	eachDialect(t, func(t *testing.T, options store.Options) {
		s, random := open(t, options), rand.New(rand.NewPCG(1, 2))
		var entries []feed.Entry
		require.NoError(t, s.Import(t.Context(), func(tx *store.Tx) error {
			for i := range 60 {
				product := &feed.Product{Key: fmt.Sprint(i), VoteCount: random.IntN(7) - 3}
				tx.Put(product)
				entries = append(entries, feed.Entry{Score: int64(product.VoteCount), Member: product.Key})
			}
			return nil
		}))
		slices.SortFunc(entries, func(a, b feed.Entry) int { return b.Compare(a) })

		products := feed.Products.Of("")
		for range 30 {
			members, want := []string{"missing"}, map[string]feed.Place{}
			for range random.IntN(12) {
				above := random.IntN(len(entries))
				members = append(members, entries[above].Member)
				want[entries[above].Member] = feed.Place{Score: entries[above].Score, Above: above}
			}
			lists := []feed.List{products, feed.Users.Of(""), products}
			results, err := s.Lookup(t.Context(), feed.Lookup{Lists: lists, Sort: feed.ByVotes, Members: members, Count: true})
			require.NoError(t, err)
			require.Equal(t, want, results[0].Places)
			require.Empty(t, results[1].Places)
			require.Equal(t, results[0], results[2])
		}
	})
}
