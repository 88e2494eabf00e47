package store

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/accrue-data/accrue/internal/engine"
	rel "github.com/accrue-data/accrue/internal/relation"
)

// minLogLimit is the number of rows that a log may always hold. Beyond that it may hold as many
// as its table: a reader that is further behind is sooner rebuilt than caught up.
const minLogLimit = 100_000

// Tidy trims each log to what its readers still need, and drops the tables that nothing names.
func (s *Store) Tidy(ctx context.Context) error {
	if err := s.trim(ctx); err != nil {
		return err
	}
	return s.sweep(ctx)
}

func (s *Store) trim(ctx context.Context) error {
	var e edit
	held := map[chan struct{}]bool{}
	for _, r := range s.filter(func(r *Relation) bool { return r.Logged > 0 }) {
		// A relation that is being written is trimmed another time.
		if turn := s.turn(cmp.Or(r.Owner, r.Name)); !held[turn] {
			select {
			case turn <- struct{}{}:
				held[turn] = true
				defer func() { <-turn }()
			default:
				continue
			}
		}
		if r = s.Get(r.Name); r == nil {
			continue
		}
		if passed := s.raiseHorizon(r); r.Removed-passed.Removed < r.Logged {
			next, log := *r, r.log(r.Logged)
			next.Horizon, next.Logged = passed.Version, r.Removed-passed.Removed
			e.put = append(e.put, &next)
			e.steps = append(e.steps, engine.Step{Table: log.Table, Delete: rel.Where(log, compare(rel.Last(log), "<=", passed.Version))})
		}
	}
	return s.commit(ctx, e)
}

// raiseHorizon gives the latest point in a relation's history that all of its readers have reached.
// From now on no pin tracks an earlier one, as that of a reader too far behind otherwise could
// while the log is trimmed. The caller has the relation's lock.
func (s *Store) raiseHorizon(r *Relation) Cursor {
	s.mu.Lock()
	defer s.mu.Unlock()
	least, raised := r.Cursor, *r
	for _, cursor := range s.readers(r) {
		if cursor.Version < least.Version {
			least = cursor
		}
	}
	raised.Horizon = least.Version
	s.relations = maps.Clone(s.relations)
	s.relations[fold(r.Name)] = &raised
	return least
}

// readers gives the points in a relation's history that it may yet be read from. The caller holds mu.
func (s *Store) readers(r *Relation) []Cursor {
	cursors := slices.DeleteFunc(cursorsOf(s.relations), func(c Cursor) bool { return r.Removed-c.Removed > max(r.Rows, minLogLimit) })
	for pin := range s.pins {
		// Whoever holds a pin may be reading from any cursor of that moment.
		cursors = append(cursors, cursorsOf(pin.relations)...)
		if pinned := pin.Get(r.Name); pinned != nil {
			cursors = append(cursors, pinned.Cursor)
		}
	}
	return slices.DeleteFunc(cursors, func(c Cursor) bool { return !r.Tracks(c) })
}

// mayBeReadBefore reports whether a run could ask for a relation's changes from before a version.
func (s *Store) mayBeReadBefore(r *Relation, version int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	horizon, cursors := r.Horizon, cursorsOf(s.relations)
	for pin := range s.pins {
		if pinned := pin.Get(r.Name); pinned != nil && pinned.ID == r.ID {
			horizon, cursors = min(horizon, pinned.Horizon), slices.Concat(cursors, cursorsOf(pin.relations), []Cursor{pinned.Cursor})
		}
	}
	return slices.ContainsFunc(cursors, func(c Cursor) bool { return c.ID == r.ID && horizon <= c.Version && c.Version < version })
}

func (s *Store) sweep(ctx context.Context) error {
	s.mu.Lock()
	due := s.litter
	s.litter = false
	s.mu.Unlock()
	if !due {
		return nil
	}
	tables, err := s.engine.Tables(ctx)
	if err != nil {
		return err
	}
	named := map[string]bool{}
	keep := func(id int64) { named[tableName(id)], named[logName(id)] = true, true }
	s.mu.Lock()
	for id := range s.drafts {
		keep(id)
	}
	for _, r := range s.relations {
		keep(r.ID)
	}
	for pin := range s.pins {
		for _, r := range pin.relations {
			s.litter = s.litter || !named[tableName(r.ID)]
			keep(r.ID)
		}
	}
	s.mu.Unlock()
	return s.engine.Drop(ctx, slices.DeleteFunc(tables, func(table string) bool { return named[table] })...)
}
