package refresh

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/accrue-data/accrue/internal/bind"
	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/project"
	rel "github.com/accrue-data/accrue/internal/relation"
	"github.com/accrue-data/accrue/internal/scratch"
	"github.com/accrue-data/accrue/internal/store"
)

// check is a key or one of a table's checks, with its columns found. One of the first three fields is set.
type check struct {
	notNull []int
	unique  []int
	failing rel.Node // the rows that fail a condition, over a scan of the table

	nullsMatch bool
	errorf     func(format string, args ...any) *diag.Error
}

// prepare readies the job for a result with the given columns.
func (j *job) prepare(ctx context.Context, columns []rel.Column) (err error) {
	j.columns = columns
	j.checks, err = j.compileChecks(ctx, j.definition, columns)
	return err
}

func (r *Runner) compileChecks(ctx context.Context, d *definition, columns []rel.Column) ([]check, error) {
	var checks []check
	var err error
	if len(d.Key) > 0 {
		key := check{nullsMatch: true, errorf: func(format string, args ...any) *diag.Error { return d.Errorf("key", format, args...) }}
		if key.unique, err = positions(columns, d.Key, key.errorf); err != nil {
			return nil, err
		}
		checks = append(checks, key)
	}
	for i, written := range d.Checks {
		c := check{errorf: written.Errorf}
		switch {
		case written.Condition != nil:
			c.failing, err = r.compileCondition(ctx, fold(d.Name)+"/check/"+strconv.Itoa(i), written, columns)
		case len(written.Unique) > 0:
			c.unique, err = positions(columns, written.Unique, c.errorf)
		default:
			c.notNull, err = positions(columns, written.NotNull, c.errorf)
		}
		if err != nil {
			return nil, err
		}
		checks = append(checks, c)
	}
	return checks, nil
}

// compileCondition gives the rows for which a condition is false. As in SQL's CHECK, NULL passes.
func (r *Runner) compileCondition(ctx context.Context, slot string, c project.Check, columns []rel.Column) (rel.Node, error) {
	const self = bind.ReservedPrefix + "rows"
	text := c.Condition.Replace(0, 0, "SELECT * FROM "+self+" WHERE NOT (")
	end := len(text.String())
	text = text.Replace(end, end, "\n)")
	query, err := r.parse(ctx, text)
	if err != nil {
		return nil, err
	}
	if len(query.Inputs) > 1 {
		return nil, c.Errorf("a check reads only the row's own columns").WithHint("to compare tables, define a table of the rows that disagree, and give it the check false")
	}
	compiled, err := r.compile(ctx, slot, text, inputs{self: &store.Relation{Name: self, Kind: store.Table, Columns: columns}})
	if err != nil {
		return nil, err
	}
	if compiled.tree == nil || rel.Contains[*rel.Aggregate](compiled.tree) || rel.Contains[*rel.Window](compiled.tree) {
		return nil, c.Errorf("a check must be a plain condition on one row")
	}
	return compiled.tree, nil
}

// enforceAll holds some new rows to every check.
func (j *job) enforceAll(pad *scratch.Pad, added, others rel.Node) error {
	for _, c := range j.checks {
		j.enforce(pad, c, added, others)
	}
	return pad.Err()
}

// enforce fails the pad if some new rows break a check. others is the stored rows that stay, or nil.
func (j *job) enforce(pad *scratch.Pad, c check, added, others rel.Node) {
	const samples = 3
	columns := rel.Columns(added)
	var failing rel.Node
	shown, what := j.columns, ""
	switch {
	case c.unique != nil:
		keys := rel.Pick(columns, c.unique)
		if !c.nullsMatch {
			added = rel.Where(added, rel.Map(keys, rel.NotNull)...)
		}
		if others != nil {
			added = rel.UnionAll(added, pad.Matching(others, keys, scratch.Keys{Rows: added, Exprs: keys}))
		}
		failing, shown = rel.Repeated(added, keys), rel.Pick(j.columns, c.unique)
		what = "repeats (" + strings.Join(rel.Names(shown), ", ") + ")"
	case c.notNull != nil:
		failing = rel.Where(added, rel.Or(rel.Map(rel.Pick(columns, c.notNull), rel.IsNull)...))
		what = "has NULL in " + strings.Join(rel.Names(rel.Pick(j.columns, c.notNull)), " or ")
	default:
		read := func(_ *store.Relation, columns []rel.Column) rel.Node { return batch{added, j.columns}.as(columns) }
		what, failing = "has rows that fail this check", over(c.failing, nil, read, j.Now)
	}
	if rows := pad.Sample(rel.First(failing, len(shown)), samples); len(rows) > 0 {
		lines := rel.Map(rows, func(row []sql.NullString) string { return "  " + describeRow(shown, row) })
		pad.Fail(c.errorf("the result of %s %s, so it was not stored", j.shownName(), what).WithHint("%s", strings.Join(slices.Insert(lines, 0, "for example:"), "\n")))
	}
}

func describeRow(columns []rel.Column, row []sql.NullString) string {
	return strings.Join(rel.Map(rel.Positions(len(columns)), func(i int) string {
		if !row[i].Valid {
			return columns[i].Name + " = NULL"
		}
		if columns[i].Type == rel.Varchar {
			return fmt.Sprintf("%s = %.80q", columns[i].Name, row[i].String)
		}
		return fmt.Sprintf("%s = %.80s", columns[i].Name, row[i].String)
	}), ", ")
}
