package store

import (
	"slices"

	rel "github.com/accrue-data/accrue/internal/relation"
)

// Scan is the relation as a leaf of a definition's tree: its columns, and rel.Arrival if it has that.
func (r *Relation) Scan() *rel.Scan {
	scan := &rel.Scan{Table: fold(r.Name), Columns: r.Columns, Key: r.KeyPositions()}
	if r.HasArrival() {
		scan.Columns = slices.Concat(r.Columns, []rel.Column{rel.Arrival})
	}
	return scan
}

// Pin keeps every relation readable as it was at one moment, until it is released.
type Pin struct {
	store     *Store
	relations map[string]*Relation
}

// Pin pins the present moment.
func (s *Store) Pin() *Pin {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pin()
}

// pin is Pin for a caller that holds mu.
func (s *Store) pin() *Pin {
	pin := &Pin{s, s.relations}
	s.pins[pin] = true
	return pin
}

// Get is Store.Get as of the pinned moment.
func (p *Pin) Get(name string) *Relation { return p.relations[fold(name)] }

// Release lets the store forget that moment.
func (p *Pin) Release() {
	p.store.mu.Lock()
	defer p.store.mu.Unlock()
	delete(p.store.pins, p)
}

// Rows gives the named columns of a relation's Scan, as of the commit that r describes.
// A source also has Created and Modified and, if it has a key, rel.KeyText.
func (s *Store) Rows(r *Relation, columns []rel.Column) rel.Node {
	return s.RowsAt(r, r.Cursor, columns)
}

// RowsAt gives them as of an earlier cursor, which r must track.
func (s *Store) RowsAt(r *Relation, at Cursor, columns []rel.Column) rel.Node {
	if r.InPlace() {
		return r.pick(r.inPlace(at), columns)
	}
	return r.pick(s.between(r, Cursor{}, at), columns)
}

// Added gives the rows that r has and did not have at a cursor.
func (s *Store) Added(r *Relation, since Cursor, columns []rel.Column) rel.Node {
	if r.InPlace() {
		added, _ := r.changes(since)
		return r.pick(added, columns)
	}
	return r.pick(s.between(r, since, r.Cursor), columns)
}

// Removed gives the rows that r had at a cursor and has no more.
func (s *Store) Removed(r *Relation, since Cursor, columns []rel.Column) rel.Node {
	if r.InPlace() {
		_, removed := r.changes(since)
		return r.pick(removed, columns)
	}
	log := r.log(r.Removed - since.Removed)
	removed := rel.Last(log)
	return r.pick(rel.Where(orEmpty(log), compare(rel.Ref(removed.Index-1, rel.BigInt), "<=", since.Version),
		compare(removed, ">", since.Version), compare(removed, "<=", r.Version)), columns)
}

// Stored gives a table's columns and then its state. The caller is the table's writer.
func (r *Relation) Stored() rel.Node { return rel.First(orEmpty(r.table(r.Rows)), len(r.Types())) }

// between gives the rows that were there at one cursor and had come after another.
func (s *Store) between(r *Relation, after, at Cursor) rel.Node {
	table := r.table(min(at.Added-after.Added, r.Rows+r.Removed-at.Removed))
	if table.Rows <= 0 {
		return rel.Empty(table.Types())
	}
	version := rel.Last(table)
	var came []*rel.Expr
	if after.Version > 0 {
		came = append(came, compare(version, ">", after.Version))
	}
	if s.Concurrent || at.Added < r.Added {
		came = append(came, compare(version, "<=", at.Version))
	}
	rows := rel.Where(table, came...)
	if log := r.log(r.Removed - at.Removed); s.Concurrent || log.Rows > 0 {
		since := rel.Where(log, append(came, compare(rel.Last(log), ">", at.Version))...)
		rows = rel.UnionAll(rows, rel.First(since, rel.Width(table)))
	}
	return rows
}

func (r *Relation) pick(stored rel.Node, columns []rel.Column) rel.Node {
	all, width := rel.Columns(stored), len(r.Types())
	return rel.Select(stored, rel.Map(columns, func(column rel.Column) *rel.Expr {
		if r.InPlace() && (column == Created || column == Modified) {
			return rel.Call("error", column.Type, rel.Const(rel.Varchar, r.Name+" is read in place, so it is not known when its rows came: give it `copy: true`"))
		}
		switch column {
		case rel.Arrival:
			return all[width+atArrival]
		case Created:
			return timeOf(rel.Coalesce(all[width+atCreated], all[width+atVersion]))
		case Modified:
			return timeOf(all[width+atVersion])
		case rel.KeyText:
			return keyText(rel.Pick(all, r.KeyPositions()))
		}
		return all[rel.IndexOf(r.Columns, column.Name)]
	})...)
}

func orEmpty(scan *rel.Scan) rel.Node {
	if scan.Rows == 0 {
		return rel.Empty(scan.Types())
	}
	return scan
}

func compare(column *rel.Expr, op string, version int64) *rel.Expr {
	return rel.Compare(column, op, rel.Int(version))
}
