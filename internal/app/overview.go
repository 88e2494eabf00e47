package app

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/accrue-data/accrue/internal/project"
)

// Overview is a Status with the settings that a screen shows beside it.
type Overview struct {
	Timezone    string           `json:"timezone"`
	Engine      string           `json:"engine" enum:"duckdb,trino"`
	Sources     []SourceOverview `json:"sources"`
	Tables      []TableOverview  `json:"tables"`
	Jobs        []JobStatus      `json:"jobs"`
	Connections []Connection     `json:"connections"`
	Leftovers   []Leftover       `json:"leftovers"`
	Errors      []Fault          `json:"errors"` // those that belong to no table
}

// SourceOverview is a source and where its rows come from.
type SourceOverview struct {
	SourceStatus
	Key        []string `json:"key,omitempty"`
	Time       string   `json:"time,omitempty"`
	Files      []string `json:"files,omitempty"`
	Connection string   `json:"connection,omitempty"`
	Table      string   `json:"table,omitempty"`
}

// TableOverview is a table and its settings.
type TableOverview struct {
	TableStatus
	Title        string        `json:"title,omitempty"`
	Path         string        `json:"path"`
	Mode         string        `json:"mode"`
	Key          []string      `json:"key,omitempty"`
	View         string        `json:"view,omitempty"` // of a visitor table
	Destinations []Destination `json:"destinations" doc:"The settings of its outputs, in the same order"`
}

// Destination is where an output goes.
type Destination struct {
	Connection string `json:"connection,omitempty"`
	Table      string `json:"table,omitempty"`
	Location   string `json:"location,omitempty"`
	Format     string `json:"format,omitempty"`
	LoadTo     string `json:"load_to,omitempty"`
	Source     string `json:"source,omitempty"`
}

// Connection is a connection without its URL.
type Connection struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// Overview describes the whole project.
func (a *App) Overview(ctx context.Context) (Overview, error) {
	status, err := a.Status(ctx)
	o := Overview{
		Timezone: a.project.Timezone, Engine: cmp.Or(a.project.Engine.Type, "duckdb"), Jobs: status.Jobs, Leftovers: status.Leftovers, Errors: Faults(a.project.Faults...),
		Sources: []SourceOverview{}, Tables: []TableOverview{}, Connections: []Connection{},
	}
	for _, s := range status.Sources {
		source := SourceOverview{SourceStatus: s}
		if d := a.project.Source(s.Name); d != nil {
			source = SourceOverview{s, d.Key, d.Time, d.Files, d.Connection, d.Table}
			if _, err := a.sourceSchedule(d); err != nil {
				o.Errors = append(o.Errors, Faults(err)...)
			}
		}
		o.Sources = append(o.Sources, source)
	}
	for _, t := range status.Tables {
		d := a.project.Table(t.Name)
		t.Inputs = append([]string{}, t.Inputs...)
		table := TableOverview{TableStatus: t, Title: d.Title, Path: d.File.Path, Mode: string(d.Mode), Key: d.Key, Destinations: []Destination{}}
		if d.View != nil {
			table.View = d.View.Name
		}
		for _, out := range d.Outputs {
			table.Destinations = append(table.Destinations, Destination{out.Connection, out.Table, project.Conceal(out.Location), out.Format, out.LoadTo, out.Source})
		}
		o.Tables = append(o.Tables, table)
	}
	for _, name := range slices.Sorted(maps.Keys(a.project.Connections)) {
		o.Connections = append(o.Connections, Connection{name, a.project.Connections[name].Type})
	}
	return o, err
}
