package atomicfile_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/accrue-data/accrue/internal/atomicfile"
)

func TestAFileKeepsItsMode(t *testing.T) {
	for _, mode := range []os.FileMode{0o600, 0o666} {
		path := filepath.Join(t.TempDir(), "shared")
		err := errors.Join(os.WriteFile(path, nil, mode), os.Chmod(path, mode), atomicfile.Write(path, func(io.Writer) error { return nil }))
		if err != nil {
			t.Fatal(err)
		}
		if info, err := os.Stat(path); err != nil || info.Mode() != mode {
			t.Errorf("a file of mode %v became %v, %v", mode, info, err)
		}
	}
}
