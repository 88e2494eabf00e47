// Package live keeps a project open for a server: it follows edits to the files, runs what is
// due, and knows what is running.
package live

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/accrue-data/accrue/internal/app"
	"github.com/accrue-data/accrue/internal/push"
)

// A push takes in edits to the files if nothing else has for this long.
const pushLag = 20 * time.Millisecond

// Project is an open project that many use at once.
type Project struct {
	Log         *slog.Logger
	MemoryLimit int64 // in bytes

	// gate is held shared by whatever uses the store, and alone to replace the store.
	gate      sync.RWMutex
	opened    *app.App
	replacing atomic.Bool

	reloading sync.Mutex
	written   atomic.Pointer[app.App] // follows the files as they are
	stamp     string
	looked    time.Time

	secrets atomic.Pointer[[]string]
	runs    runs
	meter   *meter
	signal  signal
}

// Open takes over an App, which the caller closes last. It logs to w, and never shows one of the tokens.
func Open(ctx context.Context, a *app.App, w io.Writer, tokens ...string) (*Project, error) {
	a.Share()
	p := &Project{opened: a, meter: newMeter(), signal: newSignal()}
	p.secrets.Store(&tokens)
	p.follow(a)
	p.Log = p.logTo(w)
	memory, err := a.EngineMemory(ctx)
	if err != nil {
		return nil, err
	}
	p.MemoryLimit = memory.Limit
	past, err := a.History(ctx, app.HistoryRequest{Limit: math.MaxInt})
	p.runs = runs{active: map[int64]*ActiveRun{}, last: map[string]Outcome{}, unsent: map[route]string{}}
	for _, run := range slices.Backward(past.Runs) {
		p.runs.note(run)
	}
	return p, err
}

// Use calls do with an App that follows the files as they are now. do must not call Use.
func (p *Project) Use(do func(*app.App) error) error {
	p.gate.RLock()
	defer p.gate.RUnlock()
	return do(p.current(0))
}

// Change is Use for what may write rows or definitions.
func (p *Project) Change(do func(*app.App) error) error {
	defer p.signal.raise()
	return p.Use(do)
}

// Changed tells the scheduler, and those who follow the project, to look again.
func (p *Project) Changed() { p.signal.raise() }

// current gives the App that follows the files as they were at most lag ago.
func (p *Project) current(lag time.Duration) *app.App {
	p.reloading.Lock()
	defer p.reloading.Unlock()
	a := p.written.Load()
	if time.Since(p.looked) < lag {
		return a
	}
	// The stamp is taken first, so an edit during the load is taken in next time.
	if stamp := a.Project().Stamp(); stamp != p.stamp {
		a, p.stamp = a.Reloaded(), stamp
		p.follow(a)
		p.signal.raise()
	}
	p.looked = time.Now()
	return a
}

func (p *Project) follow(a *app.App) {
	p.learnSecrets(a)
	p.written.Store(a)
}

// ErrNoSource refuses a push that may not create its source.
var ErrNoSource = errors.New("there is no such source\ndeclare it under sources in accrue.yaml")

// Push loads rows that arrive over HTTP.
func (p *Project) Push(r app.LoadRequest, key string, body io.Reader, create bool) (push.Receipt, error) {
	p.gate.RLock()
	defer p.gate.RUnlock()
	a := p.current(pushLag)
	if !create && !a.HasSource(r.Source) {
		return push.Receipt{}, ErrNoSource
	}
	start := time.Now()
	receipt, err := a.Push(r, key, body)
	if p.meter.pushed(start, err); err == nil {
		p.signal.raise()
	}
	return receipt, err
}

// Replace cancels all runs, and calls do alone with the App that owns the store.
func (p *Project) Replace(do func(*app.App) error) error {
	p.replacing.Store(true)
	defer p.replacing.Store(false)
	p.runs.cancelAll()
	p.gate.Lock()
	defer p.gate.Unlock()
	defer p.signal.raise()
	err := do(p.opened)
	p.written.Store(p.opened)
	p.stamp, p.looked = "", time.Time{}
	return err
}

// Drain waits until nothing uses the store, and lets nothing use it again.
func (p *Project) Drain() { p.gate.Lock() }
