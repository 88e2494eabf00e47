package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/accrue-data/accrue/internal/engine"
	rel "github.com/accrue-data/accrue/internal/relation"
	"github.com/accrue-data/accrue/internal/scratch"
)

// Load is a batch of rows for a source, and what to do with them.
type Load struct {
	Source string
	Key    []string
	Cursor string // among equal keys the highest wins, and then the last to arrive
	Batch  engine.Batch

	Delete   bool              // the batch holds keys to remove; with no key, the values of rows to remove
	Snapshot *Snapshot         // the batch is the whole content of the source, or of some of its files
	Notes    map[string]string // committed with the rows
}

// Snapshot says which stored rows a batch stands for. Only the rows that differ count as a change.
type Snapshot struct {
	Files   []int32 // nil for the whole source
	Removal Removal
	Protect []int32 // files whose stored rows an equal key does not replace
}

// Removal says what becomes of the stored rows that a snapshot lacks.
type Removal int

// The ways to treat rows that have gone.
const (
	RemoveUpToHalf Removal = iota // and fail with a MassRemovalError beyond that
	RemoveAll
	RemoveNone
)

// Counts says what a load changed.
type Counts struct {
	Added   int64 `json:"added"`
	Updated int64 `json:"updated"`
	Removed int64 `json:"removed"`
}

// MassRemovalError stops a snapshot that would remove over half of a source.
type MassRemovalError struct{ Removed, Stored int64 }

func (e *MassRemovalError) Error() string {
	return fmt.Sprintf("this would remove %d of the source's %d rows", e.Removed, e.Stored)
}

// allows fails if a snapshot may not remove so many of a source's rows.
func (s *Snapshot) allows(removed, stored int64) error {
	if 2*removed > stored && s.Removal == RemoveUpToHalf {
		return &MassRemovalError{Removed: removed, Stored: stored}
	}
	return nil
}

// Load writes a batch to a source, all or nothing, and creates the source if need be.
// A column that the source lacks is added. One whose type differs is widened to the batch's
// type, which the caller has chosen so that nothing is lost.
func (s *Store) Load(ctx context.Context, load Load) (Counts, error) {
	before, unlock, err := s.admit(ctx, load)
	if err != nil {
		return Counts{}, err
	}
	defer unlock()
	if before != nil && before.InPlace() {
		return Counts{}, fmt.Errorf("%s is read in place, so it takes no rows\nchange its table on the cluster; if it no longer has one, `accrue drop %[1]s`", before.Name)
	}
	batch, release, err := s.imported(ctx, load.Batch)
	if err != nil {
		return Counts{}, err
	}
	defer release()
	l := &loader{Store: s, load: load, pad: scratch.New(ctx, s.engine)}
	defer l.pad.Close()
	if load.Delete {
		l.next = *before
		return l.delete(ctx, batch)
	}
	l.next = Relation{Name: load.Source, Kind: Source}
	if before != nil {
		l.next = *before
	}
	widened := l.reshape()
	rows := l.arrange(batch)
	if before == nil || before.Rows == 0 && !s.HasReaders(before) {
		return l.first(ctx, rows)
	}
	l.stored = l.laidOut(before)
	if widened {
		id := s.nextVersion()
		defer s.draft(id)()
		if err := s.create(ctx, &l.next, id, l.stored); err != nil {
			return Counts{}, err
		}
		l.stored = orEmpty(l.next.table(l.next.Rows))
	}
	if !slices.Equal(before.KeyPositions(), l.next.KeyPositions()) && len(load.Key) > 0 && !rel.IsEmpty(l.repeatedKeys(l.stored)) {
		return Counts{}, load.refuseKey()
	}
	return l.merge(ctx, rows)
}

// admit locks the source of a load that suits it, and gives it as it is. That is nil for a new source.
func (s *Store) admit(ctx context.Context, load Load) (before *Relation, unlock func(), err error) {
	if unlock, err = s.Lock(ctx, load.Source); err != nil {
		return nil, nil, err
	}
	before = s.Get(load.Source)
	if err := load.validate(before); err != nil {
		unlock()
		return nil, nil, err
	}
	return before, unlock, nil
}

func (load *Load) refuseKey() error {
	return fmt.Errorf("%s cannot take the key (%s): its stored rows repeat it\nrestore the key, or drop the source and load it again",
		load.Source, strings.Join(load.Key, ", "))
}

// imported makes a batch readable in trees, until release is called.
func (s *Store) imported(ctx context.Context, batch engine.Batch) (rows rel.Node, release func(), err error) {
	rows, err = s.engine.Import(ctx, batch)
	return rows, func() {
		if uploaded, ok := rows.(*rel.Scan); ok {
			_ = s.engine.Drop(context.WithoutCancel(ctx), uploaded.Table)
		}
	}, err
}

