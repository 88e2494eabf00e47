package app

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/accrue-data/accrue/internal/history"
	"github.com/accrue-data/accrue/internal/project"
	"github.com/accrue-data/accrue/internal/publish"
	"github.com/accrue-data/accrue/internal/refresh"
	rel "github.com/accrue-data/accrue/internal/relation"
)

// OutputStatus is a further place that a table goes.
type OutputStatus struct {
	To        string    `json:"to"`
	Published time.Time `json:"published,omitzero"`
	Current   bool      `json:"current"` // it equals the table as that is stored
	Error     string    `json:"error,omitempty" doc:"Why the last attempt to publish it failed"`
}

func (a *App) publisher() *publish.Publisher {
	return &publish.Publisher{DB: a.db, Store: a.store, Project: a.project, Loader: a.loader, Upstream: func(ctx context.Context, table string) []string {
		selection, _ := a.runner.Select(ctx, []string{table}) // which fails only for an unknown table, or an interruption
		return selection.Sources
	}}
}

func (a *App) outputsOf(t *project.Table) []OutputStatus {
	return rel.Map(t.Outputs, func(output project.Output) OutputStatus {
		when, current := a.publisher().Published(t, output)
		return OutputStatus{To: publish.Place(output), Published: when.In(a.project.Location), Current: current}
	})
}

// publish updates the outputs of the tables that a run has refreshed, and then the tables that read its events.
func (r *run) publish(ctx context.Context, selection refresh.Selection, results []refresh.Result, options refresh.Options) {
	var fed []string
	for _, result := range results {
		if result.Status != refresh.OK || ctx.Err() != nil {
			continue
		}
		t := r.project.Table(result.Name)
		outputs := r.publishTable(ctx, t, publish.Options{
			Whole: options.Full, TakeOver: r.takesOver(t.Name, selection),
			Skip: func(output project.Output) bool { return r.leavesFailing && r.publisher().Failing(t, output) != "" },
		})
		for _, output := range t.Outputs {
			if slices.ContainsFunc(outputs, func(o history.Output) bool { return o.To == output.Source && o.Status == history.OK }) {
				fed = append(fed, output.Source)
			}
		}
	}
	if len(fed) == 0 {
		return
	}
	// This ends, because events that would come back to their table are refused.
	next, err := r.runner.Downstream(ctx, fed...)
	if len(selection.Named) > 0 {
		next.Named, next.Tables = selection.Named, slices.DeleteFunc(next.Tables, func(name string) bool { return !slices.Contains(selection.Tables, name) })
	}
	if r.fail(err); err == nil {
		r.report.Tables = slices.DeleteFunc(r.report.Tables, func(t history.Table) bool { return t.Idle() && slices.Contains(next.Tables, t.Name) })
		r.refresh(ctx, next, refresh.Options{Now: options.Now})
	}
}

func (r *run) publishTable(ctx context.Context, t *project.Table, options publish.Options) []history.Output {
	outputs, err := r.publisher().Publish(ctx, t, options)
	r.fail(err)
	r.report.Outputs = append(r.report.Outputs, outputs...)
	return outputs
}

// takesOver holds for the tables that were asked for, and not for those that they only read.
func (r *run) takesOver(table string, selection refresh.Selection) bool {
	return r.takeOver && (len(selection.Named) == 0 || slices.ContainsFunc(selection.Named, func(name string) bool { return strings.EqualFold(name, table) }))
}
