package read

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/dialect"
	"github.com/accrue-data/accrue/internal/engine/duckdb"
)

// ambiguity is a field whose values can all be read in two ways.
type ambiguity struct {
	field         *field
	example       string
	decisive      string // the pattern of a value that would settle it
	problem, hint string
}

func (a *ambiguity) Error() string { return a.problem }

// explain turns the failure of the last guess into an error at the first value to blame.
func (r *reader) explain(ctx context.Context, p *part, chosen readings, failure error) error {
	if doubt, ok := errors.AsType[*ambiguity](failure); ok {
		f := doubt.field
		_, fault, err := r.find(ctx, p, []*field{f}, func(_ *field, v string) string {
			return fmt.Sprintf("trim(%s) = %s", v, dialect.String(doubt.example))
		})
		if err != nil {
			return err
		}
		fault.Message += doubt.problem
		return fault.WithHint("%s", doubt.hint)
	}
	fields := slices.DeleteFunc(slices.Clone(p.fields), func(f *field) bool { return chosen[f].cast == nil })
	f, fault, err := r.find(ctx, p, fields, func(f *field, v string) string { return chosen[f].misfit(v) })
	if err != nil {
		return err
	}
	if reopened, err := r.reopen(ctx, f.column); err != nil {
		return err
	} else if reopened {
		return r.typeText(ctx, p)
	}
	fault.Message += "does not fit the type " + string(chosen[f].typ)
	if f.column.quantity {
		return fault.WithHint("correct it%s: only numbers can be added up", chosen[f].hint)
	}
	if r.target.TextFlag != "" {
		return fault.WithHint("correct it%s, or keep the column as text with %s %q", chosen[f].hint, r.target.TextFlag, f.column.name)
	}
	if f.column.pinned {
		return fault.WithHint("correct it%s, or change the column's type under `columns`", chosen[f].hint)
	}
	return fault.WithHint("correct it%s, or keep the column as text with `columns: {%s: VARCHAR}` on the source", chosen[f].hint, f.column.name)
}

// find gives the first value that meets its field's condition, and the start of an error about it.
func (r *reader) find(ctx context.Context, p *part, fields []*field, condition func(f *field, value string) string) (*field, *diag.Error, error) {
	in := p.inputs[0]
	if len(p.inputs) > 1 {
		var index int
		query := fmt.Sprintf("SELECT file_index::INTEGER FROM %s WHERE i > 0 LIMIT 1", pick(p.scan(p.inputs), fields, condition))
		if err := p.retry(ctx, func() error { return r.db.QueryRowContext(ctx, query).Scan(&index) }); err != nil {
			return nil, nil, err
		}
		in = p.inputs[index]
	}
	var row int64
	var index int
	var value string
	err := p.retry(ctx, func() error {
		return r.db.QueryRowContext(ctx, fmt.Sprintf(
			"SELECT n, i, vs[i] FROM (SELECT row_number() OVER () - 1 AS n, * FROM %s) WHERE i > 0 LIMIT 1",
			pick(p.scan([]*input{in}), fields, condition))).Scan(&row, &index, &value)
	})
	if err != nil {
		return nil, nil, fmt.Errorf("%s changed while it was read: %w", in.Name, err)
	}
	f := fields[index-1]
	fault := in.at(p.locate(in, row, f), "column %q: %.60q ", f.name, value)
	if fault.Line == 0 {
		fault.Message = "row " + strconv.FormatInt(row+1, 10) + ", " + fault.Message
	}
	return f, fault, nil
}

func (in *input) at(where place, format string, args ...any) *diag.Error {
	fault := in.errorf(where.line, format, args...)
	fault.Column, fault.Source = where.column, where.text
	return fault
}

func missingColumn(p *part, c *column, names []string) error {
	what := "column"
	if c.key {
		what = "key column"
	}
	hint := diag.DidYouMean(c.name, names)
	if hint == "" {
		hint = fmt.Sprintf("its columns are: %.200s", strings.Join(names, ", "))
	}
	return p.inputs[0].errorf(p.headerLine, "the %s %q is missing", what, c.name).WithHint("%s", hint)
}

// blame reports DuckDB's refusal at the file that it names, without the paths of scratch files.
func blame(inputs []*input, what string, refusal error) *diag.Error {
	in, message := inputs[0], refusal.Error()
	for _, other := range inputs {
		if strings.Contains(message, other.path) {
			in = other
		}
	}
	message, _, _ = strings.Cut(strings.ReplaceAll(message, in.path, in.Name), "\n")
	return in.errorf(0, "cannot read it as %s: %s", what, regexp.MustCompile(`^[\w ]+ Error: `).ReplaceAllString(message, ""))
}

// firstRow runs a query that gives one row.
func (r *reader) firstRow(ctx context.Context, query string) ([]string, error) {
	rows, err := duckdb.Strings(ctx, r.db, query)
	if err != nil {
		return nil, err
	}
	row := make([]string, len(rows[0]))
	for i, cell := range rows[0] {
		row[i] = cell.String
	}
	return row, nil
}
