package app

import (
	"context"
	"errors"

	"github.com/accrue-data/accrue/internal/store"
)

// A backup is a DuckDB store, whichever engine it was taken from. A cluster's rows pass through this process.

// besideCluster opens a store's file for as long as use runs.
func (a *App) besideCluster(ctx context.Context, path string, use func(file *store.Store) error) (err error) {
	unlock, err := a.store.Lock(ctx, "\x00") // only one can be open
	if err != nil {
		return err
	}
	defer unlock()
	engine, err := a.db.Attach(ctx, path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engine.Detach(ctx)) }()
	file, err := store.Open(ctx, engine)
	if err != nil {
		return err
	}
	return use(file)
}

// restoreCluster replaces what is on the cluster by a sound backup, and gives the path of a copy of the former.
func (a *App) restoreCluster(ctx context.Context, path string) (previous string, err error) {
	if a.store == nil {
		return "", a.project.Engine.Errorf("schema", "the store in this schema is damaged").WithHint("name a new schema to restore into")
	}
	if previous, err = a.keepCopy(ctx); err != nil {
		return "", err
	}
	if err := a.besideCluster(ctx, path, func(file *store.Store) error { return a.store.Replace(ctx, file) }); err != nil {
		return "", err
	}
	ctx = context.WithoutCancel(ctx)
	return previous, errors.Join(a.store.Tidy(ctx), a.closeEngines(), a.restart(ctx))
}
