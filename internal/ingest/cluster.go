package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/accrue-data/accrue/internal/engine"
	"github.com/accrue-data/accrue/internal/engine/trino"
	"github.com/accrue-data/accrue/internal/project"
	rel "github.com/accrue-data/accrue/internal/relation"
	"github.com/accrue-data/accrue/internal/scratch"
	"github.com/accrue-data/accrue/internal/store"
)

// tableSpan is above the number of rows in any table that one sync reads, so they need no counting.
const tableSpan = 1 << 38

// SyncTable brings a source up to date with its `table` on the project's cluster. No row leaves the
// cluster. An Iceberg table is read in place, unless needsAges says that it matters when each row came.
func (l *Loader) SyncTable(ctx context.Context, cluster *trino.Engine, source *project.Source, needsAges bool) (counts store.Counts, err error) {
	unlock, err := l.lock(ctx, source)
	if err != nil {
		return counts, err
	}
	defer unlock()
	s := &tableSync{Loader: l, source: source, stored: l.store.Get(source.Name), pad: scratch.New(ctx, cluster)}
	defer s.pad.Close()
	if s.table, err = cluster.Existing(ctx, source.Table); err != nil {
		return counts, source.Errorf("table", "%v", err)
	}
	defer s.table.Close()
	// The note says what was read, and ends in the snapshot.
	note, origin := tableNote.of(source.Name), fmt.Sprintf("%q %q %q ", source.Table, source.Key, source.Cursor)
	if since, ok := strings.CutPrefix(l.store.Note(note), origin); ok && s.stored != nil {
		s.resumes, s.since = true, since
	}
	needsCopy := needsAges || source.Copy || removal(source) == store.RemoveNone || s.stored != nil && !s.stored.InPlace()
	inPlace := s.table.Snapshot != "" && !needsCopy
	if s.isCurrent(inPlace) {
		return counts, nil
	}
	columns, err := s.table.Columns(ctx)
	if err != nil {
		return counts, source.Errorf("table", "%v", err)
	}
	if s.table.Snapshot == "" && s.resumes && !needsCopy {
		// It may only be in the midst of being made again, and a copy is for good.
		return counts, source.Errorf("table", "%s was read in place, and now has no Iceberg snapshot", source.Table).
			WithHint("run again once it has one, or set `copy: true`")
	}
	if s.since != "" {
		if continues, err := s.table.Continues(ctx, columns, s.since); err != nil {
			return counts, err
		} else if !continues {
			s.since = ""
		}
	}
	s.load = store.Load{
		Source: source.Name, Key: source.Key, Cursor: source.Cursor, Batch: engine.Batch{Columns: columns, Span: tableSpan},
		Snapshot: &store.Snapshot{Removal: removal(source)}, Notes: map[string]string{note: origin + s.table.Snapshot},
	}
	if inPlace {
		counts, err = s.link(ctx)
	}
	if !inPlace || errors.Is(err, store.ErrRepeatedKey) {
		counts, err = s.copy(ctx)
	}
	return counts, cmp.Or(askForMirror(err, source, "table", source.Table), err)
}

// tableSync carries one sync of a table on the cluster.
type tableSync struct {
	*Loader
	source  *project.Source
	stored  *store.Relation
	table   *trino.Existing
	pad     *scratch.Pad
	resumes bool   // the stored rows are of the same table, by the same key and cursor
	since   string // their snapshot, if so and if the changes since can be read
	load    store.Load
}

func (s *tableSync) isCurrent(inPlace bool) bool {
	return s.since != "" && s.since == s.table.Snapshot && inPlace == s.stored.InPlace() &&
		!slices.ContainsFunc(s.stored.Moments, func(m store.Moment) bool { return !s.table.Has(m.Table) })
}

