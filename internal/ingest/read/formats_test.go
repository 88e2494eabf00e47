package read_test

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/accrue-data/accrue/internal/ingest/read"
)

func TestJSON(t *testing.T) {
	const want = "id BIGINT, zip VARCHAR, at DATE; 1|420|2026-01-02; 2|∅|∅"
	const first, second = `{"id": 1, "zip": "420", "at": "2026-01-02"}`, `{"ID": 2, "zip": null}`
	stored := read.Target{Key: []string{"id"}}
	run(t, []example{
		{name: "lines", files: []string{"-", first + "\r\n\r\n " + second}, target: stored, want: want},
		{name: "array", files: []string{"-", "\uFEFF [\n" + first + ",\n" + second + "]"}, target: stored, want: want},
		{name: "several files", files: []string{"1.json", "[" + first + "]", "2.json", "[]", "3.jsonl.gz", gzipped(second)}, target: stored, want: want},
		{name: "no rows", files: jsonFile("[]"), want: ""},
		{name: "late key", files: jsonFile(strings.Repeat(`{"a":1}`+"\n", 30_000) + `{"a":0.25,"b/c":true}`), want: "a DECIMAL(18,2), b/c BOOLEAN; 30001 rows; 0.25|true"},
		{name: "long ids", files: jsonFile(`{"a":123456789012345678901}`), want: "a DECIMAL(38,0); 123456789012345678901"},
		{name: "numbers have a point", files: jsonFile(`{"a":1.125}`), options: read.Options{Decimal: ","}, want: "a DECIMAL(18,3); 1.125"},
		{name: "quoted numbers fit", files: jsonFile(`{"a":"7","b":8}`), stored: "SELECT 1 a, 'x' b", want: "a INTEGER, b VARCHAR; 7|8"},
		{name: "nested", files: jsonFile(`{"u":{"n":1,"tags":["x"]}}` + "\n" + `{"u":{"n":-2,"ok":true}}`),
			want: "u STRUCT(n BIGINT, ok BOOLEAN, tags VARCHAR[]); {'n': 1, 'ok': NULL, 'tags': [x]}; {'n': -2, 'ok': true, 'tags': NULL}"},
		{name: "new member", files: jsonFile(`{"u":{"b":0.5}}`), stored: "SELECT {'a': 1} u", want: "u STRUCT(a INTEGER, b DOUBLE); {'a': NULL, 'b': 0.5}"},
		{name: "empty object", files: jsonFile(`{"u":{}}`), stored: "SELECT {'a': 1} u", want: "u STRUCT(a INTEGER); ∅"},
		{name: "nested long id", files: jsonFile(`{"u":[123456789012345678901]}`), want: "u JSON; [123456789012345678901]"},
		{name: "pinned JSON", files: jsonFile(`{"a":{"b":1}}` + "\n" + `{"a":"x"}` + "\n" + `{"a":"1"}`), target: pin("json"), want: `a JSON; {"b":1}; "x"; "1"`},

		{name: "shape changes", files: jsonFile(`{"u":{"a":"x"}}`), stored: "SELECT {'a': 1} u", fails: []string{"columns: {u: JSON}"}},
		{name: "bad value", files: jsonFile("[{\"a\":1},\n {\"b\":2, \"a\":\"x\"}]"), stored: "SELECT 1 a", fails: []string{"a.json:2:10", `column "a"`}},
		{name: "bad syntax", files: jsonFile("{\"a\":1}\n{\"a\":}\n"), fails: []string{"a.json:2:6"}},
		{name: "cut off", files: jsonFile("[{\"a\":1},\n{\"a\":"), fails: []string{"a.json:2:1", "cut off"}},
		{name: "array not closed", files: jsonFile("[{\"a\":1},\n{\"a\":2}"), fails: []string{"a.json:2", "cut off"}},
		{name: "not an object", files: jsonFile("{\"a\":1}\n[2]\n"), fails: []string{"a.json:2:1", "object"}},
		{name: "not UTF-8", files: jsonFile("{\"a\":\"\xe9\"}"), fails: []string{"a.json:1:7", "`charset`"}},
		{name: "same name", files: jsonFile(`{"a":1,"A":2}`), fails: []string{"without case"}},
		{name: "too deep", files: jsonFile(`{"a":` + strings.Repeat("[", 50_000) + strings.Repeat("]", 50_000) + "}"), fails: []string{"a.json:1", "limit"}},
	})
}

func TestParquet(t *testing.T) {
	one := func(query string) []string { return []string{"a.parquet", query} }
	run(t, []example{
		{name: "keeps its types", files: one("SELECT 1::SMALLINT a, '7' b, [1] c"), want: "a SMALLINT, b VARCHAR, c INTEGER[]; 1|7|[1]"},
		{name: "fits narrower types", files: one("SELECT 1::BIGINT a, 0.1::DOUBLE b, '2026-01-02' c, 5 d"),
			stored: "SELECT 1 a, 1.25 b, current_date c, 'x' d", want: "a INTEGER, b DECIMAL(3,2), c DATE, d VARCHAR; 1|0.10|2026-01-02|5"},
		{name: "widens", files: one("SELECT 0.125 a, TIMESTAMP '2026-01-02 03:00' b"), stored: "SELECT 1 a, current_date b",
			want: "a DECIMAL(18,3), b TIMESTAMP; 0.125|2026-01-02 03:00:00"},
		{name: "after typed NULLs", files: one("SELECT 1 a"), stored: "SELECT NULL::VARCHAR a", want: "a INTEGER; 1"},
		{name: "schemas differ", files: []string{"1.parquet", "SELECT 1 a", "2.csv", "a\n2\n", "3.parquet", "SELECT 'x' b, 3::BIGINT a", "4.parquet", "SELECT 4 a"},
			want: "a INTEGER, b VARCHAR; 1|∅; 2|∅; 3|x; 4|∅"},
		{name: "several files", files: []string{"1.parquet", "SELECT range a FROM range(3)", "2.parquet", "SELECT 9::BIGINT a"}, want: "a BIGINT; 0; 1; 2; 9"},
		{name: "no rows", files: one("SELECT 1 a LIMIT 0"), want: "a INTEGER"},
		{name: "names of DuckDB's own", files: []string{"1.parquet", "SELECT 7 file_row_number, 8 file_index FROM range(2)", "2.parquet", "SELECT 5 file_row_number, 6 file_index"},
			want: "file_row_number INTEGER, file_index INTEGER; 7|8; 7|8; 5|6"},
		{name: "bad value", files: one("SELECT unnest(['1', 'x']) a"), stored: "SELECT 1 a", fails: []string{"a.parquet: row 2", `column "a"`}},
		{name: "cut off", files: one("PAR1\x15 and no more"), fails: []string{"a.parquet: ", "still being written"}},
	})
}

