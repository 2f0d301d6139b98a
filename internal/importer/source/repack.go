package source

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"golang.org/x/net/html/charset"
)

// excelize streams a sheet, but keeps in memory an index of the workbook's shared strings, and every other part whole.
// So it is given a copy in which each cell holds its own text, and which has only the parts that reading needs.

var errNoWorkbook = errors.New("the file is not text: it is a zip archive, and no .xlsx workbook; unpack it, or save it as CSV or .xlsx")

// copiedRoots name the parts that are needed as they are. The last three are sheets without rows, which the workbook lists.
var copiedRoots = []string{"Types", "Relationships", "workbook", "styleSheet", "chartsheet", "dialogsheet", "macrosheet"}

// repack writes that copy in dir, and returns its path. It fails once the original or the copy passes limit bytes, unpacked.
func repack(archive *zip.Reader, dir string, limit int64) (path string, err error) {
	parts, err := partsByRoot(archive, limit)
	if err != nil {
		return "", err
	}
	texts, err := newStringTable(dir, parts["sst"])
	if err != nil {
		return "", err
	}
	defer texts.close()
	path = filepath.Join(dir, "repacked.xlsx")
	file, err := os.Create(path)
	if err != nil {
		return "", err
	}
	defer file.Close()

	out := zip.NewWriter(file)
	for _, root := range copiedRoots {
		for _, part := range parts[root] {
			if err := out.Copy(part); err != nil {
				return "", err
			}
		}
	}
	for _, part := range parts["worksheet"] {
		sheet, err := out.CreateHeader(&zip.FileHeader{Name: part.Name, Method: zip.Store})
		if err != nil {
			return "", err
		}
		written, err := inlineStrings(sheet, part, texts, limit)
		if err != nil {
			return "", err
		}
		limit -= written
	}
	return path, errors.Join(out.Close(), file.Close())
}

// partsByRoot sorts an archive's XML parts by their root elements. Reading a part fails if it exceeds its listed size.
func partsByRoot(archive *zip.Reader, limit int64) (map[string][]*zip.File, error) {
	room := uint64(limit)
	for _, part := range archive.File {
		if part.UncompressedSize64 > room {
			return nil, errExpansion
		}
		room -= part.UncompressedSize64
	}
	parts := map[string][]*zip.File{}
	for _, part := range archive.File {
		root, err := rootOf(part)
		if err != nil {
			return nil, unreadable(err)
		}
		parts[root] = append(parts[root], part)
	}
	if parts["workbook"] == nil {
		return nil, errNoWorkbook
	}
	return parts, nil
}

// rootOf returns "" for a part that is not XML.
func rootOf(part *zip.File) (string, error) {
	const prologBytes = 64 << 10
	content, err := part.Open()
	if err != nil {
		return "", err
	}
	defer content.Close()
	decoder := xml.NewDecoder(io.LimitReader(content, prologBytes))
	decoder.CharsetReader = charset.NewReaderLabel
	for {
		token, err := decoder.RawToken()
		if start, isStart := token.(xml.StartElement); isStart || err != nil {
			return start.Name.Local, nil
		}
	}
}

// eachToken visits a part's tokens, each with the bytes that it was read from.
func eachToken(part *zip.File, visit func(token xml.Token, source []byte) error) error {
	content, err := part.Open()
	if err != nil {
		return unreadable(err)
	}
	defer content.Close()
	var unvisited bytes.Buffer
	for decoder := xml.NewDecoder(io.TeeReader(content, &unvisited)); ; {
		start := decoder.InputOffset()
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return unreadable(fmt.Errorf("%s: %w", part.Name, err))
		}
		if err := visit(token, unvisited.Next(int(decoder.InputOffset()-start))); err != nil {
			return err
		}
	}
}

// sharedType is the attribute of a cell whose value is the number of a shared string.
var sharedType = regexp.MustCompile(`\st\s*=\s*["']s["']`)

// inlineStrings copies a sheet, with each shared string in place of its number.
func inlineStrings(to io.Writer, sheet *zip.File, texts *stringTable, limit int64) (written int64, err error) {
	out := bufio.NewWriter(to)
	var isShared, inNumber bool
	var number []byte
	err = eachToken(sheet, func(token xml.Token, source []byte) (err error) {
		switch t := token.(type) {
		case xml.StartElement:
			if t.Name.Local == "c" {
				isShared = slices.Contains(t.Attr, xml.Attr{Name: xml.Name{Local: "t"}, Value: "s"})
			}
			if isShared && t.Name.Local == "c" {
				source = sharedType.ReplaceAllLiteral(source, []byte(` t="inlineStr"`))
			}
			inNumber, number = isShared && t.Name.Local == "v", number[:0]
		case xml.CharData:
			if inNumber {
				number = append(number, t...)
			}
		case xml.EndElement:
			if inNumber {
				source, err = texts.inline(string(bytes.TrimSpace(number)))
			}
			inNumber, isShared = false, isShared && t.Name.Local != "c"
		}
		if err != nil || inNumber {
			return err
		}
		if written += int64(len(source)); written > limit {
			return errExpansion
		}
		_, err = out.Write(source)
		return err
	})
	return written, errors.Join(err, out.Flush())
}
