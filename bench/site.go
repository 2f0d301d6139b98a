//go:build linux

package main

import (
	"context"
	cryptorand "crypto/rand"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"zfeed/internal/auth"
	"zfeed/internal/feed"
	"zfeed/internal/testenv"
)

// shelfLife is how long kept data is used. After it, the oldest posts near the end of their voting window.
const shelfLife = 72 * time.Hour

// A site is a zfeed server with its databases, on a copy of the data that it is free to change.
type site struct {
	dataset
	*server
	setup    string
	duration time.Duration
	random   *rand.Rand

	scope       *scope
	binary      string
	secret      string
	metricsAddr string
	storage     []string
	redis       *testenv.Redis    // nil when embedded
	postgres    *testenv.Postgres // nil when embedded
	// otherPIDs are those of a second server, or of a Redis Cluster's nodes, while there are any.
	otherPIDs []int

	// tokens belong to ordinary users, enough of them to stay under the default rate limits.
	tokens []string
	voted  atomic.Int64
	// newest holds cursors of the NEW order, and deleted the ids of posts that are gone.
	newest, deleted []string

	slowestStart time.Duration
	peakBytes    uint64
}

func (b *bench) openSite(s *scope, setup string, data dataset) *site {
	z := &site{
		dataset: data, setup: setup, duration: b.duration, random: rand.New(rand.NewPCG(b.seed, 1)),
		scope: s, binary: b.binary, secret: cryptorand.Text() + cryptorand.Text(),
	}
	dir := s.tempDir()
	z.storage = []string{"--data", dir}
	if setup == postgres {
		z.postgres = testenv.StartPostgres(s, testenv.PostgresOptions{Durable: true, Args: []string{"-c", "shared_buffers=1GB", "-c", "max_wal_size=2GB"}})
		z.redis = testenv.StartRedis(s, testenv.RedisOptions{})
		z.storage = append(z.storage, "--database-url", z.postgres.URL, "--redis-url", z.redis.URL)
		z.withSQL(func(ctx context.Context, conn *pgx.Conn) { check(conn.QueryRow(ctx, "SHOW data_directory").Scan(&dir)) })
	}

	kept := filepath.Join(b.keep, fmt.Sprintf("%s-%d-seed%d", setup, data.posts, b.seed))
	if data.archive {
		kept += "-archive"
	}
	if info, err := os.Stat(kept); err == nil && time.Since(info.ModTime()) < shelfLife {
		z.copyFiles(kept, dir)
	} else {
		z.load(b)
		check(os.MkdirAll(b.keep, 0o750))
		z.copyFiles(dir, kept)
	}

	for n := range min(z.users(), 1000) {
		z.tokens = append(z.tokens, z.token(feed.Actor{Key: key(feed.KindUser, n)}))
	}
	z.start()
	return z
}

func (z *site) load(b *bench) {
	z.generate(z.scope.tempDir(), b.seed, func(kind, file string) {
		began := time.Now()
		command(z.binary, append([]string{"import", kind, file}, z.storage...)...)
		b.logf("%s: imported %s in %.1f s", z.title(), kind, time.Since(began).Seconds())
	})
	if z.postgres != nil {
		z.withSQL(func(ctx context.Context, conn *pgx.Conn) {
			must(conn.Exec(ctx, "VACUUM ANALYZE"))
			must(conn.Exec(ctx, "CHECKPOINT"))
		})
	}
}

func (z *site) withSQL(use func(context.Context, *pgx.Conn)) {
	ctx := context.Background()
	conn := must(pgx.Connect(ctx, z.postgres.URL))
	defer conn.Close(ctx)
	use(ctx, conn)
}

// copyFiles replaces one database folder with another, whole or not at all.
func (z *site) copyFiles(from, to string) {
	if z.postgres != nil {
		z.postgres.Stop()
		defer z.postgres.Start()
	}
	partial := to + ".partial"
	check(os.RemoveAll(partial))
	// Unlike os.CopyFS, cp keeps the owner and modes that PostgreSQL insists on.
	command("cp", "-a", from, partial)
	check(os.RemoveAll(to))
	check(os.Rename(partial, to))
	// Otherwise the copy would reach the disk while commits are being timed.
	command("sync", "--file-system", to)
}

func (z *site) token(actor feed.Actor) string {
	return must(auth.Issue(z.secret, actor, time.Now().Add(24*time.Hour)))
}

// start starts the server, in place of any that is running, with default settings but for flags.
func (z *site) start(flags ...string) {
	if z.server != nil {
		z.notePeak()
		z.stop()
	}
	z.startAnother(flags...)
}

// startAnother starts a server, which becomes the site's own, and leaves any earlier one running.
func (z *site) startAnother(flags ...string) {
	z.metricsAddr = freeAddr(z.scope)
	addr, began := freeAddr(z.scope), time.Now()
	cmd := exec.Command(z.binary, slices.Concat([]string{"serve", "--listen", addr, "--metrics-listen", z.metricsAddr}, z.storage, flags)...)
	cmd.Env = append(os.Environ(), "ZFEED_JWT_SECRET="+z.secret)
	z.server = startServer(z.scope, cmd, addr)
	z.slowestStart = max(z.slowestStart, time.Since(began))
}

func (z *site) notePeak() { z.peakBytes = max(z.peakBytes, z.status().VmHWM) }

// cpu is the time used so far by the server and its databases.
func (z *site) cpu() time.Duration {
	pids := append([]int{z.pid}, z.otherPIDs...)
	if z.postgres != nil {
		pids = append(pids, z.redis.PID(), z.postgres.PID())
	}
	return cpuTime(pids...)
}

func (z *site) title() string {
	name := "Embedded"
	if z.setup == postgres {
		name = "PostgreSQL with Redis"
	}
	return fmt.Sprintf("%s, %s posts", name, grouped(z.posts))
}

// metric sums the series of /metrics whose name and labels contain every part.
type metric func(parts ...string) float64

func (z *site) metrics() metric {
	text := must(get(z.metricsAddr, "/metrics"))
	return func(parts ...string) (sum float64) {
		for line := range strings.Lines(text) {
			series, number, _ := strings.Cut(strings.TrimSpace(line), " ")
			value, err := strconv.ParseFloat(number, 64)
			if err == nil && !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(series, part) }) {
				sum += value
			}
		}
		return sum
	}
}

func (z *site) awaitFills() {
	await("the cache to fill", func() bool { return z.metrics()("zfeed_cache_fills_pending") == 0 })
}
