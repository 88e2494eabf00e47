package refresh

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/accrue-data/accrue/internal/engine/duckdb"
	"github.com/accrue-data/accrue/internal/plan"
	rel "github.com/accrue-data/accrue/internal/relation"
	"github.com/accrue-data/accrue/internal/scratch"
	"github.com/accrue-data/accrue/internal/store"
)

// nameOf is the stored name of one of the table's stages. The last stage is the table itself.
func (j *job) nameOf(stage string) string {
	if stage == "" {
		return j.Name
	}
	return stage + "_" + j.Name
}

// isStageOf reports whether a hidden relation is a stage of a table or of a part.
func isStageOf(hidden *store.Relation, name string) bool {
	return plan.IsStage(hidden.Name) && strings.HasSuffix(fold(hidden.Name), "_"+fold(name))
}

// stageJob is one refresh of one stage. Each stage commits by itself, with its own cursors, so
// after a failure the next run goes on from the stage that failed.
type stageJob struct {
	*job
	stage  *plan.Stage
	before *store.Relation // nil if it was never built
	next   store.Relation
	read   inputs // what it scans
}

func (j *job) stage(ctx context.Context, stage *plan.Stage, rebuild string) error {
	s := &stageJob{job: j, stage: stage, before: j.store.Get(j.nameOf(stage.Name)), read: inputs{}}
	clock := false
	for _, scan := range rel.Collect[*rel.Scan](stage.Query) {
		if plan.IsStage(scan.Table) {
			s.read[scan.Table] = j.store.Get(j.nameOf(scan.Table))
		} else if scan.Table != rel.Clock.Table {
			s.read[scan.Table] = j.inputs[scan.Table]
		} else {
			clock = true
		}
	}
	s.describe()
	pad := j.pad(ctx)
	defer pad.Close()
	if rebuild == "" {
		rebuild = s.mustRebuild()
	}
	if rebuild != "" {
		return s.rebuild(ctx, pad, rebuild)
	}
	moved := slices.ContainsFunc(slices.Collect(maps.Keys(s.read)), func(name string) bool { return s.next.Cursors[name] != s.before.Cursors[name] })
	var change store.Change
	if moved || clock && !s.before.Recipe.Now.Equal(j.Now) {
		outcome, err := stage.Refresh(pad, s, s.before.Stored())
		if whole, ok := errors.AsType[*plan.Whole](err); ok {
			fresh := j.pad(ctx)
			defer fresh.Close()
			return s.rebuild(ctx, fresh, whole.Reason)
		} else if err != nil {
			return err
		}
		if change = outcome.Change; moved || !change.IsEmpty() {
			j.did(outcome.Strategy, outcome.Reason)
		}
	}
	if change.IsEmpty() && maps.Equal(s.next.Cursors, s.before.Cursors) {
		return nil
	}
	return s.apply(ctx, pad, change)
}

// describe makes the stage's next description.
func (s *stageJob) describe() {
	if s.before != nil {
		s.next = *s.before
	}
	types := s.stage.Query.Types()
	s.next.Name, s.next.Kind, s.next.Owner = s.nameOf(s.stage.Name), store.Hidden, s.shownName()
	s.next.Columns, s.next.State, s.next.Cursors = rel.Numbered(types), nil, map[string]store.Cursor{}
	s.next.Recipe.Plan, s.next.Recipe.Now = digest(rel.Fingerprint(s.stage.Query), s.project.Timezone, duckdb.Version), s.Now
	for name, input := range s.read {
		s.next.Cursors[name] = input.Cursor
	}
	if s.stage.Name != "" {
		return
	}
	// The table also marks its place in every input, for verify and to know when it can be skipped.
	for name, input := range s.inputs {
		s.next.Cursors[name] = input.Cursor
	}
	if s.owner == "" {
		s.next.Kind, s.next.Owner = store.Table, ""
	}
	s.next.Columns, s.next.State, s.next.Key = s.columns, types[s.stage.Width:], s.Key
	if key := s.stage.Key; len(s.Key) == 0 && len(key) > 0 && slices.Max(key) < s.stage.Width {
		s.next.Key = rel.Names(rel.Pick(s.columns, key))
	}
	recipe := &s.next.Recipe
	recipe.Definition, recipe.Inputs, recipe.Clock, recipe.Mode = s.outline.fingerprint, s.outline.inputs, s.outline.clock, string(s.Mode)
	recipe.Timezone, recipe.Later, recipe.Edited = s.project.Timezone, s.later(), false
}

