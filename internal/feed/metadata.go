package feed

import (
	"encoding/json/jsontext"
	"io"
)

// JSON is compact JSON text, and the GraphQL scalar of that name. Numbers and the order of names stay as given.
type JSON string

// ParseJSON checks and compacts JSON text.
func ParseJSON(text string) (JSON, error) {
	value := jsontext.Value(text)
	if err := value.Compact(jsontext.AllowInvalidUTF8(false), jsontext.AllowDuplicateNames(false)); err != nil {
		return "", Errorf(BadUserInput, "expected JSON: %v", err)
	}
	return JSON(value), nil
}

// AppendJSON appends the text.
func (j JSON) AppendJSON(dst []byte) []byte { return append(dst, j...) }

// MarshalGQL writes the text.
func (j JSON) MarshalGQL(w io.Writer) { _, _ = io.WriteString(w, string(j)) }

// UnmarshalGQL takes the text that the executor passes for a literal or a variable.
func (j *JSON) UnmarshalGQL(value any) (err error) {
	text, _ := value.(jsontext.Value)
	*j, err = ParseJSON(string(text))
	return err
}

// Annotated is a record that can have Metadata.
type Annotated interface {
	Record
	Annotations() *Annotation
}

// Annotation is what an Annotated record knows of its Metadata.
type Annotation struct {
	// MetadataRevision is 0 without any. It changes with the metadata, so that subscribers hear of that.
	MetadataRevision int
}

// Annotations returns the annotation for changing.
func (a *Annotation) Annotations() *Annotation { return a }

func (a *Annotation) fields(f Fields) { f.Int("metadata_revision", &a.MetadataRevision) }

// Metadata is the custom fields of another record. It is stored apart, so that only queries that select it load it.
type Metadata struct {
	// Key is the other record's Ref, in its stored form.
	Key    string
	Object JSON
}

// MetadataRef names the metadata of a record.
func MetadataRef(of Ref) Ref { return Ref{KindMetadata, of.String()} }

func (m *Metadata) ID() Ref             { return Ref{KindMetadata, m.Key} }
func (m *Metadata) Listings() []Listing { return nil }

func (m *Metadata) Fields(f Fields) {
	f.Text("key", &m.Key)
	f.Text("object", (*string)(&m.Object))
}
