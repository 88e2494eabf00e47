package refresh

import (
	"context"
	"slices"
	"time"

	"github.com/accrue-data/accrue/internal/plan"
	"github.com/accrue-data/accrue/internal/project"
	rel "github.com/accrue-data/accrue/internal/relation"
	"github.com/accrue-data/accrue/internal/scratch"
	"github.com/accrue-data/accrue/internal/store"
)

// holdsHistory reports whether a stored table has rows that no query can give again.
func holdsHistory(table *store.Relation) bool {
	return table != nil && table.Kind == store.Table && table.Recipe.Mode != string(project.ModeReplace) && table.Rows > 0
}

const resetHint = "undo the change, or give the new definition another name; `accrue run --reset %s` discards the rows and starts again"

// keepsMode refuses a change of mode that would cost a table its history.
func keepsMode(d *definition, table *store.Relation) error {
	if holdsHistory(table) && table.Recipe.Mode != string(d.Mode) {
		return d.Errorf("mode", "%s holds history from %s mode, so it cannot change to %s", d.Name, table.Recipe.Mode, d.Mode).WithHint(resetHint, d.Name)
	}
	return nil
}

// grown gives the columns that a table with history has once it takes rows with some columns: its own, then the new ones.
func grown(d *definition, table *store.Relation, columns []rel.Column) ([]rel.Column, error) {
	if !holdsHistory(table) {
		return columns, nil
	}
	for _, had := range table.Columns {
		if i := rel.IndexOf(columns, had.Name); i < 0 {
			return nil, d.Errorf("mode", "%s holds history with the column %s, which its query no longer gives", d.Name, had.Name).WithHint(resetHint, d.Name)
		} else if columns[i].Type != had.Type {
			return nil, columnErrorf(d, had.Name, "%s holds history in which the column %s is %s, and its query now gives %s", d.Name, had.Name, had.Type, columns[i].Type).
				WithHint("cast it to %s, "+resetHint, had.Type, d.Name)
		}
	}
	added := slices.DeleteFunc(slices.Clone(columns), func(c rel.Column) bool { return rel.IndexOf(table.Columns, c.Name) >= 0 })
	return slices.Concat(table.Columns, added), nil
}

// batch is rows with named columns.
type batch struct {
	rows    rel.Node
	columns []rel.Column
}

// as lays the rows out as some columns, by name. Those that they lack are NULL.
func (b batch) as(columns []rel.Column) rel.Node {
	given := rel.Columns(b.rows)
	return rel.Select(b.rows, rel.Map(columns, func(column rel.Column) *rel.Expr {
		if i := rel.IndexOf(b.columns, column.Name); i >= 0 {
			return rel.Cast(given[i], column.Type)
		}
		return rel.Null(column.Type)
	})...)
}

// compute holds a query's rows. As for a replace table, only an error of the query as written is the user's.
func (r *Runner) compute(ctx context.Context, pad *scratch.Pad, c *compiled, in inputs, read reading, now time.Time) (out batch, err error) {
	if c.tree != nil {
		out = batch{rows: over(c.tree, in, read, now), columns: c.columns}
		if out.rows, err = pad.Try(out.rows); !retries(ctx, err) {
			return out, err
		}
	}
	err = r.evaluate(ctx, c.text, in, read, now, func(rows rel.Node, columns []rel.Column) error {
		out = batch{pad.Hold(rows), columns}
		return pad.Err()
	})
	return out, err
}

// over puts the rows of its inputs, and the time, into a definition's tree.
func over(tree rel.Node, in inputs, read reading, now time.Time) rel.Node {
	return plan.Substitute(tree, func(scan *rel.Scan) rel.Node {
		if scan.Table == rel.Clock.Table {
			return rel.Row(instant(now))
		}
		return read(in[scan.Table], scan.Columns)
	})
}

// keeper is one refresh of an append or upsert table. All that it writes goes into one commit.
type keeper struct {
	*job
	pad     *scratch.Pad
	kept    *store.Relation // the table that is added to; nil if it starts again
	cursors map[string]store.Cursor
}

func (j *job) keep(ctx context.Context) error {
	k := &keeper{job: j, pad: j.pad(ctx), cursors: map[string]store.Cursor{}}
	defer k.pad.Close()
	if j.stored != nil && j.stored.Recipe.Mode == string(j.Mode) && !j.resets() {
		k.kept = j.stored
	}
	for name, input := range j.inputs {
		k.cursors[name] = input.Cursor
	}
	if j.Mode == project.ModeUpsert && !j.UsesScope {
		return k.upsertResult(ctx)
	}
	c, err := j.compileTable(ctx, j.definition, j.form(j.later()), j.inputs)
	switch {
	case err != nil:
		return err
	case j.UsesScope:
		return k.scoped(ctx, c)
	}
	return k.standalone(ctx, c, "each run appends the query's rows")
}