func TestWorkbook(t *testing.T) {
	book := excelize.NewFile()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	style := func(cell string, s excelize.Style) {
		id, err := book.NewStyle(&s)
		must(err)
		must(book.SetCellStyle("Sheet1", cell, cell, id))
	}
	_, err := book.NewSheet("Notes")
	must(err)
	day := time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC)
	must(book.SetSheetRow("Sheet1", "A1", &[]any{"Sales"}))
	must(book.SetSheetRow("Sheet1", "A3", &[]any{"day", "at", "amount", "paid", "zip", "note"}))
	must(book.SetSheetRow("Sheet1", "A4", &[]any{day, day.Add(90 * time.Minute), 1200.1 + 0.025, true, 420, "a\nb"}))
	style("A4", excelize.Style{NumFmt: 14})
	style("C4", excelize.Style{NumFmt: 3})
	style("E4", excelize.Style{CustomNumFmt: new("00000")})
	must(book.SetSheetCol("Notes", "A1", &[]any{"n", 1.125, nil, "x"}))
	content, err := book.WriteToBuffer()
	must(err)
	files := []string{"a.xlsx", content.String()}
	const want = "day DATE, at TIMESTAMP, amount DECIMAL(18,3), paid BOOLEAN, zip VARCHAR, note VARCHAR; 2026-03-04|2026-03-04 01:30:00|1200.125|true|00420|a\nb"
	run(t, []example{
		{name: "first sheet", files: files, want: want},
		{name: "stream", files: []string{"-", content.String()}, options: read.Options{Decimal: ","}, want: want},
		{name: "named sheet", files: files, options: read.Options{Sheet: "notes"}, want: "n VARCHAR; 1.125; x"},
		{name: "bad cell", files: files, options: read.Options{Sheet: "Notes"}, stored: "SELECT 1 n", fails: []string{"a.xlsx:4:1"}},
		{name: "no such sheet", files: files, options: read.Options{Sheet: "Costs"}, fails: []string{"`sheet`", "Sheet1, Notes"}},
		{name: "cut off", files: []string{"a.xlsx", content.String()[:500]}, fails: []string{"a.xlsx: "}},
	})
}

// workbookOf is a workbook as other programs write one: its sheet is the given XML, and the zip claims a size for it.
func workbookOf(t *testing.T, sheet string, claimed uint64) []string {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	content, err := excelize.NewFile().WriteToBuffer()
	must(err)
	blank, err := zip.NewReader(bytes.NewReader(content.Bytes()), int64(content.Len()))
	must(err)
	var b strings.Builder
	archive := zip.NewWriter(&b)
	for _, part := range blank.File {
		if part.Name != "xl/worksheets/sheet1.xml" {
			must(archive.Copy(part))
		}
	}
	w, err := archive.Create("xl/worksheets/sheet1.xml")
	must(err)
	_, err = io.WriteString(w, "<worksheet><sheetData>"+sheet)
	must(err)
	if claimed > 0 {
		_, err = archive.CreateRaw(&zip.FileHeader{Name: "xl/media/film", UncompressedSize64: claimed})
		must(err)
	}
	must(archive.Close())
	return []string{"a.xlsx", b.String()}
}

func TestCells(t *testing.T) {
	const header = `<row><c t="inlineStr"><is><t>a</t></is></c><c t="str"><f>"b"</f><v>b</v></c></row>`
	cells := func(row string) []string {
		return workbookOf(t, header+"<row>"+row+"</row></sheetData></worksheet>", 0)
	}
	run(t, []example{
		{name: "no positions", files: cells(`<c s="0"/><c><f>1+1</f><v>2</v></c>`), want: `a "NULL", b BIGINT; ∅|2`},
		{name: "rich text", files: cells(`<c r="B7" t="inlineStr"><is><r><t>x_x0009_</t></r> <r><t>_x005F_x0009_</t></r><rPh><t>y</t></rPh></is></c>`),
			want: "a \"NULL\", b VARCHAR; ∅|x\t_x0009_"},
		{name: "no such text", files: cells(`<c t="s"><v>5</v></c>`), fails: []string{"a.xlsx: ", "lacks"}},
		{name: "too wide", files: cells(`<c r="XFD2"><v>1</v></c>`), fails: []string{"a.xlsx:2:16384", "limit of 2048"}},
		{name: "unfinished", files: workbookOf(t, header, 0), fails: []string{"a.xlsx: ", "EOF"}},
		{name: "too large", files: workbookOf(t, header, 1<<30), fails: []string{"limit of 1 GB"}},
	})
}
