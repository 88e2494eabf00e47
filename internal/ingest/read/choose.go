package read

import (
	"context"
	"fmt"

	"github.com/accrue-data/accrue/internal/relation"
)

// mostly reports whether so many of a new column's values are of one kind that the others are
// faults, such as a row of totals, and no sign that it is text: they are a lone one, or under 5%.
func mostly(n, values int64) bool {
	others := values - n
	return n > 0 && (others == 0 || others == 1 && n >= 3 || others*20 < values)
}

// habits are how a part's writer spells things, where any of its columns shows that.
// They decide for a column whose own values could be read in two ways.
type habits struct {
	point, comma         bool
	dayFirst, monthFirst bool
	semicolons           bool
}

func habitsOf(p *part, profiles map[*field]profile) habits {
	h := habits{semicolons: p.semicolons}
	for f, found := range profiles {
		if found.count(other, code) > 0 || f.origin == bare {
			continue
		}
		h.point = h.point || found.count(point) > 0
		h.comma = h.comma || found.count(comma) > 0
		h.dayFirst = h.dayFirst || found.count(dayFirst) > 0
		h.monthFirst = h.monthFirst || found.count(monthFirst) > 0
	}
	return h
}

var asText = reading{typ: relation.Varchar}

// choose picks the reading of a field: its column's type if the profile fits that, else a wider one.
// A profile that no such type holds still gets a reading, which then finds the value to blame.
func (r *reader) choose(ctx context.Context, f *field, found profile, h habits) (reading, error) {
	c := f.column
	switch {
	case c.open():
		return r.chooseFreely(ctx, f, found, h)
	case c.typ.IsInteger() && !c.pinned && found.count(code) > 0 && found.count(whole, code) == found.values():
		return asText, nil // the column never was a quantity, and text keeps 00420 apart from 420
	case isNumber(c.typ):
		return r.chooseNumber(ctx, f, found, h)
	case c.typ.IsTemporal():
		return r.chooseDate(f, found, h)
	}
	return plainCast(c.typ), nil
}

func (r *reader) chooseFreely(ctx context.Context, f *field, found profile, h habits) (reading, error) {
	if len(found) == 0 {
		return reading{typ: Null, cast: func(string) string { return "NULL" }}, nil
	}
	values := found.values()
	most := func(n int64) bool { return mostly(n, values) }
	numbers := found.count(whole, pointOrGroup, commaOrGroup) + max(found.count(point), found.count(comma))
	if numbers > 0 {
		numbers += found.count(notFinite)
	}
	if found.count(point, comma) > 0 {
		numbers += found.count(spaced)
	}
	dates, formatted := found.count(iso, spelt, dotted, eitherWay, dayFirst, monthFirst), int64(0)
	for spelling, t := range found {
		if spelling == iso {
			t.formatted = t.count
		}
		formatted += t.formatted
	}
	switch {
	case most(formatted) && (f.origin != bare || formatted == values), most(dates):
		return r.chooseDate(f, found, h)
	case f.column.quantity && found.count(boolean) == 0:
		return r.chooseNumber(ctx, f, found, h)
	case f.origin == quoted || found.count(code) > 0 || len(found.signs()) > 1:
		return asText, nil
	case found.respellings() > 0 && (f.column.key || found.onlyMarks()):
		return asText, nil
	case most(numbers):
		return r.chooseNumber(ctx, f, found, h)
	case most(found.count(boolean)), f.column.quantity:
		return plainCast(relation.Boolean), nil
	}
	return asText, nil
}

// plainCast is the reading for types whose casts refuse what they cannot hold.
func plainCast(typ relation.Type) reading {
	if typ == relation.Varchar {
		return asText
	}
	return reading{typ: typ, cast: func(v string) string { return fmt.Sprintf("TRY_CAST(trim(%s) AS %s)", v, typ) }}
}

func isNumber(t relation.Type) bool { return t.IsExact() || t.IsFloat() }

// reconcile fits a field that has a type to its column. Where the two differ, the field is
// written out as text and read like any other, so that one set of rules decides what is lost.
func (r *reader) reconcile(ctx context.Context, p *part, f *field) error {
	c := f.column
	if f.typ != "" && f.typ != Null && f.typ != c.typ && c.typ == relation.Varchar && c.stored != "" {
		if _, err := r.reopen(ctx, c); err != nil {
			return err
		}
	}
	switch {
	case f.typ == "" && c.typ == relation.Varchar:
		f.typ = c.typ
	case f.typ == "" || f.typ == Null || f.typ == c.typ || c.open():
	case f.typ.IsNested() && c.typ.IsNested():
		return r.mergeNested(ctx, p, f)
	case c.typ == jsonType && f.typ != relation.Varchar:
		f.value, f.typ = "to_json("+f.value+")", jsonType
	case c.typ.IsExact() && f.typ.IsExact() && extentOf(c.typ).holds(extentOf(f.typ)):
		f.value, f.typ = fmt.Sprintf("CAST(%s AS %s)", f.value, c.typ), c.typ
	default:
		if f.typ != relation.Varchar {
			f.origin = bare
		}
		if f.value, f.typ = "CAST("+f.value+" AS VARCHAR)", ""; f.text != "" {
			f.value = f.text
		}
		if c.typ == relation.Varchar {
			f.typ = c.typ
		}
	}
	return nil
}

// reopen frees a column of its type if it has held only NULLs, as Parquet writers give those one too.
func (r *reader) reopen(ctx context.Context, c *column) (bool, error) {
	if c.pinned || c.open() {
		return false, nil
	}
	used, err := r.loses(ctx, c, Null)
	if used || err != nil {
		return false, err
	}
	c.typ = Null
	return true, nil
}
