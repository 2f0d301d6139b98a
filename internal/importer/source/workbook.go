package source

import (
	"archive/zip"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"

	"github.com/xuri/excelize/v2"
)

// maxPartInMemory is the size above which excelize keeps a sheet in a file.
const maxPartInMemory = 1 << 20

// workbookReader reads one sheet of an .xlsx file.
type workbookReader struct {
	// dir holds a copy of the file, which a zip reader must seek in, and all that is made from it.
	dir     string
	file    *excelize.File
	rows    *excelize.Rows
	line    int
	columns []string
	cells   []Cell
}

func newWorkbook(content io.Reader, options FileOptions) (Reader, error) {
	dir, err := os.MkdirTemp("", "zfeed-workbook-")
	if err != nil {
		return nil, err
	}
	r := &workbookReader{dir: dir}
	err = r.open(content)
	if err == nil {
		err = r.start(options)
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *workbookReader) open(content io.Reader) error {
	original, err := os.Create(filepath.Join(r.dir, "workbook.xlsx"))
	if err != nil {
		return err
	}
	defer original.Close()
	size, err := io.Copy(original, content)
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(original, size)
	if err != nil {
		return unreadable(err)
	}
	path, err := repack(archive, r.dir, expansionLimit(size))
	if err != nil {
		return err
	}
	r.file, err = excelize.OpenFile(path, excelize.Options{TmpDir: r.dir, UnzipSizeLimit: math.MaxInt64, UnzipXMLSizeLimit: maxPartInMemory})
	if err != nil {
		return unreadable(err)
	}
	return showPlainly(r.file)
}

func (r *workbookReader) openSheet(sheet string) (err error) {
	r.closeSheet()
	r.rows, err = r.file.Rows(sheet)
	return err
}

func (r *workbookReader) closeSheet() {
	if r.rows != nil {
		_ = r.rows.Close()
	}
	r.rows, r.line = nil, 0
}

// record returns the next row that is not blank.
func (r *workbookReader) record() ([]string, error) {
	for r.rows != nil && r.rows.Next() {
		r.line++
		record, err := r.rows.Columns()
		if err != nil {
			return nil, atLine(r.line, err)
		}
		if !isBlank(record) {
			return record, nil
		}
	}
	if r.rows != nil && r.rows.Error() != nil {
		return nil, unreadable(r.rows.Error())
	}
	return nil, io.EOF
}

func (r *workbookReader) Columns() []string { return r.columns }
func (r *workbookReader) HasHeader() bool   { return true }

func (r *workbookReader) Close() error {
	r.closeSheet()
	if r.file != nil {
		_ = r.file.Close() // it only removes files in dir
	}
	return os.RemoveAll(r.dir)
}

func (r *workbookReader) Next() (Row, error) {
	record, err := r.record()
	for err == nil && repeatsHeader(record, r.columns) {
		record, err = r.record()
	}
	if err != nil {
		return Row{}, err
	}
	r.cells = r.cells[:0]
	for i := range r.columns {
		text := ""
		if i < len(record) {
			text = record[i]
		}
		r.cells = append(r.cells, workbookCell(text))
	}
	return Row{Line: r.line, Cells: r.cells}, nil
}
