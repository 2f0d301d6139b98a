package source

import (
	"archive/zip"
	"bufio"
	"encoding/binary"
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

// A stringTable keeps a workbook's shared strings on disk, each as the element that a cell would hold it in.
type stringTable struct {
	// offsets has the place in texts at which each begins, and then the end of the last.
	texts, offsets *os.File
	count          int64
}

const offsetBytes = 8

func newStringTable(dir string, parts []*zip.File) (_ *stringTable, err error) {
	t := new(stringTable)
	t.texts, err = os.Create(filepath.Join(dir, "texts"))
	if err == nil {
		t.offsets, err = os.Create(filepath.Join(dir, "offsets"))
	}
	if err == nil && parts != nil {
		err = t.fill(parts[0])
	}
	if err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

// fill leaves errors of writing to the final Flush.
func (t *stringTable) fill(part *zip.File) error {
	texts, offsets := bufio.NewWriter(t.texts), bufio.NewWriter(t.offsets)
	size, inString := 0, false
	add := func(text []byte) {
		_, _ = texts.Write(text)
		size += len(text)
	}
	mark := func() {
		_, _ = offsets.Write(binary.LittleEndian.AppendUint64(offsets.AvailableBuffer(), uint64(size)))
	}
	mark()
	err := eachToken(part, func(token xml.Token, source []byte) error {
		start, _ := token.(xml.StartElement)
		end, _ := token.(xml.EndElement)
		switch {
		case start.Name.Local == "si":
			add([]byte("<is>"))
			inString = true
		case end.Name.Local == "si":
			add([]byte("</is>"))
			mark()
			inString, t.count = false, t.count+1
		case inString:
			add(source)
		}
		return nil
	})
	return errors.Join(err, texts.Flush(), offsets.Flush())
}

// inline returns the string with a number, or nothing for no number.
func (t *stringTable) inline(number string) ([]byte, error) {
	if number == "" {
		return nil, nil
	}
	index, err := strconv.ParseInt(number, 10, 64)
	if err != nil || index < 0 || index >= t.count {
		return nil, unreadable(fmt.Errorf("a cell refers to text number %.20q, and the workbook has %d", number, t.count))
	}
	var bounds [2 * offsetBytes]byte
	if _, err := t.offsets.ReadAt(bounds[:], index*offsetBytes); err != nil {
		return nil, err
	}
	start, end := binary.LittleEndian.Uint64(bounds[:]), binary.LittleEndian.Uint64(bounds[offsetBytes:])
	text := make([]byte, end-start)
	_, err = t.texts.ReadAt(text, int64(start))
	return text, err
}

// close is harmless on a file that was not opened, and nothing is read after it.
func (t *stringTable) close() { _, _ = t.texts.Close(), t.offsets.Close() }
