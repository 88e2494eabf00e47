package plan

import (
	"fmt"
	"slices"

	rel "github.com/accrue-data/accrue/internal/relation"
)

// change is how a node's rows have changed. Each of its rows is a row of the node, and then a
// sign: true if the row was added, false if it was removed.
type change struct {
	rows rel.Node
	// removes is false if it is certain that every sign is true.
	removes bool
	// phantoms is true if it may add and remove a row that the node never had, as a join does
	// when it pairs the old rows of one side with the new rows of the other.
	phantoms bool
}

func (c change) empty() bool     { return rel.IsEmpty(c.rows) }
func (c change) sign() *rel.Expr { return rel.Last(c.rows) }

// values refers to the node's own columns.
func (c change) values() []*rel.Expr { return rel.Columns(c.rows)[:rel.Width(c.rows)-1] }

// with is the same change carried through an operator.
func (c change) with(rows rel.Node) change {
	c.rows, c.removes = rows, c.removes && !rel.IsEmpty(rows)
	return c
}

// project keeps the sign last.
func (c change) project(rows rel.Node, exprs []*rel.Expr, sign *rel.Expr) change {
	return c.with(rel.Select(rows, append(slices.Clone(exprs), sign)...))
}

func unchanged(n rel.Node) change {
	return change{rows: rel.Empty(append(slices.Clone(n.Types()), rel.Boolean))}
}

// together is several changes to the same node.
func together(changes ...change) change {
	out := change{rows: rel.UnionAll(rel.Map(changes, func(c change) rel.Node { return c.rows })...)}
	for _, c := range changes {
		out.removes = out.removes || c.removes && !c.empty()
		out.phantoms = out.phantoms || c.phantoms && !c.empty()
	}
	return out
}

// change derives the change of a node that needs no state.
func (r *refresher) change(node rel.Node) change {
	c, ok := r.changes[node]
	if !ok {
		c = r.derive(node)
		r.changes[node] = c
	}
	return c
}

func (r *refresher) derive(node rel.Node) change {
	if !rel.Contains[*rel.Scan](node) {
		return unchanged(node)
	}
	switch n := node.(type) {
	case *rel.Scan:
		added, removed, updates := r.inputs.Change(n)
		c := together(change{rows: rel.Extend(added, rel.True)}, change{rows: rel.Extend(removed, rel.False), removes: true})
		// The scan has only the columns that are read, so an update of any other cancels out here.
		if updates && !rel.IsEmpty(added) && !rel.IsEmpty(removed) && !n.One {
			return r.net(c)
		}
		return c
	case *rel.Filter:
		c := r.change(n.Input)
		return c.with(rel.Where(c.rows, n.Cond))
	case *rel.Project:
		c := r.change(n.Input)
		return c.project(c.rows, n.Exprs, c.sign())
	case *rel.Unnest:
		c := r.change(n.Input)
		return c.project(rel.Rebuild(n, c.rows), slices.Concat(c.values(), rel.Refs(n.Elems, rel.Width(c.rows))), c.sign())
	case *rel.Union:
		return together(rel.Map(n.Branches, r.change)...)
	case *rel.Join:
		return r.join(n)
	}
	r.Fail(fmt.Errorf("no rule derives the change of a %T", node))
	return unchanged(node)
}

// net holds a change without the rows that it both adds and removes.
func (r *refresher) net(c change) change {
	if !c.removes {
		return r.hold(c)
	}
	tallied := rel.Tally(c.rows, rel.Identity(c.values()))
	total := rel.Last(tallied)
	copies := rel.Repeat(tallied, rel.Call("abs", rel.BigInt, total))
	return r.hold(change{removes: true}.project(copies, c.values(), rel.Compare(total, ">", rel.Int(0))))
}

func (r *refresher) hold(c change) change { return c.with(r.Hold(c.rows)) }