// standalone writes all the rows of the table's query.
func (k *keeper) standalone(ctx context.Context, c *compiled, reason string) error {
	if k.kept == nil {
		reason = k.mustRebuild()
	}
	k.result.Strategy, k.result.Reason = plan.Full.String(), reason
	defer k.build()()
	b, err := k.compute(ctx, k.pad, c, k.inputs, k.present, k.Now)
	if err != nil {
		return err
	}
	return k.write(ctx, b)
}

// upsertResult keeps the query's result as a part, and upserts the rows that this has gained.
func (k *keeper) upsertResult(ctx context.Context) error {
	d := newPart(k.Table, "result", k.form(k.later()))
	d.Key = k.Key
	part, did, err := k.refreshPart(ctx, d)
	if err != nil {
		return err
	}
	k.result.Strategy, k.result.Reason, k.cursors[fold(part.Name)] = did.Strategy, did.Reason, part.Cursor
	rows := k.store.Rows(part, part.Columns)
	if whole := k.mustRebuild(); whole != "" {
		k.result.Strategy, k.result.Reason = plan.Full.String(), whole
	} else if since := k.kept.Cursors[fold(part.Name)]; since == part.Cursor && pending(k.kept, k.inputs) == "" {
		return nil
	} else if part.Tracks(since) {
		rows = k.store.Added(part, since, part.Columns)
	}
	if k.result.Strategy == plan.Skip.String() { // an earlier run got as far as the part
		k.result.Strategy, k.result.Reason = plan.Delta.String(), pending(k.kept, k.inputs)
	}
	return k.write(ctx, batch{rows, part.Columns})
}

// write appends or upserts rows, and moves the table's cursors with them.
func (k *keeper) write(ctx context.Context, b batch) error {
	if err := validColumns(k.definition, b.columns); err != nil {
		return err
	}
	columns, err := grown(k.definition, k.kept, b.columns)
	if err != nil {
		return err
	}
	if err := k.prepare(ctx, columns); err != nil {
		return err
	}
	var next store.Relation
	if k.kept != nil {
		next = *k.kept
	}
	next.Name, next.Kind, next.Columns, next.Key, next.Cursors = k.Name, store.Table, columns, k.Key, k.cursors
	next.Recipe = store.Recipe{
		Definition: k.outline.fingerprint, Mode: string(k.Mode), Inputs: k.outline.inputs, Clock: k.outline.clock,
		Timezone: k.project.Timezone, Later: k.later(), Now: k.Now, Refreshed: time.Now().UTC(),
	}
	rows := b.as(columns)
	if k.kept == nil || k.kept.Rows == 0 && !slices.Equal(columns, k.kept.Columns) {
		_, err = k.store.Build(ctx, next, rows, func(built *store.Relation) error { return k.enforceAll(k.pad, built.Stored(), nil) })
		return err
	}
	stored := batch{k.kept.Stored(), k.kept.Columns}.as(columns)
	change := store.Change{Add: rows}
	if len(k.Key) > 0 && !slices.Equal(k.Key, k.kept.Key) && len(k.pad.Sample(rel.Repeated(stored, k.key(stored)), 1)) > 0 {
		return k.Errorf("key", "%s holds history that repeats its new key", k.Name).WithHint(resetHint, k.Name)
	}
	if k.Mode == project.ModeUpsert {
		change = k.upsert(stored, rows)
	} else if err := k.enforceAll(k.pad, rows, stored); err != nil {
		return err
	}
	_, err = k.store.Apply(ctx, k.pad, next, change)
	return err
}

// key refers to the table's key in rows that have the job's columns. It is the first check.
func (k *keeper) key(rows rel.Node) []*rel.Expr {
	return rel.Pick(rel.Columns(rows), k.checks[0].unique)
}

// upsert is the change that writes those of some rows that are new or differ.
func (k *keeper) upsert(stored, rows rel.Node) store.Change {
	key := k.key(rows)
	if rows = k.pad.Hold(rows); k.UsesScope { // a part has been held to the key already
		k.enforce(k.pad, k.checks[0], rows, nil)
	}
	old := k.pad.Hold(k.pad.Matching(stored, key, scratch.Keys{Rows: rows, Exprs: key}))
	change := store.Change{Add: k.pad.Hold(rel.Without(rows, rel.Identity(rel.Columns(rows)), old, rel.Identity(rel.Columns(old))))}
	if !rel.IsEmpty(old) {
		change.Match, change.Keys = key, scratch.Keys{Rows: change.Add, Exprs: key}
	}
	for _, c := range k.checks[1:] {
		k.enforce(k.pad, c, change.Add, change.Survivors(stored))
	}
	return change
}
