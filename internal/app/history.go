package app

import (
	"context"

	"github.com/accrue-data/accrue/internal/history"
)

// HistoryRequest asks for the latest runs.
type HistoryRequest struct {
	Name  string `json:"name,omitempty"` // only what they did to this source or table
	Limit int    `json:"limit"`
}

// History holds past runs, newest first.
type History struct {
	Runs []history.Run `json:"runs"`
}

// History lists the runs that changed something or failed.
func (a *App) History(_ context.Context, r HistoryRequest) (History, error) {
	runs, err := a.history.Last(r.Limit, r.Name)
	return History{runs}, err
}

// FailedRuns is History for the runs that failed.
func (a *App) FailedRuns(_ context.Context, r HistoryRequest) (History, error) {
	runs, err := a.history.Failures(r.Limit, r.Name)
	return History{runs}, err
}
