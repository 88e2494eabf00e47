package plan

import (
	rel "github.com/accrue-data/accrue/internal/relation"
	"github.com/accrue-data/accrue/internal/scratch"
	"github.com/accrue-data/accrue/internal/store"
)

// rowsRule keeps a stage that needs no state: the change of its query is its own.
type rowsRule struct{}

func (rowsRule) cost(*Stage) (Strategy, string) {
	return Delta, "only the rows that it adds or removes are written"
}

func (rowsRule) refresh(r *refresher) store.Change {
	c := r.change(r.stage.Query)
	if !c.removes {
		return store.Change{Add: r.Hold(rel.Select(c.rows, c.values()...))}
	}
	identity := rel.Identity(c.values())
	rows := r.Hold(rel.Tally(c.rows, identity))
	total := rel.Last(rows)
	shrinks, copies := rel.Compare(total, "<", rel.Int(0)), total
	if r.stage.Key == nil {
		// Equal rows cannot be told apart, so all are removed and those that remain are added again.
		keys := scratch.Leading(rel.Where(rows, shrinks), len(identity))
		counted := rel.GroupBy(r.matching(r.stored, identity, keys), identity, rel.CountRows)
		rows = r.Hold(rel.NewJoin(rel.Left, rows, counted, rel.AllSame(keys.Exprs, rel.Shift(keys.Exprs, rel.Width(rows)))))
		copies = rel.Arithmetic(rel.Coalesce(rel.Last(rows), rel.Int(0)), "+", total)
	}
	return replace(rows, len(c.values()), r.stage.Key, shrinks, copies)
}

// Under ORDER BY and LIMIT, a hidden stage keeps the rows that are wanted and some in reserve,
// to take the places of those that are removed.
const (
	topReserve = 2000
	maxTop     = 1 << 40
)

// topRule keeps the first rows of its input. They are all of the input, if there are fewer
// than low. Otherwise nothing is known of what comes after the last of them.
type topRule struct {
	*rel.Limit
	low int64
}

func topStage(input rel.Node, wanted *rel.Limit) *Stage {
	count := wanted.Count + wanted.Offset
	top := &rel.Limit{Input: input, Order: wanted.Order, Count: count + topReserve}
	return &Stage{Query: top, Width: rel.Width(top), rule: topRule{top, count + topReserve/4}}
}

func (topRule) cost(*Stage) (Strategy, string) {
	return Delta, "the changed rows are merged into the leading rows, of which a reserve is kept"
}

func (t topRule) refresh(r *refresher) store.Change {
	c := r.change(t.Input)
	partial := scratch.Size(r.stored) >= t.low
	if partial {
		last := &rel.Limit{Input: r.stored, Order: rel.Reversed(t.Order), Count: 1}
		keys := rel.SortKeys(t.Order)
		c = c.with(rel.NewJoin(rel.Semi, c.rows, last, rel.NotAfter(t.Order, keys, rel.Shift(keys, rel.Width(c.rows)))))
	}
	if c = r.hold(c); c.empty() {
		return store.Change{}
	}
	tallied := rel.Tally(rel.UnionAll(rel.Extend(r.stored, rel.True), c.rows), rel.Identity(c.values()))
	next := r.Hold(rel.Rebuild(t.Limit, rel.Select(rel.Repeat(tallied, rel.Last(tallied)), c.values()...)))
	if partial && scratch.Size(next) < t.low {
		return r.recompute("the rows kept in reserve for LIMIT have run out")
	}
	return Difference(r.Pad, r.stored, next, r.stage.Key)
}
