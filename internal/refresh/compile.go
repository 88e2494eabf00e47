package refresh

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/accrue-data/accrue/internal/bind"
	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/engine/duckdb"
	"github.com/accrue-data/accrue/internal/lang"
	"github.com/accrue-data/accrue/internal/normalize"
	rel "github.com/accrue-data/accrue/internal/relation"
	"github.com/accrue-data/accrue/internal/store"
)

// inputs is the relations that a query reads, by folded name.
type inputs map[string]*store.Relation

// compiled is a query, bound to its inputs.
type compiled struct {
	text    *diag.Text
	names   []string     // of the inputs that it reads
	columns []rel.Column // nil if they depend on the rows
	tree    rel.Node     // normalized; nil if the query can only be run as it was written
	why     string       // there is no tree
	random  bool         // no two runs of it need agree
}

// compile binds a query. The binding is kept between runs in a slot, which is any name for the query's role.
func (r *Runner) compile(ctx context.Context, slot string, text *diag.Text, in inputs) (*compiled, error) {
	columns := func(name string) []rel.Column {
		named, _ := offer(in[fold(name)], text)
		return named
	}
	var kept struct {
		Key   string
		Names []string
		Bound *bind.Bound
	}
	names := slices.Sorted(maps.Keys(in))
	key := digest(text.String(), names, rel.Map(names, columns), rel.Map(names, r.timeColumn), r.project.Timezone, duckdb.Version)
	path := filepath.Join(r.project.Dir, ".accrue", "cache", digest(slot))
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &kept) != nil || kept.Key != key {
		query, err := r.parse(ctx, text)
		if err == nil {
			query, err = r.hideStamps(ctx, query, in)
		}
		if err != nil {
			return nil, err
		}
		kept.Names = query.Names()
		if kept.Bound, err = query.Bind(ctx, r.db, rel.Map(kept.Names, columns)); err != nil {
			return nil, err
		}
		// Without the file, the next run only binds again.
		kept.Key = key
		if data, err := json.Marshal(kept); err == nil && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
			_ = os.WriteFile(path, data, 0o600)
		}
	}
	c := &compiled{text: text, names: kept.Names, columns: kept.Bound.Columns}
	tree, err := kept.Bound.Tree(func(name string) *rel.Scan { return scanOf(in[fold(name)], text) })
	if err == nil {
		err = guarded(func() (err error) { c.tree, err = normalize.Tree(tree); return err })
	}
	if err != nil {
		unsupported, ok := errors.AsType[*bind.Unsupported](err)
		c.tree, c.why, c.random = nil, err.Error(), ok && unsupported.Random
	}
	return c, r.checkRemote(ctx, c)
}

// guarded turns a fault of the planner into an error. Its table is then computed from the query as written.
func guarded(plan func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the planner failed (%v)", cause)
		}
	}()
	return plan()
}

// compileTable also holds the query's columns to the rules for a table.
func (r *Runner) compileTable(ctx context.Context, d *definition, text *diag.Text, in inputs) (*compiled, error) {
	slot := fold(d.Name)
	if text == d.Later {
		slot += "/later"
	}
	planned := text
	if text == d.Query && d.Numbered != nil {
		if shown := numbered(in); shown != nil {
			planned, in = d.Numbered, shown
		}
	}
	c, err := r.compile(ctx, slot, planned, in)
	if err != nil {
		return c, err
	}
	if c.text = text; d.owner != "" {
		return c, nil
	}
	return c, validColumns(d, c.columns)
}

// numbered gives inputs with their rows' arrival as a further column. It is nil unless all have that.
func numbered(in inputs) inputs {
	shown := inputs{}
	for name, input := range in {
		if input == nil || !input.HasArrival() {
			return nil
		}
		shown[name] = new(*input)
		shown[name].Columns = slices.Concat(input.Columns, []rel.Column{rel.Arrival})
	}
	return shown
}

func validColumns(d *definition, columns []rel.Column) error {
	for i, column := range columns {
		if !lang.ValidName(column.Name) {
			return columnErrorf(d, column.Name, "column %d is named %q, which a table cannot store", i+1, column.Name).
				WithHint("name it with AS: %s", lang.NameRule)
		}
		if rel.IndexOf(columns, column.Name) < i {
			return columnErrorf(d, column.Name, "two columns are named %s", column.Name).WithHint("rename one with AS")
		}
	}
	return nil
}

// columnErrorf reports a fault at the first place where the query spells out the start of a column's name.
func columnErrorf(d *definition, column, format string, args ...any) *diag.Error {
	text := fold(d.Query.String())
	at := -1
	if match := regexp.MustCompile(`\W(` + regexp.QuoteMeta(fold(column)) + `)(\W|$)`).FindStringSubmatchIndex(text); match != nil {
		at = match[2]
	}
	if call, _, ok := strings.Cut(strings.TrimLeft(fold(column), "("), "("); at < 0 && ok {
		at = strings.Index(text, strings.TrimSuffix(call, "_star")+"(")
	}
	return d.Query.Errorf(max(at, strings.Index(text, "select"), 0), format, args...)
}

// positions finds the columns that a setting names.
func positions(columns []rel.Column, names []string, errorf func(string, ...any) *diag.Error) ([]int, error) {
	found := rel.Map(names, func(name string) int { return rel.IndexOf(columns, name) })
	if i := slices.Index(found, -1); i >= 0 {
		return nil, errorf("the query has no column %q", names[i]).WithHint("%s", diag.Suggest(names[i], rel.Names(columns)))
	}
	return found, nil
}
