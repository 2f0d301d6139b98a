package importer

import (
	"encoding/json/jsontext"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"zfeed/internal/feed"
	"zfeed/internal/importer/source"
	"zfeed/internal/importer/value"
)

// membersField is the field that gathers every metadata.NAME, as one object. No column can give it directly.
const membersField = "metadata."

func metadataFields(row *recordRow) []field {
	return []field{{"metadata", optional, wholeMetadata{row}}, {membersField, unexported, text{&row.metadataMembers}}}
}

type wholeMetadata struct{ *recordRow }

func (m wholeMetadata) export() any {
	if m.metadata == nil {
		return nil
	}
	return jsontext.Value(*m.metadata)
}

func (m wholeMetadata) read(_ *rules, cell source.Cell) error {
	m.metadata, m.setsMetadata = nil, true
	if value.IsMissing(cell.Text) {
		return nil
	}
	object, err := feed.ParseJSON(cell.Text)
	if err != nil || object[0] != '{' {
		return errors.New("expected a JSON object; ignore the column with --map metadata=")
	}
	m.metadata = &object
	return nil
}

// addMember adds a cell to the JSON object in another, with the type that its source gave it.
func addMember(object source.Cell, name string, cell source.Cell) source.Cell {
	encoded := cell.Text
	switch {
	case cell.Type == source.Null:
		encoded = "null"
	case cell.Type != source.Number && cell.Type != source.Bool && cell.Type != source.Nested, !jsontext.Value(encoded).IsValid():
		encoded = quoted(cell.Text)
	}
	start := "{"
	if object.Type != source.Absent {
		start = strings.TrimSuffix(object.Text, "}") + ","
	}
	return source.Cell{Type: source.Text, Text: start + quoted(name) + ":" + encoded + "}"}
}

func quoted(text string) string {
	out, _ := jsontext.AppendQuote(nil, text) // it replaces what is not UTF-8
	return string(out)
}

// mergeMetadata lays the row's members over its whole metadata, or else over the stored. A null takes a member out.
func mergeMetadata(db records, row *recordRow) {
	if row.metadataMembers == "" {
		return
	}
	stored, isStored := db.Get(feed.MetadataRef(row.record.ID())).(*feed.Metadata)
	if isStored && !row.setsMetadata {
		row.metadata = &stored.Object
	}
	var names, members []string
	set := func(name, member gjson.Result) bool {
		at := slices.Index(names, name.Str)
		if at < 0 {
			at, names, members = len(names), append(names, name.Str), append(members, "")
		}
		members[at] = name.Raw + ":" + member.Raw
		return true
	}
	if row.metadata != nil {
		gjson.Parse(string(*row.metadata)).ForEach(set)
	}
	gjson.Parse(row.metadataMembers).ForEach(func(name, member gjson.Result) bool {
		set(name, member)
		if member.Type == gjson.Null {
			members[slices.Index(names, name.Str)] = ""
		}
		return true
	})
	members = slices.DeleteFunc(members, func(member string) bool { return member == "" })
	row.metadata, row.setsMetadata = nil, true
	if len(members) > 0 {
		object, _ := feed.ParseJSON("{" + strings.Join(members, ",") + "}") // each part is valid, and no name repeats
		row.metadata = &object
	}
}
