package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/accrue-data/accrue/internal/ingest/read"
	"github.com/accrue-data/accrue/internal/project"
	"github.com/accrue-data/accrue/internal/store"
)

// Sync brings a source up to date with its `files`. The ledger of files is committed with their rows.
func (l *Loader) Sync(ctx context.Context, source *project.Source) (total store.Counts, err error) {
	if len(source.Files) == 0 {
		return total, nil
	}
	unlock, err := l.lock(ctx, source)
	if err != nil {
		return total, err
	}
	defer unlock()
	s := &syncer{Loader: l, source: source}
	if s.before, err = l.ledger(source.Name); err != nil {
		return total, err
	}
	copies := downloads{db: l.db}
	defer copies.remove()
	if s.files, err = l.list(ctx, source, &copies); err != nil {
		return total, err
	}
	if s.gone, err = s.before.compare(ctx, s.files); err != nil {
		return total, err
	}
	steps := s.plan()
	if len(steps) == 0 && !slices.Equal(s.before, s.ledger()) {
		notes, err := s.ledger().notes(source.Name)
		if err != nil {
			return total, err
		}
		return total, l.store.Annotate(ctx, notes)
	}
	for _, step := range steps {
		counts, err := s.apply(ctx, step)
		if err != nil {
			return total, err
		}
		total = plus(total, counts)
	}
	return total, nil
}

// syncer carries one sync.
type syncer struct {
	*Loader
	source *project.Source
	before ledger
	files  []*file
	gone   ledger
}

// step is one commit of a sync. Most syncs have one.
type step struct {
	files   []*file
	protect []int32
	remove  bool // the rows of the files that have gone
}

func (s *syncer) plan() []step {
	var steps []step
	for _, f := range s.files {
		if f.state == same {
			continue
		}
		if protect := s.overriders(f); len(steps) == 0 || !slices.Equal(protect, steps[len(steps)-1].protect) {
			steps = append(steps, step{protect: protect})
		}
		last := &steps[len(steps)-1]
		last.files = append(last.files, f)
	}
	if len(s.gone) > 0 && s.source.Mirror != nil && *s.source.Mirror {
		if len(steps) == 0 {
			steps = append(steps, step{})
		}
		steps[len(steps)-1].remove = true
	}
	return steps
}

// overriders are the files that came after a changed one, by name or in time.
// Reading it again must not undo their corrections.
func (s *syncer) overriders(f *file) (numbers []int32) {
	if f.state != changed || len(s.source.Key) == 0 || s.source.Cursor != "" {
		return nil
	}
	add := func(e entry) {
		if e.Number != f.Number && (e.Name > f.Name || e.Number > f.Number) {
			numbers = append(numbers, e.Number)
		}
	}
	for _, other := range s.files {
		if other.state == same {
			add(other.entry)
		}
	}
	for _, e := range s.gone {
		add(e)
	}
	return numbers
}

// ledger describes the source as it is once the files in the state `same` are stored.
func (s *syncer) ledger() ledger {
	pending := map[int32]bool{}
	for _, f := range s.files {
		pending[f.Number] = pending[f.Number] || f.state != same
	}
	var entries ledger
	for _, f := range s.files {
		if f.Number != 0 && !pending[f.Number] {
			entries = append(entries, f.entry)
		}
	}
	for _, e := range s.before {
		if pending[e.Number] {
			entries = append(entries, e)
		}
	}
	entries = append(entries, s.gone...)
	slices.SortStableFunc(entries, func(a, b entry) int { return int(a.Number - b.Number) })
	return entries
}

func (s *syncer) apply(ctx context.Context, step step) (counts store.Counts, err error) {
	var inputs []read.File
	var changes []string
	snapshot := &store.Snapshot{Protect: step.protect, Removal: removal(s.source)}
	for _, f := range step.files {
		inputs = append(inputs, read.File{Name: f.Name, Path: f.path, Number: f.Number})
		if f.state == changed {
			snapshot.Files, changes = append(snapshot.Files, f.Number), append(changes, f.Name)
		}
		f.state = same
	}
	if step.remove {
		for _, e := range s.gone {
			snapshot.Files = append(snapshot.Files, e.Number)
		}
		s.gone = nil
	}
	if snapshot.Files == nil {
		snapshot = nil
	}
	batch, err := read.Read(ctx, s.db, inputs, s.target(s.source), options(s.source, Options{}))
	if err == nil {
		defer func() { err = errors.Join(err, batch.Close()) }()
	}
	for _, f := range step.files {
		if err := f.settled(); err != nil {
			return counts, err // and that explains any fault that was found in it
		}
	}
	if err != nil {
		return counts, err
	}
	notes, err := s.ledger().notes(s.source.Name)
	if err != nil {
		return counts, err
	}
	counts, err = s.write(ctx, s.source, batch, store.Load{Snapshot: snapshot, Notes: notes})
	if len(changes) > 3 {
		changes = append(changes[:2], fmt.Sprintf("%d more files", len(changes)-2))
	}
	return counts, cmp.Or(askForMirror(err, s.source, "files", strings.Join(changes, ", ")), err)
}

func plus(a, b store.Counts) store.Counts {
	return store.Counts{Added: a.Added + b.Added, Updated: a.Updated + b.Updated, Removed: a.Removed + b.Removed}
}
