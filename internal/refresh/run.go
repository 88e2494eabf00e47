package refresh

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/accrue-data/accrue/internal/store"
)

// Options say how to run.
type Options struct {
	Full    bool
	Reset   bool             // empty the named tables first
	Now     time.Time        // the zero value is the present
	InOrder bool             // one table at a time, as the selection lists them
	Failed  map[string]error // the sources whose sync failed, which block their readers

	// These are called from several goroutines.
	Started  func(name string)
	Finished func(Result)
}

// The statuses of a Result.
const (
	OK       = "ok"
	Failed   = "failed"
	Blocked  = "blocked"
	Inactive = "inactive"
)

// Result is what a run did to one table.
type Result struct {
	Name     string
	Status   string
	Strategy string
	Reason   string
	Rows     int64
	Added    int64 // rows written
	Removed  int64
	Seconds  float64
	Waiting  bool // it is blocked only until a source is synced
	Err      error
}

// run is one call of Run.
type run struct {
	*Runner
	Options
	selection Selection
	walker    *walker
	pin       *store.Pin
	steps     map[string]*step
	crew      *crew
}

type step struct {
	Result
	done    chan struct{}
	workers chan struct{} // the queue that it takes its turn in
}

// Run refreshes the selected tables, independent ones side by side. They all see their sources
// as of one moment. A failure stops only what depends on it; the error is for a cancelled context.
func (r *Runner) Run(ctx context.Context, selection Selection, options Options) ([]Result, error) {
	if options.Now.IsZero() {
		options.Now = time.Now()
	}
	options.Now = options.Now.UTC().Truncate(time.Microsecond)
	run := &run{
		Runner: r, Options: options, selection: selection, walker: r.walk(ctx).visit(selection.Tables...), pin: r.store.Pin(),
		steps: map[string]*step{}, crew: r.newCrew(),
	}
	defer run.pin.Release()
	// Tables that read one another have a queue of their own, so that a chain starts at once and
	// does not run on alone at the end.
	cores := min(runtime.GOMAXPROCS(0), 8)
	lone, chained := make(chan struct{}, cores), make(chan struct{}, cores)
	for _, name := range selection.Tables {
		run.steps[fold(name)] = &step{Result: Result{Name: name}, done: make(chan struct{}), workers: lone}
		for _, input := range r.inputsOf(ctx, r.tables[fold(name)]) {
			if s := run.steps[fold(input)]; s != nil {
				s.workers, run.steps[fold(name)].workers = chained, chained
			}
		}
	}
	var group sync.WaitGroup
	for _, name := range selection.Tables {
		if group.Go(func() { run.step(ctx, run.steps[fold(name)]) }); options.InOrder {
			group.Wait()
		}
	}
	group.Wait()
	results := make([]Result, len(selection.Tables))
	for i, name := range selection.Tables {
		results[i] = run.steps[fold(name)].Result
	}
	return results, ctx.Err()
}

func (run *run) step(ctx context.Context, s *step) {
	defer close(s.done)
	if err := run.attempt(ctx, run.tables[fold(s.Name)], &s.Result); err != nil {
		s.Status, s.Strategy, s.Reason, s.Err = Failed, "", "", err
	}
	if stored := run.store.Get(s.Name); stored != nil {
		s.Rows = stored.Rows
	}
	if run.Finished != nil && ctx.Err() == nil {
		run.Finished(s.Result)
	}
}

func (run *run) attempt(ctx context.Context, d *definition, result *Result) error {
	if err := run.walker.fault(d); err != nil {
		return err
	}
	if !d.Active {
		result.Status, result.Reason = Inactive, "it has active: false"
		return nil
	}
	o, err := run.outline(ctx, d)
	if err != nil {
		return err
	}
	if reason := run.await(o.inputs); reason != "" {
		result.Status, result.Reason = Blocked, reason
		return nil
	}
	unlock, err := run.store.Lock(ctx, d.Name)
	if err != nil {
		return err
	}
	defer unlock()
	workers := run.steps[fold(d.Name)].workers
	workers <- struct{}{}
	defer func() { <-workers }()
	if run.Started != nil {
		run.Started(d.Name)
	}
	start := time.Now()
	defer func() { result.Seconds = time.Since(start).Seconds() }()

	latest := run.store.Pin()
	defer latest.Release()
	defer run.crew.clock(-1)
	j := &job{run: run, definition: d, outline: o, result: result, start: run.crew.clock(1), stored: latest.Get(d.Name)}
	if j.stored != nil && j.stored.Kind == store.Source {
		return d.Errorf("name", "%s is the name of a source", d.Name).WithHint("rename the table")
	}
	if err := j.gather(ctx, latest); err != nil || result.Waiting {
		return err
	}
	result.Status = OK
	return j.refresh(ctx)
}

// await waits for the inputs that this run refreshes, and says which of them failed.
func (run *run) await(inputs []string) (blocked string) {
	for _, input := range inputs {
		for source, err := range run.Failed {
			if fold(source) == fold(input) && err != nil {
				return fmt.Sprintf("%s could not be synced", source)
			}
		}
		if s := run.steps[fold(run.behind(input))]; s != nil {
			if <-s.done; s.Status == Failed {
				return s.Name + " failed"
			} else if s.Status == Blocked && !s.Waiting {
				return s.Reason
			}
		}
	}
	return ""
}

// gather finds the job's inputs: sources as of the start of the run, and tables as they are now.
func (j *job) gather(ctx context.Context, latest *store.Pin) error {
	j.inputs = inputs{}
	overtaken := slices.ContainsFunc(j.outline.inputs, func(name string) bool {
		pinned := j.pin.Get(j.behind(name))
		return pinned == nil || pinned.Kind == store.Source && slices.ContainsFunc(append(j.store.Owned(j.Name), j.stored), func(own *store.Relation) bool {
			return own != nil && own.Cursors[fold(name)].Version > pinned.Version
		})
	})
	for _, name := range j.outline.inputs {
		input := j.lookup(latest.Get, name)
		switch {
		case input == nil && j.tables[fold(j.behind(name))] == nil && j.project.Source(name) == nil:
			return j.mention(ctx, j.definition, name, "there is no source or table %q", name).WithHint("%s", j.suggest(name))
		case input == nil:
			j.result.Status, j.result.Waiting, j.result.Reason = Blocked, true, "waiting for "+name+", which has no rows yet"
		case input.Kind == store.Source && !overtaken: // by another run, which has read further
			input = j.pin.Get(name)
		}
		if input != nil && input.InPlace() && j.readsAges() {
			j.result.Status, j.result.Waiting, j.result.Reason = Blocked, true, "waiting for the next sync to copy "+name
		}
		j.inputs[fold(name)] = input
	}
	return nil
}
