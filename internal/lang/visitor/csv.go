package visitor

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/lang/sqltext"
)

var headings = []string{"name", "label", "function", "note"}

// formula matches a cell that a spreadsheet would run, and one that would pass for such a cell
// once guarded. Writing puts an apostrophe before it, and reading takes one off.
var formula = regexp.MustCompile(`^['\s]*[-=+@\t\r]`)

// CSV writes a mapping for a spreadsheet.
func CSV(mapping []Column) []byte {
	rows := [][]string{headings}
	for _, c := range Plain(mapping) {
		cells := []string{c.Name, c.Label, c.Function, c.Note}
		for i, cell := range cells {
			if formula.MatchString(cell) {
				cells[i] = "'" + cell
			}
		}
		rows = append(rows, cells)
	}
	var b bytes.Buffer
	_ = csv.NewWriter(&b).WriteAll(rows)     // writing to memory cannot fail
	if utf8.RuneCount(b.Bytes()) < b.Len() { // Excel reads UTF-8 only after this mark
		return append([]byte("\uFEFF"), b.Bytes()...)
	}
	return b.Bytes()
}

// ReadCSV reads a mapping from a CSV file. Its header may follow a title, list the columns in any
// order, and be split by the semicolons or tabs that some spreadsheets write.
func ReadCSV(f *diag.File) ([]Column, error) {
	for _, comma := range ",;\t" {
		s := newSheet(f, comma)
		for {
			row, err := s.next()
			if err != nil {
				break
			}
			header := make([]string, len(row))
			for i, cell := range row {
				header[i] = strings.ToLower(strings.TrimSpace(cell.String()))
			}
			if slices.Contains(header, "name") && slices.Contains(header, "function") {
				return s.columns(header, row)
			}
		}
	}
	return nil, f.Errorf(0, "the mapping has no header").WithHint("start it with the line %s", strings.Join(headings, ","))
}

type sheet struct {
	file   *diag.File
	lines  []int // the offset of each
	reader *csv.Reader
}

func newSheet(f *diag.File, comma rune) *sheet {
	s := &sheet{file: f, lines: []int{0}, reader: csv.NewReader(strings.NewReader(f.Text))}
	s.reader.Comma, s.reader.FieldsPerRecord, s.reader.TrimLeadingSpace = comma, -1, comma != '\t'
	for line := range strings.Lines(f.Text) {
		s.lines = append(s.lines, s.lines[len(s.lines)-1]+len(line))
	}
	return s
}

func (s *sheet) offset(line, column int) int { return min(s.lines[line-1]+column-1, len(s.file.Text)) }

func (s *sheet) next() ([]*diag.Text, error) {
	record, err := s.reader.Read()
	if fault, ok := errors.AsType[*csv.ParseError](err); ok {
		at := s.offset(fault.Line, fault.Column)
		if fault.Line > fault.StartLine || at == len(s.file.Text) { // an open quote runs on to the end of the file
			at = s.offset(fault.StartLine, 1)
		}
		return nil, s.file.Errorf(at, "a quote in this row is not closed, or is out of place").
			WithHint(`put the whole cell in double quotes, and write each " in it twice`)
	}
	row := make([]*diag.Text, len(record))
	for i, cell := range record {
		row[i] = diag.Unescaped(s.file, s.offset(s.reader.FieldPos(i)), cell)
	}
	return row, err
}

func (s *sheet) columns(header []string, headerCells []*diag.Text) (mapping []Column, _ error) {
	for i, heading := range header {
		if heading != "" && (!slices.Contains(headings, heading) || slices.Index(header, heading) < i) {
			return nil, headerCells[i].Errorf(0, "unexpected column %q", heading).WithHint("a mapping has each of these once: %s", strings.Join(headings, ", "))
		}
	}
	for {
		row, err := s.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		blank := true
		for i, cell := range row {
			if strings.TrimSpace(cell.String()) == "" {
				continue
			}
			if blank = false; i >= len(header) || header[i] == "" {
				return nil, cell.Errorf(0, "this cell has no heading").WithHint("put a cell that holds a comma in double quotes")
			}
		}
		if blank {
			continue
		}
		c, err := newColumn(func(heading string) *diag.Text {
			if i := slices.Index(header, heading); i >= 0 && i < len(row) {
				return unguard(heading, row[i])
			}
			return sqltext.At(row[0], "")
		})
		if err != nil {
			return nil, err
		}
		mapping = append(mapping, c)
	}
	if len(mapping) == 0 {
		return nil, headerCells[0].Errorf(0, "the mapping has no columns").WithHint("add a row for each")
	}
	return mapping, nil
}

func unguard(heading string, cell *diag.Text) *diag.Text {
	text := cell.String()
	if heading == "name" {
		return sqltext.At(cell, strings.TrimSpace(text))
	}
	if !strings.HasPrefix(text, "'") || !formula.MatchString(text[1:]) {
		return cell
	}
	if _, err := sqltext.Read(cell); heading == "function" && err == nil {
		return cell // the apostrophe opens a literal, as in '-' || page
	}
	return cell.Slice(1, len(text))
}
