package app

import (
	"github.com/accrue-data/accrue/internal/project"
	"github.com/accrue-data/accrue/internal/refresh"
	"github.com/accrue-data/accrue/internal/store"
)

// Loss is stored rows that cannot be recomputed, and would go.
type Loss struct {
	Table  string `json:"table"`
	Rows   int64  `json:"rows"`
	Reason string `json:"reason"`
	Reset  bool   `json:"reset,omitempty" doc:"The rows stay, and runs fail, until a run with reset"`
}

// LossError stops what would lose stored rows, until it is confirmed.
type LossError struct{ Losses []Loss }

func (e *LossError) Error() string { return e.Losses[0].Reason }

func (a *App) loss(t *project.Table, found refresh.Inspection, isNew bool) *Loss {
	switch stored := a.store.Get(t.Name); {
	case t.Err != nil || stored == nil || stored.Kind != store.Table || stored.Rows == 0:
	case found.Reset:
		return &Loss{t.Name, stored.Rows, t.Name + " holds history that this definition does not fit, and it cannot run until a reset empties it", true}
	case isNew && t.Mode == project.ModeReplace:
		return &Loss{t.Name, stored.Rows, t.Name + " is left over from another definition, and this one would replace its rows", false}
	}
	return nil
}

// WouldLose gives a LossError if a statement would remove stored rows.
func (a *App) WouldLose(statement string) error {
	stored := a.store.Get(refresh.Empties(statement))
	if stored == nil || stored.Kind != store.Table || stored.Rows == 0 {
		return nil
	}
	return &LossError{[]Loss{{Table: stored.Name, Rows: stored.Rows, Reason: "this would remove every row of " + stored.Name}}}
}
