package read

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/accrue-data/accrue/internal/engine/duckdb"
	"github.com/accrue-data/accrue/internal/lang"
	"github.com/accrue-data/accrue/internal/relation"
)

// Null is the type of a column that has held only NULLs. It gives way to any other.
const Null relation.Type = `"NULL"`

const (
	jsonType    relation.Type = "JSON"
	timestampNS relation.Type = "TIMESTAMP_NS"
)

// column is a column of the target, or one that the batch will add to it.
type column struct {
	name     string
	stored   relation.Type // empty if the target lacks it
	typ      relation.Type // holds the stored rows and the parts so far; empty until there are any
	currency string        // the sign of its amounts, if any has had one
	pinned   bool
	key      bool
	quantity bool
	wanted   bool
	seen     bool // in a file
}

// open reports whether the column can still take any type.
func (c *column) open() bool { return c.typ == "" || c.typ == Null }

func fold(name string) string { return strings.ToLower(name) }

// column finds a column by name, or declares it.
func (r *reader) column(name string) *column {
	c := r.columns[fold(name)]
	if c == nil {
		c = &column{name: name, wanted: r.target.Only == nil}
		r.columns[fold(name)] = c
	}
	return c
}

func (r *reader) declareColumns(ctx context.Context) error {
	r.columns = map[string]*column{}
	for _, stored := range r.target.Columns {
		c := r.column(stored.Name)
		c.stored, c.typ, c.currency = stored.Type, stored.Type, r.target.Currencies[fold(stored.Name)]
	}
	for _, name := range r.target.Key {
		r.column(name).key = true
	}
	for _, name := range r.target.Quantities {
		r.column(name).quantity = true
	}
	for _, name := range r.target.Only {
		r.column(name).wanted = true
	}
	for name, pin := range r.target.Pins {
		if err := r.pin(ctx, r.column(name), pin); err != nil {
			return fmt.Errorf("`columns` pins %q to %s, but %w", name, pin, err)
		}
	}
	return nil
}

func (r *reader) pin(ctx context.Context, c *column, pin string) error {
	if !strings.EqualFold(pin, string(c.stored)) {
		typ, err := ParseType(ctx, r.db, pin)
		if err != nil {
			return err
		}
		lost, err := r.loses(ctx, c, typ)
		if err != nil {
			return err
		}
		if lost {
			return fmt.Errorf("that would change some of its stored %s values: pin a wider type, or drop the source and load it again", c.stored)
		}
		c.typ = typ
	}
	c.pinned = true
	return nil
}

// ParseType gives the type that a user has named, in its usual spelling.
func ParseType(ctx context.Context, db *duckdb.DB, text string) (relation.Type, error) {
	if regexp.MustCompile(`^\w[\w ]*(\([\w ,()\[\]]*\))?[\w \[\]]*$`).MatchString(text) {
		rows, err := duckdb.Strings(ctx, db, "SELECT typeof(CAST(NULL AS "+text+"))")
		if err == nil {
			return relation.Type(rows[0][0].String), nil
		}
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	return "", fmt.Errorf("there is no such type: use one like %s, %s, %s or %s",
		relation.Varchar, relation.BigInt, relation.Decimal(18, 2), relation.Timestamp)
}

// loses reports whether a value that the column holds so far would change by a cast to the type.
func (r *reader) loses(ctx context.Context, c *column, to relation.Type) (bool, error) {
	safe := func(from relation.Type) bool {
		return from == "" || from == Null || from == to || to == relation.Varchar
	}
	if r.target.Loses != nil && !safe(c.stored) {
		if lost, err := r.target.Loses(ctx, relation.Column{Name: c.name, Type: c.stored}, to); lost || err != nil {
			return lost, err
		}
	}
	for _, p := range r.parts {
		i := slices.IndexFunc(p.fields, func(f *field) bool { return f.column == c })
		if i < 0 || safe(p.fields[i].typ) {
			continue
		}
		f, back := p.fields[i], "NULL"
		if to != Null {
			back = fmt.Sprintf("TRY_CAST(TRY_CAST(%s AS %s) AS %s)", f.value, to, f.typ)
		}
		rows, err := duckdb.Strings(ctx, r.db, fmt.Sprintf("SELECT 1 FROM %s WHERE %s IS DISTINCT FROM %s LIMIT 1", p.table, f.value, back))
		if len(rows) > 0 || err != nil {
			return len(rows) > 0, err
		}
	}
	return false, nil
}

// match ties the fields of a part to columns by name, and leaves out those that are not wanted.
func (r *reader) match(p *part) error {
	in := p.inputs[0]
	if len(p.fields) > maxColumns {
		return in.errorf(p.headerLine, "%d columns are too many: the limit is %d", len(p.fields), maxColumns)
	}
	names, spelt := make([]string, len(p.fields)), map[*column]string{}
	for i, f := range p.fields {
		names[i], f.column = f.name, r.column(f.name)
		if other, twice := spelt[f.column]; twice {
			return in.errorf(p.headerLine, "columns %q and %q have the same name", other, f.name).
				WithHint("rename one: names are compared without case")
		}
		spelt[f.column] = f.name
		if lang.Reserved(f.name) {
			return in.errorf(p.headerLine, "column %q: names that start with __accrue_ are reserved", f.name).WithHint("rename it")
		}
		if strings.ContainsRune(f.name, 0) {
			return in.errorf(p.headerLine, "a column's name holds a NUL byte").WithHint(charsetHint)
		}
	}
	for _, name := range slices.Concat(r.target.Key, r.target.Only) {
		if c := r.column(name); spelt[c] == "" {
			return missingColumn(p, c, names)
		}
	}
	p.fields = slices.DeleteFunc(p.fields, func(f *field) bool { return !f.column.wanted })
	return nil
}
