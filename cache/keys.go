package cache

import (
	"math/rand/v2"
	"strings"
	"time"

	"zfeed/internal/feed"
)

// keys builds every Redis key. All begin with zfeed:DATABASE:, and those that
// mirror SQL go on with the encoding's version:
//
//	v1:mark                 string      epoch, log position and stamp
//	v1:changes              channel     wakes other servers after a write
//	v1:e:EPOCH:f:SORT+LIST  sorted set  the head of a feed, and its header
//	v1:e:EPOCH:r:KIND+STEM  hash        records whose keys begin with STEM
//	v1:e:EPOCH:k:USER       bitmap      check-ins
//	v1:e:EPOCH:l:SORT+LIST  string      the lease on building a long feed
//	v1:e:EPOCH:b:TOKEN      sorted set  a long feed while it is built
//	online                  sorted set  users by when they were last seen
//	rate:NAME               string      a rate limit's counter
//	views, views:flushing   hash        views not yet in SQL
//
// Users' text only ever ends a key, so it cannot make one key into another.
type keys struct{ prefix, mark, changes, epochs string }

const (
	feedSpace     = ":f:"
	recordSpace   = ":r:"
	checkInsSpace = ":k:"
)

func newKeys(database string) keys {
	prefix := "zfeed:" + database + ":"
	mirror := prefix + "v" + feed.EncodingVersion + ":"
	return keys{prefix, mirror + "mark", mirror + "changes", mirror + "e:"}
}

var sortLetters = [...]string{feed.ByTime: "t", feed.ByVotes: "v", feed.ByHeat: "h"}

func (k *keys) feed(epoch string, list feed.List, sort feed.Sort) string {
	return k.epochs + epoch + feedSpace + sortLetters[sort] + string(list)
}

func (k *keys) lease(epoch string, f feed.Feed) string {
	return k.epochs + epoch + ":l:" + sortLetters[f.Sort] + string(f.List)
}

func (k *keys) building(epoch, token string) string { return k.epochs + epoch + ":b:" + token }

func (k *keys) bucket(epoch string, bucket feed.Ref) string {
	if bucket.Kind == feed.KindCheckIns {
		return k.epochs + epoch + checkInsSpace + bucket.Key
	}
	return k.epochs + epoch + recordSpace + bucket.String()
}

func (k *keys) online() string          { return k.prefix + "online" }
func (k *keys) rate(name string) string { return k.prefix + "rate:" + name }
func (k *keys) views() []string         { return []string{k.prefix + "views", k.prefix + "views:flushing"} }

// parse splits a key under epochs into its epoch, space and name.
func (k *keys) parse(key string) (epoch, space, name string) {
	rest := strings.TrimPrefix(key, k.epochs)
	end := strings.IndexByte(rest, ':')
	if end < 0 || len(rest) < end+len(feedSpace) {
		return rest, "", ""
	}
	return rest[:end], rest[end : end+len(feedSpace)], rest[end+len(feedSpace):]
}

const (
	cachedFor = 6 * time.Hour
	markedFor = 30 * 24 * time.Hour
)

// lifetimeSeconds spreads expiry, so that keys filled together do not leave together.
func lifetimeSeconds() int { return int((cachedFor + rand.N(cachedFor/4)).Seconds()) }
