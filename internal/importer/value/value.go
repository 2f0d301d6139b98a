// Package value reads numbers, times, flags and lists as people and their
// programs write them. Where text has two readings, it refuses.
package value

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// IsEmpty reports whether text is blank, or one of the words that R, SQL and database dumps write for nothing.
func IsEmpty(text string) bool {
	switch strings.TrimSpace(text) {
	case "", "NA", "NULL", `\N`:
		return true
	}
	return false
}

// Bool reads true or false.
func Bool(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "t", "yes", "y", "1", "1.0":
		return true, nil
	case "false", "f", "no", "n", "0", "0.0":
		return false, nil
	}
	return false, errors.New("expected true or false")
}

var errList = errors.New(`expected a JSON array such as ["a","b"], or a comma-separated list`)

// List reads a JSON array of strings and numbers, or comma-separated text.
func List(text string) ([]string, error) {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "{") {
		return nil, errList
	}
	if !strings.HasPrefix(text, "[") {
		return strings.Split(text, ","), nil
	}
	var elements []jsontext.Value
	if json.Unmarshal([]byte(text), &elements) != nil {
		return nil, errList
	}
	items := make([]string, 0, len(elements))
	for _, element := range elements {
		switch element.Kind() {
		case '"':
			item, _ := jsontext.AppendUnquote(nil, element) // Unmarshal has checked it
			items = append(items, string(item))
		case '0':
			items = append(items, string(element))
		case 'n':
		default:
			return nil, errList
		}
	}
	return items, nil
}
