package publish

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/folder"
	"github.com/accrue-data/accrue/internal/format"
)

// manifest lies beside an output's files, under a name that readers pass over.
type manifest struct {
	Owner    string `json:"owner"`
	Position string `json:"position"`
	// Files gives the size of each file that Accrue wrote, or was about to. It removes no other.
	Files map[string]int64 `json:"files"`
	// Unsettled lists the partitions that an unfinished update may have taken past Position.
	Unsettled []string `json:"unsettled,omitempty"`
}

// fileJob is a job whose output is files.
type fileJob struct {
	*job
	folder   folder.Folder
	manifest manifest
	layout   layout
}

func (j *job) format() string   { return cmp.Or(j.output.Format, format.Parquet) }
func (j *job) fileName() string { return j.definition.Name + "." + j.format() }

func (f *fileJob) manifestName() string { return "." + f.fileName() + ".accrue" }

// openFiles reads the manifest, and refuses files that are another store's.
func (j *job) openFiles(ctx context.Context) (_ *fileJob, err error) {
	f := &fileJob{job: j, manifest: manifest{Files: map[string]int64{}}}
	if f.folder, err = folder.Open(ctx, j.output.Location, j.Project.Dir); err != nil {
		return nil, err
	}
	content, err := f.folder.Open(ctx, f.manifestName())
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	} else if err != nil {
		return nil, err
	}
	defer content.Close()
	if err := json.NewDecoder(content).Decode(&f.manifest); err != nil || f.manifest.Files == nil {
		return nil, fmt.Errorf("%s is damaged: remove it, and run with --take-over", f.manifestName())
	}
	// Whoever can write the folder could otherwise have any file removed.
	maps.DeleteFunc(f.manifest.Files, func(name string, _ int64) bool { return !fs.ValidPath(name) || path.Base(name) != j.fileName() })
	return f, j.claim(strings.TrimSuffix(j.output.Location, "/")+"/"+j.fileName(), f.manifest.Owner)
}

func (j *job) checkFiles(ctx context.Context) error {
	f, err := j.openFiles(ctx)
	if err != nil {
		return err
	}
	if table := j.Store.Get(j.definition.Name); table != nil {
		if _, err := j.layoutOf(table.Columns); err != nil {
			return err
		}
	}
	probe := f.manifestName() + "-check"
	if err := f.folder.Put(ctx, probe, strings.NewReader("")); err != nil {
		return err
	}
	if err := f.folder.Remove(ctx, probe); err != nil || j.output.LoadTo == "" {
		return err
	}
	_, _, err = f.openWarehouse(ctx)
	return err
}

func (j *job) toFiles(ctx context.Context) error {
	f, err := j.openFiles(ctx)
	if err != nil {
		return err
	}
	if f.layout, err = j.layoutOf(j.table.Columns); err != nil {
		return err
	}
	var changed []string // nil for all
	rows := j.rows()
	if f.manifest.Owner == j.owner && j.follows(f.manifest.Position) && f.layout.partitioned() {
		if changed, err = f.changedPartitions(ctx); err != nil {
			return err
		}
		rows = f.layout.near(rows, changed)
	}
	return j.export(ctx, rows, func(query string) error { return f.write(ctx, query, changed) })
}

// write replaces the changed partitions with those in a query, and removes those that it lacks.
func (f *fileJob) write(ctx context.Context, query string, changed []string) error {
	parts, drop, err := f.split(ctx, query, changed)
	if err != nil {
		return err
	}
	defer drop()
	name := func(partition string) string { return path.Join(partition, f.fileName()) }
	stale := slices.Sorted(maps.Keys(f.manifest.Files))
	stale = slices.DeleteFunc(stale, func(file string) bool {
		partition := path.Dir(file)
		return parts[partition] != "" || changed != nil && !slices.Contains(changed, partition)
	})
	partitions := slices.Sorted(maps.Keys(parts))
	for _, partition := range partitions {
		if err := f.reserve(ctx, name(partition)); err != nil {
			return err
		}
	}
	if f.manifest.Owner, f.manifest.Unsettled = f.owner, changed; changed == nil {
		f.manifest.Position = ""
	}
	if err := f.putJSON(ctx, f.manifestName(), f.manifest); err != nil {
		return err
	}
	for _, partition := range partitions {
		if err := f.put(ctx, name(partition), parts[partition]); err != nil {
			return err
		}
	}
	for _, file := range stale {
		if err := f.folder.Remove(ctx, file); err != nil {
			return err
		}
		delete(f.manifest.Files, file)
	}
	if f.change = diag.Count(int64(len(parts)), "file"); len(stale) > 0 {
		f.change += fmt.Sprintf(", %d removed", len(stale))
	}
	if f.output.LoadTo != "" && (changed == nil || len(changed) > 0) {
		if err := f.load(ctx, changed); err != nil {
			return err
		}
	}
	f.manifest.Position, f.manifest.Unsettled = f.position(f.table.Cursor), nil
	return f.putJSON(ctx, f.manifestName(), f.manifest)
}

// reserve adds a name to the manifest, unless somebody else's file has it.
func (f *fileJob) reserve(ctx context.Context, name string) error {
	if _, ours := f.manifest.Files[name]; ours {
		return nil
	}
	f.manifest.Files[name] = 0
	content, err := f.folder.Open(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return errors.Join(content.Close(), f.claim(strings.TrimSuffix(f.output.Location, "/")+"/"+name, ""))
}

func (f *fileJob) put(ctx context.Context, name, query string) error {
	draft := filepath.Join(f.dir, "part")
	if err := format.Write(ctx, f.DB, f.format(), query, f.layout.stored(), draft, f.output.Delimiter); err != nil {
		return err
	}
	file, err := os.Open(draft)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	f.manifest.Files[name] = info.Size()
	return f.folder.Put(ctx, name, file)
}

func (f *fileJob) putJSON(ctx context.Context, name string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return f.folder.Put(ctx, name, bytes.NewReader(text))
}
