package feed_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/feed"
)

// filled returns a record whose every field has a value of its own. It uses
// reflection, so that a field which Fields leaves out fails the round trip.
func filled(kind feed.Kind) feed.Record {
	record, n := kind.New(), 0
	var fill func(reflect.Value)
	fill = func(v reflect.Value) {
		n++
		switch v.Kind() {
		case reflect.Struct:
			for _, field := range v.Fields() {
				fill(reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()) // reaches unexported ones too
			}
		case reflect.Pointer:
			v.Set(reflect.New(v.Type().Elem()))
			fill(v.Elem())
		case reflect.Slice:
			v.Set(reflect.MakeSlice(v.Type(), 2, 2))
			fill(v.Index(0))
			fill(v.Index(1))
		case reflect.String:
			v.SetString(fmt.Sprint("文本 ", n))
		case reflect.Bool:
			v.SetBool(true)
		case reflect.Float64:
			v.SetFloat(-0.1 * float64(n))
		case reflect.Uint8:
			v.SetUint(uint64(n))
		default:
			v.SetInt(-1000 * int64(n))
		}
	}
	fill(reflect.ValueOf(record).Elem())
	return record
}

func TestEveryFieldOfEveryKindSurvivesEncoding(t *testing.T) {
	for _, kind := range feed.StoredKinds() {
		want := filled(kind)
		require.Equal(t, kind, want.ID().Kind)
		assert.Equal(t, want, feed.Decode(kind, string(feed.Encode(nil, want))))
		assert.Equal(t, want, feed.Clone(want))
	}
}

func TestEncodingTellsAbsentFromZero(t *testing.T) {
	for _, want := range []feed.Record{
		&feed.Video{},
		&feed.Video{Title: new(""), Episode: new(0), Latitude: new(0.0)},
		&feed.Comment{},
		&feed.Comment{EditedAt: new(feed.Time(0))},
		&feed.Post{Tags: []string{}},
	} {
		assert.Equal(t, want, feed.Clone(want))
	}
}

func TestChangingACloneLeavesTheOriginal(t *testing.T) {
	post, checkIns := filled(feed.KindPost), filled(feed.KindCheckIns)
	clone := feed.Clone(post).(*feed.Post)
	*clone.URL, clone.Tags[0], clone.VoteCount = "changed", "changed", 1
	feed.Clone(checkIns).(*feed.CheckIns).Bitmap[0]++
	assert.Equal(t, filled(feed.KindPost), post)
	assert.Equal(t, filled(feed.KindCheckIns), checkIns)
}

func TestATruncatedOrOverlongEncodingIsRefused(t *testing.T) {
	for _, kind := range feed.StoredKinds() {
		data := string(feed.Encode(nil, filled(kind)))
		for end := range len(data) {
			require.Nil(t, feed.Decode(kind, data[:end]), "kind %c cut at %d", kind, end)
		}
		require.Nil(t, feed.Decode(kind, data+"\x00"))
	}
}

func TestRecordsDecodedTogetherAreEachAsIfAlone(t *testing.T) {
	var refs []feed.Ref
	var encoded []string
	var want []feed.Record
	for _, kind := range feed.StoredKinds() {
		full, blank := filled(kind), feed.Clone(kind.New())
		data := string(feed.Encode(nil, full))
		refs = append(refs, slices.Repeat([]feed.Ref{full.ID()}, 5)...)
		encoded = append(encoded, data, "", data[:1], string(feed.Encode(nil, blank)), data)
		want = append(want, full, nil, nil, blank, full)
	}
	records := make([]feed.Record, len(refs))
	assert.Equal(t, 3*len(feed.StoredKinds()), feed.DecodeAll(refs, encoded, records, nil))
	assert.Equal(t, want, records)
}

func TestRecordsUnderALoanShowNothingOfThoseBefore(t *testing.T) {
	const count = 20
	for _, kind := range feed.StoredKinds() {
		var loan feed.Loan
		for _, want := range []feed.Record{filled(kind), feed.Clone(kind.New())} {
			records, encoded := make([]feed.Record, count), string(feed.Encode(nil, want))
			feed.DecodeAll(slices.Repeat([]feed.Ref{want.ID()}, count), slices.Repeat([]string{encoded}, count), records, &loan)
			assert.Equal(t, slices.Repeat([]feed.Record{want}, count), records)
			loan.Return()
		}
	}
}

func FuzzDecoder(f *testing.F) {
	for i, kind := range feed.StoredKinds() {
		f.Add(uint8(i), feed.Encode(nil, filled(kind)))
		f.Add(uint8(i), feed.Encode(nil, kind.New()))
	}
	f.Fuzz(func(t *testing.T, choice uint8, data []byte) {
		kind := feed.StoredKinds()[int(choice)%len(feed.StoredKinds())]
		record := feed.Decode(kind, string(data))
		if record == nil {
			return
		}
		// Encodings are compared, since a float may be NaN.
		assert.Equal(t, feed.Encode(nil, record), feed.Encode(nil, feed.Clone(record)))
	})
}
