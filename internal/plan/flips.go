package plan

import (
	"slices"

	rel "github.com/accrue-data/accrue/internal/relation"
	"github.com/accrue-data/accrue/internal/scratch"
)

// flips gives the old left rows of a join whose count of matches has crossed zero, as the right
// side changed by c. The sign is true for those that now have a match.
func (r *refresher) flips(n *rel.Join, c change) change {
	if rel.OneRow(n.Right) {
		return r.flipsOfScalar(n)
	}
	equalities, rest := n.Equalities()
	width, out := rel.Width(n.Left), change{removes: c.removes}
	if rel.And(rest...).Within(0, width) {
		// Whether a row has a match depends only on whether its key is there.
		_, keys := rel.Sides(equalities)
		for i, eq := range equalities {
			if !eq.NullSafe {
				c = c.with(rel.Where(c.rows, rel.NotNull(eq.Right)))
			}
			equalities[i].Right = rel.Ref(i, eq.Right.Type)
			rest = append(rest, equalities[i].Cond(width))
		}
		crossed := r.crossings(n.Right, c, keys)
		byKey := &rel.Join{Left: n.Left, Right: crossed.rows, On: rel.And(rest...)}
		rows := r.attach(&rel.Join{Left: crossed.rows, Right: n.Left, On: byKey.Swapped()}, crossed.rows, r.old(n.Left))
		return out.project(rows, rel.Refs(n.Left.Types(), rel.Width(crossed.rows)), crossed.sign())
	}
	// Otherwise each left row that a changed row matches is tried against both right sides.
	c = r.hold(c)
	own, theirs := rel.Sides(equalities)
	near := r.narrow(r.old(n.Left), own, scratch.Keys{Rows: c.rows, Exprs: theirs})
	mark := &rel.Join{Kind: rel.Mark, Left: n.Left, Right: n.Right, On: n.On}
	rows := r.attach(mark, r.attach(mark, rel.NewJoin(rel.Semi, near, c.rows, n.On), r.old(n.Right)), r.new(n.Right))
	had, has := rel.Ref(width, rel.Boolean), rel.Ref(width+1, rel.Boolean)
	return out.project(rel.Where(rows, rel.Compare(had, "<>", has)), rel.Columns(n.Left), has)
}

// crossings gives the values of some expressions that a node has gained or lost altogether, as it changed by c.
func (r *refresher) crossings(n rel.Node, c change, exprs []*rel.Expr) change {
	moved, out := r.Hold(rel.Tally(c.rows, exprs)), change{removes: c.removes}
	keys, total := scratch.Leading(moved, len(exprs)), rel.Last(moved)
	if rel.IsEmpty(moved) || rel.UniqueOn(n, exprs) {
		return out.project(moved, keys.Exprs, rel.Compare(total, ">", rel.Int(0)))
	}
	if !c.removes {
		// Nothing was lost, so a value is new unless it was there before.
		rows := r.matching(r.old(n), exprs, keys)
		fresh := rel.NewJoin(rel.Anti, moved, rows, r.same(keys, rows, exprs))
		return r.hold(out.project(fresh, keys.Exprs, rel.True))
	}
	counted := rel.GroupBy(r.matching(r.new(n), exprs, keys), exprs, rel.CountRows)
	both := rel.NewJoin(rel.Left, moved, counted, r.same(keys, counted, keys.Exprs))
	count := rel.Coalesce(rel.Last(both), rel.Int(0))
	crossed := rel.Where(both, rel.Or(rel.Compare(count, "=", rel.Int(0)), rel.Compare(count, "=", total)))
	return r.hold(out.project(crossed, keys.Exprs, rel.Compare(count, ">", rel.Int(0))))
}

// same is the condition of a join from some keys to the rows in which exprs equal them.
func (r *refresher) same(keys scratch.Keys, rows rel.Node, exprs []*rel.Expr) *rel.Expr {
	return rel.And(rel.Map(r.Equalities(rows, exprs, keys), func(eq rel.Equality) *rel.Expr {
		eq.Left, eq.Right = eq.Right, eq.Left
		return eq.Cond(rel.Width(keys.Rows))
	})...)
}

// flipsOfScalar finds the rows whose comparison with a scalar subquery or the clock has another
// answer. They lie between its old value and its new one, which a scan can be bounded by.
func (r *refresher) flipsOfScalar(n *rel.Join) change {
	width := rel.Width(n.Left)
	values := rel.Columns(n.Right)
	type comparison struct {
		row   *rel.Expr
		value int
	}
	var comparisons []comparison
	bounded := true
	for _, cond := range n.On.Conjuncts() {
		if cond.Within(0, width) {
			continue
		}
		row, value := cond.Args, cond.Args
		if cond.Is("=", "<", "<=", ">", ">=") && !row[0].Within(0, width) {
			row = row[1:]
		} else if cond.Is("=", "<", "<=", ">", ">=") {
			value = value[1:]
		} else {
			bounded = false
			continue
		}
		if bounded = bounded && !row[0].Type.IsNested() && row[0].Within(0, width) && value[0].Within(width, width+rel.Width(n.Right)); bounded {
			comparisons = append(comparisons, comparison{row[0], rel.Intern(&values, value[0].Shift(-width))})
		}
	}
	was, is := r.Constants(rel.Select(r.old(n.Right), values...)), r.Constants(rel.Select(r.new(n.Right), values...))
	if len(was) == 0 || len(is) == 0 {
		return unchanged(n.Left) // the pad has failed
	}
	var bands []*rel.Expr
	for _, c := range comparisons {
		a, b := was[0][c.value], is[0][c.value]
		if bounded = bounded && a.Op != rel.OpNull && b.Op != rel.OpNull; !a.Equal(b) {
			bands = append(bands, scratch.Between(c.row, rel.Call("least", a.Type, a, b), rel.Call("greatest", a.Type, a, b)))
		}
	}
	rows := r.old(n.Left)
	if bounded {
		rows = rel.Where(rows, rel.Or(bands...))
	}
	holds := func(values []*rel.Expr) *rel.Expr {
		return rel.IsTrue(n.On.Over(slices.Concat(rel.Columns(rows), values)))
	}
	had, has := holds(was[0]), holds(is[0])
	return change{removes: true}.project(rel.Where(rows, rel.Compare(had, "<>", has)), rel.Columns(rows), has)
}
