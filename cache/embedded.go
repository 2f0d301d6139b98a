package cache

import (
	"crypto/rand"
	"fmt"
	"time"

	"github.com/alicebob/miniredis/v2"
)

const (
	embeddedTick = 2 * time.Second
	// embeddedKeys bounds miniredis's memory, since it never evicts.
	embeddedKeys = 20_000
)

// startEmbedded runs a miniredis until the cache closes, and returns its URL.
func (c *Cache) startEmbedded() (string, error) {
	server, password := miniredis.NewMiniRedis(), rand.Text()
	server.RequireAuth(password) // it listens on loopback, where any local user could reach it
	if err := server.Start(); err != nil {
		return "", fmt.Errorf("start the embedded Redis: %w", err)
	}
	// Its clock moves only when told. Running it ahead drops the keys that were filled longest ago.
	c.every(embeddedTick, func() {
		server.FastForward(embeddedTick)
		for waited := time.Duration(0); len(server.Keys()) > embeddedKeys && waited < 2*cachedFor; waited += cachedFor / 32 {
			server.FastForward(cachedFor / 32)
		}
	})
	c.background.Go(func() {
		<-c.lifetime.Done()
		server.Close()
	})
	return "redis://:" + password + "@" + server.Addr() + "?read_timeout=5s", nil
}
