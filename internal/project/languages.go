package project

import (
	"cmp"
	"slices"
	"strings"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/lang/dataset"
	"github.com/accrue-data/accrue/internal/lang/mapping"
	"github.com/accrue-data/accrue/internal/lang/sqltext"
	"github.com/accrue-data/accrue/internal/lang/template"
	"github.com/accrue-data/accrue/internal/lang/yamldoc"
)

func compileSQL(t *Table, macros *template.Library) error {
	body, err := t.readHeader()
	if err != nil {
		return err
	}
	render := func(context template.Context) (template.Output, error) {
		out, err := macros.Render(t.File, body, context)
		if err != nil {
			return out, err
		}
		if out.SQL = sqltext.Trim(out.SQL); out.SQL.Len() == 0 {
			return out, t.File.Errorf(body, "there is no query").WithHint("write one SELECT")
		}
		return out, nil
	}
	t.Increment = func(originName, origin string) (*diag.Text, error) {
		out, err := render(template.Context{This: t.Name, OriginName: originName, Origin: origin})
		return out.SQL, err
	}
	out, err := render(template.Context{This: t.Name})
	t.Query, t.UsesScope = out.SQL, out.UsesScope
	return err
}

// datasets holds the parsed datasets of all scripts. They are compiled last, because one that
// reads another must know whether that is AGGREGATIONONLY.
type datasets map[*Table]*dataset.Dataset

// parse gives a table for each dataset in the file of t, or t itself if none can be named.
func (all datasets) parse(t *Table) []*Table {
	if t.Err != nil {
		return []*Table{t}
	}
	body, headerErr := t.readHeader()
	if name := t.header.Get("name"); name.IsWritten() {
		headerErr = name.NameErrorf("a dataset is named by its DEFINE").WithHint("remove this setting")
	}
	defined, err := dataset.Parse(t.File, body)
	if t.Err = cmp.Or(headerErr, err); err != nil {
		return []*Table{t}
	}
	tables := make([]*Table, len(defined))
	for i, d := range defined {
		own := *t
		own.Name, own.places = cmp.Or(d.Name, t.Name), map[string]int{"": d.Offset}
		tables[i], all[&own] = &own, d
	}
	return tables
}

func (all datasets) compile() {
	oneRow := map[string]bool{}
	for _, d := range all {
		if d.OneRow {
			oneRow[strings.ToLower(d.Name)] = true
		}
	}
	for t, d := range all {
		t.attempt(func() error {
			c, err := d.Compile(func(name string) bool { return oneRow[strings.ToLower(name)] })
			t.Query, t.Later, t.Frozen, t.Triggers = c.Query, c.Later, c.Frozen, c.Triggers
			if c.Key != nil {
				t.Key, t.places["key"] = c.Key, c.KeyOffset
			}
			return err
		})
	}
}

// writtenYAML is the top level of a .yaml definition.
type writtenYAML struct {
	tableHeader
	Aggregate yamldoc.Node `yaml:"aggregate"`
	Visitor   yamldoc.Node `yaml:"visitor"`
}

func (p *Project) compileYAML(t *Table) (err error) {
	t.header, err = yamldoc.Parse(t.File, 0, len(t.File.Text))
	var h writtenYAML
	if err == nil {
		err = t.configure(&h.tableHeader, &h)
	}
	// The name must be right even if the YAML is bad, or the table's rows would seem orphaned.
	if t.header.Get("visitor").IsWritten() || err != nil && slices.ContainsFunc(strings.Split(t.File.Text, "\n"), opensVisitor) {
		base := strings.TrimPrefix(t.Name, visitorPrefix)
		t.Name, t.View = visitorPrefix+base, &View{Name: viewPrefix + base}
	}
	switch {
	case err != nil:
		return err
	case h.Aggregate.IsWritten() == h.Visitor.IsWritten():
		return t.Errorf("visitor", "a YAML definition holds exactly one of aggregate: and visitor:").WithHint("SQL goes in a .sql file")
	case h.Visitor.IsWritten():
		return p.compileVisitor(t)
	default:
		return compileMapping(t, h.Aggregate)
	}
}

func opensVisitor(line string) bool { return strings.HasPrefix(line, "visitor:") }

// writtenAggregate is the value of `aggregate:`.
type writtenAggregate struct {
	yamldoc.Place
	mapping.Options
	From *diag.Text `yaml:"from"`
}

func compileMapping(t *Table, n yamldoc.Node) error {
	var written writtenAggregate
	if err := n.Decode(&written); err != nil {
		return err
	}
	if written.From == nil {
		return written.Errorf("from", "an aggregate needs from").WithHint("name the source or table to aggregate")
	}
	if len(written.Mapping) == 0 {
		return written.Errorf("mapping", "an aggregate needs mapping").WithHint("list its columns, as in mapping: $Rows:=count()")
	}
	m, err := mapping.Parse(written.Options)
	if err != nil {
		return err
	}
	input := mapping.Input{From: sqltext.Name(written.From)}
	t.Query, t.Probes, t.Numbered = m.SQL(input), m.Probes(input), m.Numbered(input.From)
	return nil
}
