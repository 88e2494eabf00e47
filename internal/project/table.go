package project

import (
	"strings"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/lang"
	"github.com/accrue-data/accrue/internal/lang/yamldoc"
)

// Table is a definition, compiled to one SELECT in DuckDB's dialect with no final semicolon.
type Table struct {
	Name string
	Settings
	File  *diag.File
	Query *diag.Text
	// Err is set for a bad definition. Only Name and File can then be relied on.
	Err error

	// UsesScope says that the template reads $scope, and so has a form for Increment to render.
	UsesScope bool
	// Increment renders it for a change in the input called originName. ref($origin) becomes the name origin, quoted.
	Increment func(originName, origin string) (*diag.Text, error)
	// Later, if set, takes the place of Query on every run but the first and a full one.
	Later *diag.Text
	// Numbered, if set, gives the rows of Query in fewer stages. It needs inputs that are sources, and
	// is the only text that may name their column relation.Arrival.
	Numbered *diag.Text
	// Frozen says that only the first run and a full one compute the table.
	Frozen bool
	// Triggers, if any, are the only inputs whose changes start a refresh.
	Triggers []string
	View     *View
	Probes   []lang.Probe

	header yamldoc.Node
	places map[string]int // the offsets of settings that the language itself states; "" is the definition
}

// View shows a table under another name, with a label for each column.
type View struct {
	Name    string
	Columns []string
	Labels  []string
}

// Errorf reports a fault at a setting or, if the file leaves it out, at the top of the definition.
func (t *Table) Errorf(setting, format string, args ...any) *diag.Error {
	if offset, ok := t.places[setting]; ok {
		return t.File.Errorf(offset, format, args...)
	}
	if node := t.header.Get(setting); node.IsWritten() {
		return node.Errorf(format, args...)
	}
	return t.File.Errorf(t.places[""], format, args...)
}

// OnChange reports whether the table runs whenever an input changes. That is the default,
// except for a table that would append the same rows again.
func (t *Table) OnChange() bool {
	if t.Schedule == "" {
		return t.Mode != ModeAppend || t.UsesScope
	}
	return strings.EqualFold(strings.Join(strings.Fields(t.Schedule), " "), "on change")
}
