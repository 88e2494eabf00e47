package refresh

import (
	"context"
	"slices"
	"strings"

	"github.com/accrue-data/accrue/internal/bind"
	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/project"
	rel "github.com/accrue-data/accrue/internal/relation"
	"github.com/accrue-data/accrue/internal/store"
)

// stamp is a column that a source with a key offers to the queries that name it.
type stamp struct {
	name   string
	stored rel.Column
}

var stamps = []stamp{{"__masterid__", rel.KeyText}, {"__created_at__", store.Created}, {"__modified_at__", store.Modified}}

// readsAges reports whether a table depends on when each row of its inputs came.
func (d *definition) readsAges() bool {
	return d.Mode == project.ModeAppend && d.UsesScope || namesAge(d.Query) || d.Later != nil && namesAge(d.Later)
}

func namesAge(text *diag.Text) bool {
	sql := fold(text.String())
	return slices.ContainsFunc(stamps, func(s stamp) bool { return s.stored != rel.KeyText && strings.Contains(sql, s.name) })
}

// NeedsAges reports whether any table depends on when each row of a source came.
func (r *Runner) NeedsAges(ctx context.Context, source string) bool {
	for _, d := range r.tables {
		if d.Err == nil && d.readsAges() && hasName(r.inputsOf(ctx, d), source) {
			return true
		}
	}
	return false
}

// offer gives the columns of an input that a text can name: as the text knows them, and as the store does.
func offer(input *store.Relation, text *diag.Text) (named, stored []rel.Column) {
	named, stored = slices.Clone(input.Columns), slices.Clone(input.Columns)
	if input.Kind != store.Source || len(input.Key) == 0 {
		return named, stored
	}
	sql := fold(text.String())
	for _, s := range stamps {
		if strings.Contains(sql, s.name) && rel.IndexOf(input.Columns, s.name) < 0 {
			named, stored = append(named, rel.Column{Name: s.name, Type: s.stored.Type}), append(stored, s.stored)
		}
	}
	return named, stored
}

// hideStamps keeps the stamps that a query is offered out of its stars.
func (r *Runner) hideStamps(ctx context.Context, query *bind.Query, in inputs) (*bind.Query, error) {
	hidden := func(name string) []string {
		named, _ := offer(in[fold(name)], query.Text)
		return rel.Names(named[len(in[fold(name)].Columns):])
	}
	if !slices.ContainsFunc(query.Names(), func(name string) bool { return len(hidden(name)) > 0 }) {
		return query, nil
	}
	text, err := hide(query, hidden)
	if err != nil {
		return nil, err
	}
	return bind.Parse(ctx, r.db, text)
}

// scanOf is an input as a leaf of a text's tree.
func scanOf(input *store.Relation, text *diag.Text) *rel.Scan {
	scan := input.Scan()
	_, stored := offer(input, text)
	scan.Columns = append(stored, scan.Columns[len(input.Columns):]...)
	return scan
}
