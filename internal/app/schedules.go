package app

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/project"
	"github.com/accrue-data/accrue/internal/schedule"
)

// placed is a definition that can report a fault at one of its settings.
type placed interface {
	Errorf(setting, format string, args ...any) *diag.Error
}

func (a *App) parseSchedule(text string, at placed) (schedule.Spec, error) {
	spec, err := schedule.Parse(text, a.project.Location)
	if err != nil {
		return spec, at.Errorf("schedule", "%v", err).WithHint(schedule.Forms)
	}
	return spec, nil
}

func (a *App) tableSchedule(t *project.Table) (schedule.Spec, error) {
	if t.OnChange() {
		return a.parseSchedule(schedule.OnChange, t)
	}
	return a.parseSchedule(cmp.Or(t.Schedule, schedule.Manual), t)
}

func (a *App) sourceSchedule(s *project.Source) (schedule.Spec, error) {
	return a.parseSchedule(cmp.Or(s.Schedule, "* * * * *"), s)
}

// jobSchedule also checks the job's steps.
func (a *App) jobSchedule(job *project.Job) (schedule.Spec, error) {
	if a.project.Table(job.Name) != nil || a.project.Source(job.Name) != nil {
		return schedule.Spec{}, job.Errorf("", "%s is also the name of a table or a source", job.Name).WithHint("rename the job")
	}
	if len(job.Steps) == 0 && job.Err == nil {
		return schedule.Spec{}, job.Errorf("steps", "the job %s has no steps", job.Name).WithHint("list its tables, as in steps: [daily_sales]")
	}
	for _, step := range job.Steps {
		if a.project.Table(step) == nil && a.project.Source(step) == nil {
			known := a.sourceNames()
			for _, t := range a.project.Tables {
				known = append(known, t.Name)
			}
			return schedule.Spec{}, job.Errorf("steps", "there is no source or table %q", step).WithHint("%s", diag.DidYouMean(step, known))
		}
	}
	spec, err := a.parseSchedule(cmp.Or(job.Schedule, schedule.Manual), job)
	if spec.String() == schedule.OnChange {
		return schedule.Spec{}, job.Errorf("schedule", "a job cannot run on change").WithHint("give it a time, or give its tables that schedule")
	}
	return spec, err
}

func (a *App) jobs() []*project.Job {
	return slices.SortedFunc(maps.Values(a.project.Jobs), func(a, b *project.Job) int { return strings.Compare(a.Name, b.Name) })
}

// job finds a job by name, ignoring case. A table or a source of that name comes first.
func (a *App) job(name string) *project.Job {
	for _, job := range a.project.Jobs {
		if strings.EqualFold(job.Name, name) && a.project.Table(name) == nil && a.project.Source(name) == nil {
			return job
		}
	}
	return nil
}

// steps replaces the name of each job with its steps, and reports whether there was one.
func (a *App) steps(names []string) (steps []string, hasJob bool, err error) {
	for _, name := range names {
		job := a.job(name)
		if job == nil {
			steps = append(steps, name)
			continue
		}
		if _, err := a.jobSchedule(job); err != nil {
			return nil, true, err
		}
		if len(job.Steps) == 0 {
			return nil, true, job.Err
		}
		steps, hasJob = append(steps, job.Steps...), true
	}
	return steps, hasJob, nil
}

// scheduleFaults gives the errors in schedules, jobs and whom to notify.
func (a *App) scheduleFaults() []error {
	var faults []error
	for _, t := range a.project.Tables {
		if _, err := a.tableSchedule(t); t.Err == nil {
			faults = append(faults, err, a.checkRecipients(t.Notify, t))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(a.project.Sources)) {
		_, err := a.sourceSchedule(a.project.Sources[name])
		faults = append(faults, err)
	}
	for _, job := range a.jobs() {
		_, err := a.jobSchedule(job)
		faults = append(faults, err, a.checkRecipients(job.Notify, job))
	}
	return slices.DeleteFunc(faults, func(err error) bool { return err == nil })
}

func (a *App) checkRecipients(recipients []string, at placed) error {
	for _, recipient := range recipients {
		if err := schedule.CheckRecipient(recipient, a.Mailer()); err != nil {
			return at.Errorf("notify", "%v", err)
		}
	}
	return nil
}

// Mailer is how the project sends mail.
func (a *App) Mailer() schedule.Mailer {
	return schedule.Mailer{URL: a.project.Mail.URL, From: a.project.Mail.From}
}

// Timing says when `accrue serve` runs something.
type Timing struct {
	Schedule string    `json:"schedule,omitempty"`
	Next     time.Time `json:"next,omitzero"`
}

func timing(spec schedule.Spec, active bool) Timing {
	if !active {
		return Timing{Schedule: spec.String()}
	}
	return Timing{spec.String(), spec.Next(time.Now())}
}

// JobStatus is a job of accrue.yaml.
type JobStatus struct {
	Name  string   `json:"name"`
	Steps []string `json:"steps"`
	Timing
	Error string `json:"error,omitempty"`
}

// addTimings completes a status with its schedules and jobs.
func (a *App) addTimings(status *Status) {
	for i := range status.Tables {
		t := &status.Tables[i]
		spec, err := a.tableSchedule(a.project.Table(t.Name))
		t.Timing, t.Error = timing(spec, t.Active), cmp.Or(t.Error, Message(err))
	}
	for i := range status.Sources {
		if s := a.project.Source(status.Sources[i].Name); s != nil && isSynced(s) {
			spec, _ := a.sourceSchedule(s) // Check reports it
			status.Sources[i].Timing = timing(spec, true)
		}
	}
	status.Jobs = []JobStatus{}
	for _, job := range a.jobs() {
		spec, err := a.jobSchedule(job)
		status.Jobs = append(status.Jobs, JobStatus{job.Name, append([]string{}, job.Steps...), timing(spec, true), Message(errors.Join(job.Err, err))})
	}
}

func isSynced(s *project.Source) bool { return len(s.Files) > 0 || s.Connection+s.Table != "" }

// NextRuns gives the next n times of a schedule. It gives none for one that names no times.
func (a *App) NextRuns(text string, n int) ([]time.Time, error) {
	spec, err := schedule.Parse(text, a.project.Location)
	if err != nil {
		return nil, withHint(err, schedule.Forms)
	}
	times := []time.Time{}
	for at := spec.Next(time.Now()); !at.IsZero() && len(times) < n; at = spec.Next(at) {
		times = append(times, at)
	}
	return times, nil
}
