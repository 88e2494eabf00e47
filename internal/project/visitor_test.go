package project_test

import (
	"bytes"
	"encoding/csv"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/lang/visitor"
	"github.com/accrue-data/accrue/internal/project"
)

const daily = `# Who came
title: Daily
visitor:
  from: events # raw
  id: [user_id]
  time: ts
`

const inline = daily + `  mapping:
    # Counts
    - {name: hits, label: "=1+1", function: "count(*)", note: "@home, é"} # all of them
    - {name: debt, label: "'+", function: "-sum(x)", note: "${ACCRUE_TEST_UNSET}"}
    - {name: tag, label: " =2", function: "'-' || page"}
`

func exported(t *testing.T, dir string) [][]string {
	t.Helper()
	p, err := project.Load(dir)
	must(t, err)
	data, err := p.ExportMapping("daily")
	must(t, err)
	rows, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(data, []byte("\uFEFF")))).ReadAll()
	must(t, err)
	return rows
}

func importRows(t *testing.T, dir string, rows [][]string) (string, error) {
	t.Helper()
	p, err := project.Load(dir)
	must(t, err)
	var sheet strings.Builder
	must(t, csv.NewWriter(&sheet).WriteAll(rows))
	columns, err := visitor.ReadCSV(&diag.File{Path: "in.csv", Text: sheet.String()})
	if err != nil {
		return "", err
	}
	return p.ImportMapping("TB_daily", columns)
}

func read(t *testing.T, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	return string(data)
}

func TestExportRunsNoFormulaAndImportsAsItWas(t *testing.T) {
	for _, definition := range []string{inline, daily} {
		dir := folder(t, map[string]string{"tables/daily.yaml": definition})
		rows := exported(t, dir)
		for _, row := range rows {
			for _, cell := range row {
				if cell = strings.TrimSpace(cell); cell != "" && strings.Contains("=+-@", cell[:1]) {
					t.Errorf("%q would run", cell)
				}
			}
		}
		written, err := importRows(t, dir, rows)
		must(t, err)
		equal(t, []any{len(rows), written, read(t, dir, "tables/daily.yaml")}, []any{4, "", definition})
	}
}

func TestANullCellIsEmpty(t *testing.T) {
	dir := folder(t, map[string]string{"tables/daily.yaml": daily + `  mapping: [{name: n, label: null, function: "count(*)", note: ~}]`})
	equal(t, exported(t, dir)[1], []string{"n", "", "count(*)", ""})
}

func TestImportKeepsComments(t *testing.T) {
	dir := folder(t, map[string]string{"tables/daily.yaml": inline})
	_, err := importRows(t, dir, [][]string{
		{"Name", "Function", "Label"}, {"one", "1", "null"}, {"hits", "count(*)", "Hits: all"}, {"", "", ""}, {"kind", "max('a',\n1)"},
	})
	must(t, err)
	equal(t, read(t, dir, "tables/daily.yaml"), daily+`  mapping:
    - {name: one, label: 'null', function: '1'}
    # Counts
    - {name: hits, label: 'Hits: all', function: "count(*)"} # all of them
    - {name: kind, function: "max('a',\n1)"}
`)
}

func TestImportWritesWhereTheMappingIs(t *testing.T) {
	rows := [][]string{{"name", "label", "function", "note"}, {"n", "N", "count(*)", ""}}
	for definition, want := range map[string]string{daily: "tables/daily.yaml", daily + "  mapping: m.csv": "m.csv"} {
		dir := folder(t, map[string]string{"tables/daily.yaml": definition, "m.csv": "not a mapping"})
		written, err := importRows(t, dir, rows)
		must(t, err)
		equal(t, []any{written, exported(t, dir)}, []any{want, rows})
	}
}

func TestBadImportChangesNothing(t *testing.T) {
	dir, header := folder(t, map[string]string{"tables/daily.yaml": inline}), []string{"name", "function"}
	for want, rows := range map[string][][]string{
		"in.csv:1:1: the mapping has no header":         {{"a", "count(*)"}},
		"the mapping has no columns":                    {header},
		"in.csv:2:1: a needs a function":                {header, {"a", ""}},
		"in.csv:2:6: this ( is never closed":            {header, {"a", "sum(x"}},
		"in.csv:2:1: there is already a column user_id": {header, {"user_id", "1"}},
		"this cell has no heading":                      {header, {"a", "round(x", "2)"}},
	} {
		_, err := importRows(t, dir, rows)
		contains(t, err, want)
	}
	equal(t, read(t, dir, "tables/daily.yaml"), inline)
}

func TestOpenQuoteIsPlacedAtItsRow(t *testing.T) {
	for _, below := range []string{"", "c,count(*)\n"} {
		_, err := visitor.ReadCSV(&diag.File{Path: "in.csv", Text: "name,function\na,count(*)\nb,\"sum(x)\n" + below})
		contains(t, err, "in.csv:3:1: a quote in this row is not closed")
	}
}
