package store

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/accrue-data/accrue/internal/engine"
	rel "github.com/accrue-data/accrue/internal/relation"
	"github.com/accrue-data/accrue/internal/scratch"
)

// A source can stand for someone else's table, if the engine can read that table as it was. Its rows
// then stay in place. The store's own table holds only the rows that it has gained, and the log those
// that it has lost, until every reader has passed them. Nothing says when any other row came.

// Moment is one state of a source that is read in place.
type Moment struct {
	Cursor
	Table string `json:"table"` // the name by which the engine reads the rows of that state
}

// InPlace reports whether the relation is a source whose rows the store does not hold.
func (r *Relation) InPlace() bool { return len(r.Moments) > 0 }

// Latest is the present state of a source that is read in place.
func (r *Relation) Latest() Moment { return r.Moments[len(r.Moments)-1] }

// Place says where the rows of a source now are.
type Place struct {
	Table string
	// Was and Is are the rows of the source's latest moment and the present ones, less any that
	// both are known to have. If they are nil, the source's readers must start again.
	Was, Is rel.Node
	// Readable reports whether the table of an earlier moment can still be read.
	Readable func(table string) bool
}

// ErrRepeatedKey refuses to read a table in place, since some of its rows would have to replace others.
var ErrRepeatedKey = errors.New("the rows repeat their key")

// Link is Load for rows that stay in place. Of the batch it takes only the columns.
func (s *Store) Link(ctx context.Context, pad *scratch.Pad, load Load, place Place) (Counts, error) {
	before, unlock, err := s.admit(ctx, load)
	if err != nil {
		return Counts{}, err
	}
	defer unlock()
	l := &linker{loader{Store: s, load: load, pad: pad}, place, before}
	if place.Was == nil {
		return l.start(ctx)
	}
	return l.advance(ctx)
}

type linker struct {
	loader
	Place
	before *Relation
}

// start gives the source a new history.
func (l *linker) start(ctx context.Context) (counts Counts, err error) {
	id := l.nextVersion()
	defer l.draft(id)()
	l.next = Relation{Name: l.load.Source, Kind: Source, Columns: l.load.Batch.Columns, Key: l.load.Key, Moments: []Moment{{Table: l.Table}}}
	rows := &rel.Scan{Table: l.Table, Columns: l.next.Columns}
	for _, row := range l.pad.Rows(rel.GroupBy(rows, nil, rel.CountRows)) {
		counts.Added, err = strconv.ParseInt(row[0].String, 10, 64)
		l.pad.Fail(err)
	}
	if l.before != nil {
		counts.Removed = l.before.Rows
		l.pad.Fail(l.load.Snapshot.allows(l.before.Rows-counts.Added, l.before.Rows))
	}
	if err := l.unique(rows); err != nil {
		return Counts{}, err
	}
	if err := l.create(ctx, &l.next, id, rel.Empty(l.next.table(0).Types())); err != nil {
		return Counts{}, err
	}
	l.next.Rows, l.next.Added = counts.Added, counts.Added
	l.next.Moments[0].Cursor, l.next.Cleared = l.next.Cursor, l.next.Cursor
	return counts, l.commit(ctx, edit{put: []*Relation{&l.next}, notes: l.load.Notes, format: inPlaceFormat})
}

// unique fails if some rows repeat the source's key, or the pad has failed.
func (l *linker) unique(rows rel.Node) error {
	if len(l.next.Key) > 0 && len(l.pad.Sample(rel.Repeated(rows, l.key()), 1)) > 0 {
		return ErrRepeatedKey
	}
	return l.pad.Err()
}

// advance takes the source to its next moment.
func (l *linker) advance(ctx context.Context) (Counts, error) {
	l.next = *l.before
	gained, lost := l.Is, l.Was
	if !rel.IsEmpty(lost) {
		gained, lost = rel.Unmatched(l.pad.Hold(rel.Balance(l.Is, l.Was)), len(l.next.Columns))
	}
	gained, lost = l.pad.Hold(gained), l.pad.Hold(lost)
	gone, present := lost, &rel.Scan{Table: l.Table, Columns: l.next.Columns, Rows: l.next.Rows}
	if len(l.next.Key) > 0 {
		gone = l.pad.Hold(rel.Without(lost, l.key(), gained, l.key()))
		if err := l.unique(l.pad.Matching(present, l.key(), scratch.Keys{Rows: gained, Exprs: l.key()})); err != nil {
			return Counts{}, err
		}
	}
	added, removed := scratch.Size(gained), scratch.Size(lost)
	if l.pad.Fail(l.load.Snapshot.allows(scratch.Size(gone), l.next.Rows)); l.pad.Err() != nil {
		return Counts{}, l.pad.Err()
	}
	if added+removed > 0 {
		l.next.Previous, l.next.Version, l.next.Rows = l.next.Version, l.nextVersion(), l.next.Rows+added-removed
		l.next.Added, l.next.Removed = l.next.Added+added, l.next.Removed+removed
	}
	if added > 0 && removed > 0 {
		l.next.Updated = l.next.Version
	}
	l.listMoments()
	steps := l.clear()
	table, log, version := l.next.table(0), l.next.log(0), rel.Int(l.next.Version)
	if added > 0 {
		steps = append(steps, engine.Step{Table: table.Table, Columns: rel.Names(table.Columns), Insert: rel.Extend(gained, version)})
	}
	if removed > 0 {
		steps = append(steps, engine.Step{Table: log.Table, Columns: rel.Names(log.Columns), Insert: rel.Extend(lost, version, version)})
	}
	updated := removed - scratch.Size(gone)
	return Counts{Added: added - updated, Updated: updated, Removed: removed - updated},
		l.commit(ctx, edit{steps: steps, put: []*Relation{&l.next}, notes: l.load.Notes})
}

