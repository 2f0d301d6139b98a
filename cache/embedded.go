package cache

import (
	"crypto/rand"
	"fmt"
	"time"

	"github.com/alicebob/miniredis/v2"
)

const (
	embeddedTick = time.Second
	// embeddedBytes bounds miniredis's memory, since it never evicts.
	embeddedBytes = 64 << 20
)

// startEmbedded runs a miniredis until the cache closes, and returns its URL.
func (c *Cache) startEmbedded() (string, error) {
	server, password := miniredis.NewMiniRedis(), rand.Text()
	server.RequireAuth(password) // it listens on loopback, where any local user could reach it
	if err := server.Start(); err != nil {
		return "", fmt.Errorf("start the embedded Redis: %w", err)
	}
	// Its clock moves only when told. Running it ahead drops all that was filled, and leaves the counters.
	c.every(embeddedTick, func() {
		server.FastForward(embeddedTick)
		if c.filled.Load() > embeddedBytes {
			c.filled.Store(0)
			server.FastForward(2 * cachedFor)
		}
	})
	c.background.Go(func() {
		<-c.lifetime.Done()
		server.Close()
	})
	return "redis://:" + password + "@" + server.Addr() + "?read_timeout=5s", nil
}
