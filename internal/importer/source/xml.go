package source

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// xmlReader makes a row of each element of one name. Its attributes and children
// are the columns, and theirs are columns with dotted names. What repeats is an array.
type xmlReader struct {
	namedCells
	document *document
	name     string
	path     []string
	// likely is what the rows seem to be called, judging by the file's start.
	likely string
	found  bool
	// values holds the row's texts, by column.
	values [][]Cell
	fault  error
}

func newXML(text io.Reader, head []byte, options FileOptions) (Reader, error) {
	root, likely := outline(head)
	switch {
	case options.Rows != "":
	case root == "rss" && bytes.Contains(head, []byte("wordpress.org/export")):
		return nil, errors.New("this is a WordPress export; read its comments with zfeed import wordpress, or its posts with --rows item")
	case root == "disqus":
		return nil, errors.New("this is a Disqus export; read it with zfeed import disqus")
	case likely == "":
		return nil, errors.New("this is XML; name the element that is a row with --rows")
	default:
		return nil, fmt.Errorf("this is XML; name the element that is a row with --rows, such as --rows %s", likely)
	}
	r := &xmlReader{document: newDocument(text, options.Encoding != ""), name: options.Rows, likely: likely}
	for name := range strings.SplitSeq(options.Rows, ".") {
		r.path = append(r.path, name[strings.LastIndex(name, ":")+1:])
	}
	return r, nil
}

// outline names a file's root, and the element near its start that has the most different attributes and children of its own.
func outline(head []byte) (root, likely string) {
	d := newDocument(bytes.NewReader(head), true)
	parts, seen := map[string]int{}, map[[2]string]bool{}
	note := func(owner, part string) {
		if seen[[2]string{owner, part}] {
			return
		}
		seen[[2]string{owner, part}] = true
		parts[owner]++
		if parts[owner] > parts[likely] {
			likely = owner
		}
	}
	for {
		start, _, err := d.nextStart()
		if err != nil {
			return root, likely
		}
		root = d.open[0]
		if len(d.open) > 2 {
			note(d.open[len(d.open)-2], start.Name.Local)
		}
		for i := 0; i < len(start.Attr) && len(d.open) > 1; i++ {
			note(start.Name.Local, start.Attr[i].Name.Local)
		}
	}
}

func (r *xmlReader) Next() (Row, error) {
	for {
		start, line, err := r.document.nextStart()
		if errors.Is(err, io.EOF) && !r.found && r.likely != "" {
			return Row{}, fmt.Errorf("--rows %s: the file has no such element; it has %s", r.name, r.likely)
		}
		if err != nil {
			return Row{}, err
		}
		if !r.document.isAt(r.path...) {
			continue
		}
		r.found = true
		row, err := r.document.read(start)
		if err != nil {
			return Row{}, err
		}
		return r.row(row, line)
	}
}

func (r *xmlReader) row(e *element, line int) (Row, error) {
	for i := range r.values {
		r.values[i] = r.values[i][:0]
	}
	r.addParts("", e)
	if e.hasText {
		r.add(e.name, e.cell())
	}
	if r.fault != nil {
		return Row{}, atLine(line, r.fault)
	}
	for i, values := range r.values {
		r.cells[i] = joined(values)
	}
	return Row{Line: line, Cells: r.cells}, nil
}

func (r *xmlReader) addParts(prefix string, e *element) {
	for _, attribute := range e.attributes {
		if attribute.Name.Space != "xmlns" && attribute.Name.Local != "xmlns" {
			r.add(prefix+attribute.Name.Local, untyped(attribute.Value))
		}
	}
	for _, child := range e.children {
		name := prefix + child.name
		// mysqldump and phpMyAdmin name their columns in an attribute.
		if named := child.attribute("name"); named != "" && (child.name == "field" || child.name == "column") {
			r.add(prefix+named, untyped(child.text))
			continue
		}
		switch {
		case child.hasText, len(child.children) == 0:
			r.add(name, child.cell())
			child.children = nil // markup within text
		case child.isList():
			r.add(name, child.items())
		}
		r.addParts(name+".", child)
	}
}

func (r *xmlReader) add(name string, value Cell) {
	position, err := r.column([]byte(name))
	if err != nil {
		r.fault = err
		return
	}
	if position == len(r.values) {
		r.values = append(r.values, nil)
	}
	r.values[position] = append(r.values[position], value)
}

func (e *element) isList() bool {
	return !slices.ContainsFunc(e.children, func(item *element) bool { return item.name != e.children[0].name || len(item.children) > 0 })
}

// items gives <tags><tag>a</tag></tags> the value of a list.
func (e *element) items() Cell {
	items := make([]Cell, len(e.children))
	for i, item := range e.children {
		items[i] = item.cell()
	}
	return arrayOf(items)
}

// cell takes off the space around text that stands on lines of its own.
func (e *element) cell() Cell {
	if strings.HasPrefix(e.text, "\n") {
		return untyped(strings.TrimSpace(e.text))
	}
	return untyped(e.text)
}

// joined makes one cell of the values that a row has for a column.
func joined(values []Cell) Cell {
	switch len(values) {
	case 0:
		return Cell{}
	case 1:
		return values[0]
	}
	return arrayOf(values)
}

func arrayOf(values []Cell) Cell {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = value.Text
	}
	array, _ := json.Marshal(texts) // the decoder let only UTF-8 through
	return Cell{Nested, string(array)}
}
