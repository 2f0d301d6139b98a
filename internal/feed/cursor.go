package feed

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"math"
	"sync"
)

// The first byte of a cursor or live token says which it is, and in what layout.
const (
	cursorLayout    = 1
	liveTokenLayout = 2
)

// castagnoli is the CRC that processors compute themselves, even for a few bytes.
var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Cursor is a position in one feed. It grants no access.
type Cursor struct {
	Entry
	// AsOf is the log position at which the walk began, and Rank the entry's
	// rank in that walk, or 0 if nobody counted it. Only cursors of a moving feed carry them.
	AsOf int64
	Rank int
}

// seed ties a checksum to the feed, so that a cursor fails it in any other.
func (f Feed) seed(scratch []byte) uint32 {
	order := uint32(f.Sort) << 1
	if f.Ascending {
		order |= 1
	}
	return crc32.Update(order, castagnoli, append(scratch, f.List...))
}

// EncodeCursor returns the opaque form of c.
func (f Feed) EncodeCursor(c Cursor) string { return string(f.appendCursor(make([]byte, 0, 96), c)) }

func (f Feed) appendCursor(dst []byte, c Cursor) []byte {
	buffer := cursorBuffers.Get().(*[128]byte)
	defer cursorBuffers.Put(buffer)
	seed := f.seed(buffer[:0])
	e := encoder{append(buffer[:0], cursorLayout)}
	e.number(c.Score)
	e.text(c.Member)
	if f.Moves() {
		e.number(c.AsOf)
		e.number(int64(c.Rank))
	}
	return appendSealed(dst, seed, e.out)
}

// cursorBuffers spare each cursor the allocations for what the checksum reads.
var cursorBuffers = sync.Pool{New: func() any { return new([128]byte) }}

// DecodeCursor reverses EncodeCursor, or fails with BadCursor.
func (f Feed) DecodeCursor(text string) (Cursor, error) {
	d := unseal(f.seed(nil), cursorLayout, text)
	c := Cursor{Score: d.number(), Member: d.text()}
	valid := c.Score >= -maxScore && c.Score <= maxScore && isStoredKey(c.Member)
	if f.Moves() {
		c.AsOf, c.Rank = d.number(), int(d.number())
		valid = valid && c.AsOf > 0 && c.Rank >= 0 && c.Rank <= math.MaxInt32
	}
	if !valid || !d.done() {
		return Cursor{}, Errorf(BadCursor, "expected a cursor from this list in this order, got %.64q", text)
	}
	return c, nil
}

// seal appends a checksum, which catches damage and is no signature, and encodes the whole.
func seal(seed uint32, payload []byte) string { return string(appendSealed(nil, seed, payload)) }

func appendSealed(dst []byte, seed uint32, payload []byte) []byte {
	payload = binary.BigEndian.AppendUint32(payload, crc32.Update(seed, castagnoli, payload))
	return base64.RawURLEncoding.AppendEncode(dst, payload)
}

// unseal returns a decoder of what follows the layout byte; a failed one if anything is amiss.
func unseal(seed uint32, layout byte, text string) decoder {
	data, err := base64.RawURLEncoding.DecodeString(text)
	end := len(data) - crc32.Size
	if err != nil || end < 1 || data[0] != layout ||
		crc32.Update(seed, castagnoli, data[:end]) != binary.BigEndian.Uint32(data[end:]) {
		return decoder{failed: true}
	}
	return decoder{data: string(data[1:end])}
}
