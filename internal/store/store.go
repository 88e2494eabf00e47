// Package store keeps sources and tables in an engine, and tracks their changes by commit.
//
// Each stored row carries the version that added it. A removed row moves to its table's log,
// with both versions, until every reader has passed it. So for a reader at any version, the
// rows added since, the rows removed since and the table as it was are all plain queries.
//
// The package is the sole owner of versions, cursors, trimming and the storage format.
package store

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/accrue-data/accrue/internal/engine"
)

// The versions of the layout of tables and catalog entries. A store is marked with the earliest
// that describes it, so that as many versions of Accrue as can read it rightly may open it.
const (
	firstFormat   = 1
	inPlaceFormat = 2 // a source may be read in place
	latestFormat  = inPlaceFormat
)

// The keys of catalog entries.
const (
	formatKey      = "format"
	relationPrefix = "relation/"
	notePrefix     = "note/"
)

// Store is safe for concurrent use. Writers of one relation take turns through Lock.
type Store struct {
	// Concurrent must be set, before any other use, if a relation can be written while it is
	// being read. Reads then name their version, and every removed row is logged.
	Concurrent bool

	engine   engine.Engine
	receipts receipts

	mu        sync.Mutex
	relations map[string]*Relation // by folded name; replaced, never changed, so that a Pin can keep it
	notes     map[string]string
	version   int64 // the last one handed out
	pins      map[*Pin]bool
	drafts    map[int64]bool // tables being built, which no relation names yet
	litter    bool           // there may be tables that nothing names
	locks     map[string]chan struct{}
}

// Open reads the catalog of an engine, and starts one if there is none.
func Open(ctx context.Context, eng engine.Engine) (*Store, error) {
	entries, err := eng.Entries(ctx)
	if err != nil {
		return nil, err
	}
	s := &Store{
		engine: eng, relations: map[string]*Relation{}, notes: map[string]string{},
		pins: map[*Pin]bool{}, drafts: map[int64]bool{}, locks: map[string]chan struct{}{},
	}
	if len(entries) == 0 {
		return s, s.commit(ctx, edit{format: firstFormat})
	}
	if format, err := strconv.Atoi(entries[formatKey]); err != nil || format > latestFormat {
		return nil, fmt.Errorf("the store has format %s, and this version of Accrue reads up to format %d\n"+
			"a newer Accrue wrote it: upgrade to open it; nothing was changed", entries[formatKey], latestFormat)
	}
	for key, value := range entries {
		if name, ok := strings.CutPrefix(key, notePrefix); ok {
			s.notes[name] = value
		} else if name, ok := strings.CutPrefix(key, relationPrefix); ok {
			r := new(Relation)
			if err := json.Unmarshal([]byte(value), r); err != nil {
				return nil, fmt.Errorf("the store's entry for %s is damaged: %w", name, err)
			}
			s.relations[name], s.version = r, max(s.version, r.Version, r.ID)
		}
	}
	return s, nil
}

// Engine is the engine that holds the rows.
func (s *Store) Engine() engine.Engine { return s.engine }

// Get finds a relation by name, ignoring case. It is nil if there is none.
func (s *Store) Get(name string) *Relation { return s.current()[fold(name)] }

// List gives the sources and tables, by name.
func (s *Store) List() []*Relation {
	return s.filter(func(r *Relation) bool { return r.Kind != Hidden && r.Kind != Output })
}

// Owned gives the hidden relations that serve a table.
func (s *Store) Owned(table string) []*Relation {
	return s.filter(func(r *Relation) bool { return r.Kind == Hidden && strings.EqualFold(r.Owner, table) })
}

func (s *Store) filter(keep func(*Relation) bool) []*Relation {
	var kept []*Relation
	for _, r := range s.current() {
		if keep(r) {
			kept = append(kept, r)
		}
	}
	slices.SortFunc(kept, func(a, b *Relation) int { return strings.Compare(fold(a.Name), fold(b.Name)) })
	return kept
}

func (s *Store) current() map[string]*Relation {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.relations
}

// Note reads a small durable value. It is "" if there is none.
func (s *Store) Note(key string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.notes[key]
}

// Annotate writes notes. An empty value removes its note.
func (s *Store) Annotate(ctx context.Context, notes map[string]string) error {
	return s.commit(ctx, edit{notes: notes})
}

// Drop removes relations, with their outputs and the hidden ones that serve them.
// The caller holds their locks, or is alone.
func (s *Store) Drop(ctx context.Context, names ...string) error {
	names = slices.Clone(names)
	for _, name := range names {
		for _, r := range slices.Concat(s.Owned(name), s.Outputs(name)) {
			names = append(names, r.Name)
		}
	}
	return s.commit(ctx, edit{drop: names})
}

// Lock waits until the caller is the only writer of a source, or of a table and its hidden relations.
func (s *Store) Lock(ctx context.Context, name string) (unlock func(), err error) {
	turn := s.turn(name)
	select {
	case turn <- struct{}{}:
		return func() { <-turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *Store) turn(name string) chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.locks[fold(name)] == nil {
		s.locks[fold(name)] = make(chan struct{}, 1)
	}
	return s.locks[fold(name)]
}

// nextVersion is the time in microseconds, made to rise. So a row's version also says when it came.
func (s *Store) nextVersion() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.version = max(s.version+1, time.Now().UnixMicro())
	return s.version
}

// edit is one commit: steps on tables, and the entries that go with them.
type edit struct {
	steps  []engine.Step
	count  func(counts []int64) // completes the relations in put
	put    []*Relation
	drop   []string
	notes  map[string]string
	format int // if not 0, the store's from now on
}

func (s *Store) commit(ctx context.Context, e edit) error {
	if len(e.steps)+len(e.put)+len(e.drop)+len(e.notes)+e.format == 0 {
		return nil
	}
	if err := s.receipts.revoke(e.drop); err != nil {
		return err
	}
	err := s.engine.Commit(ctx, engine.Commit{Steps: e.steps, Views: e.views(), Entries: func(counts []int64) map[string]string {
		if e.count != nil {
			e.count(counts)
		}
		entries := map[string]string{}
		for _, r := range e.put {
			entries[relationPrefix+fold(r.Name)] = r.encode()
		}
		for _, name := range e.drop {
			entries[relationPrefix+fold(name)] = ""
		}
		for key, value := range e.notes {
			entries[notePrefix+key] = value
		}
		if e.format > 0 {
			entries[formatKey] = strconv.Itoa(e.format)
		}
		return entries
	}})
	if err != nil {
		return err
	}
	s.receipts.issue(e.put)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.relations = maps.Clone(s.relations)
	for _, r := range e.put {
		s.relations[fold(r.Name)] = r
	}
	for _, name := range e.drop {
		delete(s.relations, fold(name))
		s.litter = true
	}
	maps.Copy(s.notes, e.notes)
	return nil
}

func fold(name string) string { return strings.ToLower(name) }
