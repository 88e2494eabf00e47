package ingest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/accrue-data/accrue/internal/database"
	"github.com/accrue-data/accrue/internal/engine/duckdb"
	"github.com/accrue-data/accrue/internal/project"
	rel "github.com/accrue-data/accrue/internal/relation"
	"github.com/accrue-data/accrue/internal/store"
)

// bookmark is what a source with a cursor remembers of its last sync.
type bookmark struct {
	Setup  string `json:"setup"`  // the settings and columns that the rest holds for
	Latest string `json:"latest"` // the highest cursor
	// Surplus is by how much the stored rows' tally is known to exceed the server's, as it does under mirror: false.
	Surplus database.Tally `json:"surplus,omitempty"`
}

// puller carries one sync of a database source.
type puller struct {
	*Loader
	source   *project.Source
	snapshot *database.Snapshot
	dir      string
	total    store.Counts
}

// Pull brings a source up to date with its table or query, which it reads from one snapshot.
func (l *Loader) Pull(ctx context.Context, source *project.Source, from *project.Connection) (store.Counts, error) {
	unlock, err := l.lock(ctx, source)
	if err != nil {
		return store.Counts{}, err
	}
	defer unlock()
	p := &puller{Loader: l, source: source}
	if p.dir, err = l.db.ScratchDir(); err != nil {
		return store.Counts{}, err
	}
	defer func() { _ = os.RemoveAll(p.dir) }()
	err = p.open(ctx, from, p.pull)
	return p.total, err
}

// Probe tests that a database source can be read, and gives its columns.
func (l *Loader) Probe(ctx context.Context, source *project.Source, from *project.Connection) (columns []rel.Column, err error) {
	p := &puller{Loader: l, source: source}
	err = p.open(ctx, from, func(ctx context.Context) (err error) {
		columns, err = p.columns(ctx, nil)
		return err
	})
	return columns, err
}

func (p *puller) open(ctx context.Context, from *project.Connection, use func(context.Context) error) error {
	conn, err := database.Open(ctx, from)
	if err != nil {
		return err
	}
	defer conn.Close()
	if p.snapshot, err = conn.Snapshot(ctx, p.source.Table, p.source.Query); err != nil {
		return p.unreadable(err)
	}
	for _, name := range slices.Concat(p.source.Key, []string{p.source.Cursor}, slices.Sorted(maps.Keys(p.source.Columns))) {
		if name != "" && rel.IndexOf(p.given(), name) < 0 {
			return p.source.Errorf("", "%s has no column %s", p.source.Name, name).WithHint("it has %s", strings.Join(rel.Names(p.given()), ", "))
		}
	}
	return use(ctx)
}

func (p *puller) unreadable(err error) error {
	return p.source.Errorf("connection", "cannot read %s from %s: %v", p.source.Name, p.source.Connection, err)
}

// given lists the columns as the server has them.
func (p *puller) given() []rel.Column {
	return rel.Map(p.snapshot.Columns, func(c database.Column) rel.Column { return c.Column })
}

func (p *puller) pull(ctx context.Context) error {
	whole := &store.Snapshot{Removal: removal(p.source)}
	if p.source.Cursor == "" || len(p.source.Key) == 0 {
		return p.load(ctx, database.Selection{}, whole, map[string]string{bookmarkNote.of(p.source.Name): ""})
	}
	column := func(name string) rel.Column { return p.given()[rel.IndexOf(p.given(), name)] }
	tracking := &database.Tracking{Key: rel.Map(p.source.Key, column), Cursor: column(p.source.Cursor)}
	next := bookmark{Setup: fmt.Sprint(p.source.Connection, p.source.Table, p.source.Query, *tracking, p.given(), p.source.Columns, whole.Removal)}
	var err error
	if next.Latest, err = p.snapshot.Latest(ctx, tracking); err != nil {
		return p.unreadable(err)
	}
	var last bookmark
	stored := p.store.Get(p.source.Name) != nil
	if note := p.store.Note(bookmarkNote.of(p.source.Name)); note != "" && stored {
		if err := json.Unmarshal([]byte(note), &last); err != nil {
			return err
		}
	}
	if last.Setup != next.Setup {
		err = p.load(ctx, database.Selection{Tracking: tracking, Ordered: stored}, whole, nil)
	} else {
		next.Surplus, err = p.catchUp(ctx, tracking, last)
	}
	if err != nil {
		return err
	}
	// If this is never written, the next sync reads some rows again and finds them unchanged.
	note, err := json.Marshal(next)
	if err != nil || string(note) == p.store.Note(bookmarkNote.of(p.source.Name)) {
		return err
	}
	return p.store.Annotate(ctx, map[string]string{bookmarkNote.of(p.source.Name): string(note)})
}

// catchUp reads the rows at and after the last cursor, and then the buckets that still differ.
func (p *puller) catchUp(ctx context.Context, tracking *database.Tracking, last bookmark) (surplus database.Tally, err error) {
	if err := p.load(ctx, database.Selection{Tracking: tracking, Since: last.Latest, Ordered: true}, nil, nil); err != nil {
		return nil, err
	}
	theirs, err := p.snapshot.Tally(ctx, tracking)
	if err != nil {
		return nil, p.unreadable(err)
	}
	compare := func() error {
		pin := p.store.Pin()
		defer pin.Release()
		return p.store.Engine().Export(ctx, p.store.Rows(pin.Get(p.source.Name), tracking.Columns()), func(query string) error {
			ours, err := tracking.Tally(ctx, p.db, query)
			surplus = ours.Minus(theirs)
			return err
		})
	}
	if err := compare(); err != nil {
		return nil, err
	}
	differing := slices.Sorted(maps.Keys(surplus.Minus(last.Surplus)))
	if len(differing) == 0 {
		return surplus, nil
	}
	// A row's bucket is stored as the number of its file.
	err = p.load(ctx, database.Selection{Tracking: tracking, Buckets: differing, Ordered: true}, &store.Snapshot{Files: differing, Removal: removal(p.source)}, nil)
	if err == nil {
		err = compare()
	}
	return surplus, err
}

func (p *puller) load(ctx context.Context, which database.Selection, snapshot *store.Snapshot, notes map[string]string) error {
	dump, err := p.snapshot.Read(ctx, filepath.Join(p.dir, "rows.csv"), which)
	if err != nil {
		return p.unreadable(err)
	}
	load := store.Load{Source: p.source.Name, Key: p.source.Key, Snapshot: snapshot, Notes: notes}
	if !which.Ordered { // in order, the highest cursor wins by coming last, and a row's cursor may also go back
		load.Cursor = p.source.Cursor
	}
	if load.Batch, err = p.batch(ctx, dump); err != nil {
		return err
	}
	counts, err := p.store.Load(ctx, load)
	if err != nil {
		return cmp.Or(askForMirror(err, p.source, "connection", p.source.Connection), p.unreadable(duckdb.Unquoted(err)))
	}
	p.total = plus(p.total, counts)
	return nil
}
