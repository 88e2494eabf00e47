package live

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/accrue-data/accrue/internal/app"
	"github.com/accrue-data/accrue/internal/history"
)

// ActiveRun is a run that has not ended.
type ActiveRun struct {
	ID       int64     `json:"id"`
	Command  string    `json:"command"`
	Started  time.Time `json:"started"`
	Working  []string  `json:"working" doc:"The sources and tables that it is at"`
	Done     int       `json:"done"`
	Expected int       `json:"expected"`

	cancel context.CancelFunc
}

// Outcome is the last thing that a run did to a source or a table, other than skip it.
type Outcome struct {
	At       time.Time `json:"at"`
	Status   string    `json:"status"`
	Strategy string    `json:"strategy,omitempty"`
	Reason   string    `json:"reason,omitempty"`
	Seconds  float64   `json:"seconds"`
	Error    string    `json:"error,omitempty"`
}

type runs struct {
	mu     sync.Mutex
	serial int64
	active map[int64]*ActiveRun
	last   map[string]Outcome
	unsent map[route]string // the error of each output's last attempt
}

type route struct{ table, to string }

// Track does a run where others can see and cancel it. Call it inside Use.
func (p *Project) Track(ctx context.Context, command string, do func(context.Context, app.Progress) (history.Run, error)) (history.Run, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r, run := &p.runs, &ActiveRun{Command: command, Started: time.Now(), Working: []string{}, cancel: cancel}
	r.locked(func() {
		r.serial++
		run.ID, r.active[r.serial] = r.serial, run
	})
	report, err := do(ctx, func(e app.Event) {
		r.locked(func() { run.advance(e) })
		p.signal.raise()
	})
	report = p.RedactRun(report)
	r.locked(func() {
		delete(r.active, run.ID)
		r.note(report)
	})
	p.meter.ran(report)
	p.log(report)
	p.signal.raise()
	return report, err
}

func (r *runs) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

// advance replaces Working and does not change it, since copies of the run share it.
func (run *ActiveRun) advance(e app.Event) {
	run.Expected += e.Expected
	if e.Finished {
		run.Done++
		run.Working = slices.DeleteFunc(slices.Clone(run.Working), func(name string) bool { return name == e.Name })
	} else if e.Name != "" {
		run.Working = append(slices.Clone(run.Working), e.Name)
	}
}

func (r *runs) note(run history.Run) {
	for _, s := range run.Sources {
		r.last[s.Name] = Outcome{At: run.Started, Status: s.Status, Seconds: s.Seconds, Error: s.Error}
	}
	for _, t := range run.Tables {
		// To skip a table that had failed shows that all is well with it again.
		if last, ok := r.last[t.Name]; !t.Idle() || ok && last.Status != history.OK {
			r.last[t.Name] = Outcome{run.Started, t.Status, t.Strategy, t.Reason, t.Seconds, t.Error}
		}
	}
	for _, o := range run.Outputs {
		r.unsent[route{o.Table, o.To}] = o.Error
	}
}

// log leaves out the small refreshes, of which there can be many each second.
func (p *Project) log(run history.Run) {
	for _, s := range run.Sources {
		if s.Status == history.Failed {
			p.Log.Error("load failed", "source", s.Name, "error", s.Error)
		} else {
			p.Log.Info("loaded", "source", s.Name, "added", s.Added, "updated", s.Updated, "removed", s.Removed, "seconds", s.Seconds)
		}
	}
	for _, t := range run.Tables {
		if t.Failed() {
			p.Log.Error("refresh failed", "table", t.Name, "error", cmp.Or(t.Error, t.Reason))
		} else if t.Seconds >= 1 || t.Strategy == history.Full && t.Added == t.Rows {
			p.Log.Info("refreshed", "table", t.Name, "strategy", t.Strategy, "reason", t.Reason, "rows", t.Rows, "seconds", t.Seconds)
		}
	}
	for _, o := range run.Outputs {
		if o.Status == history.Failed {
			p.Log.Error("output failed", "table", o.Table, "to", o.To, "error", o.Error)
		}
	}
	for _, message := range run.Errors {
		p.Log.Error("run failed", "run", run.Command, "error", message)
	}
}

// Cancel stops a run, and reports whether there was one. What it has committed stays.
func (p *Project) Cancel(id int64) (found bool) {
	p.runs.locked(func() {
		if run := p.runs.active[id]; run != nil {
			run.cancel()
			found = true
		}
	})
	return found
}

func (r *runs) cancelAll() {
	r.locked(func() {
		for _, run := range r.active {
			run.cancel()
		}
	})
}
