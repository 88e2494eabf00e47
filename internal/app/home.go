package app

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const lockRetry = 10 * time.Millisecond

// home is the folder in which a project's data is stored.
type home string

func homeOf(project string) home { return home(filepath.Join(project, ".accrue")) }

func (h home) path(name string) string { return filepath.Join(string(h), name) }
func (h home) store() string           { return h.path("store.duckdb") }
func (h home) receipts() string        { return h.store() + ".receipts" }
func (h home) spill() string           { return h.path("spill") }

// create makes the folder, which only its owner may read and which git ignores.
func (h home) create() error {
	ignore := h.path(".gitignore")
	if _, err := os.Stat(ignore); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(string(h), 0o700); err != nil {
		return err
	}
	return os.WriteFile(ignore, []byte("*\n"), 0o666)
}

// lock takes the project for this process. The system drops the lock if the process dies.
func (h home) lock(ctx context.Context, waiting func()) (unlock func() error, err error) {
	if err := h.create(); err != nil {
		return nil, err
	}
	lock := flock.New(h.path("lock"))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		waiting()
		_, err = lock.TryLockContext(ctx, lockRetry)
	}
	if err != nil {
		return nil, fmt.Errorf("locking the project: %w", err)
	}
	return lock.Unlock, nil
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
