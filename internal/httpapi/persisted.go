package httpapi

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/maypok86/otter/v2"

	"zfeed/internal/feed"
)

const (
	persistedBytes      = 16 << 20
	persistedEntryBytes = 256

	persistedQueryNotFound feed.Code = "PERSISTED_QUERY_NOT_FOUND"
)

// persistedQuery is the extension by which Apollo and urql send a query's hash in place of its text.
type persistedQuery struct {
	Version int    `json:"version"`
	Hash    string `json:"sha256Hash"`
}

// persistedQueries maps hashes to texts. A client resends any text that was evicted.
type persistedQueries struct{ texts *otter.Cache[string, string] }

func newPersistedQueries() persistedQueries {
	return persistedQueries{otter.Must(&otter.Options[string, string]{
		MaximumWeight: persistedBytes,
		Weigher:       func(_, text string) uint32 { return uint32(len(text)) + persistedEntryBytes },
		// Upkeep in line costs less than the goroutine that would otherwise start every few reads.
		Executor: func(upkeep func()) { upkeep() },
	})}
}

// resolve returns the text that the extension names, remembering it if it came along.
func (p persistedQueries) resolve(extension *persistedQuery, text string) (string, *refusal) {
	if extension.Version != 1 {
		return "", badRequest("persistedQuery.version must be 1, got %d", extension.Version)
	}
	if text == "" {
		known, ok := p.texts.GetIfPresent(strings.ToLower(extension.Hash))
		if !ok {
			return "", refuse(0, persistedQueryNotFound, "PersistedQueryNotFound")
		}
		return known, nil
	}
	sum := sha256.Sum256([]byte(text))
	hash := hex.EncodeToString(sum[:])
	if !strings.EqualFold(hash, extension.Hash) {
		return "", badRequest("persistedQuery.sha256Hash is not the hash of query")
	}
	// The clone lets go of the URL that the text may be part of.
	p.texts.SetIfAbsent(hash, strings.Clone(text))
	return text, nil
}
