package source_test

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

// rawWorkbook has a header, and then rows and shared strings as they are given. Its elements have a prefix, as some programs write them.
func rawWorkbook(tb testing.TB, rows, sharedStrings string) string {
	tb.Helper()
	const (
		main      = `xmlns:x="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
		relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
		header    = `<x:row><x:c t="str"><x:v>id</x:v></x:c><x:c t="str"><x:v>name</x:v></x:c></x:row>`
	)
	related := func(kind, target string) string {
		return `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">` +
			`<Relationship Id="a" Type="` + relations + "/" + kind + `" Target="` + target + `"/></Relationships>`
	}
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, content := range map[string]string{
		"_rels/.rels":                related("officeDocument", "xl/workbook.xml"),
		"xl/_rels/workbook.xml.rels": related("worksheet", "worksheets/sheet1.xml"),
		"xl/workbook.xml":            `<x:workbook ` + main + ` xmlns:r="` + relations + `"><x:sheets><x:sheet name="Users" sheetId="1" r:id="a"/></x:sheets></x:workbook>`,
		"xl/sharedStrings.xml":       "\ufeff" + `<?xml version="1.0" encoding="utf-8"?><x:sst ` + main + `>` + sharedStrings + `</x:sst>`,
		"xl/worksheets/sheet1.xml":   `<x:worksheet ` + main + `><x:sheetData>` + header + rows + `</x:sheetData></x:worksheet>`,
		"xl/media/image1.png":        "\x89PNG\r\n",
	} {
		part, err := archive.Create(name)
		require.NoError(tb, err)
		_, err = io.WriteString(part, content)
		require.NoError(tb, err)
	}
	require.NoError(tb, archive.Close())
	return out.String()
}

func rowNaming(value string) string {
	return `<x:row><x:c><x:v>1</x:v></x:c><x:c t='s'>` + value + `</x:c></x:row>`
}

func TestSharedStringsAreReadInEveryForm(t *testing.T) {
	const sharedStrings = `<x:si/><x:si><x:t xml:space="preserve"> a &lt; b_x000A_</x:t></x:si>` +
		`<x:si><x:r><x:rPr><x:b/></x:rPr><x:t>ri</x:t></x:r><x:r><x:t><![CDATA[ch]]></x:t></x:r><x:rPh><x:t>hint</x:t></x:rPh></x:si>`
	rows := rowNaming("<x:v>2</x:v>") + rowNaming("<x:v> 1 </x:v>") + rowNaming("<x:v>0</x:v>") + rowNaming("<x:v/>") + rowNaming("")
	_, got, err := read(rawWorkbook(t, rows, sharedStrings), "")
	require.NoError(t, err)
	assert.Equal(t, []string{"2: 1|rich", "3: 1| a < b\n", "4: 1|", "5: 1|", "6: 1|"}, got)
}

func TestAWorkbookWhoseStringsCannotBeUsedSaysWhy(t *testing.T) {
	long := `<x:si><x:t>` + strings.Repeat("x", 1<<20) + `</x:t></x:si>`
	for want, rows := range map[string]string{
		`text number "1", and the workbook has 1`: rowNaming("<x:v>1</x:v>"),
		"expands to more than 200 times":          strings.Repeat(rowNaming("<x:v>0</x:v>"), 65),
		"sheet1.xml: XML syntax error":            rowNaming("<x:v>&</x:v>"),
	} {
		_, _, err := read(rawWorkbook(t, rows, long), "")
		assert.ErrorContains(t, err, want)
	}
}

func TestASheetThatIsOnlyAChartIsPassedOver(t *testing.T) {
	file := workbook(t, func(file *excelize.File, sheet string) {
		require.NoError(t, file.SetCellValue(sheet, "A4", 7))
		require.NoError(t, file.AddChartSheet("Chart", &excelize.Chart{Type: excelize.Col, Series: []excelize.ChartSeries{{Values: "Users!$A$4:$A$4"}}}))
	}, "Users")
	_, rows, err := read(file, "")
	require.NoError(t, err)
	assert.Equal(t, []string{"4: 7|"}, rows)
}

func FuzzSharedStrings(f *testing.F) {
	f.Add(rowNaming("<x:v>0</x:v>"), `<x:si><x:t>a</x:t></x:si>`)
	f.Fuzz(func(t *testing.T, rows, sharedStrings string) {
		_, got, _ := read(rawWorkbook(t, rows, sharedStrings), "")
		require.LessOrEqual(t, len(got), len(rows))
	})
}
