package cache

import (
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"zfeed/internal/feed"
)

// keys builds every Redis key of one partition. All begin with zfeed:DATABASE:{TAG}:, and
// those that mirror SQL go on with the encoding's version:
//
//	v3:mark                 string      how far the partition has applied the log
//	v3:e:EPOCH:f:SORT+LIST  sorted set  the head of a feed, and its header
//	v3:e:EPOCH:r:BUCKET     hash        the records of one bucket
//	v3:e:EPOCH:k:USER       bitmap      check-ins
//	v3:e:EPOCH:l:SORT+LIST  string      the lease on building a long feed
//	v3:e:EPOCH:b:TOKEN      sorted set  a long feed while it is built
//	rate:NAME               string      a rate limit's counter
//	online                  sorted set  users by when they were last seen
//	views, views:flushing   hash        views not yet in SQL
//	trial, trial:renamed    any         exist only within a test of what Redis allows
//
// The one channel, zfeed:DATABASE:v3:changes, wakes other servers after a write.
// Users' text only ever ends a key, so it cannot make one key into another, or change its slot.
type keys struct {
	prefix, mark, changes, epochs string
	// everyEpoch is a pattern for the keys of all epochs, in all partitions.
	everyEpoch string
}

// clusterTags name a cluster's partitions. Each hashes to the middle of one sixteenth of the
// slots, so primaries with equal ranges get equal shares. A single primary has only the first.
var clusterTags = []string{"u0", "qp", "dj", "wz", "d2", "pv", "uh", "iy", "ly", "h9", "uv", "q6", "9s", "qn", "dt", "ha"}

// sitePartition holds the keys of which a site has only one.
const sitePartition = 0

const (
	feedSpace     = ":f:"
	recordSpace   = ":r:"
	checkInsSpace = ":k:"
)

func newKeys(database, tag string) keys {
	site, version := "zfeed:"+database+":", "v"+feed.EncodingVersion+":"
	prefix := site + "{" + tag + "}:"
	return keys{
		prefix:     prefix,
		mark:       prefix + version + "mark",
		changes:    site + version + "changes",
		epochs:     prefix + version + "e:",
		everyEpoch: site + "{??}:" + version + "e:*",
	}
}

// partitionOf picks one of so many partitions, the same one in every process.
func partitionOf(count int, group byte, name string) int {
	if count <= 1 {
		return 0
	}
	return int(crc32.Update(uint32(group), crc32.IEEETable, []byte(name)) % uint32(count))
}

func feedPartition(count int, list feed.List, sort feed.Sort) int {
	return partitionOf(count, byte(sort), string(list))
}

func bucketPartition(count int, bucket feed.Ref) int {
	return partitionOf(count, byte(bucket.Kind), bucket.Key)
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
func (k *keys) openViews() string       { return k.prefix + "views" }
func (k *keys) flushingViews() string   { return k.prefix + "views:flushing" }
func (k *keys) trial() []string         { return []string{k.prefix + "trial", k.prefix + "trial:renamed"} }

// A parsedKey is a key of some epoch. It names a feed, a bucket or neither.
type parsedKey struct {
	epoch  string
	feed   feed.Feed
	bucket feed.Ref
}

func (k *keys) parse(key string) parsedKey {
	epoch, _, _ := strings.Cut(strings.TrimPrefix(key, k.epochs), ":")
	parsed := parsedKey{epoch: epoch}
	rest := strings.TrimPrefix(key, k.epochs+epoch)
	if len(rest) <= len(feedSpace) {
		return parsed
	}
	space, name := rest[:len(feedSpace)], rest[len(feedSpace):]
	sort := slices.Index(sortLetters[:], name[:1])
	switch {
	case space == feedSpace && sort >= 0:
		parsed.feed = feed.Feed{List: feed.List(name[1:]), Sort: feed.Sort(sort)}
	case space == checkInsSpace:
		parsed.bucket = feed.Ref{Kind: feed.KindCheckIns, Key: name}
	case space == recordSpace:
		parsed.bucket = feed.ParseRef(name)
	}
	return parsed
}

const (
	cachedFor = 6 * time.Hour
	// markSeconds is the lifetime of keys that should outlast any quiet spell.
	markSeconds = 30 * 24 * 60 * 60
)

// lifetimeSeconds spreads expiry, so that keys filled together do not leave together.
func lifetimeSeconds() int { return int((cachedFor + rand.N(cachedFor/4)).Seconds()) }
