package app

import (
	"context"
	"errors"

	"github.com/accrue-data/accrue/internal/engine"
	"github.com/accrue-data/accrue/internal/engine/trino"
)

// openEngine opens the engine that the project names.
func (a *App) openEngine(ctx context.Context) (engine.Engine, error) {
	setting := a.project.Engine
	if setting.Type != "trino" {
		return a.db.Attach(ctx, a.home.store())
	}
	owner, err := a.home.identity()
	if err != nil {
		return nil, err
	}
	a.cluster, err = trino.Open(a.db, trino.Options{
		URL: setting.URL, Catalog: setting.Catalog, Schema: setting.Schema, Timezone: a.project.Timezone, Owner: owner,
	})
	if fault, ok := errors.AsType[*trino.SettingError](err); ok {
		return nil, setting.Errorf(fault.Setting, "%v", fault)
	}
	return a.cluster, err
}