func (s *stageJob) mustRebuild() string {
	if s.before == nil || s.before.Recipe.Plan != s.next.Recipe.Plan || !slices.Equal(s.before.Columns, s.next.Columns) {
		return join(pending(s.stored, s.inputs), "the columns that it reads, or its plan, changed")
	}
	for _, name := range slices.Sorted(maps.Keys(s.read)) {
		switch input, cursor := s.read[name], s.before.Cursors[name]; {
		case input.Tracks(cursor):
		case input.Kind == store.Hidden:
			return "its state was rebuilt"
		case input.ID != cursor.ID:
			return input.Name + " was rebuilt"
		default:
			return "it had fallen too far behind " + input.Name
		}
	}
	return ""
}

// rebuild recomputes the stage. If other tables follow it, they are shown only the rows that differ.
func (s *stageJob) rebuild(ctx context.Context, pad *scratch.Pad, reason string) error {
	s.did(plan.Full, reason)
	defer s.build()()
	rows := s.stage.Rows(s.New)
	if s.before != nil && s.before.Kind == store.Table && s.store.HasReaders(s.before) &&
		slices.Equal(s.before.Columns, s.next.Columns) && slices.Equal(s.before.State, s.next.State) {
		key := s.stage.Key
		if s.before.Recipe.Plan != s.next.Recipe.Plan {
			key = nil
		}
		if rows = pad.Hold(rows); s.verifyRows(pad, rows, nil) == nil {
			return s.commit(ctx, pad, plan.Difference(pad, s.before.Stored(), rows, key))
		}
		return pad.Err()
	}
	_, err := s.store.Build(ctx, s.next, s.stage.Clustered(rows), func(built *store.Relation) error {
		err := s.verifyRows(pad, built.Stored(), nil)
		s.clockIn(&built.Recipe)
		return err
	})
	return err
}

func (s *stageJob) apply(ctx context.Context, pad *scratch.Pad, change store.Change) error {
	if s.stage.Name == "" && len(s.checks) > 0 && change.Add != nil {
		change.Add = pad.Hold(change.Add)
		if err := s.verifyRows(pad, change.Add, change.Survivors(s.before.Stored())); err != nil {
			return err
		}
	}
	return s.commit(ctx, pad, change)
}

func (s *stageJob) commit(ctx context.Context, pad *scratch.Pad, change store.Change) error {
	s.clockIn(&s.next.Recipe)
	_, err := s.store.Apply(ctx, pad, s.next, change)
	return err
}

// verifyRows holds the table's new rows to its checks. others is the stored rows that stay, or nil.
func (s *stageJob) verifyRows(pad *scratch.Pad, added, others rel.Node) error {
	if s.stage.Name == "" {
		for _, check := range s.checks {
			if check.unique == nil || !rel.UniqueOn(s.stage.Query, rel.Pick(rel.Columns(added), check.unique)) {
				s.enforce(pad, check, added, others)
			}
		}
	}
	return pad.Err()
}

func (s *stageJob) clockIn(recipe *store.Recipe) {
	if s.stage.Name == "" {
		recipe.Refreshed = time.Now().UTC()
		learn(recipe, s.stored, s.inputs, s.strategy, s.crew.clock(0)-s.start)
	}
}

// New implements plan.Inputs.
func (s *stageJob) New(scan *rel.Scan) rel.Node {
	if scan.Table == rel.Clock.Table {
		return rel.Row(instant(s.Now))
	}
	return s.store.Rows(s.read[scan.Table], scan.Columns)
}

// Old implements plan.Inputs.
func (s *stageJob) Old(scan *rel.Scan) rel.Node {
	if scan.Table == rel.Clock.Table {
		return rel.Row(instant(s.before.Recipe.Now))
	}
	return s.store.RowsAt(s.read[scan.Table], s.before.Cursors[scan.Table], scan.Columns)
}

// Change implements plan.Inputs.
func (s *stageJob) Change(scan *rel.Scan) (added, removed rel.Node, updates bool) {
	if scan.Table == rel.Clock.Table {
		return s.New(scan), s.Old(scan), true
	}
	input, since := s.read[scan.Table], s.before.Cursors[scan.Table]
	return s.store.Added(input, since, scan.Columns), s.store.Removed(input, since, scan.Columns), input.Updated > since.Version
}

func instant(t time.Time) *rel.Expr {
	return rel.Const(rel.TimestampTZ, t.UTC().Format("2006-01-02 15:04:05.999999-07"))
}
