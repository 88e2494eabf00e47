package refresh

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/accrue-data/accrue/internal/project"
	rel "github.com/accrue-data/accrue/internal/relation"
	"github.com/accrue-data/accrue/internal/store"
)

// dryRun compiles definitions against the columns that their inputs have or would have, and writes nothing.
type dryRun struct {
	*Runner
	walker *walker
	shapes map[string]*store.Relation // nil where the columns cannot be known yet
}

func (r *Runner) dryRun(ctx context.Context, names ...string) *dryRun {
	return &dryRun{Runner: r, walker: r.walk(ctx).visit(names...), shapes: map[string]*store.Relation{}}
}

// forms is what a table runs from its second run on.
type forms struct {
	*compiled
	increments []*increment
}

// compile gives nil if an input's columns are not known. Call it for tables in the walker's order.
func (dry *dryRun) compile(ctx context.Context, d *definition) (*forms, error) {
	dry.shapes[fold(d.Name)] = nil
	if err := dry.walker.fault(d); err != nil {
		return nil, err
	}
	o, err := dry.outline(ctx, d)
	if err != nil {
		return nil, err
	}
	in, known := inputs{}, true
	for _, name := range o.inputs {
		if dry.tables[fold(dry.behind(name))] == nil && dry.project.Source(name) == nil && dry.store.Get(name) == nil {
			return nil, dry.mention(ctx, d, name, "there is no source or table %q", name).WithHint("%s", dry.suggest(name))
		}
		shape, err := dry.shape(ctx, dry.behind(name))
		if err != nil {
			return nil, err
		}
		in[fold(name)], known = dry.labelled(shape, name), known && shape != nil
	}
	if !known {
		return nil, nil
	}
	return dry.compileForms(ctx, d, o, in)
}

func (dry *dryRun) compileForms(ctx context.Context, d *definition, o *outline, in inputs) (*forms, error) {
	c, err := dry.compileTable(ctx, d, d.Query, in)
	if err == nil && d.Later != nil {
		c, err = dry.compileTable(ctx, d, d.Later, in)
	}
	for _, part := range d.probes() {
		if err == nil {
			_, err = dry.compileTable(ctx, part, part.Query, in)
		}
	}
	stored, out := dry.store.Get(d.Name), &forms{compiled: c}
	if err = cmp.Or(err, keepsMode(d, stored)); err != nil {
		return nil, err
	}
	if c.columns == nil {
		dry.shapes[fold(d.Name)] = stored
		return out, nil
	}
	shape := &store.Relation{Name: d.Name, Kind: store.Table, Key: d.Key}
	if shape.Columns, err = grown(d, stored, c.columns); err != nil {
		return nil, err
	}
	if _, err := dry.compileChecks(ctx, d, c.columns); err != nil {
		return nil, err
	}
	if len(d.Key) == 0 && d.Mode == project.ModeReplace && c.tree != nil {
		shape.Key = rel.Names(rel.Pick(c.columns, rel.UniqueKey(c.tree)))
	}
	if dry.shapes[fold(d.Name)] = shape; hasIncrements(d.Table) {
		out.increments, err = dry.compileIncrements(ctx, d, o, in, c.columns)
	}
	return out, err
}

func (dry *dryRun) shape(ctx context.Context, name string) (*store.Relation, error) {
	if shape, ok := dry.shapes[fold(name)]; ok {
		return shape, nil
	}
	shape := dry.store.Get(name)
	dry.shapes[fold(name)] = shape
	if source := dry.project.Source(name); shape == nil && source != nil && dry.Peek != nil {
		columns, err := dry.Peek(ctx, source)
		if err != nil || len(columns) == 0 {
			return nil, err
		}
		dry.shapes[fold(name)] = &store.Relation{Name: source.Name, Kind: store.Source, Columns: columns, Key: source.Key}
	}
	return dry.shapes[fold(name)], nil
}

// Check compiles every definition, and gives every error.
func (r *Runner) Check(ctx context.Context) []error {
	errs, dry := slices.Clone(r.project.Faults), r.dryRun(ctx, r.tableNames()...)
	for _, name := range dry.walker.tables {
		if _, err := dry.compile(ctx, r.tables[fold(name)]); err != nil {
			errs = append(errs, err)
		}
	}
	return errs
}

// State is how fresh a table is.
type State struct {
	Name      string
	Built     bool
	Rows      int64
	Refreshed time.Time
	Stale     string // why it is behind its query; "" if it is not
	Inputs    []string
	Err       error
}

// Status gives the state of each table, after those that it reads.
func (r *Runner) Status(ctx context.Context) ([]State, error) {
	w, stale := r.walk(ctx).all(), map[string]bool{}
	var states []State
	for _, name := range w.tables {
		d, stored := r.tables[fold(name)], r.store.Get(name)
		state := State{Name: name, Inputs: rel.Map(r.inputsOf(ctx, d), r.behind), Err: w.fault(d), Stale: "it has not been built"}
		if stored != nil {
			state.Built, state.Rows, state.Refreshed, state.Stale = true, stored.Rows, stored.Recipe.Refreshed, r.redefined(stored)
		}
		if stored != nil && state.Err == nil && stored.Recipe.Definition == r.fingerprint(d.Table, stored.Recipe.Inputs) {
			in := inputs{}
			for _, input := range stored.Recipe.Inputs {
				in[fold(input)] = r.lookup(r.store.Get, input)
			}
			state.Stale = d.due(stored, in)
			if i := slices.IndexFunc(state.Inputs, func(input string) bool { return stale[fold(input)] }); state.Stale == "" && i >= 0 && !d.Frozen {
				state.Stale = state.Inputs[i] + " is behind"
			}
		}
		states, stale[fold(name)] = append(states, state), state.Stale != ""
	}
	return states, ctx.Err()
}
