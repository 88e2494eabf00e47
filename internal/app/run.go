package app

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/accrue-data/accrue/internal/history"
	"github.com/accrue-data/accrue/internal/refresh"
	"github.com/accrue-data/accrue/internal/store"
)

// RunRequest asks for tables to be refreshed, with everything that they read.
type RunRequest struct {
	Names []string `json:"names,omitempty"` // of tables, sources or jobs; none means all
	Full  bool     `json:"full,omitempty"`
	Reset bool     `json:"reset,omitempty"`
	Now   string   `json:"now,omitempty"` // what the clock reads; in the project's zone unless it has an offset

	TakeOver bool `json:"take_over,omitempty"` // let outputs replace what this store did not make
}

// Event is a step in the progress of a run. One with no name only adds to the steps expected.
type Event struct {
	Expected int    `json:"expected,omitempty"`
	Name     string `json:"name,omitempty"` // of a source or a table
	Finished bool   `json:"finished,omitempty"`
}

// Progress hears the events of a run, from several goroutines at once.
type Progress func(Event)

// Run syncs sources, then refreshes tables. It returns an error only if it could not start:
// what failed on the way is in the reply.
func (a *App) Run(ctx context.Context, r RunRequest, progress Progress) (history.Run, error) {
	if r.Reset && len(r.Names) == 0 {
		return history.Run{}, errors.New("--reset discards what a table has kept, so it needs the table's name")
	}
	now, err := a.clock(r.Now)
	if err != nil {
		return history.Run{}, err
	}
	run := a.begin(append([]string{"run"}, r.Names...), progress)
	run.takeOver = r.TakeOver
	steps, inOrder, err := a.steps(r.Names)
	if err != nil {
		return history.Run{}, err
	}
	selection, err := a.runner.Select(ctx, steps)
	if err != nil {
		return history.Run{}, err
	}
	if len(r.Names) == 0 {
		for _, fault := range a.project.Faults {
			run.fail(fault)
		}
	}
	run.refresh(ctx, selection, refresh.Options{Full: r.Full, Reset: r.Reset, Now: now, InOrder: inOrder})
	return run.finish(ctx), nil
}

// run is a run in progress.
type run struct {
	*App
	progress Progress
	report   history.Run
	takeOver bool
	// leavesFailing says that outputs whose last attempt failed are left to their own task.
	leavesFailing bool
}

func (a *App) begin(command []string, progress Progress) *run {
	return &run{App: a, progress: progress, report: history.Run{
		Command: strings.Join(command, " "), Started: time.Now().In(a.project.Location),
		Sources: []history.Source{}, Tables: []history.Table{},
	}}
}

func (r *run) fail(err error) {
	if err != nil {
		r.report.Errors = append(r.report.Errors, Message(err))
	}
}

// fill does the work on one source, and reports it.
func (r *run) fill(ctx context.Context, name string, work func() (store.Counts, error)) error {
	r.progress(Event{Name: name})
	defer r.progress(Event{Name: name, Finished: true})
	start := time.Now()
	counts, err := work()
	if err != nil && ctx.Err() != nil {
		return err // the source is not at fault
	}
	outcome := history.Source{
		Name: name, Status: history.OK, Added: counts.Added, Updated: counts.Updated, Removed: counts.Removed,
		Seconds: time.Since(start).Seconds(), Error: Message(err),
	}
	if err != nil {
		outcome.Status = history.Failed
	}
	r.report.Sources = append(r.report.Sources, outcome)
	return err
}

func (r *run) refresh(ctx context.Context, selection refresh.Selection, options refresh.Options) {
	r.progress(Event{Expected: len(selection.Tables)})
	options.Failed = r.sync(ctx, selection.Sources)
	if ctx.Err() != nil {
		return
	}
	options.Started = func(name string) { r.progress(Event{Name: name}) }
	options.Finished = func(t refresh.Result) { r.progress(Event{Name: t.Name, Finished: true}) }
	results, interrupted := r.runner.Run(ctx, selection, options)
	for _, t := range results {
		if interrupted != nil && t.Status != refresh.OK {
			continue // the table is not at fault
		}
		r.report.Tables = append(r.report.Tables, history.Table{
			Name: t.Name, Status: t.Status, Strategy: t.Strategy, Reason: t.Reason, Rows: t.Rows,
			Added: t.Added, Removed: t.Removed, Seconds: t.Seconds, Waiting: t.Waiting, Error: Message(t.Err),
		})
	}
	r.publish(ctx, selection, results, options)
}

// sync brings in the rows of those sources that say where to find them, and returns the failures.
// It reports only the sources that changed or failed.
func (r *run) sync(ctx context.Context, names []string) map[string]error {
	failed, loaded := map[string]error{}, len(r.report.Sources)
	for _, name := range names {
		source := r.project.Source(name)
		if source == nil || source.Err == nil && !isSynced(source) || ctx.Err() != nil {
			continue
		}
		r.progress(Event{Expected: 1})
		err := r.fill(ctx, source.Name, func() (store.Counts, error) {
			if source.Err != nil {
				return store.Counts{}, source.Err
			}
			if source.Connection != "" {
				return r.loader.Pull(ctx, source, r.project.Connections[source.Connection])
			}
			if source.Table != "" {
				return r.loader.SyncTable(ctx, r.cluster, source, r.runner.NeedsAges(ctx, source.Name))
			}
			return r.loader.Sync(ctx, source)
		})
		if err != nil {
			failed[name] = err
		}
	}
	found := slices.DeleteFunc(r.report.Sources[loaded:], history.Source.Idle)
	r.report.Sources = r.report.Sources[:loaded+len(found)]
	return failed
}

// finish ends the run. One that found nothing to do writes nothing, not even history.
func (r *run) finish(ctx context.Context) history.Run {
	if r.report.Interrupted = ctx.Err() != nil; !r.report.Interrupted && !r.report.Idle() && !r.store.Concurrent {
		r.fail(r.store.Tidy(ctx))
	}
	r.report.Seconds = time.Since(r.report.Started).Seconds()
	if !r.report.Idle() {
		r.fail(r.history.Append(r.report))
	}
	return r.report
}
