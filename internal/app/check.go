package app

import (
	"context"
	"maps"
	"slices"
)

// Findings are the errors in a project's definitions.
type Findings struct {
	Tables int      `json:"tables"` // how many are defined
	Errors []string `json:"errors"`
}

// Check lists the Errors as text.
func (a *App) Check(ctx context.Context) (Findings, error) {
	findings := Findings{Tables: len(a.project.Tables), Errors: []string{}}
	for _, err := range a.Errors(ctx) {
		findings.Errors = append(findings.Errors, err.Error())
	}
	return findings, ctx.Err()
}

// Errors compiles every definition, and checks how each source is to be read and when things are to run.
func (a *App) Errors(ctx context.Context) []error {
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(a.project.Sources)) {
		errs = append(errs, a.loader.Check(ctx, a.project.Sources[name]))
	}
	seen := map[string]bool{"": true} // a table fails with the fault of its source
	return slices.DeleteFunc(slices.Concat(errs, a.runner.Check(ctx), a.checkLinks(ctx), a.checkIdleConnections(ctx), a.scheduleFaults()), func(err error) bool {
		repeated := seen[Message(err)]
		seen[Message(err)] = true
		return repeated
	})
}

// checkLinks tests each database that a source reads, and each place that a table goes.
func (a *App) checkLinks(ctx context.Context) (errs []error) {
	for _, name := range slices.Sorted(maps.Keys(a.project.Sources)) {
		if source := a.project.Sources[name]; source.Connection != "" {
			_, err := a.peek(ctx, source)
			errs = append(errs, err)
		}
	}
	for _, t := range a.project.Tables {
		if t.Err == nil {
			errs = append(errs, a.publisher().Check(ctx, t)...)
		}
	}
	return errs
}
