package live

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/accrue-data/accrue/internal/app"
	"github.com/accrue-data/accrue/internal/history"
	"github.com/accrue-data/accrue/internal/schedule"
)

const (
	// The files and the clock are looked at this often, and also soon after each change.
	tick     = 250 * time.Millisecond
	soonest  = 10 * time.Millisecond
	tidyTick = 5 * time.Second
	mendTick = time.Second // bad edits are compiled again, and the store is tried, at most this often
)

// attendant runs what is due.
type attendant struct {
	*Project
	scheduler *schedule.Scheduler
	memory    schedule.Memory         // the store that the scheduler knows
	tried     time.Time               // when the store was last seen to work
	seen      *app.App                // the written App that sound was made from
	retry     time.Time               // when to compile its bad edits again
	sound     atomic.Pointer[app.App] // has the last good definition where an edit is bad
}

// Attend runs what is due until stop is done, and then waits for those runs. ctx cancels them.
// It ends early only if the store has halted and cannot be opened again.
func (p *Project) Attend(ctx, stop context.Context) (err error) {
	stop, quit := context.WithCancel(stop)
	at := &attendant{Project: p}
	var group sync.WaitGroup
	group.Go(func() { p.tidy(ctx, stop) })
	for stop.Err() == nil {
		revision, _ := p.signal.watch()
		start := time.Now()
		if err = at.revive(ctx); err != nil {
			break
		}
		at.look(ctx)
		// However large the project, looking takes a small share of one core.
		time.Sleep(min(max(soonest, 10*time.Since(start)), tick))
		waiting, cancel := context.WithTimeout(stop, tick)
		p.Await(waiting, revision)
		cancel()
	}
	if quit(); at.scheduler != nil {
		at.scheduler.Wait()
	}
	group.Wait()
	return err
}

// revive opens the store again if DuckDB has halted, as it does after a fault of its own or of the disk.
func (at *attendant) revive(ctx context.Context) error {
	if time.Since(at.tried) < mendTick {
		return nil
	}
	defer func() { at.tried = time.Now() }()
	halted := at.Use(func(a *app.App) error { return a.Halted(ctx) })
	if halted == nil {
		return nil
	}
	at.Log.Error("the store has halted, and is being opened again", "error", halted.Error())
	return at.Replace(func(a *app.App) error {
		err := a.Reopen(ctx)
		at.memory = a.Memory() // The scheduler stays: a table that halts the store must back off, and alert only once.
		return err
	})
}

// Note implements schedule.Memory.
func (at *attendant) Note(key string) string { return at.sound.Load().Memory().Note(key) }

// Annotate implements schedule.Memory.
func (at *attendant) Annotate(ctx context.Context, notes map[string]string) error {
	return at.sound.Load().Memory().Annotate(ctx, notes)
}

func (at *attendant) look(ctx context.Context) {
	at.gate.RLock()
	defer at.gate.RUnlock()
	written := at.current(tick)
	if written != at.seen || at.mended(ctx) {
		sound, faults := written.Keeping(ctx, cmp.Or(at.sound.Load(), written))
		for _, fault := range faults {
			at.Log.Error("a definition is bad; the last good one, if any, keeps running", "error", fault.Error())
		}
		at.seen = written
		at.sound.Store(sound)
		at.signal.raise()
	}
	if memory := written.Memory(); at.scheduler == nil || at.memory != memory { // a restore brings another
		at.memory = memory
		at.scheduler = &schedule.Scheduler{Clock: time.Now, Run: at.run, Alert: at.alert, Memory: at, Log: at.Log}
	}
	tasks := at.sound.Load().Tasks(ctx)
	at.meter.saw(tasks)
	at.scheduler.Tick(ctx, tasks)
}

func (at *attendant) mended(ctx context.Context) bool {
	start := time.Now()
	if start.Before(at.retry) {
		return false
	}
	mended := at.seen.Mended(ctx)
	at.retry = start.Add(max(mendTick, 10*time.Since(start)))
	return mended
}

// run counts a run that someone cancelled as done, and one that a shutdown or a restore cut off as still owed.
func (at *attendant) run(ctx context.Context, task schedule.Task) (failures []schedule.Failure, finished bool) {
	at.gate.RLock()
	defer at.gate.RUnlock()
	a := at.sound.Load()
	if a.Memory() != at.opened.Memory() || task.Kind == app.KindTable && a.Project().Table(task.Name) == nil {
		return nil, false
	}
	report, err := at.Track(ctx, task.Name, func(ctx context.Context, progress app.Progress) (history.Run, error) {
		return a.RunTask(ctx, task, progress)
	})
	if err != nil && ctx.Err() == nil {
		return []schedule.Failure{{Name: task.Name, Error: at.Redact(err.Error())}}, true
	}
	return a.Failures(task, report), !report.Interrupted && err == nil || ctx.Err() == nil && !at.replacing.Load()
}

func (at *attendant) alert(ctx context.Context, alert schedule.Alert) (delivered bool, err error) {
	a := at.sound.Load()
	if delivered, err = schedule.Send(ctx, a.Mailer(), alert); err != nil {
		err = errors.Join(err, a.Project().Mail.Err)
	}
	return delivered, err
}

func (p *Project) tidy(ctx, stop context.Context) {
	for {
		select {
		case <-stop.Done():
			return
		case <-time.After(tidyTick):
		}
		if err := p.Use(func(a *app.App) error { return a.Tidy(ctx) }); err != nil && ctx.Err() == nil {
			p.Log.Error("tidying the store failed", "error", err.Error())
		}
	}
}
