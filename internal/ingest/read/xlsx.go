package read

import (
	"archive/zip"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/accrue-data/accrue/internal/diag"
)

// unpackSheet makes a workbook's sheet the input's content, as CSV with a record for each row.
func (r *reader) unpackSheet(ctx context.Context, in *input) error {
	unsound := func(err error) error {
		return in.errorf(0, "cannot read it as an xlsx workbook: %v", err).WithHint("unpack a zip archive first; %s", cutOffHint)
	}
	archive, err := zip.OpenReader(in.plain)
	if err != nil {
		return unsound(err)
	}
	defer archive.Close()
	var size uint64
	for _, part := range archive.File {
		if size += part.UncompressedSize64; max(size, part.UncompressedSize64) > maxSheetBytes {
			return in.errorf(0, "unpacked, the workbook is larger than the limit of %d GB", maxSheetBytes>>30).WithHint("save the sheet as CSV")
		}
	}
	if err := r.makeTempDir(); err != nil {
		return err
	}
	b := book{in: in, mark: r.options.Decimal, styles: map[int]cellStyle{0: {}}}
	if b.File, err = excelize.OpenFile(in.plain, excelize.Options{TmpDir: r.tempDir}); err != nil {
		return unsound(err)
	}
	defer b.Close()
	if len(b.GetSheetList()) == 0 {
		return in.errorf(0, "this zip archive is not an xlsx workbook").WithHint("unpack it first")
	}
	properties, err := b.GetWorkbookProps()
	if err == nil {
		b.cells, err = newCellReader(&archive.Reader)
	}
	if err != nil {
		return unsound(err)
	}
	b.from1904 = properties.Date1904 != nil && *properties.Date1904
	chosen, err := b.choose(ctx, r.options.Sheet)
	if err != nil {
		return err
	}
	in.format, in.sheet = csvText, true
	in.plain, err = r.spool(chosen.writeCSV)
	return err
}

type book struct {
	*excelize.File
	in       *input
	cells    *cellReader
	mark     string // the decimal mark that the text will be read with
	from1904 bool
	styles   map[int]cellStyle
}

// sheet is the text of the cells that are not empty, by row. Rows and columns count from 0.
type sheet struct {
	rows  [][]entry
	width int
}

type entry struct {
	column int
	text   string
}

func (s sheet) writeCSV(w io.Writer) error {
	out, record := csv.NewWriter(w), make([]string, max(s.width, 2)) // encoding/csv would skip the empty line that one empty cell gives
	for _, row := range s.rows {
		clear(record)
		for _, e := range row {
			record[e.column] = e.text
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// cellStyle is what a number format says about a cell's meaning.
type cellStyle struct {
	date, clock bool
	zeros       int // the width that a code is padded to
}

// choose reads a sheet. Unless one is named, it passes over those of one column, such as a cover page, if a wider one follows.
func (b *book) choose(ctx context.Context, name string) (first sheet, _ error) {
	names := b.GetSheetList()
	if name != "" && !slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) }) {
		return first, b.in.errorf(0, "there is no sheet %q", name).WithHint("set `sheet` to one of: %s", strings.Join(names, ", "))
	}
	for _, candidate := range b.WorkBook.Sheets.Sheet {
		if visible, _ := b.GetSheetVisible(candidate.Name); !strings.EqualFold(candidate.Name, name) && (name != "" || !visible) {
			continue
		}
		s, err := b.read(ctx, candidate.ID)
		if err != nil || s.width > 1 {
			return s, err
		}
		if first.rows == nil {
			first = s
		}
	}
	return first, nil
}

func (b *book) read(ctx context.Context, id string) (s sheet, err error) {
	err = b.cells.eachCell(ctx, id, func(c cell) error {
		text, err := b.text(c)
		switch at := (place{line: c.y, column: c.x}); {
		case err != nil:
			return b.in.at(at, "cannot read the cell: %v", err)
		case c.y < 1 || c.y > excelize.TotalRows:
			return excelize.ErrMaxRows
		case text == "":
			return nil
		case c.x > maxColumns:
			return b.in.at(at, "the cell is past the limit of %d columns", maxColumns)
		}
		for len(s.rows) < c.y {
			s.rows = append(s.rows, nil)
		}
		s.rows[c.y-1], s.width = append(s.rows[c.y-1], entry{c.x - 1, text}), max(s.width, c.x)
		return nil
	})
	if _, placed := errors.AsType[*diag.Error](err); err != nil && !placed {
		err = b.in.unreadable(0, err)
	}
	return s, err
}

// text spells a cell's value in full, whatever its format shows of it.
func (b *book) text(c cell) (string, error) {
	raw := c.value
	if c.kind != "" && c.kind != "n" && c.kind != "b" {
		return raw, nil
	}
	number, err := strconv.ParseFloat(raw, 64)
	if err != nil {
		return raw, nil //nolint:nilerr // it is text
	}
	if c.kind == "b" {
		return strconv.FormatBool(number != 0), nil
	}
	style, err := b.styleOf(c.style)
	switch {
	case err != nil:
		return "", err
	case style.clock && !style.date && number >= 0 && number < 1:
		return time.Time{}.Add(time.Duration(number * float64(24*time.Hour))).Round(time.Second).Format(time.TimeOnly), nil
	case style.date:
		t, err := excelize.ExcelDateToTime(number, b.from1904)
		if !style.clock && number == float64(int64(number)) {
			return t.Format(time.DateOnly), err
		}
		return t.Round(time.Millisecond).Format("2006-01-02 15:04:05.999"), err
	case !strings.ContainsAny(raw, ".eE"):
		return fmt.Sprintf("%0*s", style.zeros, raw), nil
	}
	// Excel keeps 15 digits, and writes the rest of the float out too: 1.1 is 1.1000000000000001.
	number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'e', 14, 64), 64)
	text := strconv.FormatFloat(number, 'f', -1, 64)
	if len(text) > maxDigits {
		text = strconv.FormatFloat(number, 'e', -1, 64)
	}
	if b.mark == "," {
		text = strings.Replace(text, ".", ",", 1)
	}
	return text, nil
}

func (b *book) styleOf(id int) (cellStyle, error) {
	if known, ok := b.styles[id]; ok {
		return known, nil
	}
	format, err := b.GetStyle(id)
	if err != nil {
		return cellStyle{}, err
	}
	n := format.NumFmt // the built-in formats of ECMA-376, 18.8.30
	style := cellStyle{
		date:  n >= 14 && n <= 17 || n == 22 || n >= 27 && n <= 31 || n == 36 || n >= 50 && n <= 58,
		clock: n >= 18 && n <= 22 || n == 32 || n == 33 || n == 45 || n == 47,
	}
	if format.CustomNumFmt != nil {
		code := regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`).ReplaceAllString(fold(*format.CustomNumFmt), "")
		style = cellStyle{date: strings.ContainsAny(code, "yd"), clock: strings.ContainsAny(code, "hs")}
		if strings.Trim(code, "0") == "" {
			style.zeros = len(code)
		}
	}
	b.styles[id] = style
	return style, nil
}