// link leaves the rows in place.
func (s *tableSync) link(ctx context.Context) (_ store.Counts, err error) {
	place, columns := store.Place{Table: s.table.At(s.table.Snapshot), Readable: s.table.Has}, s.load.Batch.Columns
	if s.since != "" && slices.Equal(columns, s.stored.Columns) {
		if place.Is = s.appended(); place.Is != nil {
			place.Was = rel.Empty(place.Is.Types())
		} else if place.Was, place.Is, err = s.table.Differing(ctx, columns, s.since); err != nil {
			return store.Counts{}, err
		}
	}
	return s.store.Link(ctx, s.pad, s.load, place)
}

// appended holds the table's new rows. It is nil if more may have happened, or if Trino has not listed them all.
func (s *tableSync) appended() rel.Node {
	rows, count := s.table.Appended(s.load.Batch.Columns, s.since)
	if rows == nil {
		return nil
	}
	if rows = s.pad.Hold(rows); s.pad.Err() == nil && scratch.Size(rows) != count {
		return nil
	}
	return rows
}

// copy makes the store hold the rows.
func (s *tableSync) copy(ctx context.Context) (store.Counts, error) {
	if err := s.leavePlace(ctx); err != nil {
		return store.Counts{}, err
	}
	load, columns := s.load, s.load.Batch.Columns
	if err := fitTypes(s.source, s.stored, columns); err != nil {
		return store.Counts{}, err
	}
	if s.since != "" {
		load.Batch.Rows = s.appended()
	}
	if load.Batch.Rows == nil && s.resumes && len(load.Key) > 0 && rel.IndexOf(columns, load.Cursor) >= 0 {
		load.Batch.Rows = s.fromCursor()
	}
	if err := s.pad.Err(); err != nil {
		return store.Counts{}, err
	}
	if load.Batch.Rows == nil {
		load.Batch.Rows = s.table.Rows(columns)
	} else {
		load.Snapshot = nil
	}
	return s.store.Load(ctx, load)
}

// leavePlace starts the copy of a source that was read in place from the rows that it last had, if they can be read.
func (s *tableSync) leavePlace(ctx context.Context) error {
	switch {
	case s.stored == nil || !s.stored.InPlace():
		return nil
	case !s.table.Has(s.stored.Latest().Table):
		s.stored, s.resumes, s.since = nil, false, ""
		return s.store.Drop(ctx, s.source.Name)
	}
	err := s.store.Copy(ctx, s.pad, s.load)
	s.stored = s.store.Get(s.source.Name)
	return err
}

// fitTypes fails if a column of a copy cannot take the type that it now has in the table.
func fitTypes(source *project.Source, stored *store.Relation, columns []rel.Column) error {
	if stored == nil {
		return nil
	}
	for _, column := range columns {
		if i := rel.IndexOf(stored.Columns, column.Name); i >= 0 && !promotes(stored.Columns[i].Type, column.Type) {
			return source.Errorf("table", "column %s of %s is %s, and was %s", column.Name, source.Table, column.Type, stored.Columns[i].Type).
				WithHint("read a view that casts it back, or read the table anew as a source of another name")
		}
	}
	return nil
}

// promotes reports whether a type is the same as another, or one of those to which Iceberg lets it widen.
func promotes(from, to rel.Type) bool {
	if width, scale, ok := from.AsDecimal(); ok {
		toWidth, toScale, ok := to.AsDecimal()
		return ok && toScale == scale && toWidth >= width
	}
	return from == to || from == rel.Integer && to == rel.BigInt || from == rel.Float && to == rel.Double
}

// fromCursor gives the rows whose cursor is not below the highest stored one.
func (s *tableSync) fromCursor() rel.Node {
	columns := s.load.Batch.Columns
	rows, at := s.table.Rows(columns), rel.IndexOf(columns, s.source.Cursor)
	column, cursor := columns[at], rel.Columns(rows)[at]
	stored := s.store.Rows(s.stored, []rel.Column{column})
	highest := s.pad.Constants(rel.GroupBy(stored, nil, rel.NewAgg("max", column.Type, rel.Cast(rel.Last(stored), column.Type))))
	if s.pad.Err() != nil || highest[0][0].Op == rel.OpNull {
		return rows
	}
	return rel.Where(rows, rel.Or(rel.Compare(cursor, ">=", highest[0][0]), rel.IsNull(cursor)))
}
