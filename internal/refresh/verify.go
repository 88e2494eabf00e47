package refresh

import (
	"context"
	"database/sql"
	"slices"
	"strconv"

	"github.com/accrue-data/accrue/internal/project"
	rel "github.com/accrue-data/accrue/internal/relation"
	"github.com/accrue-data/accrue/internal/scratch"
	"github.com/accrue-data/accrue/internal/store"
)

// Verdict says whether a table equals its query.
type Verdict struct {
	Name    string
	Skipped string // why it was not compared
	Columns []string

	// Missing rows are in the query's result and not in the table, and Extra rows the reverse.
	// The lists hold the first few.
	Missing, Extra         [][]*string
	MissingRows, ExtraRows int64
	Err                    error
}

// Verify recomputes tables from their inputs as they last read them, and compares. With no names it takes all.
func (r *Runner) Verify(ctx context.Context, names []string) ([]Verdict, error) {
	if len(names) == 0 {
		names = r.walk(ctx).all().tables
	}
	var verdicts []Verdict
	for _, name := range names {
		d, err := r.find(name)
		if err != nil {
			return nil, err
		}
		verdict := Verdict{Name: d.Name}
		verdict.Err = r.verify(ctx, d, &verdict)
		verdicts = append(verdicts, verdict)
	}
	return verdicts, ctx.Err()
}

func (r *Runner) verify(ctx context.Context, d *definition, verdict *Verdict) error {
	o, err := r.outline(ctx, d)
	if err != nil {
		return err
	}
	pin, in := r.store.Pin(), inputs{}
	defer pin.Release()
	table := pin.Get(d.Name)
	for _, name := range o.inputs {
		in[fold(name)] = r.lookup(pin.Get, name)
	}
	if verdict.Skipped = r.incomparable(d, o, table, in); verdict.Skipped != "" {
		return nil
	}
	c, err := r.compileTable(ctx, d, d.form(table.Recipe.Later), in)
	if err != nil {
		return err
	}
	if verdict.Skipped = unrepeatable(c, table); verdict.Skipped != "" {
		return nil
	}
	pad := r.pad(ctx)
	defer pad.Close()
	stored := r.store.Rows(table, table.Columns)
	asRead := func(input *store.Relation, columns []rel.Column) rel.Node {
		return r.store.RowsAt(input, table.Cursors[fold(input.Name)], columns)
	}
	verdict.Columns = rel.Names(table.Columns)
	// The user's own text is the judge, since it owes nothing to the planner.
	err = r.evaluate(ctx, c.text, in, asRead, table.Recipe.Now, func(rows rel.Node, _ []rel.Column) error {
		return verdict.compare(pad, rows, stored)
	})
	if err != nil || verdict.MissingRows+verdict.ExtraRows == 0 || c.tree == nil || !breaksTies(c.tree) {
		return err
	}
	// But it breaks ties as it likes. The tree breaks them as the table did.
	return verdict.compare(pad, over(c.tree, in, asRead, table.Recipe.Now), stored)
}

func (r *Runner) incomparable(d *definition, o *outline, table *store.Relation, in inputs) string {
	switch {
	case d.Mode != project.ModeReplace:
		return "a table in " + string(d.Mode) + " mode holds history that its query does not give"
	case table == nil:
		return "it has not been built"
	case table.Recipe.Definition != o.fingerprint:
		return r.redefined(table) + " since it was built; run it first"
	}
	for name, input := range in {
		if input == nil || !input.Tracks(table.Cursors[name]) {
			return "the rows of " + name + " that it was built from are gone; run it first"
		}
	}
	return ""
}

func unrepeatable(c *compiled, table *store.Relation) string {
	switch {
	case c.columns != nil && !slices.Equal(c.columns, table.Columns):
		return "the columns of an input changed since it was built; run it first"
	case c.random:
		return c.why
	}
	return ""
}

func breaksTies(tree rel.Node) bool {
	return rel.Contains[*rel.Limit](tree) || rel.Contains[*rel.Window](tree) ||
		slices.ContainsFunc(rel.Collect[*rel.Aggregate](tree), func(n *rel.Aggregate) bool {
			return slices.ContainsFunc(n.Aggs, func(a rel.Agg) bool { return len(a.Order) > 0 })
		})
}

// compare finds the rows that differ. Those that differ only in the last digits of floats
// do not count, since a float total depends on the order in which it was added up.
func (v *Verdict) compare(pad *scratch.Pad, want, got rel.Node) error {
	columns := rel.Columns(got)
	differing := pad.Hold(rel.Tally(rel.UnionAll(rel.Extend(want, rel.True), rel.Extend(got, rel.False)), columns))

	var exact, floats []*rel.Expr
	for _, column := range columns {
		if column.Type.IsFloat() {
			floats = append(floats, column)
		} else {
			exact = append(exact, column)
		}
	}
	// Rows that agree in all else are paired off in the order of their floats.
	numbered := func(rows rel.Node) rel.Node { return pad.Hold(rel.Numbering(rows, exact, rel.Ascending(floats))) }
	missing, extra := rel.Unmatched(differing, len(columns))
	missing, extra = numbered(missing), numbered(extra)
	exact = append(exact, rel.Last(missing))
	on := rel.And(rel.AllSame(exact, rel.Shift(exact, rel.Width(missing))),
		rel.And(rel.Map(floats, func(f *rel.Expr) *rel.Expr { return nearlyEqual(f, f.Shift(rel.Width(missing))) })...))
	v.Missing, v.MissingRows = sample(pad, rel.First(rel.NewJoin(rel.Anti, missing, extra, on), len(columns)))
	v.Extra, v.ExtraRows = sample(pad, rel.First(rel.NewJoin(rel.Anti, extra, missing, on), len(columns)))
	return pad.Err()
}

func nearlyEqual(a, b *rel.Expr) *rel.Expr {
	tolerance := 1e-9
	if a.Type == rel.Float {
		tolerance = 1e-5
	}
	abs := func(e *rel.Expr) *rel.Expr { return rel.Call("abs", rel.Double, e) }
	a, b = rel.Cast(a, rel.Double), rel.Cast(b, rel.Double)
	size := rel.Call("greatest", rel.Double, rel.Call("least", rel.Double, abs(a), abs(b)), rel.Const(rel.Double, "0.001"))
	gap := abs(rel.Arithmetic(a, "-", b))
	allowed := rel.Arithmetic(size, "*", rel.Const(rel.Double, strconv.FormatFloat(tolerance, 'g', -1, 64)))
	return rel.Or(rel.Compare(a, rel.Same, b), rel.And(rel.Call("isfinite", rel.Boolean, gap), rel.Compare(gap, "<=", allowed)))
}

func sample(pad *scratch.Pad, rows rel.Node) ([][]*string, int64) {
	const shown = 10
	rows = pad.Hold(rows)
	first := rel.Rebuild(&rel.Limit{Order: rel.Ascending(rel.Columns(rows)), Count: shown}, rows)
	return rel.Map(pad.Rows(first), func(row []sql.NullString) []*string {
		return rel.Map(row, func(value sql.NullString) *string {
			if !value.Valid {
				return nil
			}
			return &value.String
		})
	}), scratch.Size(rows)
}
