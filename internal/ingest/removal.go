package ingest

import (
	"errors"

	"github.com/accrue-data/accrue/internal/project"
	"github.com/accrue-data/accrue/internal/store"
)

func removal(source *project.Source) store.Removal {
	switch {
	case source.Mirror == nil:
		return store.RemoveUpToHalf
	case *source.Mirror:
		return store.RemoveAll
	}
	return store.RemoveNone
}

// askForMirror words the error of a sync that would remove too many rows, which have left a place
// that a setting names. It is nil for any other error.
func askForMirror(err error, source *project.Source, setting, place string) error {
	mass, ok := errors.AsType[*store.MassRemovalError](err)
	if !ok {
		return nil
	}
	what := map[string]string{"files": "files", "connection": "database", "table": "table"}[setting]
	return source.Errorf(setting, "%d of the %d rows of %s have left %s, so the sync has stopped", mass.Removed, mass.Stored, source.Name, place).
		WithHint("set `mirror: true` to remove rows that leave the %s, or `mirror: false` to keep them", what)
}
