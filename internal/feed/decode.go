package feed

import "math"

// Decode reverses Encode. The record's strings share data's memory. It is nil if data is malformed.
func Decode(kind Kind, data string) Record {
	return new(decoder).record(kind.New(), data)
}

// DecodeAll is Decode for each of some records, and counts those that it fills in. It passes over an empty text.
// Neighbours of one kind share an allocation, or a part of the loan if there is one.
func DecodeAll(refs []Ref, encoded []string, records []Record, loan *Loan) (decoded int) {
	d := new(decoder)
	for start, end := 0, 0; start < len(refs); start = end {
		kind, count := refs[start].Kind, 0
		for ; end < len(refs) && refs[end].Kind == kind; end++ {
			if encoded[end] != "" {
				count++
			}
		}
		if count == 0 {
			continue
		}
		blankAt := kinds[kind].blanks(count, loan)
		for i := start; i < end; i++ {
			if encoded[i] == "" {
				continue
			}
			count--
			d.following = count
			records[i] = d.record(blankAt(count), encoded[i])
			if records[i] != nil {
				decoded++
			}
		}
	}
	return decoded
}

// CutKey splits what begins with an encoded key, and is known to be sound.
func CutKey(encoded string) (key, rest string) {
	if size := int(encoded[0]); size < 0x80 { // a short key's length takes one byte
		return encoded[1 : 1+size/2], encoded[1+size/2:]
	}
	d := decoder{data: encoded}
	key = d.text()
	return key, encoded[d.at:]
}

// A decoder reads zeros past the end of its data, and then counts as failed.
type decoder struct {
	data   string
	at     int
	failed bool
	// following is how many records are decoded after this one, whose optional texts are cut from spareTexts.
	following  int
	spareTexts []string
}

func (d *decoder) record(blank Record, data string) Record {
	d.data, d.at, d.failed = data, 0, false
	blank.Fields(d)
	if !d.done() {
		return nil
	}
	return blank
}

func (d *decoder) done() bool { return !d.failed && d.at == len(d.data) }

// number reads what binary.AppendVarint wrote. binary.Varint would take a third of the time of decoding.
func (d *decoder) number() int64 {
	var bits uint64
	for shift := 0; shift < 64 && d.at < len(d.data); shift += 7 {
		b := d.data[d.at]
		d.at++
		bits |= uint64(b&0x7f) << (shift & 63)
		if b < 0x80 {
			return int64(bits>>1) ^ -int64(bits&1)
		}
	}
	d.failed = true
	return 0
}

func (d *decoder) text() string {
	size := d.number()
	if size < 0 || size > int64(len(d.data)-d.at) {
		d.failed = true
		return ""
	}
	start := d.at
	d.at += int(size)
	return d.data[start:d.at]
}

func (d *decoder) Text(_ string, v *string)            { *v = d.text() }
func (d *decoder) Int(_ string, v *int)                { *v = int(d.number()) }
func (d *decoder) Bool(_ string, v *bool)              { *v = d.number() != 0 }
func (d *decoder) Float(_ string, v *float64)          { *v = math.Float64frombits(uint64(d.number())) }
func (d *decoder) Time(_ string, v *Time)              { *v = Time(d.number()) }
func (d *decoder) Ref(_ string, v *Ref)                { *v = ParseRef(d.text()) }
func (d *decoder) Lines(_ string, v *[]string)         { *v = SplitLines(d.text()) }
func (d *decoder) Bytes(_ string, v *[]byte)           { *v = []byte(d.text()) }
func (d *decoder) OptionalInt(_ string, v **int)       { decodeOptional(d, v, (*decoder).Int) }
func (d *decoder) OptionalFloat(_ string, v **float64) { decodeOptional(d, v, (*decoder).Float) }

func (d *decoder) OptionalTime(_ string, v **Time) {
	if d.number() != 0 {
		*v = new(Time(d.number()))
	}
}

func (d *decoder) OptionalText(_ string, v **string) {
	if d.number() == 0 {
		return
	}
	if len(d.spareTexts) == 0 {
		d.spareTexts = make([]string, 1+d.following)
	}
	d.spareTexts[0] = d.text()
	*v, d.spareTexts = &d.spareTexts[0], d.spareTexts[1:]
}

func decodeOptional[T any](d *decoder, v **T, decode func(*decoder, string, *T)) {
	if d.number() != 0 {
		*v = new(T)
		decode(d, "", *v)
	}
}
