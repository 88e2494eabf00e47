package live

import (
	"context"
	"maps"
	"slices"

	"github.com/accrue-data/accrue/internal/app"
)

// State is a project and what goes on in it.
type State struct {
	Revision int64 `json:"revision"`
	app.Overview
	Running []ActiveRun        `json:"running"`
	Last    map[string]Outcome `json:"last" doc:"By the name of the source or table"`
}

// State describes the project as it is now.
func (p *Project) State(ctx context.Context) (state State, err error) {
	err = p.Use(func(a *app.App) (err error) {
		state.Revision, _ = p.signal.watch()
		state.Overview, err = a.Overview(ctx)
		return err
	})
	p.runs.locked(func() {
		state.Running, state.Last = []ActiveRun{}, maps.Clone(p.runs.last)
		for _, id := range slices.Sorted(maps.Keys(p.runs.active)) {
			state.Running = append(state.Running, *p.runs.active[id])
		}
		for _, t := range state.Tables {
			for i, o := range t.Outputs {
				if !o.Current {
					t.Outputs[i].Error = p.Redact(p.runs.unsent[route{t.Name, o.To}])
				}
				t.Outputs[i].To = p.Redact(o.To)
			}
		}
	})
	for name, last := range state.Last {
		last.Error = p.Redact(last.Error)
		state.Last[name] = last
	}
	for i, t := range state.Tables {
		state.Tables[i].Error, state.Tables[i].Stale = p.Redact(t.Error), p.Redact(t.Stale)
	}
	for i, job := range state.Jobs {
		state.Jobs[i].Error = p.Redact(job.Error)
	}
	return state, err
}
