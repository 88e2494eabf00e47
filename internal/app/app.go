// Package app holds the operations on a project that every front end shares.
//
// Requests and replies are plain data that survives JSON, so that an operation means the same
// whether it is called in this process or through a server.
package app

import (
	"context"
	"errors"
	"os"
	"sync/atomic"

	"github.com/accrue-data/accrue/internal/engine/duckdb"
	"github.com/accrue-data/accrue/internal/engine/trino"
	"github.com/accrue-data/accrue/internal/history"
	"github.com/accrue-data/accrue/internal/ingest"
	"github.com/accrue-data/accrue/internal/project"
	"github.com/accrue-data/accrue/internal/push"
	"github.com/accrue-data/accrue/internal/refresh"
	"github.com/accrue-data/accrue/internal/store"
)

// App is an open project. No other process can open it until Close.
type App struct {
	project *project.Project
	home    home
	unlock  func() error
	db      *duckdb.DB
	cluster *trino.Engine // nil unless the rows are on one
	store   *store.Store
	loader  *ingest.Loader
	pushes  *push.Queues
	runner  *refresh.Runner
	history *history.Log
	refused *atomic.Pointer[refusals]
}

// Open opens the project in a folder. If another process has it, Open calls waiting and waits its turn.
func Open(ctx context.Context, dir string, waiting func()) (*App, error) {
	return open(ctx, dir, waiting, false)
}

// OpenToRestore is Open for a project whose store may be damaged. The App is fit only for Restore and Close.
func OpenToRestore(ctx context.Context, dir string, waiting func()) (*App, error) {
	return open(ctx, dir, waiting, true)
}

func open(ctx context.Context, dir string, waiting func(), mayBeDamaged bool) (*App, error) {
	p, err := project.Load(dir)
	if err != nil {
		return nil, err
	}
	a := &App{project: p, home: homeOf(p.Dir)}
	var waited bool
	if a.unlock, err = a.home.lock(ctx, func() { waited = true; waiting() }); err != nil {
		return nil, err
	}
	if waited { // the files may have been edited meanwhile
		a.project, err = project.Load(dir)
	}
	if err == nil {
		err = a.start(ctx)
	}
	if err != nil && (!mayBeDamaged || !isDamage(err)) {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

func (a *App) start(ctx context.Context) (err error) {
	p := a.project
	a.home.sweep()
	a.db, err = duckdb.Open(ctx, duckdb.Options{Timezone: p.Timezone, MemoryLimit: p.MemoryLimit, SpillDir: a.home.spill()})
	if err != nil {
		return err
	}
	engine, err := a.openEngine(ctx)
	if err != nil {
		return err
	}
	if a.store, err = store.Open(ctx, engine); err != nil {
		return err
	}
	if a.cluster == nil {
		if err := a.store.KeepReceipts(a.home.receipts()); err != nil {
			a.store = nil
			return err
		}
	}
	a.loader, a.history = ingest.New(a.db, a.store, p.Dir), history.In(string(a.home))
	a.pushes = push.New(a.loader, a.store)
	a.follow(p)
	return nil
}

// follow makes all that depends on the definitions. A server calls it again, on a copy, after each edit.
func (a *App) follow(p *project.Project) {
	a.project, a.runner = p, refresh.New(a.db, a.store, p)
	a.runner.Peek = a.peek
	a.refused = new(atomic.Pointer[refusals])
	a.refused.Store(&refusals{})
}

// Close closes the store and lets the next process in.
func (a *App) Close() error {
	var err error
	if a.cluster != nil {
		err = a.cluster.Close()
	}
	if a.db != nil {
		err = errors.Join(err, a.closeStore())
	}
	return errors.Join(err, a.unlock())
}

// closeStore stops DuckDB. Once that has moved the log into the store's file, the receipts have nothing to vouch for.
func (a *App) closeStore() error {
	err := a.db.Close()
	if err == nil && a.store != nil && a.cluster == nil && !a.home.hasLog() {
		err = os.RemoveAll(a.home.receipts())
	}
	return err
}
