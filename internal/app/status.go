package app

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/accrue-data/accrue/internal/history"
	"github.com/accrue-data/accrue/internal/store"
)

// Status is what a project holds, and how fresh it is. Times are in the project's zone.
type Status struct {
	Sources   []SourceStatus `json:"sources"`
	Tables    []TableStatus  `json:"tables"`
	Jobs      []JobStatus    `json:"jobs"`
	Leftovers []Leftover     `json:"leftovers"`
}

// SourceStatus is a source that is declared, or that a table reads.
type SourceStatus struct {
	Name     string    `json:"name"`
	Declared bool      `json:"declared"`
	Loaded   bool      `json:"loaded"`
	Rows     int64     `json:"rows"`
	Changed  time.Time `json:"changed,omitzero"`
	Timing
}

// TableStatus is a table that has a definition.
type TableStatus struct {
	Name      string         `json:"name"`
	Active    bool           `json:"active"`
	Built     bool           `json:"built"`
	Rows      int64          `json:"rows"`
	Refreshed time.Time      `json:"refreshed,omitzero"`
	Stale     string         `json:"stale,omitempty"` // why the next run has work to do
	Inputs    []string       `json:"inputs"`
	Outputs   []OutputStatus `json:"outputs,omitempty"`
	Error     string         `json:"error,omitempty"`
	Timing
}

// The kinds of leftover.
const (
	KindSource = "source"
	KindTable  = "table"
)

// Leftover is a stored source or table that the project's files do not mention.
type Leftover struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	Rows int64  `json:"rows"`
}

// Status describes every source and table.
func (a *App) Status(ctx context.Context) (Status, error) {
	states, err := a.runner.Status(ctx)
	if err != nil {
		return Status{}, err
	}
	status := Status{Sources: []SourceStatus{}, Tables: []TableStatus{}, Leftovers: []Leftover{}}
	read, refused := map[string]bool{}, *a.refused.Load()
	for _, s := range states {
		definition := a.project.Table(s.Name)
		status.Tables = append(status.Tables, TableStatus{
			Name: s.Name, Active: definition.Active, Built: s.Built, Rows: s.Rows, Refreshed: s.Refreshed.In(a.project.Location),
			Stale: s.Stale, Inputs: s.Inputs, Outputs: a.outputsOf(definition), Error: Message(cmp.Or(s.Err, refused[s.Name])),
		})
		for _, input := range s.Inputs {
			read[strings.ToLower(input)] = true
		}
	}
	for _, name := range a.sourceNames() {
		source := SourceStatus{Name: name, Declared: a.project.Source(name) != nil}
		if stored := a.store.Get(name); stored != nil && stored.Kind == store.Source {
			source.Loaded, source.Rows, source.Changed = true, stored.Rows, stored.Changed().In(a.project.Location)
		}
		// A table defined under the name of an undeclared source cannot be built until that is dropped.
		if source.Declared || read[strings.ToLower(name)] && a.project.Table(name) == nil {
			status.Sources = append(status.Sources, source)
		} else {
			status.Leftovers = append(status.Leftovers, Leftover{name, KindSource, source.Rows})
		}
	}
	for _, stored := range a.store.List() {
		if stored.Kind == store.Table && a.project.Table(stored.Name) == nil {
			status.Leftovers = append(status.Leftovers, Leftover{stored.Name, KindTable, stored.Rows})
		}
	}
	a.addTimings(&status)
	return status, a.addFailures(status.Tables)
}

// RunFailed starts the reason why a table is stale, if it is not built because its last run failed.
const RunFailed = "its last run failed: "

// addFailures looks up why tables are not built. A failed run stores nothing, so only the history knows.
func (a *App) addFailures(tables []TableStatus) error {
	const recent = 100
	unbuilt := map[string]*TableStatus{}
	for i, t := range tables {
		if !t.Built {
			unbuilt[t.Name] = &tables[i]
		}
	}
	if len(unbuilt) == 0 {
		return nil
	}
	runs, err := a.history.Last(recent, "")
	for _, run := range runs {
		for _, outcome := range run.Tables {
			if t := unbuilt[outcome.Name]; t != nil && outcome.Status == history.Failed {
				line, _, _ := strings.Cut(outcome.Error, "\n")
				t.Stale = RunFailed + line
			}
			delete(unbuilt, outcome.Name)
		}
	}
	return err
}

// sourceNames lists the sources that are declared or stored.
func (a *App) sourceNames() []string {
	names := slices.Collect(maps.Keys(a.project.Sources))
	for _, stored := range a.store.List() {
		if stored.Kind == store.Source && a.project.Source(stored.Name) == nil {
			names = append(names, stored.Name)
		}
	}
	slices.Sort(names)
	return names
}
