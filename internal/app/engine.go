package app

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"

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

// identity tells this copy of the project from every other. The caller has its lock. A host's
// name and a path alone could be those of another container, and a file alone could have been copied.
func (h home) identity() (string, error) {
	token, err := os.ReadFile(h.path("identity"))
	if errors.Is(err, fs.ErrNotExist) {
		token = []byte(rand.Text())
		err = os.WriteFile(h.path("identity"), token, 0o600)
	}
	host, hostErr := os.Hostname()
	return fmt.Sprintf("%s:%s@%.8s", host, h, token), errors.Join(err, hostErr)
}
