package app

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/project"
	rel "github.com/accrue-data/accrue/internal/relation"
	"github.com/accrue-data/accrue/internal/result"
)

// Draft is the unsaved text of a definition file.
type Draft struct {
	Path string `json:"path" example:"tables/daily_sales.sql"`
	Text string `json:"text"`
}

func (d Draft) file() *diag.File { return &diag.File{Path: d.Path, Text: d.Text} }

// drafted gives the App as it would be if a draft were saved, and the text that would be written.
func (a *App) drafted(d Draft) (*App, *diag.File, error) {
	f, err := a.project.Admit(d.file())
	if err != nil {
		return nil, nil, err
	}
	p, err := a.project.With(f)
	if err == nil {
		err = p.CheckReach(a.project)
	}
	if err != nil {
		return nil, nil, err
	}
	return a.with(p), f, nil
}

// Review is what would come of saving a draft.
type Review struct {
	Tables []Shape `json:"tables" doc:"Those that it defines; columns are empty while an input has none"`
	Errors []Fault `json:"errors"`
	Losses []Loss  `json:"losses"`
}

// CheckDraft compiles a draft.
func (a *App) CheckDraft(ctx context.Context, d Draft) Review {
	draft, _, err := a.drafted(d)
	if err != nil {
		return Review{[]Shape{}, Faults(err), []Loss{}}
	}
	return draft.review(ctx, d.Path, a)
}

func (a *App) review(ctx context.Context, path string, saved *App) Review {
	review, names := Review{Tables: []Shape{}, Losses: []Loss{}}, a.definedIn(path)
	found, errs := a.runner.Inspect(ctx, names...), slices.Concat(a.project.Faults, a.scheduleFaults())
	review.Errors = slices.DeleteFunc(Faults(errs...), func(f Fault) bool { return f.Path != path })
	for _, name := range names {
		review.Tables = append(review.Tables, Shape{name, KindTable, append([]rel.Column{}, found[name].Columns...)})
		review.Errors = append(review.Errors, Faults(found[name].Err)...)
		if loss := a.loss(a.project.Table(name), found[name], saved.project.Table(name) == nil); loss != nil {
			review.Losses = append(review.Losses, *loss)
		}
	}
	// A file that claims another's name is not listed, and fails that other one.
	for _, t := range a.project.Tables {
		if t.File.Path != path {
			review.Errors = append(review.Errors, slices.DeleteFunc(Faults(t.Err), func(f Fault) bool { return f.Path != path })...)
		}
	}
	return review
}

func (a *App) definedIn(path string) (names []string) {
	for _, t := range a.project.Tables {
		if t.File.Path == path {
			names = append(names, t.Name)
		}
	}
	return names
}

// DraftTable is one of the tables that a draft defines.
type DraftTable struct {
	Draft
	Table string `json:"table,omitempty" doc:"The last in the file by default"`
}

func (a *App) draftedTable(d DraftTable) (*App, *project.Table, error) {
	draft, _, err := a.drafted(d.Draft)
	if err != nil {
		return nil, nil, err
	}
	for _, name := range slices.Backward(draft.definedIn(d.Path)) {
		if t := draft.project.Table(name); d.Table == "" || strings.EqualFold(d.Table, name) {
			return draft, t, t.Err
		}
	}
	return nil, nil, fmt.Errorf("%s defines no such table, or another file defines it too", d.Path)
}

// ExplainDraft describes the plan that a draft would have.
func (a *App) ExplainDraft(ctx context.Context, d DraftTable) (Explanation, error) {
	draft, t, err := a.draftedTable(d)
	if err != nil {
		return Explanation{}, err
	}
	return draft.Explain(ctx, t.Name)
}

// PreviewDraft gives the first rows of a draft's query over what is stored, in the format result.Grid.
func (a *App) PreviewDraft(ctx context.Context, d DraftTable, limit int) (io.ReadCloser, error) {
	draft, t, err := a.draftedTable(d)
	if err != nil {
		return nil, err
	}
	return draft.rows(ctx, t.Query, time.Now(), result.Grid, limit)
}