func (load *Load) validate(stored *Relation) error {
	switch {
	case stored != nil && stored.Kind != Source:
		return fmt.Errorf("%s is a table, and only a source can be loaded", stored.Name)
	case stored == nil && load.Delete:
		return fmt.Errorf("%s has no rows to delete", load.Source)
	}
	needed := load.Key
	if load.Cursor != "" && !load.Delete {
		needed = append(slices.Clone(needed), load.Cursor)
	}
	for _, name := range needed {
		if rel.IndexOf(load.Batch.Columns, name) < 0 {
			return fmt.Errorf("the rows for %s lack the column %s, which is its key or cursor", load.Source, name)
		}
	}
	return nil
}

// loader carries one load. Its rows are laid out as stored, those of the batch with no version yet.
type loader struct {
	*Store
	load   Load
	pad    *scratch.Pad
	next   Relation
	stored rel.Node
}

// reshape gives the source the batch's columns and key, and reports whether a column's type changed.
func (l *loader) reshape() (widened bool) {
	l.next.Columns, l.next.Key = slices.Clone(l.next.Columns), l.load.Key
	for _, column := range l.load.Batch.Columns {
		if i := rel.IndexOf(l.next.Columns, column.Name); i < 0 {
			l.next.Columns = append(l.next.Columns, column)
		} else if l.next.Columns[i].Type != column.Type {
			l.next.Columns[i].Type, widened = column.Type, true
		}
	}
	return widened
}

// laidOut gives the rows of the source as it was, with the columns that it is to have.
func (l *loader) laidOut(before *Relation) rel.Node {
	table := before.table(before.Rows)
	stored, width := rel.Columns(table), len(before.Columns)
	columns := rel.Nulls(l.next.Types())
	for i := range width {
		columns[i] = rel.Cast(stored[i], columns[i].Type)
	}
	return rel.Select(orEmpty(table), slices.Concat(columns, stored[width:])...)
}

// arrange lays out the batch's rows, and numbers them on from the source's last.
func (l *loader) arrange(batch rel.Node) rel.Node {
	given := rel.Columns(batch)
	columns := rel.Map(l.next.Columns, func(column rel.Column) *rel.Expr {
		if i := rel.IndexOf(l.load.Batch.Columns, column.Name); i >= 0 {
			return given[i]
		}
		return rel.Null(column.Type)
	})
	arrival, file := given[len(given)-2], given[len(given)-1]
	if l.next.NextArrival > 0 {
		arrival = rel.Arithmetic(arrival, "+", rel.Int(l.next.NextArrival))
	}
	l.next.NextArrival += l.load.Batch.Span
	return rel.Select(batch, append(columns, arrival, rel.Null(rel.BigInt), file)...)
}

// column refers to one of the columns that follow the source's own.
func (l *loader) column(at int) *rel.Expr {
	position := len(l.next.Columns) + at
	return rel.Ref(position, l.next.layout()[position].Type)
}

func (l *loader) values() []*rel.Expr { return rel.Refs(l.next.Types(), 0) }
func (l *loader) key() []*rel.Expr    { return rel.Pick(l.values(), l.next.KeyPositions()) }

// first streams the batch straight into a new table, and only then looks for repeated keys.
func (l *loader) first(ctx context.Context, rows rel.Node) (Counts, error) {
	id := l.nextVersion()
	defer l.draft(id)()
	if err := l.create(ctx, &l.next, id, rel.Extend(rows, rel.Int(id))); err != nil {
		return Counts{}, err
	}
	arrival := []*rel.Expr{l.column(atArrival)}
	losers := l.pad.Hold(l.losers(orEmpty(l.next.table(l.next.Rows))))
	_, err := l.apply(ctx, l.pad, &l.next, Change{Match: arrival, Keys: scratch.Leading(losers, 1)}, nil, l.load.Notes)
	return Counts{Added: l.next.Rows}, err
}

func (l *loader) delete(ctx context.Context, batch rel.Node) (Counts, error) {
	names := l.load.Key
	if len(names) == 0 {
		names = rel.Names(l.load.Batch.Columns)
	}
	var match, keys []*rel.Expr
	for _, name := range names {
		i := rel.IndexOf(l.next.Columns, name)
		if i < 0 {
			return Counts{}, fmt.Errorf("%s has no column %s", l.next.Name, name)
		}
		key := rel.Columns(batch)[rel.IndexOf(l.load.Batch.Columns, name)]
		match, keys = append(match, rel.Cast(l.values()[i], key.Type)), append(keys, key)
	}
	before, held := l.next.Rows, l.pad.Hold(rel.Select(batch, keys...))
	change, removed := Change{Match: match, Keys: scratch.Leading(held, len(keys))}, rel.Node(nil)
	l.stored = orEmpty(l.next.table(before))
	if slices.Equal(names, l.next.Key) && slices.Equal(rel.TypesOf(keys), rel.TypesOf(l.key())) && l.scattered(l.pad, change.Keys) {
		removed = l.indexed(ctx, l.pad, change.Keys)
		change = l.removing(removed)
	}
	_, err := l.apply(ctx, l.pad, &l.next, change, removed, l.load.Notes)
	return Counts{Removed: before - l.next.Rows}, err
}
