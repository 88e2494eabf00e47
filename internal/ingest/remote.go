package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/accrue-data/accrue/internal/engine/duckdb"
	"github.com/accrue-data/accrue/internal/folder"
	"github.com/accrue-data/accrue/internal/ingest/read"
)

// downloads holds copies of remote files for the length of one sync.
type downloads struct {
	db  *duckdb.DB
	dir string
}

func (d *downloads) remove() { _ = os.RemoveAll(d.dir) }

// list finds the files that a URL with a pattern matches. Each is fetched only if it has to be opened.
func (d *downloads) list(ctx context.Context, glob string) ([]*file, error) {
	base, pattern := doublestar.SplitPattern(glob)
	remote, err := folder.OpenRemote(ctx, base)
	if err != nil {
		return nil, err
	}
	listed, err := remote.List(ctx)
	if err != nil {
		return nil, err
	}
	var files []*file
	for _, object := range listed {
		if matches, err := doublestar.Match(pattern, object.Name); err != nil {
			return nil, err
		} else if !matches || isLitter(object.Name) && !isLitter(pattern) || strings.HasSuffix(object.Name, "/") {
			continue
		}
		f := &file{Name: base + "/" + object.Name, Size: object.Size, Modified: object.Version}
		f.fetch = func(ctx context.Context) (err error) {
			if f.path, err = d.fetch(ctx, remote, object.Name); err != nil {
				return fmt.Errorf("cannot fetch %s: %w", f.Name, err)
			}
			return nil
		}
		files = append(files, f)
	}
	return files, nil
}

func (d *downloads) fetch(ctx context.Context, remote folder.Remote, name string) (_ string, err error) {
	if d.dir == "" {
		if d.dir, err = d.db.ScratchDir(); err != nil {
			return "", err
		}
	}
	content, err := remote.Open(ctx, name)
	if err != nil {
		return "", err
	}
	defer content.Close()
	local, err := os.CreateTemp(d.dir, "")
	if err != nil {
		return "", err
	}
	_, err = io.Copy(local, content)
	return local.Name(), errors.Join(err, local.Close())
}

// localize makes sure that the file can be opened by its path.
func (f *file) localize(ctx context.Context) error {
	if f.path != "" {
		return nil
	}
	return f.fetch(ctx)
}

// localized gives some files as the reader takes them.
func localized(ctx context.Context, files []*file) ([]read.File, error) {
	all := make([]read.File, len(files))
	for i, f := range files {
		if err := f.localize(ctx); err != nil {
			return nil, err
		}
		all[i] = read.File{Name: f.Name, Path: f.path}
	}
	return all, nil
}
