package store

import (
	"context"
	"slices"
	"strconv"

	"github.com/accrue-data/accrue/internal/engine"
	rel "github.com/accrue-data/accrue/internal/relation"
	"github.com/accrue-data/accrue/internal/scratch"
)

// merge writes a batch to a source that has rows.
func (l *loader) merge(ctx context.Context, rows rel.Node) (Counts, error) {
	none := rel.Empty(l.stored.Types())
	add, replaced, gone := rows, none, none
	switch {
	case len(l.load.Key) > 0:
		rows = l.pad.Hold(rows)
		// The stored rows with the batch's keys are the same whichever of its rows win.
		search := scratch.New(ctx, l.engine)
		defer search.Close()
		found, keys := make(chan rel.Node), scratch.Keys{Rows: rows, Exprs: l.key()}
		go func() { found <- l.withKeys(ctx, search, keys) }()
		if losers := l.pad.Hold(l.losers(rows)); !rel.IsEmpty(losers) {
			rows = l.pad.Hold(rel.Without(rows, []*rel.Expr{l.column(atArrival)}, losers, rel.Columns(losers)))
		}
		old := <-found
		l.pad.Fail(search.Err())
		add, replaced = l.upsert(rows, old)
		if l.load.Snapshot != nil {
			gone = rel.Without(l.inSnapshot(), l.key(), rows, l.key())
		}
	case l.load.Snapshot != nil:
		add, gone = l.compare(l.pad.Hold(rows))
	}
	if l.load.Snapshot == nil || l.load.Snapshot.Removal == RemoveNone {
		gone = none
	}
	gone = l.pad.Hold(gone)
	counts := Counts{Removed: scratch.Size(gone)}
	if err := l.load.Snapshot.allows(counts.Removed, l.next.Rows); err != nil {
		return Counts{}, err
	}
	removed, before := rel.UnionAll(replaced, gone), l.next
	if rel.IsEmpty(removed) && rel.IsEmpty(add) && l.pad.Err() == nil && l.sameShape() {
		return Counts{}, l.Annotate(ctx, l.load.Notes)
	}
	change := l.removing(removed)
	change.Add = add
	if _, err := l.apply(ctx, l.pad, &l.next, change, removed, l.load.Notes); err != nil {
		return Counts{}, err
	}
	counts.Updated = l.next.Removed - before.Removed - counts.Removed
	counts.Added = l.next.Added - before.Added - counts.Updated
	return counts, nil
}

// removing is the change that removes some of the stored rows.
func (l *loader) removing(rows rel.Node) Change {
	arrival := []*rel.Expr{l.column(atArrival)}
	return Change{Match: arrival, Keys: scratch.Keys{Rows: rows, Exprs: arrival}}
}

func (l *loader) sameShape() bool {
	stored := l.Get(l.next.Name)
	return slices.Equal(stored.Columns, l.next.Columns) && slices.Equal(stored.Key, l.next.Key)
}

// upsert gives the rows of a batch that are new or differ, and the stored rows that they replace.
// old is the stored rows that have the batch's keys.
func (l *loader) upsert(rows, old rel.Node) (add, replaced rel.Node) {
	if rel.IsEmpty(old) {
		return rows, old
	}
	width := rel.Width(rows)
	was := func(e *rel.Expr) *rel.Expr { return e.Shift(width) }
	// A row that moves to another file belongs to that file from then on.
	content := append(rel.Identity(l.values()), l.column(atFile))
	replaces := []*rel.Expr{rel.Not(rel.AllSame(content, rel.Shift(content, width)))}
	if l.load.Cursor != "" {
		cursor := l.values()[rel.IndexOf(l.next.Columns, l.load.Cursor)]
		replaces = append(replaces, rel.Or(rel.IsNull(was(cursor)), rel.Compare(cursor, ">=", was(cursor))))
	}
	if l.load.Snapshot != nil {
		replaces = append(replaces, rel.Not(rel.IsTrue(inFiles(was(l.column(atFile)), l.load.Snapshot.Protect))))
	}
	isNew := rel.IsNull(was(l.column(atArrival)))
	pairs := rel.NewJoin(rel.Left, rows, old, rel.AllSame(l.key(), rel.Shift(l.key(), width)))
	pairs = l.pad.Hold(l.inArrivalOrder(rel.Where(pairs, rel.Or(isNew, rel.And(replaces...)))))

	columns := rel.Columns(rows)
	columns[l.column(atCreated).Index] = was(rel.Coalesce(l.column(atCreated), l.column(atVersion)))
	return rel.Select(pairs, columns...), rel.Select(rel.Where(pairs, rel.Not(isNew)), rel.Refs(old.Types(), width)...)
}

