package refresh

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/engine"
	"github.com/accrue-data/accrue/internal/plan"
	"github.com/accrue-data/accrue/internal/project"
	rel "github.com/accrue-data/accrue/internal/relation"
	"github.com/accrue-data/accrue/internal/store"
)

// job is one refresh of one table.
type job struct {
	*run
	*definition
	outline *outline
	result  *Result
	start   time.Duration   // by the crew's clock
	stored  *store.Relation // the table before this refresh; nil if it was never built
	inputs  inputs
	parts   []string // those that have been refreshed

	columns  []rel.Column
	checks   []check
	strategy plan.Strategy
	reason   string
}

func (j *job) refresh(ctx context.Context) error {
	if err := keepsMode(j.definition, j.stored); err != nil && !j.resets() {
		return err
	}
	if idle, reason := j.idle(); idle {
		j.result.Strategy, j.result.Reason = plan.Skip.String(), reason
		return nil
	}
	notes, err := j.probe(ctx)
	if err != nil {
		return err
	}
	if j.Mode == project.ModeReplace {
		err = j.replace(ctx)
	} else {
		err = j.keep(ctx)
	}
	if err != nil {
		return err
	}
	j.result.Reason = join(j.result.Reason, notes)
	if after := j.store.Get(j.Name); j.stored != nil && after.ID == j.stored.ID {
		j.result.Added, j.result.Removed = after.Added-j.stored.Added, after.Removed-j.stored.Removed
	} else {
		j.result.Added = after.Rows
	}
	return j.dropUnused(ctx)
}

// replace makes the table equal to its query.
func (j *job) replace(ctx context.Context) error {
	rebuild := j.mustRebuild()
	if rebuild == "" && j.later() && !j.stored.Recipe.Later {
		rebuild = laterReason
	}
	c, err := j.compileTable(ctx, j.definition, j.form(j.later()), j.inputs)
	if err != nil {
		return err
	}
	err = j.derive(ctx, c, rebuild)
	j.result.Strategy, j.result.Reason = j.strategy.String(), j.reason
	return err
}

// mustRebuild says why the table cannot be brought up to date from its inputs' changes, if it cannot.
func (j *job) mustRebuild() string {
	switch {
	case j.stored == nil:
		return "first build"
	case j.resets():
		return "it was reset"
	case j.Full:
		return "a full run was asked for"
	case j.stored.Recipe.Definition != j.outline.fingerprint:
		return j.redefined(j.stored)
	case j.stored.Recipe.Edited:
		return editedReason
	}
	return ""
}

// derive tries the plans in turn: the change, the whole tree, and the query as it was written.
// The first two can meet an error that the query itself never would, on an old row paired with
// a new one, or on a group that nothing asks about. So only the last one's error is the user's.
func (j *job) derive(ctx context.Context, c *compiled, rebuild string) error {
	if c.tree == nil {
		return j.asWritten(ctx, c, join(rebuild, c.why))
	}
	if err := j.prepare(ctx, c.columns); err != nil {
		return err
	}
	var stages []*plan.Stage
	err := guarded(func() error {
		if j.Refresh == project.RefreshFull {
			stages = plan.Uncut(c.tree, "it has refresh: full")
			return j.stages(ctx, stages, rebuild)
		}
		if stages = plan.Cut(c.tree); rebuild == "" && j.Refresh == project.RefreshAuto {
			rebuild = cheaperToRebuild(j.stored, j.inputs)
		}
		return j.stages(ctx, stages, rebuild)
	})
	if retries(ctx, err) && rebuild == "" && len(stages) > 0 {
		why := "the incremental plan met an error: " + firstLine(err)
		err = guarded(func() error { return j.stages(ctx, stages, why) })
	}
	if retries(ctx, err) {
		return j.asWritten(ctx, c, "the derived plan met an error: "+firstLine(err))
	}
	return err
}

func retries(ctx context.Context, err error) bool {
	_, usersOwn := errors.AsType[*diag.Error](err)
	return err != nil && ctx.Err() == nil && !usersOwn && !errors.Is(err, engine.ErrUnavailable)
}

// stages runs a plan, rebuilding each stage if there is a reason to, and drops the state of any earlier plan.
func (j *job) stages(ctx context.Context, stages []*plan.Stage, rebuild string) error {
	j.strategy, j.reason = plan.Skip, ""
	if rebuild == "" {
		if j.reason = pending(j.stored, j.inputs); j.reason != "" {
			j.strategy = plan.Delta
		}
	}
	var kept []string
	for _, stage := range stages {
		if err := j.stage(ctx, stage, rebuild); err != nil {
			return err
		}
		kept = append(kept, fold(j.nameOf(stage.Name)))
	}
	var unused []string
	for _, hidden := range j.store.Owned(j.shownName()) {
		if isStageOf(hidden, j.Name) && !slices.Contains(kept, fold(hidden.Name)) {
			unused = append(unused, hidden.Name)
		}
	}
	return j.store.Drop(ctx, unused...)
}

// did records the dearest thing that any stage has done.
func (j *job) did(strategy plan.Strategy, reason string) {
	switch {
	case strategy <= j.strategy:
		return
	case strategy == plan.Full:
		j.reason = reason
	case j.reason == "":
		j.reason = join("the clock moved", reason)
	default:
		j.reason = join(j.reason, reason)
	}
	j.strategy = strategy
}

// pending describes the changes to a table's inputs that it has not taken in.
func pending(table *store.Relation, in inputs) string {
	var changes []string
	for _, name := range table.Recipe.Inputs {
		input, read := in[fold(name)], table.Cursors[fold(name)]
		if input == nil || input.Cursor == read {
			continue
		}
		added, removed := input.Added-read.Added, input.Removed-read.Removed
		switch {
		case input.ID != read.ID:
			changes = append(changes, input.Name+" was rebuilt")
		case added == 0 && removed == 0:
			changes = append(changes, input.Name+" has a new column")
		case removed == 0:
			changes = append(changes, diag.Count(added, "new row")+" in "+input.Name)
		case added == 0:
			changes = append(changes, diag.Count(removed, "row")+" removed from "+input.Name)
		default:
			changes = append(changes, fmt.Sprintf("%s new and %s in %s", humanize.Comma(added), diag.Count(removed, "removed row"), input.Name))
		}
	}
	return strings.Join(changes, ", ")
}

func join(reasons ...string) string {
	return strings.Join(slices.DeleteFunc(reasons, func(reason string) bool { return reason == "" }), "; ")
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}
