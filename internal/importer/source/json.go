package source

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/transform"
)

// Repeats and encoding are checked here, for errors that say more.
var jsonOptions = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// isJSON reports whether text is one JSON value, nested no deeper than a file's may be.
func isJSON(text string) bool { return jsontext.Value(text).IsValid(jsonOptions...) }

// jsonReader reads objects that follow one another, or those of one array, or those of the arrays at a path.
type jsonReader struct {
	namedCells
	window  *window
	decoder *jsontext.Decoder
	inArray bool
	// path is what --rows gave. wrapper is a path that it could give.
	path, wrapper string
	pathFound     bool
	scratch       []byte
}

func newJSON(window *window, head []byte, path string) (Reader, error) {
	window.in = transform.NewReader(window.in, new(nanToNull))
	r := &jsonReader{window: window, decoder: jsontext.NewDecoder(window, jsonOptions...), path: path, wrapper: findWrapper(head)}
	if path != "" {
		return r, nil
	}
	r.inArray = jsonArray.Match(head)
	if r.inArray {
		if _, err := r.decoder.ReadToken(); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *jsonReader) Next() (Row, error) {
	switch {
	case r.path != "":
		if err := r.seekRow(); err != nil {
			return Row{}, err
		}
	case r.inArray && r.decoder.PeekKind() == ']':
		return Row{}, r.endArray()
	}
	if _, err := r.window.take(r.decoder.InputOffset()); err != nil {
		return Row{}, err
	}
	fault, err := r.object()
	gap := len(r.window.text) - len(bytes.TrimLeft(r.window.text, " \t\r\n,"))
	row := Row{Line: r.window.line + bytes.Count(r.window.text[:gap], []byte{'\n'}), Fault: fault}
	syntax, malformed := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(r.window.err, errLongRow) && r.path == "" && r.wrapper != "":
		return row, atLine(row.Line, fmt.Errorf("a row is longer than %d MiB; if the rows are in %s, give --rows %[2]s", maxRowBytes>>20, r.wrapper))
	case r.window.err != nil:
		return row, atLine(row.Line, r.window.err)
	case malformed:
		row.Fault = fmt.Errorf("malformed JSON: %w", syntax.Err)
		if r.inArray {
			return row, atLine(row.Line, row.Fault)
		}
		return row, r.resume()
	case errors.Is(err, io.EOF):
		return row, io.EOF
	case err != nil:
		return row, atLine(row.Line, err)
	case fault == nil:
		row.Cells = r.cells
	}
	_, err = r.window.take(r.decoder.InputOffset())
	return row, err
}

// resume continues on the line after the one on which a malformed row began.
func (r *jsonReader) resume() error {
	r.window.restart(len(r.window.text) - len(bytes.TrimLeft(r.window.text, " \t\r\n")))
	err := r.window.skipLine()
	r.decoder.Reset(r.window, jsonOptions...)
	return err
}

func (r *jsonReader) endArray() error {
	if _, err := r.decoder.ReadToken(); err != nil {
		return err
	}
	_, err := r.decoder.ReadToken()
	if r.window.err != nil {
		return atLine(r.window.line, r.window.err)
	}
	if !errors.Is(err, io.EOF) {
		return atLine(r.window.line, errors.New("text follows the end of the JSON array"))
	}
	return io.EOF
}

// object reads one value into cells. A fault is well-formed JSON that is no row.
func (r *jsonReader) object() (fault, err error) {
	if r.decoder.PeekKind() != '{' {
		value, err := r.decoder.ReadValue()
		return fmt.Errorf("expected a JSON object, got %.40q", []byte(value)), err
	}
	if _, err := r.decoder.ReadToken(); err != nil {
		return nil, err
	}
	clear(r.cells)
	for r.decoder.PeekKind() != '}' {
		name, err := r.decoder.ReadValue()
		if err != nil {
			return nil, err
		}
		column, err := r.column(r.unquote(name))
		if err != nil {
			return nil, err
		}
		value, err := r.decoder.ReadValue()
		if err != nil {
			return nil, err
		}
		if r.cells[column].Type != Absent {
			fault = fmt.Errorf("the object has %.40q twice", r.columns[column])
		}
		r.cells[column] = r.cell(value)
	}
	_, err = r.decoder.ReadToken()
	return fault, err
}

func (r *jsonReader) cell(value jsontext.Value) Cell {
	switch value.Kind() {
	case 'n':
		return Cell{Type: Null}
	case '"':
		return Cell{Text, string(r.unquote(value))}
	case '0':
		return Cell{Number, string(value)}
	case '[', '{':
		return Cell{Nested, string(value)}
	default:
		return Cell{Bool, string(value)}
	}
}

// unquote returns text that is valid until the next call. Half a surrogate
// pair, which JavaScript leaves when it cuts a string, becomes U+FFFD.
func (r *jsonReader) unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	r.scratch, _ = jsontext.AppendUnquote(r.scratch[:0], quoted)
	return r.scratch
}