// compare gives the rows that a snapshot with no key has gained and lost. Equal rows are told
// apart by numbering them, so that it counts how many of each there are.
func (l *loader) compare(rows rel.Node) (add, gone rel.Node) {
	content := rel.Identity(l.values())
	if l.load.Snapshot.Files != nil {
		content = append(content, l.column(atFile))
	}
	numbered := func(n rel.Node) (rel.Node, []*rel.Expr) {
		n = l.pad.Hold(rel.Numbering(n, content, []rel.Order{{Expr: l.column(atArrival)}}))
		return n, append(slices.Clone(content), rel.Last(n))
	}
	fresh, freshID := numbered(rows)
	stored, storedID := numbered(l.inSnapshot())
	add = l.inArrivalOrder(rel.First(rel.Without(fresh, freshID, stored, storedID), rel.Width(rows)))
	return l.pad.Hold(add), rel.First(rel.Without(stored, storedID, fresh, freshID), rel.Width(l.stored))
}

func (l *loader) inSnapshot() rel.Node {
	if l.load.Snapshot.Files == nil {
		return l.stored
	}
	return rel.Where(l.stored, inFiles(l.column(atFile), l.load.Snapshot.Files))
}

func (l *loader) inArrivalOrder(rows rel.Node) rel.Node {
	return rel.Rebuild(&rel.Sort{Order: []rel.Order{{Expr: l.column(atArrival)}}}, rows)
}

// losers gives the arrival numbers of the rows that yield to another with the same key.
func (l *loader) losers(rows rel.Node) rel.Node {
	arrival := l.column(atArrival)
	if len(l.load.Key) == 0 {
		return rel.Empty([]rel.Type{arrival.Type})
	}
	order := []rel.Order{{Expr: arrival, Desc: true}}
	if l.load.Cursor != "" {
		order = slices.Insert(order, 0, rel.Order{Expr: l.values()[rel.IndexOf(l.next.Columns, l.load.Cursor)], Desc: true})
	}
	rivals := l.pad.Matching(rows, l.key(), scratch.Leading(l.repeatedKeys(rows), len(l.load.Key)))
	ranked := rel.Numbering(rivals, l.key(), order)
	return rel.Select(rel.Where(ranked, rel.Compare(rel.Last(ranked), ">", rel.Int(1))), arrival)
}

// repeatedKeys holds the keys that several rows have.
func (l *loader) repeatedKeys(rows rel.Node) rel.Node {
	if _, unordered := l.engine.(engine.Remote); !unordered && scratch.Size(rows) > 1000 && l.ascending(rel.Select(rows, l.key()...)) {
		return rel.Empty(rel.TypesOf(l.key()))
	}
	return l.pad.Hold(rel.Repeated(rows, l.key()))
}

// ascending reports whether each key is above the one before it. Keys often come so, and
// that proves them distinct in a fraction of the time that grouping them takes.
func (l *loader) ascending(keys rel.Node) bool {
	columns := rel.Columns(keys)
	window := &rel.Window{Input: keys}
	above := rel.False
	for i, key := range slices.Backward(columns) {
		window.Calls = slices.Insert(window.Calls, 0, rel.WindowCall{Agg: rel.NewAgg("lag", key.Type, key)})
		previous := rel.Ref(len(columns)+i, key.Type)
		above = rel.Or(rel.Compare(key, ">", previous), rel.And(rel.Compare(key, "=", previous), above))
	}
	// The first row has none before it.
	return len(l.pad.Sample(rel.Where(window, rel.Not(rel.IsTrue(above))), 2)) < 2
}

func inFiles(file *rel.Expr, files []int32) *rel.Expr {
	if len(files) == 0 {
		return rel.False
	}
	numbers := rel.Map(files, func(n int32) *rel.Expr { return rel.Const(rel.Integer, strconv.Itoa(int(n))) })
	return rel.Call("in", rel.Boolean, append([]*rel.Expr{file}, numbers...)...)
}