// listMoments lists the source's moments anew, without those that no reader is at or can read.
func (l *linker) listMoments() {
	l.mu.Lock()
	// A run may yet pin the latest moment.
	wanted, moments := append(l.readers(l.before), l.before.Cursor), []Moment(nil)
	l.mu.Unlock()
	for _, moment := range l.before.Moments {
		if !l.Readable(moment.Table) {
			moments = nil
		} else if moment.Cursor != l.next.Cursor && slices.Contains(wanted, moment.Cursor) {
			moments = append(moments, moment)
		}
	}
	l.next.Moments = append(moments, Moment{l.next.Cursor, l.Table})
	l.next.Horizon = l.next.Moments[0].Version
}

// clear gives the steps that remove the changes up to the first moment. It leaves them to a later
// sync if a run, which has pinned an earlier list of moments, may be reading them.
func (l *linker) clear() (steps []engine.Step) {
	was, is := l.before.Cleared, l.next.Moments[0].Cursor
	if l.mayBeReadBefore(l.before, is.Version) {
		return nil
	}
	l.next.Cleared = is
	for _, passed := range []*rel.Scan{l.next.table(is.Added - was.Added), l.next.log(is.Removed - was.Removed)} {
		if passed.Rows > 0 {
			steps = append(steps, engine.Step{Table: passed.Table, Delete: rel.Where(passed, compare(rel.Last(passed), "<=", is.Version))})
		}
	}
	return steps
}

// Copy makes the store hold the rows of a source that was read in place, so that it can take a load.
// Its readers start again, and to one that only appends the rows are as old as the source.
func (s *Store) Copy(ctx context.Context, pad *scratch.Pad, load Load) error {
	unlock, err := s.Lock(ctx, load.Source)
	if err != nil {
		return err
	}
	defer unlock()
	next, id := *s.Get(load.Source), s.nextVersion()
	defer s.draft(id)()
	rows := next.inPlace(next.Cursor)
	// The load would refuse such a key too, but only once the copy had been made for good.
	key := rel.Map(load.Key, func(name string) int { return rel.IndexOf(next.Columns, name) })
	isNew := len(key) > 0 && !slices.Contains(key, -1) && !slices.Equal(key, next.KeyPositions())
	if isNew && len(pad.Sample(rel.Repeated(rows, rel.Pick(rel.Columns(rows), key)), 1)) > 0 {
		return load.refuseKey()
	} else if pad.Err() != nil {
		return pad.Err()
	}
	rows = rel.Extend(rel.Numbering(rows, nil, nil), rel.Null(createdColumn.Type), rel.Null(fileColumn.Type), rel.Int(next.ID))
	next.Moments = nil
	if err := s.create(ctx, &next, id, rows); err != nil {
		return err
	}
	next.NextArrival = next.Rows + 1
	return s.commit(ctx, edit{put: []*Relation{&next}})
}

// inPlace gives the source's rows as of a cursor that it tracks.
func (r *Relation) inPlace(at Cursor) rel.Node {
	return orEmpty(&rel.Scan{Table: r.Moments[r.moment(at)].Table, Columns: r.Columns, Rows: at.Added - at.Removed})
}

func (r *Relation) moment(at Cursor) int {
	return slices.IndexFunc(r.Moments, func(m Moment) bool { return m.Cursor == at })
}

// changes gives the rows that the source has and did not have at a cursor, and the reverse.
func (r *Relation) changes(since Cursor) (added, removed rel.Node) {
	recorded := func(scan *rel.Scan) rel.Node {
		version := rel.Last(scan)
		return rel.First(rel.Where(orEmpty(scan), compare(version, ">", since.Version), compare(version, "<=", r.Version)), len(r.Columns))
	}
	added, removed = recorded(r.table(r.Added-since.Added)), recorded(r.log(r.Removed-since.Removed))
	if rel.IsEmpty(added) || rel.IsEmpty(removed) || since.Version == r.Previous {
		return added, removed
	}
	// Over several changes, a row may have come and gone.
	return rel.Unmatched(rel.Balance(added, removed), len(r.Columns))
}
