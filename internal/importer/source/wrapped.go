package source

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// maxDepth bounds the nesting of XML, and of the JSON around the rows.
const maxDepth = 100

var errDepth = fmt.Errorf("the file is nested more than %d deep", maxDepth)

// Wrapper returns what --rows would have to be if a JSON file's rows were inside its first object, or "".
func Wrapper(r Reader) string {
	if file, ok := r.(*jsonReader); ok && file.path == "" {
		return file.wrapper
	}
	return ""
}

// findWrapper returns the path of the longest array of objects near a file's start.
func findWrapper(head []byte) (best string) {
	decoder := jsontext.NewDecoder(bytes.NewReader(head[:min(len(head), 32<<10)]), jsonOptions...)
	objects := map[string]int{}
	for decoder.StackDepth() <= maxDepth {
		within, _ := decoder.StackIndex(decoder.StackDepth())
		token, err := decoder.ReadToken()
		if err != nil {
			break
		}
		if within != '[' || token.Kind() != '{' {
			continue
		}
		path := pathOf(decoder)
		objects[path]++
		isInBest := best != "" && strings.HasPrefix(path, best+".")
		if path != "" && !isInBest && (best == "" || objects[path] > objects[best]) {
			best = path
		}
	}
	return best
}

// pathOf joins the names that lead to a decoder's last token. Positions in arrays are left out.
func pathOf(decoder *jsontext.Decoder) string {
	var names []string
	for i, name := range slices.Collect(decoder.StackPointer().Tokens()) {
		if kind, _ := decoder.StackIndex(i + 1); kind == '{' {
			names = append(names, name)
		}
	}
	return strings.Join(names, ".")
}

// seekRow reads on until a row is next, so that a file may hold several pages of an API's answers.
func (r *jsonReader) seekRow() error {
	for !r.inArray || r.decoder.PeekKind() == ']' {
		token, err := r.decoder.ReadToken()
		if err != nil {
			return r.endOfSeeking(err)
		}
		if r.decoder.StackDepth() > maxDepth {
			return atLine(r.window.line, errDepth)
		}
		r.inArray = token.Kind() == '[' && strings.EqualFold(pathOf(r.decoder), r.path)
		r.pathFound = r.pathFound || r.inArray
		if _, err := r.window.take(r.decoder.InputOffset()); err != nil {
			return err
		}
	}
	return nil
}

func (r *jsonReader) endOfSeeking(err error) error {
	switch {
	case r.window.err != nil:
		return atLine(r.window.line, r.window.err)
	case !errors.Is(err, io.EOF):
		return atLine(r.window.line, fmt.Errorf("malformed JSON: %w", err))
	case r.pathFound:
		return io.EOF
	case r.wrapper != "":
		return fmt.Errorf("--rows %s: the file has no such array; it has %s", r.path, r.wrapper)
	}
	return fmt.Errorf("--rows %s: the file has no such array", r.path)
}
