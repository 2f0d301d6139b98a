// Package feed is zfeed's domain: records, the lists they appear in, cursors
// and page arithmetic. It does no I/O.
package feed

import (
	"encoding/base64"
	"fmt"
	"io"
	"strings"
)

// Kind is a type of record. Its byte value is stored in SQL and Redis.
type Kind byte

// The kinds of record. A Viewer has an id but is never stored.
const (
	KindUser         Kind = 'U'
	KindViewer       Kind = 'I'
	KindPost         Kind = 'P'
	KindContent      Kind = 'T'
	KindComment      Kind = 'C'
	KindChannel      Kind = 'H'
	KindMember       Kind = 'M'
	KindVideo        Kind = 'V'
	KindProduct      Kind = 'G'
	KindVote         Kind = 'B'
	KindWatchEntry   Kind = 'W'
	KindNotification Kind = 'N'
	KindCheckIns     Kind = 'K'
	KindReceipt      Kind = 'R'
)

// nodeNames holds the GraphQL type of each kind that has a public id.
var nodeNames = [256]string{
	KindUser: "User", KindViewer: "Viewer", KindPost: "Post", KindComment: "Comment", KindChannel: "Channel",
	KindVideo: "Video", KindProduct: "Product", KindWatchEntry: "WatchEntry", KindNotification: "Notification",
}

// Noun names the kind in messages.
func (k Kind) Noun() string {
	if k == KindWatchEntry {
		return "watch entry"
	}
	return strings.ToLower(nodeNames[k])
}

// keySeparator joins the parts of a compound key. No key of a user's choosing
// holds a control character, so compound keys are unambiguous.
const keySeparator = "\x1f"

// Ref names one record, and is the GraphQL ID scalar. The zero Ref names nothing.
type Ref struct {
	Kind Kind
	Key  string
}

// String is the stored form: the kind's byte, then the key.
func (r Ref) String() string {
	if r.Kind == 0 {
		return ""
	}
	return string([]byte{byte(r.Kind)}) + r.Key
}

// ParseRef reverses String.
func ParseRef(stored string) Ref {
	if stored == "" {
		return Ref{}
	}
	return Ref{Kind(stored[0]), stored[1:]}
}

// MarshalText writes the stored form.
func (r Ref) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads the stored form.
func (r *Ref) UnmarshalText(text []byte) error {
	*r = ParseRef(string(text))
	return nil
}

// GlobalID is the id that clients see. It depends on kind and key alone, so it
// survives a move to another database.
func (r Ref) GlobalID() string { return string(r.appendGlobalID(nil)) }

func (r Ref) appendGlobalID(dst []byte) []byte {
	plain := append(make([]byte, 0, 64), nodeNames[r.Kind]...)
	plain = append(append(plain, ':'), r.Key...)
	return base64.RawURLEncoding.AppendEncode(dst, plain)
}

// AppendJSON appends the global id as a JSON string.
func (r Ref) AppendJSON(dst []byte) []byte {
	return append(r.appendGlobalID(append(dst, '"')), '"')
}

// ParseGlobalID reverses GlobalID. Text that is no id gives the zero Ref, so
// that it behaves like the id of a record that does not exist.
func ParseGlobalID(id string) Ref {
	plain, err := base64.RawURLEncoding.DecodeString(id)
	name, key, _ := strings.Cut(string(plain), ":")
	if err != nil || name == "" || !isStoredKey(key) {
		return Ref{}
	}
	for kind, known := range nodeNames {
		if known == name {
			return Ref{Kind(kind), key}
		}
	}
	return Ref{}
}

// MarshalGQL writes the global id.
func (r Ref) MarshalGQL(w io.Writer) { _, _ = w.Write(r.AppendJSON(nil)) }

// UnmarshalGQL reads a global id.
func (r *Ref) UnmarshalGQL(value any) error {
	*r = ParseGlobalID(fmt.Sprint(value))
	return nil
}
