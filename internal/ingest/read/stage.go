package read

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	driver "github.com/duckdb/duckdb-go/v2"

	"github.com/accrue-data/accrue/internal/relation"
)

// reading is a way to take a field's text as a type.
type reading struct {
	typ  relation.Type
	cast func(text string) string // SQL that is NULL for a value that the type would change; nil keeps the text
	hint string                   // for such a value

	currency string // the sign that cast drops
}

func (a reading) equal(b reading) bool {
	return a.typ == b.typ && (a.cast == nil || a.cast("v") == b.cast("v"))
}

// misfit is the condition that a text is a value that the reading cannot take.
func (a reading) misfit(text string) string {
	return fmt.Sprintf("%s AND (%s) IS NULL", present(text, a.typ), a.cast(text))
}

// readings are those of a part's fields that are text.
type readings map[*field]reading

const (
	stagedRow  = "rowid"
	misfitMark = "accrue: misfit"
)

var errMisfit = errors.New("a value does not fit its type")

// add types the rows of a part, and widens the batch's columns to hold them.
func (r *reader) add(ctx context.Context, p *part) error {
	if p.table == "" {
		p.head = r.target.Head
	}
	if err := r.match(p); err != nil {
		return err
	}
	for _, f := range p.fields {
		if err := r.reconcile(ctx, p, f); err != nil {
			return err
		}
	}
	if p.table == "" || slices.ContainsFunc(p.fields, func(f *field) bool { return f.typ == "" }) {
		if err := r.typeText(ctx, p); err != nil {
			return err
		}
	}
	p.fields = slices.DeleteFunc(p.fields, func(f *field) bool { return f.unnamed && f.typ == Null })
	for _, f := range p.fields {
		c := f.column
		if !c.seen {
			c.seen, r.order = true, append(r.order, c)
		}
		if c.typ == "" || f.typ != Null {
			c.typ = f.typ
		}
	}
	r.parts = append(r.parts, p)
	return nil
}

// typeText stages a part under ever costlier guesses, until one holds: that the columns keep their types,
// that the first rows show them, that those do with the values that spoilt a guess, or that all rows do.
func (r *reader) typeText(ctx context.Context, p *part) error {
	s := sample{reach: noRows}
	if p.semicolons && r.options.Decimal == "" || slices.ContainsFunc(p.fields, func(f *field) bool { return f.typ == "" && f.column.typ == "" }) {
		s.reach = firstRows
	}
	chosen := readings{}
	for {
		err := r.guess(ctx, p, s, chosen)
		if _, doubt := errors.AsType[*ambiguity](err); !doubt && !errors.Is(err, errMisfit) && !errors.Is(err, errNoLesson) {
			return err
		}
		if s.reach == allRows {
			return r.explain(ctx, p, chosen, err)
		}
		s = s.after(err, chosen)
	}
}

// guess chooses readings by a survey of a sample, and stages the part by them.
func (r *reader) guess(ctx context.Context, p *part, s sample, chosen readings) error {
	var fields []*field
	for _, f := range p.fields {
		if f.typ == "" && chosen[f].typ != relation.Varchar {
			fields = append(fields, f)
		}
	}
	var profiles map[*field]profile
	err := p.retry(ctx, func() (err error) {
		profiles, err = r.survey(ctx, p, fields, s)
		return err
	})
	if err != nil {
		return err
	}
	habits, learnt := habitsOf(p, profiles), s.suspects == nil
	for _, f := range fields {
		next, err := r.choose(ctx, f, profiles[f], habits)
		if err != nil {
			return err
		}
		if next.typ == relation.Varchar && s.overstates(f) {
			return errNoLesson
		}
		learnt, chosen[f] = learnt || !next.equal(chosen[f]), next
	}
	if !learnt {
		return errNoLesson
	}
	return p.retry(ctx, func() error { return r.stage(ctx, p, chosen) })
}

// retry runs a scan of the part, and again if DuckDB refused files that could be mended.
func (p *part) retry(ctx context.Context, scan func() error) error {
	for {
		err := scan()
		if !refused(err) {
			return err
		}
		if err := p.recover(ctx, p.inputs, err); err != nil {
			return err
		}
	}
}

// refused reports whether an error of DuckDB blames the files, and not the machine or the caller.
func refused(err error) bool {
	failure, ok := errors.AsType[*driver.Error](err)
	return ok && failure.Type != driver.ErrorTypeOutOfMemory && failure.Type != driver.ErrorTypeInterrupt &&
		!strings.Contains(failure.Msg, "Could not write")
}

// stage copies a part into a scratch table. DuckDB keeps the order of the rows, so rowid numbers
// them without the single thread that row_number() needs. A join would lose that order, and
// DuckDB makes one of a long IN list.
func (r *reader) stage(ctx context.Context, p *part, chosen readings) error {
	from, values := compute(p.scan(p.inputs), p.fields, func(f *field, v string) string {
		if cast := chosen[f].cast; cast != nil {
			return fmt.Sprintf("coalesce(%s, CASE WHEN %s THEN error('%s') END)", cast(v), present(v, chosen[f].typ), misfitMark)
		}
		return v
	})
	var b strings.Builder
	table := r.db.ScratchName()
	fmt.Fprintf(&b, "CREATE TABLE %s AS SELECT ", table)
	for i, f := range p.fields {
		fmt.Fprintf(&b, "%s AS s%d, ", values[f], i)
	}
	if len(p.inputs) > 1 {
		b.WriteString("file_index::INTEGER AS file")
	} else {
		b.WriteString("NULL AS file")
	}
	rows, err := r.db.Run(ctx, b.String()+" FROM "+from)
	if err != nil {
		if strings.Contains(err.Error(), misfitMark) {
			return errMisfit
		}
		return err
	}
	r.tables = append(r.tables, table)
	p.table, p.file, p.row, p.span = table, "file", stagedRow, rows
	for i, f := range p.fields {
		f.value = fmt.Sprintf("s%d", i)
		if f.typ == "" {
			f.typ, f.column.currency = chosen[f].typ, cmp.Or(f.column.currency, chosen[f].currency)
		}
	}
	return nil
}

// missingWords stand for NULL in a column that is not text.
const missingWords = ` *(NULL|null|NA|\\N)? *`

// present is the condition that a text is a value that a type must hold.
func present(text string, typ relation.Type) string {
	if typ == Null {
		return text + " IS NOT NULL"
	}
	return fmt.Sprintf("%s IS NOT NULL AND NOT %s", text, matches(text, missingWords))
}
