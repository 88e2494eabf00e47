package visitor

import (
	"encoding/json"
	"strings"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/lang/sqltext"
	"github.com/accrue-data/accrue/internal/lang/yamldoc"
)

// Column is an entry of a mapping. No field is nil.
type Column struct {
	Name     *diag.Text `yaml:"name"`
	Label    *diag.Text `yaml:"label"`
	Function *diag.Text `yaml:"function"`
	Note     *diag.Text `yaml:"note"`
}

// newColumn makes a column from the cell under each heading.
func newColumn(cell func(heading string) *diag.Text) (Column, error) {
	c := Column{cell("name"), cell("label"), cell("function"), cell("note")}
	switch {
	case strings.TrimSpace(c.Name.String()) == "":
		return c, c.Name.Errorf(0, "the column needs a name")
	case strings.TrimSpace(c.Function.String()) == "":
		return c, c.Name.Errorf(0, "%s needs a function", c.Name).WithHint(`give a SQL expression, such as "count(*)"`)
	}
	return c, nil
}

// MappingFile is the path of the CSV file that holds the mapping, or nil if the definition does.
func (d *Definition) MappingFile() (*diag.Text, error) {
	n := d.node.Get("mapping")
	if n.IsEmpty() || n.IsList() || n.IsMap() {
		return nil, nil
	}
	return n.Text()
}

// Mapping gives the table's mapping, or the default one. With verbatim set, ${VARIABLES} stay as
// written, so that an export neither shows their values nor brings them back into the definition.
func (d *Definition) Mapping(read ReadFile, verbatim bool) ([]Column, error) {
	path, err := d.MappingFile()
	if err != nil {
		return nil, err
	}
	if path != nil {
		file, err := read(path)
		if err != nil {
			return nil, err
		}
		return ReadCSV(file)
	}
	var mapping []Column
	for _, item := range d.node.Get("mapping").Items() {
		if err := item.Decode(new(Column)); err != nil && !verbatim {
			return nil, err
		}
		c, err := newColumn(func(heading string) *diag.Text {
			if text, err := item.Get(heading).Text(); err == nil && !verbatim {
				return text
			}
			return item.Get(heading).Verbatim()
		})
		if err != nil {
			return nil, err
		}
		mapping = append(mapping, c)
	}
	if len(mapping) == 0 {
		return d.defaultMapping(), nil
	}
	return mapping, nil
}

func (d *Definition) defaultMapping() []Column {
	text := func(s string) *diag.Text { return sqltext.At(d.time, s) }
	return []Column{
		{text("events"), text("Events"), text("count(*)"), text("")},
		{text("first_seen"), text("First seen"), sqltext.Fill("min(?)", d.time), text("")},
		{text("last_seen"), text("Last seen"), sqltext.Fill("max(?)", d.time), text("")},
	}
}

// Rewrite gives the definition's file with another mapping in it, and its comments kept.
func (d *Definition) Rewrite(mapping []Column) ([]byte, error) {
	patch, err := json.Marshal(map[string]any{d.node.Name(): map[string]any{"mapping": Plain(mapping)}})
	if err != nil {
		return nil, err
	}
	text, err := yamldoc.Patch(d.node.File().Text, patch)
	return []byte(text), err
}

// MappedColumn is a Column as plain text.
type MappedColumn struct {
	Name     string `json:"name"`
	Label    string `json:"label,omitempty"`
	Function string `json:"function"`
	Note     string `json:"note,omitempty"`
}

// Plain gives a mapping as plain text.
func Plain(mapping []Column) []MappedColumn {
	plain := make([]MappedColumn, len(mapping))
	for i, c := range mapping {
		plain[i] = MappedColumn{c.Name.String(), c.Label.String(), c.Function.String(), c.Note.String()}
	}
	return plain
}
