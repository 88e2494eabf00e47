package app

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/accrue-data/accrue/internal/project"
	"github.com/accrue-data/accrue/internal/schedule"
)

// Share lets loads, runs and queries overlap from now on. Call it before any of them.
// Runs then leave it to the caller to call Tidy.
func (a *App) Share() { a.store.Concurrent = true }

// keptCache is how much of the store a server keeps in memory between uses.
const keptCache = 128 << 20

// Tidy frees the disk and the memory that the store no longer needs.
func (a *App) Tidy(ctx context.Context) error {
	return errors.Join(a.store.Tidy(ctx), a.db.TrimCache(ctx, keptCache))
}

// Project is the definitions that the App follows.
func (a *App) Project() *project.Project { return a.project }

// Memory is where a scheduler keeps its state, so that a backup has it too.
func (a *App) Memory() schedule.Memory { return a.store }

// with gives an App that shares a's store and follows other definitions.
func (a *App) with(p *project.Project) *App {
	other := *a
	other.follow(p)
	return &other
}

// Reloaded gives an App that shares a's store and follows the files as they are now. If accrue.yaml
// cannot be taken in, it keeps a's definitions, and reports why as a fault of the project.
func (a *App) Reloaded() *App {
	p, err := project.Load(a.project.Dir)
	if err == nil {
		err = a.needsRestart(p)
	}
	if err != nil {
		kept := *a.project
		p, kept.Faults = &kept, []error{err}
	}
	return a.with(p)
}

func (a *App) needsRestart(p *project.Project) error {
	old, engine := a.project, p.Engine
	if p.Timezone != old.Timezone || p.MemoryLimit != old.MemoryLimit || engine.Type != old.Engine.Type ||
		engine.URL != old.Engine.URL || engine.Catalog != old.Engine.Catalog || engine.Schema != old.Engine.Schema {
		return errors.New("accrue.yaml: timezone, memory_limit or engine has changed\nrestart `accrue serve`: until then it keeps the definitions that it has")
	}
	return nil
}

// refusals holds the error of each edited table that does not compile.
type refusals map[string]error

// Keeping gives an App that follows a's definitions, but old's where an edit has spoilt one.
// It also gives what is wrong with the edits, which a's Status reports from then on.
func (a *App) Keeping(ctx context.Context, old *App) (*App, []error) {
	var edited []string
	for _, t := range a.project.Tables {
		was := old.project.Table(t.Name)
		if was == nil || was.Err != nil || t.Err != nil || was.File.Text != t.File.Text || was.Query.String() != t.Query.String() {
			edited = append(edited, t.Name)
		}
	}
	found := a.runner.Inspect(ctx, edited...)
	mixed, faults := *a.project, slices.Clone(a.project.Faults)
	mixed.Tables = nil
	var spoilt []string // files
	refused := refusals{}
	for _, t := range a.project.Tables {
		if _, err := a.tableSchedule(t); slices.Contains(edited, t.Name) && errors.Join(found[t.Name].Err, err) != nil {
			faults, spoilt = append(faults, errors.Join(found[t.Name].Err, err)), append(spoilt, t.File.Path)
			if found[t.Name].Err != nil {
				refused[t.Name] = found[t.Name].Err
			}
		}
	}
	a.refused.Store(&refused)
	// A file is kept or replaced whole: a bad one may not even give the names of its tables.
	for _, t := range old.project.Tables {
		if slices.Contains(spoilt, t.File.Path) && t.Err == nil {
			mixed.Tables = append(mixed.Tables, t)
		}
	}
	kept := slices.Clone(mixed.Tables)
	for _, t := range a.project.Tables {
		if mixed.Table(t.Name) == nil && !slices.ContainsFunc(kept, func(k *project.Table) bool { return k.File.Path == t.File.Path }) {
			mixed.Tables = append(mixed.Tables, t)
		}
	}
	return a.with(&mixed), append(faults, a.keepSchedules(&mixed, old.project)...)
}

// Mended reports whether an edit that Keeping refused compiles now. That takes no further edit:
// an input may have gained a column, or the table may have been reset.
func (a *App) Mended(ctx context.Context) bool {
	names := slices.Collect(maps.Keys(*a.refused.Load()))
	if len(names) == 0 {
		return false
	}
	found := a.runner.Inspect(ctx, names...)
	return slices.ContainsFunc(names, func(name string) bool { return found[name].Err == nil })
}

// keepSchedules puts back in p the jobs and sources whose edits are bad.
func (a *App) keepSchedules(p, old *project.Project) (faults []error) {
	p.Jobs, p.Sources = maps.Clone(p.Jobs), maps.Clone(p.Sources)
	for name, job := range p.Jobs {
		if _, err := a.jobSchedule(job); err != nil {
			p.Jobs[name], faults = cmp.Or(old.Jobs[name], job), append(faults, err)
		}
	}
	for name, source := range p.Sources {
		if _, err := a.sourceSchedule(source); err != nil {
			p.Sources[name], faults = cmp.Or(old.Sources[name], source), append(faults, err)
		}
	}
	return faults
}
