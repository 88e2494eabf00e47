package relation

// Tally groups some rows, each of which ends in a sign, by some expressions. It ends each group
// with its true signs less its false ones, and leaves out the groups where that is zero.
func Tally(signed Node, keys []*Expr) Node {
	if IsEmpty(signed) {
		return Empty(append(TypesOf(keys), BigInt))
	}
	grouped := GroupBy(signed, keys, NewAgg("sum", HugeInt, If(Last(signed), Int(1), Int(-1))))
	total := Last(grouped)
	moved := Where(grouped, Compare(total, "<>", Const(HugeInt, "0")))
	return Select(moved, append(Refs(TypesOf(keys), 0), Cast(total, BigInt))...)
}

// Balance lists each row of which a and b have different numbers: its Identity, and then how many more a has.
func Balance(a, b Node) Node {
	return Tally(UnionAll(Extend(a, True), Extend(b, False)), Identity(Columns(a)))
}

// Unmatched splits a Balance, or a Tally, of rows with some width into those that only a has, and those that only b has.
func Unmatched(balance Node, width int) (a, b Node) {
	more := Last(balance)
	return First(Repeat(balance, more), width), First(Repeat(balance, Arithmetic(Int(0), "-", more)), width)
}
