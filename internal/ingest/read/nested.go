package read

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/accrue-data/accrue/internal/dialect"
	"github.com/accrue-data/accrue/internal/engine/duckdb"
	"github.com/accrue-data/accrue/internal/relation"
)

// An object with more members than this, counting those within it, is a map: it stays JSON.
const maxMembers = 256

// typeNested gives fields of JSON objects and arrays the STRUCT and list types of their values.
func (r *reader) typeNested(ctx context.Context, p *part, fields []*field) error {
	for _, f := range fields {
		f.text, f.value, f.typ = f.value, f.value+"::JSON", jsonType
	}
	fields = slices.DeleteFunc(fields, func(f *field) bool { return !r.column(f.name).open() && !r.column(f.name).typ.IsNested() })
	if len(fields) == 0 {
		return nil
	}
	// Finding a structure for many values is slow, so it sees one value of each shape. An empty object has no STRUCT type.
	found, err := duckdb.Strings(ctx, r.db, fmt.Sprintf(`
SELECT (json_structure(to_json(list(example::JSON ORDER BY example)))->0)::VARCHAR, bool_or(long) FROM (
    SELECT field, min(v) AS example, bool_or(regexp_matches(v, '[:,\[]-?(\d{20}|9\d{18})')) AS long
    FROM (SELECT unnest(range(%d)) AS field, replace(unnest(%s), '{}', 'null') AS v FROM %s)
    GROUP BY field, json_structure(v::JSON))
GROUP BY field ORDER BY field`, len(fields), list(fields, func(f *field) string { return f.text }), p.scan(p.inputs)))
	if err != nil {
		return err
	}
	integers := regexp.MustCompile(`"(UBIGINT|HUGEINT)"([,\]}])`)
	for i, f := range fields {
		structure := integers.ReplaceAllString(found[i][0].String, `"BIGINT"$2`)
		if found[i][1].String == "true" || strings.Count(structure, `":`) > maxMembers {
			continue
		}
		transform := func(v string) string { return fmt.Sprintf("json_transform(%s, %s)", v, dialect.String(structure)) }
		row, err := r.firstRow(ctx, "SELECT typeof("+transform("'null'")+")")
		if refused(err) { // its keys are not names that a STRUCT can have
			continue
		}
		if err != nil {
			return err
		}
		f.value, f.typ = transform(f.text), relation.Type(row[0])
	}
	return nil
}

// mergeNested casts a field to the type that has its own members and those of its column.
func (r *reader) mergeNested(ctx context.Context, p *part, f *field) error {
	c := f.column
	row, err := r.firstRow(ctx, fmt.Sprintf("SELECT typeof(coalesce(NULL::%s, NULL::%s))", c.typ, f.typ))
	if refused(err) || err == nil && c.pinned && relation.Type(row[0]) != c.typ {
		return p.inputs[0].errorf(0, "column %q holds %s, which does not fit the type %s", f.name, f.typ, c.typ).
			WithHint("correct it, or let its shape vary with `columns: {%s: JSON}` on the source", c.name)
	}
	if err != nil {
		return err
	}
	f.value, f.typ = fmt.Sprintf("CAST(%s AS %s)", f.value, row[0]), relation.Type(row[0])
	return nil
}

// checkDepth refuses JSON that nests too deeply: DuckDB takes it for an internal error.
func checkDepth(in *input) error {
	f, err := os.Open(in.plain)
	if err != nil {
		return in.unreadable(0, err)
	}
	defer f.Close()
	var inString, escaped bool
	for text, depth, line := bufio.NewReader(f), 0, 1; ; {
		b, err := text.ReadByte()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return in.unreadable(line, err)
		case inString:
			inString, escaped = escaped || b != '"', !escaped && b == '\\'
		case b == '"':
			inString = true
		case b == '\n':
			line++
		case b == '}' || b == ']':
			depth--
		case b == '{' || b == '[':
			if depth++; depth > maxDepth {
				return in.errorf(line, "objects and arrays nest deeper than the limit of %d", maxDepth)
			}
		}
	}
}
