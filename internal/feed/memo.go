package feed

import (
	"errors"
	"sync"
	"sync/atomic"
)

// Memo computes values once for any number of goroutines. The zero Memo is ready to use.
type Memo struct {
	results sync.Map
	// newest is the result that thousands of subscribers are usually asking for. To find it takes no hashing and no allocation.
	newest atomic.Pointer[memoResult]
}

type memoResult struct {
	key   any
	once  sync.Once
	value any
	err   error
}

var errPanicked = errors.New("the caller that computed this for all has panicked")

// Once returns what compute gave the first caller with this key, waiting for it if need be.
func Once[K comparable, V any](m *Memo, key K, compute func() (V, error)) (V, error) {
	result := m.newest.Load()
	if result == nil || result.key != any(key) {
		result = m.resultFor(key)
	}
	result.once.Do(func() {
		result.err = errPanicked
		result.value, result.err = compute()
	})
	value, _ := result.value.(V)
	return value, result.err
}

func (m *Memo) resultFor(key any) *memoResult {
	result, known := m.results.Load(key)
	if !known {
		result, _ = m.results.LoadOrStore(key, &memoResult{key: key})
		m.newest.Store(result.(*memoResult))
	}
	return result.(*memoResult)
}
