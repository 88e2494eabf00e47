package read

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"
)

// cellReader streams the cells of a workbook's sheets, as ECMA-376, 18.3.1 lays them out. Excelize's own
// stream leaves out their types and styles, and its other way takes twenty times a sheet's size in memory.
type cellReader struct {
	archive *zip.Reader
	parts   map[string]string // the path of each sheet, by the id of its relationship
	shared  []string
}

// cell is one that holds something. Its column x and its row y count from 1.
type cell struct {
	x, y, style int
	kind        string // "" or "n" for a number, "b" for a boolean
	value       string
}

func newCellReader(archive *zip.Reader) (*cellReader, error) {
	r := &cellReader{archive: archive, parts: map[string]string{}}
	var book, shared string
	err := r.eachRelationship("", func(_, kind, part string) {
		if kind == "officeDocument" {
			book = part
		}
	})
	if err == nil {
		err = r.eachRelationship(book, func(id, kind, part string) {
			if r.parts[id] = part; kind == "sharedStrings" {
				shared = part
			}
		})
	}
	if err != nil || shared == "" {
		return r, err
	}
	return r, r.eachElement(shared, func(d *xml.Decoder, e xml.StartElement) error {
		if e.Name.Local != "si" {
			return nil
		}
		text, err := textOf(d, e)
		r.shared = append(r.shared, text)
		return err
	})
}

// eachRelationship visits the parts that a part refers to, or that the whole archive does.
func (r *cellReader) eachRelationship(from string, visit func(id, kind, part string)) error {
	dir, name := path.Split(from)
	return r.eachElement(dir+"_rels/"+name+".rels", func(_ *xml.Decoder, e xml.StartElement) error {
		target, absolute := strings.CutPrefix(attribute(e, "Target"), "/")
		if !absolute {
			target = path.Join(dir, target)
		}
		visit(attribute(e, "Id"), path.Base(attribute(e, "Type")), target)
		return nil
	})
}

// eachCell visits the cells of a sheet. A row or a cell that states no position follows the one before it.
func (r *cellReader) eachCell(ctx context.Context, id string, visit func(cell) error) error {
	var c cell
	return r.eachElement(r.parts[id], func(d *xml.Decoder, e xml.StartElement) (err error) {
		if e.Name.Local == "row" {
			c.x, c.y = 0, c.y+1
			if y, err := strconv.Atoi(attribute(e, "r")); err == nil {
				c.y = y
			}
			return ctx.Err()
		} else if e.Name.Local != "c" {
			return nil
		}
		if c.x++; attribute(e, "r") != "" {
			if c.x, c.y, err = excelize.CellNameToCoordinates(attribute(e, "r")); err != nil {
				return err
			}
		}
		if c.value, err = textOf(d, e); err != nil || c.value == "" {
			return err
		}
		if c.kind, c.style = attribute(e, "t"), 0; attribute(e, "s") != "" {
			c.style, _ = strconv.Atoi(attribute(e, "s"))
		}
		if c.kind == "s" {
			i, err := strconv.Atoi(strings.TrimSpace(c.value))
			if err != nil || i < 0 || i >= len(r.shared) {
				return errors.New("a cell refers to a text that the workbook lacks")
			}
			c.value = r.shared[i]
		}
		return visit(c)
	})
}

// eachElement visits the elements of a part, except those within one that visit has read to its end.
func (r *cellReader) eachElement(part string, visit func(*xml.Decoder, xml.StartElement) error) error {
	i := slices.IndexFunc(r.archive.File, func(f *zip.File) bool { return strings.EqualFold(strings.ReplaceAll(f.Name, `\`, "/"), part) })
	if i < 0 {
		return errors.New("the workbook lacks its part " + part)
	}
	content, err := r.archive.File[i].Open()
	if err != nil {
		return err
	}
	defer content.Close()
	for d := xml.NewDecoder(content); err == nil; {
		var token xml.Token
		token, err = d.Token()
		if e, ok := token.(xml.StartElement); ok {
			err = visit(d, e)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// textOf reads a cell or a shared text to its end. It leaves out formulas and guides to pronunciation.
func textOf(d *xml.Decoder, start xml.StartElement) (string, error) {
	var all strings.Builder
	for wanted := false; ; {
		token, err := d.Token()
		switch t := token.(type) {
		case xml.StartElement:
			if wanted = t.Name.Local == "v" || t.Name.Local == "t"; t.Name.Local == "rPh" {
				err = d.Skip()
			}
		case xml.CharData:
			if wanted {
				all.Write(t)
			}
		case xml.EndElement:
			if wanted = false; t.Name == start.Name {
				return unescape(all.String()), nil
			}
		}
		if err != nil {
			return "", err
		}
	}
}

// escapes stand for what XML cannot hold, as _x000D_ does for a carriage return.
var escapes = regexp.MustCompile(`(_x[[:xdigit:]]{4}_)+`)

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapes.ReplaceAllStringFunc(text, func(run string) string {
		var units []uint16
		for digits := range strings.FieldsFuncSeq(run, func(r rune) bool { return r == '_' || r == 'x' }) {
			unit, _ := strconv.ParseUint(digits, 16, 16)
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}
