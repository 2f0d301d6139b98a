package httpapi

import "sync"

const (
	newBufferBytes = 8 << 10
	// maxPooledBytes keeps one huge reply from pinning its memory.
	maxPooledBytes = 1 << 20
)

// buffer is pooled scratch space.
type buffer struct{ bytes []byte }

var buffers = sync.Pool{New: func() any { return &buffer{make([]byte, 0, newBufferBytes)} }}

func newBuffer() *buffer { return buffers.Get().(*buffer) }

func (b *buffer) free() {
	if cap(b.bytes) <= maxPooledBytes {
		b.bytes = b.bytes[:0]
		buffers.Put(b)
	}
}

func (b *buffer) Write(p []byte) (int, error) {
	b.bytes = append(b.bytes, p...)
	return len(p), nil
}

func (b *buffer) add(text string) { b.bytes = append(b.bytes, text...) }
