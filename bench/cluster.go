//go:build linux

package main

import (
	"context"
	"math"
	"slices"

	"zfeed/internal/testenv"
)

const (
	clusterShards = 3
	// maxImbalance is how far a primary's keys may be from an even share, as a part of that share.
	maxImbalance = 0.5
)

// cluster compares pages and votes on a Redis Cluster with the same on one Redis, and shows how the keys spread.
func (b *bench) cluster(z *site) {
	single := slices.Clone(z.storage)
	cluster := testenv.StartCluster(z.scope, clusterShards)
	onOneRedis := func(measure func(*site) result) func(*site) result {
		return func(z *site) result {
			z.storage, z.otherPIDs = single, nil
			z.start()
			return measure(z)
		}
	}
	onCluster := func(measure func(*site) result) func(*site) result {
		return func(z *site) result {
			z.storage, z.otherPIDs = slices.Clone(single), nil
			z.storage[slices.Index(single, z.redis.URL)] = cluster.URL
			for _, node := range cluster.Nodes() {
				z.otherPIDs = append(z.otherPIDs, node.PID())
			}
			z.start()
			return measure(z)
		}
	}
	b.table("Pages on Redis Cluster: "+z.title(), z, []row{
		{"page on one Redis", 0, onOneRedis(basePage)},
		{"page on three primaries with replicas", 1.5, onCluster(basePage)},
	})
	z.warm(taggedPosts.pages(z.cursors(taggedPosts)))
	b.printShares(cluster)
	votes := func(z *site) result { return z.writes(z.vote) }
	b.table("Votes on Redis Cluster: "+z.title(), z, []row{
		{"vote on one Redis", 0, onOneRedis(votes)},
		{"vote on three primaries with replicas", 0, onCluster(votes)},
	})
}

func (b *bench) printShares(cluster *testenv.Cluster) {
	counts, total := make([]int, len(cluster.Shards)), 0
	for i, shard := range cluster.Shards {
		counts[i] = int(must(shard.Primary.Client.DBSize(context.Background()).Result()))
		total += counts[i]
	}
	b.printf("\n| Primary | Keys | Share | Within half of an even share |\n|---|--:|--:|---|\n")
	for i, count := range counts {
		share := float64(count) / float64(total)
		imbalance := math.Abs(share*float64(len(counts)) - 1)
		b.printf("| %d | %s | %s | %s |\n", i+1, grouped(count), percent(share), verdict(imbalance <= maxImbalance))
	}
}
