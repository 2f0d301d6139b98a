package value

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

var (
	errList       = errors.New(`expected a list such as ["a","b"] or a, b; a dotted --map can pick one member of each object`)
	errSeparators = errors.New(`both a comma and | could separate the items; write a list such as ["a","b"], or rewrite it with --query`)

	// enclosed matches the lists of Python, PostgreSQL and R, and JSON arrays with loose quoting.
	enclosed = regexp.MustCompile(`(?s)^(?:\[(.*)\]|\{(.*)\}|c?\((\s*(?:u?['"].*)?)\))$`)
	angled   = regexp.MustCompile(`^(?:<[^<>]+>\s*)+$`)
	hashtags = regexp.MustCompile(`^#[^\s#,;|]+(?:[\s,;|]*#[^\s#,;|]+)*$`)
	quoted   = regexp.MustCompile(`(?s)^\s*u?("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')\s*`)
	escape   = regexp.MustCompile(`(?s)\\(?:x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|.)`)
)

const commas = ",，、"

// List reads a JSON array of strings and numbers, or a list as databases, programming
// languages and sites write one. Items may be blank, or have space around them.
func List(text string) ([]string, error) {
	text = strings.TrimSpace(text)
	var elements []jsontext.Value
	switch {
	case strings.HasPrefix(text, "[") && json.Unmarshal([]byte(text), &elements) == nil:
		return jsonItems(elements)
	case text == "[none]", text == "set()", text == "character(0)": // YouTube, Python and R
		return nil, nil
	case enclosed.MatchString(text):
		return enclosedItems(strings.Join(enclosed.FindStringSubmatch(text)[1:], ""))
	case strings.HasPrefix(text, "["), strings.HasPrefix(text, "{"):
		return nil, errList
	case angled.MatchString(text):
		return strings.FieldsFunc(text, func(r rune) bool { return r == '<' || r == '>' }), nil
	case hashtags.MatchString(text):
		return strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("#,;|", r) }), nil
	}
	return separatedItems(text)
}

func jsonItems(elements []jsontext.Value) ([]string, error) {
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

// enclosedItems reads what stands between a list's brackets. NumPy puts no comma between quoted items.
func enclosedItems(text string) ([]string, error) {
	var items []string
	for text != "" {
		if match := quoted.FindStringSubmatch(text); match != nil {
			items = append(items, unquote(match[1]))
			text = strings.TrimPrefix(text[len(match[0]):], ",")
			continue
		}
		item, rest, _ := strings.Cut(text, ",")
		item, text = strings.TrimSpace(item), rest
		if strings.ContainsAny(item, `"[]{}`) || strings.IndexAny(item, "':") == 0 {
			return nil, errList
		}
		if !slices.Contains([]string{"NULL", "None", "nan", "NA"}, item) {
			items = append(items, item)
		}
	}
	return items, nil
}

// separatedItems splits at the first sort of separator that the text has: |, a comma, a semicolon or a line break.
func separatedItems(text string) ([]string, error) {
	piped := split(text, "|")
	if len(piped) > 1 {
		isPlain := !strings.HasPrefix(text, "|") && !strings.Contains(text, `"`)
		if isPlain && strings.Contains(text, ",") {
			return nil, errSeparators
		}
		return piped, nil
	}
	for _, separators := range []string{commas, ";；", "\n\t"} {
		if items := split(text, separators); len(items) > 1 {
			return items, nil
		}
	}
	return piped, nil
}

// split cuts text at any of the separators, except within an item that is in double quotes.
func split(text, separators string) []string {
	var items []string
	isSeparator := func(r rune) bool { return strings.ContainsRune(separators, r) }
	for {
		item, start := "", 0
		if match := quoted.FindStringSubmatch(text); match != nil && match[1][0] == '"' {
			item, start = unquote(match[1]), len(match[0])
		}
		end := len(text)
		if next := strings.IndexFunc(text[start:], isSeparator); next >= 0 {
			end = start + next
		}
		if end > start {
			item = text[:end]
		}
		items = append(items, item)
		if end == len(text) {
			return items
		}
		text = strings.TrimLeftFunc(text[end:], isSeparator)
	}
}

func unquote(text string) string {
	return escape.ReplaceAllStringFunc(text[1:len(text)-1], func(sequence string) string {
		r, _, _, err := strconv.UnquoteChar(sequence, 0)
		if err != nil {
			return sequence[1:]
		}
		return string(r)
	})
}
