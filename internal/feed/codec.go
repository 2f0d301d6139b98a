package feed

import (
	"bytes"
	"encoding/binary"
	"math"
	"strings"
)

// EncodingVersion names the layout of what is cached. Redis keys carry it, so
// raise it whenever a record's Fields change, or the form of a sorted set.
const EncodingVersion = "3"

// Encode appends the record's fields in a compact form, for caches.
func Encode(dst []byte, record Record) []byte {
	e := encoder{dst}
	record.Fields(&e)
	return e.out
}

// Clone returns a copy that can be changed without affecting the original.
func Clone(record Record) Record {
	return Decode(record.ID().Kind, string(Encode(make([]byte, 0, 256), record)))
}

// Equal reports whether two records of one kind hold the same values, or are both nil.
func Equal(a, b Record) bool {
	if a == nil || b == nil {
		return a == b
	}
	return bytes.Equal(Encode(make([]byte, 0, 256), a), Encode(make([]byte, 0, 256), b))
}

// AppendKey appends a key in the form with which every encoded record begins.
func AppendKey(dst []byte, key string) []byte {
	e := encoder{dst}
	e.text(key)
	return e.out
}

type encoder struct{ out []byte }

func (e *encoder) number(n int64) { e.out = binary.AppendVarint(e.out, n) }
func (e *encoder) text(s string) {
	e.number(int64(len(s)))
	e.out = append(e.out, s...)
}

func (e *encoder) flag(set bool) {
	if set {
		e.number(1)
	} else {
		e.number(0)
	}
}

func (e *encoder) Text(_ string, v *string)            { e.text(*v) }
func (e *encoder) Int(_ string, v *int)                { e.number(int64(*v)) }
func (e *encoder) Bool(_ string, v *bool)              { e.flag(*v) }
func (e *encoder) Float(_ string, v *float64)          { e.number(int64(math.Float64bits(*v))) }
func (e *encoder) Time(_ string, v *Time)              { e.number(int64(*v)) }
func (e *encoder) Ref(_ string, v *Ref)                { e.text(v.String()) }
func (e *encoder) Lines(_ string, v *[]string)         { e.text(JoinLines(*v)) }
func (e *encoder) Bytes(_ string, v *[]byte)           { e.text(string(*v)) }
func (e *encoder) OptionalText(_ string, v **string)   { encodeOptional(e, *v, (*encoder).Text) }
func (e *encoder) OptionalInt(_ string, v **int)       { encodeOptional(e, *v, (*encoder).Int) }
func (e *encoder) OptionalFloat(_ string, v **float64) { encodeOptional(e, *v, (*encoder).Float) }
func (e *encoder) OptionalTime(_ string, v **Time)     { encodeOptional(e, *v, (*encoder).Time) }

func encodeOptional[T any](e *encoder, v *T, encode func(*encoder, string, *T)) {
	e.flag(v != nil)
	if v != nil {
		encode(e, "", v)
	}
}

// JoinLines gives the stored form of a Lines field.
func JoinLines(lines []string) string { return strings.Join(lines, "\n") }

// SplitLines reverses JoinLines. It never returns nil.
func SplitLines(stored string) []string {
	if stored == "" {
		return []string{}
	}
	return strings.Split(stored, "\n")
}
