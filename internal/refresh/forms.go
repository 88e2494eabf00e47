package refresh

import (
	"context"
	"slices"
	"strings"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/project"
	"github.com/accrue-data/accrue/internal/store"
)

// survey parses every form of a definition, and finds what they read.
func (r *Runner) survey(ctx context.Context, d *definition) (*outline, error) {
	o := new(outline)
	read := func(text *diag.Text, given ...string) error {
		query, err := r.parse(ctx, text)
		if err != nil {
			return err
		}
		for _, name := range query.Names() {
			if !hasName(o.inputs, name) && !hasName(given, name) {
				o.inputs = append(o.inputs, name)
			}
		}
		o.clock = o.clock || query.Clock
		return nil
	}
	err := read(d.Query)
	if err == nil && d.Later != nil {
		err = read(d.Later)
	}
	for i := 0; err == nil && hasIncrements(d.Table) && i < len(o.inputs); i++ {
		var text *diag.Text
		if len(o.inputs) > maxInputs {
			return nil, d.Errorf("", "the increments of %s read over %d inputs", d.Name, maxInputs)
		} else if text, err = r.renderIncrement(d.Table, o.inputs[i]); err == nil {
			err = read(text, d.Name, originPrefix+o.inputs[i])
		}
	}
	o.fingerprint = r.fingerprint(d.Table, o.inputs)
	return o, err
}

// maxInputs stops a template in which each increment names a further input.
const maxInputs = 1000

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// redefined says why a stored table's fingerprint is no longer that of its definition.
func (r *Runner) redefined(stored *store.Relation) string {
	if was := stored.Recipe.Timezone; was != "" && was != r.project.Timezone {
		return "the time zone changed from " + was + " to " + r.project.Timezone
	}
	return "its definition changed"
}

// fingerprint covers all that a table's rows, and the promises made about them, depend on besides the rows of its inputs.
func (r *Runner) fingerprint(t *project.Table, inputs []string) string {
	parts := []any{t.Query.String(), r.project.Timezone, t.Mode, t.Key, t.Frozen}
	if t.Later != nil {
		parts = append(parts, t.Later)
	}
	for _, check := range t.Checks {
		parts = append(parts, check.NotNull, check.Unique, check.Condition)
	}
	for _, probe := range t.Probes {
		parts = append(parts, probe.Query)
	}
	ranged := strings.Contains(fold(t.Query.String()), "date_range")
	for _, input := range inputs {
		if shown := r.views[fold(input)]; shown != nil {
			parts = append(parts, shown.View.Columns, shown.View.Labels)
		}
		if ranged {
			parts = append(parts, r.timeColumn(input))
		}
		if hasIncrements(t) {
			text, err := r.renderIncrement(t, input)
			parts = append(parts, text, err != nil)
		}
	}
	return digest(parts...)
}

// form is the query that a table's stored rows stand for.
func (d *definition) form(later bool) *diag.Text {
	if later {
		return d.Later
	}
	return d.Query
}

// due says why a table that was built from its present definition has work to do, if it has. The clock is left aside.
func (d *definition) due(table *store.Relation, in inputs) string {
	switch {
	case table.Recipe.Edited:
		return editedReason
	case d.Frozen:
		return ""
	case len(d.Triggers) > 0:
		triggers := *table
		if triggers.Recipe.Inputs = d.Triggers; pending(&triggers, in) == "" {
			return ""
		}
	}
	if d.Later != nil && !table.Recipe.Later {
		return join(pending(table, in), laterReason)
	}
	return pending(table, in)
}

const (
	editedReason = "it was edited by a statement"
	laterReason  = "its INCREMENTAL LOAD block takes over"
)

// later reports whether this run takes the query for later runs.
func (j *job) later() bool {
	rebuild := j.mustRebuild()
	return j.Later != nil && (rebuild == "" || rebuild == editedReason)
}

// idle reports whether a run has nothing to do to the table, and says why if that needs saying.
func (j *job) idle() (idle bool, reason string) {
	switch {
	case j.Mode == project.ModeAppend && j.Full && j.stored != nil && !j.resets():
		return true, "--full leaves out append tables"
	case j.mustRebuild() != "" || j.due(j.stored, j.inputs) != "":
		return false, ""
	case j.Frozen:
		return true, "it has no INCREMENTAL LOAD block"
	case len(j.Triggers) > 0:
		return true, "it waits for a change in " + strings.Join(j.Triggers, " or ")
	case j.Mode == project.ModeAppend:
		return j.UsesScope, ""
	}
	return !j.outline.clock, ""
}

func (j *job) resets() bool { return j.Reset && hasName(j.selection.Named, j.shownName()) }
