package store

import (
	"slices"

	rel "github.com/accrue-data/accrue/internal/relation"
)

// A reader that only appends cannot start again when it loses track of its input: it would see
// rows twice. So a row keeps its version through a rebuild, and such a reader goes on by versions alone.

// ByAge splits a relation's present rows into those that came up to a version and those that came later.
// It cannot be a source that is read in place.
func (s *Store) ByAge(r *Relation, version int64, columns []rel.Column) (older, newer rel.Node) {
	rows := s.between(r, Cursor{}, r.Cursor)
	return r.pick(rel.Where(rows, compare(rel.Last(rows), "<=", version)), columns),
		r.pick(rel.Where(rows, compare(rel.Last(rows), ">", version)), columns)
}

// stamped appends a version to the rows that are to replace a table's. If anything appends from that
// table, a row that agrees with a stored one in the columns that both have takes that row's version.
func (s *Store) stamped(next *Relation, rows rel.Node, version int64) rel.Node {
	before := s.Get(next.Name)
	if before == nil || before.Kind != Table || before.Rows == 0 || !s.isAppendedFrom(before) {
		return rel.Extend(rows, rel.Int(version))
	}
	table := before.table(before.Rows)
	var is, was []*rel.Expr
	for i, column := range next.Columns {
		if j := rel.IndexOf(before.Columns, column.Name); j >= 0 {
			is, was = append(is, rel.Cast(rel.Columns(rows)[i], rel.Varchar)), append(was, rel.Cast(rel.Columns(table)[j], rel.Varchar))
		}
	}
	fresh, stored := rel.Numbering(rows, is, nil), rel.Numbering(table, was, rel.Ascending([]*rel.Expr{rel.Last(table)}))
	width := rel.Width(fresh)
	pairs := rel.NewJoin(rel.Left, fresh, stored, rel.AllSame(append(is, rel.Last(fresh)), rel.Shift(append(was, rel.Last(stored)), width)))
	return rel.Select(pairs, append(rel.Columns(rows), rel.Coalesce(rel.Last(table).Shift(width), rel.Int(version)))...)
}

func (s *Store) isAppendedFrom(r *Relation) bool {
	return slices.ContainsFunc(s.List(), func(reader *Relation) bool {
		_, reads := reader.Cursors[fold(r.Name)]
		return reads && reader.Recipe.Mode == "append"
	})
}
