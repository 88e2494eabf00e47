package read

import (
	"context"
	"fmt"
	"regexp"

	"github.com/accrue-data/accrue/internal/dialect"
	"github.com/accrue-data/accrue/internal/relation"
)

const (
	exponent       = `[eE][+-]?(\d\d?|[012]\d\d|30[0-7])`
	notFiniteWords = `(?i)[+-]?(nan|inf|infinity)`
	groupSpace     = `[ '’\x{A0}\x{202F}]`
)

// groupMark is the pattern of what may stand between thousands, beside a decimal mark.
func groupMark(mark string) string {
	if mark == "," {
		return `(\.|` + groupSpace + `)`
	}
	return `(,|` + groupSpace + `)`
}

func grouped(mark string) string { return `[1-9]\d{0,2}(` + groupMark(mark) + `\d{3})+` }

// anyNumber is the pattern of all numbers that are written with a decimal mark.
func anyNumber(mark string) string {
	return fmt.Sprintf(`[+-]?((0|[1-9]\d*|%s)(%s\d+)?|%[2]s\d+)(%s)?`, grouped(mark), regexp.QuoteMeta(mark), exponent)
}

// notation is how a field's numbers are written.
type notation struct {
	mark   string
	groups bool // the mark is certain, so the other one may separate thousands
}

func (r *reader) notationOf(f *field, found profile, h habits) (notation, error) {
	switch points, commas := found.count(point), found.count(comma); {
	case f.origin == bare:
		return notation{mark: "."}, nil
	case r.options.Decimal != "":
		return notation{r.options.Decimal, true}, nil
	case commas > points, commas+points == 0 && h.comma && !h.point:
		return notation{",", true}, nil
	case points > 0, h.point && !h.comma:
		return notation{".", true}, nil
	}
	doubtful := found[commaOrGroup]
	if doubtful.count == 0 && h.semicolons {
		doubtful = found[pointOrGroup]
	}
	if doubtful.count > 0 {
		return notation{}, &ambiguity{f, doubtful.example, `.*[.,](\d\d?|\d{4,}|\d{3}[.,]\d+)\D*`, "may have a decimal mark or a thousands separator",
			"set `decimal` (--decimal) to \".\" or \",\", whichever marks the fraction in this file"}
	}
	return notation{mark: "."}, nil
}

func (r *reader) chooseNumber(ctx context.Context, f *field, found profile, h habits) (reading, error) {
	n, err := r.notationOf(f, found, h)
	if err != nil {
		return reading{}, err
	}
	typ := f.column.typ
	if !f.column.pinned {
		if typ, err = r.numberType(ctx, f.column, measure(found, n)); err != nil || typ == relation.Varchar {
			return asText, err
		}
	}
	plain := reading{typ: typ, cast: func(v string) string { return n.cast(v, typ, f.column) }, hint: ", check `decimal`"}
	return plain.withCurrency(f.column, found).withNegatives(found), nil
}

// numberType is the narrowest type for a column's values so far and some more.
func (r *reader) numberType(ctx context.Context, c *column, m measures) (relation.Type, error) {
	const modestScale, doubleDigits, floatDigits = 9, 17, 6
	needs := m.extent
	switch {
	case c.typ == relation.Double:
		return c.typ, nil
	case c.typ == relation.Float:
		if !m.floating && needs.digits()+needs.scale <= floatDigits {
			return c.typ, nil
		}
		return relation.Double, nil
	case c.open():
		needs.scale = m.writtenScale
	case !m.floating && extentOf(c.typ).holds(needs):
		return c.typ, nil
	default:
		needs = needs.union(extentOf(c.typ).within(maxDigits - max(needs.scale, extentOf(c.typ).scale)))
		if needs.scale > extentOf(c.typ).scale && m.writtenScale <= modestScale {
			needs.scale = m.writtenScale
		}
	}
	// A long fraction of few digits was a float before it was text.
	exact, fits := needs.narrowest()
	candidates := []relation.Type{exact, relation.Double}
	switch {
	case !fits && !m.floating && needs.scale == 0 && c.open() && !c.quantity:
		return relation.Varchar, nil
	case !fits || m.floating:
		candidates = candidates[1:]
	case m.scale > modestScale && m.significant <= doubleDigits:
		candidates = []relation.Type{relation.Double, exact}
	}
	for _, typ := range candidates {
		if c.open() || typ.IsExact() && extentOf(typ).holds(extentOf(c.typ)) {
			return typ, nil
		}
		if lost, err := r.loses(ctx, c, typ); !lost || err != nil {
			return typ, err
		}
	}
	return c.typ, nil
}

// cast reads the text v as a number. The pattern refuses all that DuckDB's cast would round or reinterpret.
func (n notation) cast(v string, typ relation.Type, c *column) string {
	mark, integer := regexp.QuoteMeta(n.mark), `0|[1-9]\d*`
	if c.pinned || c.quantity {
		integer = `\d+`
	}
	fraction, more := `(`+mark+`\d+)?(`+exponent+`)?`, "|"+notFiniteWords
	if typ.IsExact() {
		fraction, more = fmt.Sprintf(`(%s\d{0,%d}0*)?`, mark, extentOf(typ).scale), ""
	}
	convert := func(text string) string {
		if n.mark != "." {
			text = fmt.Sprintf("replace(%s, ',', '.')", text)
		}
		return fmt.Sprintf("TRY_CAST(%s AS %s)", text, typ)
	}
	sql := "CASE"
	if typ.IsInteger() || typ.IsExact() && n.mark == "." {
		// Far cheaper than a pattern: a text that the number prints as, but for trailing zeros, has lost nothing.
		sql += fmt.Sprintf(" WHEN starts_with(CAST(TRY_CAST(%s AS %s) AS VARCHAR), %[1]s) THEN TRY_CAST(%[1]s AS %[2]s)", v, typ)
	}
	if typ.IsFloat() && !c.pinned {
		sql += fmt.Sprintf(" WHEN %s AND TRY_CAST(%s AS HUGEINT) IS DISTINCT FROM coalesce(TRY_CAST(%s AS HUGEINT), 0) THEN NULL",
			matches(v, ` *-?\d{16,} *`), convert(v), v)
	}
	if typ == relation.Float && !c.pinned {
		sql += fmt.Sprintf(" WHEN %s THEN NULL", matches(v, `.*[1-9]([.,]?\d){5,}[.,]?[1-9].*`))
	}
	sql += fmt.Sprintf(" WHEN %s THEN %s", matches(v, ` *([+-]?(`+integer+`)?`+fraction+more+`) *`), convert(v))
	if n.groups {
		sql += fmt.Sprintf(" WHEN %s THEN %s", matches(v, ` *[+-]?`+grouped(n.mark)+fraction+` *`),
			convert(fmt.Sprintf("regexp_replace(%s, %s, '', 'g')", v, dialect.String(groupMark(n.mark)))))
	}
	return sql + " END"
}
