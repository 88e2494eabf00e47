package app

import (
	"context"
	"errors"
)

// Halted gives the reason, if the store can no longer be used until Reopen.
func (a *App) Halted(ctx context.Context) error { return a.db.Halted(ctx) }

// Reopen opens a halted store again, as a start after a crash would. Nothing else may use the App
// meanwhile, and Apps that were derived from it are void afterwards.
func (a *App) Reopen(ctx context.Context) error {
	if err := a.closeEngines(); err != nil {
		return err
	}
	next := *a
	if err := next.start(ctx); err != nil {
		return errors.Join(err, next.closeEngines())
	}
	next.store.Concurrent = a.store.Concurrent
	*a = next
	return nil
}

func (a *App) closeEngines() (err error) {
	if a.cluster != nil {
		err = a.cluster.Close()
	}
	if a.db != nil {
		err = errors.Join(err, a.db.Close())
	}
	return err
}
