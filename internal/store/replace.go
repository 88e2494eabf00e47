package store

import (
	"context"
	"fmt"
	"maps"

	"github.com/accrue-data/accrue/internal/engine"
	rel "github.com/accrue-data/accrue/internal/relation"
)

// Replace makes the store hold what another holds at this moment, by one commit. Their engines may
// differ, but must share the embedded DuckDB. Nothing else may write this store meanwhile.
//
// It leaves out what the next run can make again: hidden state, and sources that are read in place.
func (s *Store) Replace(ctx context.Context, from *Store) error {
	from.mu.Lock()
	pin, notes := from.pin(), maps.Clone(from.notes)
	from.mu.Unlock()
	defer pin.Release()
	e, ids := edit{notes: map[string]string{}}, map[int64]int64{}
	s.mu.Lock()
	for key := range s.notes {
		e.notes[key] = ""
	}
	for _, r := range pin.relations {
		s.version = max(s.version, r.Version)
	}
	s.mu.Unlock()
	maps.Copy(e.notes, notes)

	dropped := maps.Clone(s.current())
	for name, r := range pin.relations {
		if r.Kind == Hidden || r.InPlace() {
			continue
		}
		next := *r
		if r.Kind != Output {
			// This store may have a table under the same number.
			next.ID = s.nextVersion()
			ids[r.ID] = next.ID
			defer s.draft(next.ID)()
			if err := s.fetch(ctx, &next, from, r); err != nil {
				return fmt.Errorf("%s: %w", r.Name, err)
			}
		}
		e.put = append(e.put, &next)
		delete(dropped, name)
	}
	for _, r := range e.put {
		r.Cursors = maps.Clone(r.Cursors)
		for name, cursor := range r.Cursors {
			cursor.ID = ids[cursor.ID]
			r.Cursors[name] = cursor
		}
	}
	for name := range dropped {
		e.drop = append(e.drop, name)
	}
	return s.commit(ctx, e)
}

// fetch fills the table and the log of next with those of a relation in another store.
func (s *Store) fetch(ctx context.Context, next *Relation, from *Store, r *Relation) (err error) {
	log := r.log(r.Logged)
	table := engine.Table{Name: tableName(next.ID), Columns: rel.Names(r.layout()), Partition: r.partition()}
	if _, err := s.transfer(ctx, table, from, from.between(r, Cursor{}, r.Cursor)); err != nil {
		return err
	}
	table = engine.Table{Name: logName(next.ID), Columns: rel.Names(log.Columns)}
	next.Logged, err = s.transfer(ctx, table, from, rel.Where(orEmpty(log), compare(rel.Last(log), "<=", r.Version)))
	return err
}

// transfer creates a table of some rows of another store.
func (s *Store) transfer(ctx context.Context, table engine.Table, from *Store, rows rel.Node) (count int64, err error) {
	if rel.IsEmpty(rows) {
		return s.engine.Create(ctx, table, rows)
	}
	columns := rel.Numbered(rows.Types())
	err = from.engine.Export(ctx, rows, func(query string) error {
		batch, release, err := s.imported(ctx, engine.Batch{Columns: columns, Query: "SELECT *, 0::BIGINT, NULL::INTEGER FROM (" + query + ")"})
		if err != nil {
			return err
		}
		defer release()
		// Scans find new rows by skipping blocks, and an engine may have given them in any order.
		rows := rel.First(batch, len(columns))
		count, err = s.engine.Create(ctx, table, rel.Rebuild(&rel.Sort{Order: arrivalOrder(table, rows)}, rows))
		return err
	})
	return count, err
}

func arrivalOrder(table engine.Table, rows rel.Node) (order []rel.Order) {
	for i, name := range table.Columns {
		if name == rel.Arrival.Name || name == versionColumn.Name {
			order = append(order, rel.Order{Expr: rel.Columns(rows)[i]})
		}
	}
	return order
}
