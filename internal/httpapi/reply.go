package httpapi

import (
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/gzip"

	"zfeed/internal/budget"
)

// gzipFromBytes spares an ordinary page, which costs about as much to compress as to produce.
const gzipFromBytes = 8 << 10

var compressors = sync.Pool{New: func() any {
	compressor, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed)
	return compressor
}}

// sendReply sends what an operation gave. While the client takes it, the claim holds that alone.
func (x *exchange) sendReply(claim *budget.Claim, reply *buffer, cacheable bool) {
	if !x.accepts.json {
		holdReply(claim, reply)
		x.sendOneEvent(reply.bytes)
		return
	}
	if !cacheable {
		x.Reply.Set("Cache-Control", "no-store")
	} else if x.markCacheable(reply.bytes) {
		x.Send(http.StatusNotModified, nil)
		return
	}
	// A reply that there is no memory to compress goes as it is.
	if len(reply.bytes) >= gzipFromBytes && acceptsGzip(x.HeaderList("Accept-Encoding")) && claim.TakeNow(len(reply.bytes)) == nil {
		reply.compress()
		x.Reply.SetContentEncoding("gzip")
	}
	holdReply(claim, reply)
	x.sendJSON(http.StatusOK, reply.bytes)
}

// holdReply can be refused only the little that errors or the last value added, which is no reason to drop a reply.
func holdReply(claim *budget.Claim, reply *buffer) { _ = claim.Hold(cap(reply.bytes)) }

// markCacheable lets any cache keep the reply, provided that it asks before each use. It reports whether the client has it already.
func (x *exchange) markCacheable(body []byte) bool {
	tag := `"` + strconv.FormatUint(xxhash.Sum64(body), 36) + `"`
	x.Reply.Set("Cache-Control", "no-cache")
	// The tag is weak because it is the same with and without gzip.
	x.Reply.Set("ETag", "W/"+tag)
	x.Reply.Add("Vary", "Accept, Accept-Encoding, Authorization")
	held := x.HeaderList("If-None-Match")
	return held == "*" || strings.Contains(held, tag)
}

func (x *exchange) sendJSON(status int, body []byte) {
	if x.accepts.graphql {
		x.Reply.SetContentType(graphqlType + "; charset=utf-8")
	} else {
		x.Reply.SetContentType(jsonType + "; charset=utf-8")
	}
	x.Send(status, body)
}

// compress puts the gzip of the buffer's text in its place.
func (b *buffer) compress() {
	packed := b.pool.get()
	defer packed.free()
	compressor := compressors.Get().(*gzip.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(packed)
	// Writes to a buffer cannot fail.
	_, _ = compressor.Write(b.bytes)
	_ = compressor.Close()
	b.bytes, packed.bytes = packed.bytes, b.bytes
}
