package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/accrue-data/accrue/internal/engine/duckdb"
	"github.com/accrue-data/accrue/internal/store"
)

// Backup gives a copy of the store as of one moment. It may be read after the App is closed.
func (a *App) Backup(ctx context.Context) (io.ReadCloser, error) {
	path, err := a.copyStore(ctx)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Join(err, os.Remove(path))
	}
	return spool{file}, nil
}

// copyStore copies the store to a spool. A copy that fails, as on a full disk, gives its room back.
func (a *App) copyStore(ctx context.Context) (path string, err error) {
	if path = a.home.spoolName(); a.cluster != nil {
		err = a.besideCluster(ctx, path, func(file *store.Store) error { return file.Replace(ctx, a.store) })
	} else {
		err = a.db.CopyStore(ctx, path)
	}
	if err != nil {
		_, _ = os.Remove(path), os.Remove(path+logSuffix) // they may not have been made
	}
	return path, err
}

// Restored says what a backup held, and where the store that it replaced is now.
type Restored struct {
	Sources  int64  `json:"sources"`
	Tables   int64  `json:"tables"`
	Previous string `json:"previous"`
	Damaged  bool   `json:"damaged,omitempty"` // Previous is then a folder of its files, and no backup
}

// Restore puts a backup in the place of the store, once it has proved sound. Nothing else may use
// the App meanwhile, and Apps that were derived from it are void afterwards.
func (a *App) Restore(ctx context.Context, backup io.Reader) (Restored, error) {
	file, err := a.home.receive(backup)
	if err != nil {
		return Restored{}, err
	}
	defer file.Close()
	restored, err := examine(ctx, file.Name())
	if err != nil {
		return Restored{}, fmt.Errorf("the file is not a sound backup, and nothing was changed\n%w", err)
	}
	if a.cluster != nil {
		restored.Previous, err = a.restoreCluster(ctx, file.Name())
		return restored, err
	}
	if err := file.Sync(); err != nil {
		return Restored{}, err
	}
	ctx = context.WithoutCancel(ctx)
	if restored.Damaged = a.store == nil; !restored.Damaged {
		restored.Previous, err = a.keepCopy(ctx)
		if restored.Damaged = isDamage(err); err != nil && !restored.Damaged {
			return Restored{}, err
		}
	}
	err = a.closeStore()
	if restored.Damaged {
		restored.Previous, err = a.home.setStoreAside()
	} else if a.home.hasLog() {
		err = errors.Join(err, errors.New("the store could not be closed cleanly, and nothing was changed"))
	}
	if err == nil {
		err = os.Rename(file.Name(), a.home.store())
	}
	return restored, errors.Join(err, a.restart(ctx))
}

// restart opens the store anew, once its engine has been closed.
func (a *App) restart(ctx context.Context) error {
	shared := a.store != nil && a.store.Concurrent
	err := a.start(ctx)
	if a.store != nil {
		a.store.Concurrent = shared
	}
	return err
}

// logSuffix ends the name of a store's write-ahead log.
const logSuffix = ".wal"

func (h home) hasLog() bool {
	_, err := os.Stat(h.store() + logSuffix)
	return err == nil
}

// keepCopy copies the store. The copy is whole, unlike the store's file without its log.
func (a *App) keepCopy(ctx context.Context) (string, error) {
	draft, err := a.copyStore(ctx)
	if err != nil {
		return "", err
	}
	path := a.home.path("before-restore.duckdb")
	return path, os.Rename(draft, path)
}

// setStoreAside moves a closed store, its log and its receipts into a new folder, and gives that folder.
func (h home) setStoreAside() (string, error) {
	dir, err := os.MkdirTemp(string(h), "damaged-")
	if err != nil {
		return "", err
	}
	for _, path := range []string{h.receipts(), h.store() + logSuffix, h.store()} {
		if err := os.Rename(path, filepath.Join(dir, filepath.Base(path))); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return dir, nil
}

// examine opens a backup on its own, and reads every value in it.
func examine(ctx context.Context, path string) (found Restored, err error) {
	db, err := duckdb.Open(ctx, duckdb.Options{})
	if err != nil {
		return found, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	engine, err := db.Attach(ctx, path)
	if err != nil {
		return found, err
	}
	if entries, err := engine.Entries(ctx); err != nil || len(entries) == 0 {
		return found, errors.Join(err, errors.New("`accrue backup` did not write it"))
	}
	st, err := store.Open(ctx, engine)
	if err != nil {
		return found, err
	}
	for _, r := range st.List() {
		if r.Kind == store.Source {
			found.Sources++
		} else {
			found.Tables++
		}
		// DuckDB tests a block's checksum when it reads the block.
		if _, err := db.ExecContext(ctx, "SELECT max(hash(COLUMNS(*))) FROM ("+engine.SQL(st.Rows(r, r.Columns))+")"); err != nil {
			return found, err
		}
	}
	return found, nil
}
