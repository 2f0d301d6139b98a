package source

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// headBytes is how far into a file its form and header must show.
	headBytes = 256 << 10
	// maxRowBytes stops an unclosed quote from pulling a whole file into memory.
	maxRowBytes = 32 << 20
)

var (
	gzipMagic = []byte{0x1f, 0x8b}
	jsonStart = regexp.MustCompile(`^\s*(\{|\[\s*([{\]]|$)|$)`)
	// Excel on a Mac can end lines with a carriage return alone.
	carriageReturns = regexp.MustCompile(`^[^\r\n]*\r+([^\r\n]|$)`)
	jsonArray       = regexp.MustCompile(`^\s*\[`)

	errEncoding = errors.New("the text is not UTF-8; name its encoding with --encoding, such as gbk, windows-1252 or utf-16le")
	errLongRow  = fmt.Errorf("a row is longer than %d MiB; is a quote left open?", maxRowBytes>>20)
)

// FileOptions says how to read a file.
type FileOptions struct {
	// Encoding is a WHATWG label, or "" for UTF-8. A byte-order mark overrides it.
	Encoding string
	// Wanted recognises column names, which tells a CSV header from a title above it.
	Wanted func(column string) bool
}

// File reads CSV, JSON Lines or a JSON array, gzipped or not. It never closes in.
func File(in io.Reader, options FileOptions) (Reader, error) {
	text, err := decode(in, options.Encoding)
	if err != nil {
		return nil, err
	}
	buffered := bufio.NewReaderSize(text, headBytes)
	head, err := buffered.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	window := &window{in: buffered, line: 1}
	if carriageReturns.Match(head) {
		window.in, head = lineFeeds{buffered}, bytes.ReplaceAll(head, []byte{'\r'}, []byte{'\n'})
	}
	if jsonStart.Match(head) {
		return newJSON(window, jsonArray.Match(head))
	}
	return newCSV(window, head, options.Wanted)
}

func decode(in io.Reader, label string) (io.Reader, error) {
	var decoder transform.Transformer = transform.Nop
	if label != "" {
		encoding, err := htmlindex.Get(label)
		if err != nil {
			return nil, fmt.Errorf("--encoding %q is unknown; try gbk, shift_jis, windows-1252 or utf-16le", label)
		}
		if encoding != unicode.UTF8 { // whose decoder would hide invalid bytes
			decoder = encoding.NewDecoder()
		}
	}
	buffered := bufio.NewReaderSize(in, 64<<10)
	in = buffered
	if magic, _ := buffered.Peek(len(gzipMagic)); bytes.Equal(magic, gzipMagic) {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, err
		}
		in = unzipped
	}
	return transform.NewReader(in, unicode.BOMOverride(decoder)), nil
}

// lineFeeds turns carriage returns into line feeds.
type lineFeeds struct{ in io.Reader }

func (l lineFeeds) Read(p []byte) (int, error) {
	n, err := l.in.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte{'\r'}, []byte{'\n'}))
	return n, err
}

// window keeps the text that a parser has read but that is not yet taken, so
// that a row can be located, checked and read again.
type window struct {
	in io.Reader
	// text starts at offset in the parser's input, on line. The parser has seen text[:seen].
	text   []byte
	offset int64
	line   int
	seen   int
	// err is the input's own failure, as opposed to a fault in its syntax.
	err error
}

func (w *window) Read(p []byte) (int, error) {
	if w.seen < len(w.text) {
		n := copy(p, w.text[w.seen:])
		w.seen += n
		return n, nil
	}
	if len(w.text) > maxRowBytes {
		w.err = errLongRow
	}
	if w.err != nil {
		return 0, w.err
	}
	n, err := w.in.Read(p)
	w.text, w.seen = append(w.text, p[:n]...), w.seen+n
	if err != nil && !errors.Is(err, io.EOF) {
		w.err = fmt.Errorf("the file is cut short or unreadable: %w", err)
	}
	return n, err
}

// take gives up the text before the parser's offset, which must be UTF-8.
func (w *window) take(offset int64) ([]byte, error) {
	size := int(offset - w.offset)
	taken := w.text[:size]
	valid := utf8.Valid(taken)
	for line := range bytes.Lines(taken) {
		if !valid && !utf8.Valid(line) {
			return nil, atLine(w.line, errEncoding)
		}
		if line[len(line)-1] == '\n' {
			w.line++
		}
	}
	w.text, w.offset, w.seen = w.text[size:], offset, w.seen-size
	return taken, nil
}

// restart skips size bytes, and prepares for a new parser that begins there.
func (w *window) restart(size int) {
	w.line += bytes.Count(w.text[:size], []byte{'\n'})
	w.text, w.offset, w.seen = w.text[size:], 0, 0
}

// skipLine restarts after the line break that follows the window's start.
func (w *window) skipLine() error {
	w.seen = 0
	line, _ := bufio.NewReader(w).ReadBytes('\n') // a failure is kept in w.err
	if w.err != nil {
		return atLine(w.line, w.err)
	}
	w.restart(len(line))
	return nil
}
