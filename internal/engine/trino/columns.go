package trino

import (
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"strings"

	"github.com/accrue-data/accrue/internal/dialect"
	rel "github.com/accrue-data/accrue/internal/relation"
)

// Columns gives the table's columns, with DuckDB's types.
func (x *Existing) Columns(ctx context.Context) ([]rel.Column, error) {
	from := x.from(x.Snapshot)
	rows, err := x.engine.db.QueryContext(ctx, "SELECT * FROM "+from+" LIMIT 0")
	if err != nil {
		return nil, explain(ctx, err)
	}
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err != nil {
		return nil, explain(ctx, err)
	}
	names := rel.Map(types, (*sql.ColumnType).Name)
	// The client's own names for types leave out their precision.
	spelt, err := x.engine.strings(ctx, "SELECT typeof("+strings.Join(rel.Map(names, dialect.Name), "), typeof(")+
		") FROM (VALUES 1) LEFT JOIN (SELECT * FROM "+from+" LIMIT 0) ON true")
	if err != nil {
		return nil, err
	}
	columns := make([]rel.Column, len(names))
	for i, name := range names {
		if columns[i] = (rel.Column{Name: name, Type: typeOf(spelt[0][i].String)}); columns[i].Type == "" {
			return nil, fmt.Errorf("column %s has the type %s, which Accrue cannot store on Trino: read a view that casts it or leaves it out", name, spelt[0][i].String)
		}
	}
	return columns, nil
}

var (
	types = map[string]rel.Type{
		"boolean": rel.Boolean, "tinyint": "TINYINT", "smallint": "SMALLINT", "integer": rel.Integer, "bigint": rel.BigInt,
		"real": rel.Float, "double": rel.Double, "varchar": rel.Varchar, "uuid": "UUID", "date": rel.Date,
		"time": "TIME", "timestamp": rel.Timestamp, "timestamp with time zone": rel.TimestampTZ,
	}
	// harmless matches a length, or a precision that loses nothing as microseconds.
	harmless = regexp.MustCompile(`^(varchar)\(\d+\)|^(time|timestamp)\([0-6]\)`)
)

// typeOf is DuckDB's name for one of Trino's types, or "".
func typeOf(name string) rel.Type {
	if inner, ok := strings.CutPrefix(name, "array("); ok {
		if element := typeOf(strings.TrimSuffix(inner, ")")); element != "" {
			return element.List()
		}
	}
	if strings.HasPrefix(name, "decimal(") {
		return rel.Type(strings.ToUpper(strings.ReplaceAll(name, " ", "")))
	}
	return types[harmless.ReplaceAllString(name, "$1$2")]
}

// field matches a column's Iceberg number and name in a plan, which is the only place where Trino shows the number.
var field = regexp.MustCompile(`(?m) := (\d+:.*)$`)

// Continues reports whether the table still has an earlier snapshot, and neither that nor the table
// has other columns than the present one. A column that was dropped and added again is another:
// it is NULL in files that have not changed.
func (x *Existing) Continues(ctx context.Context, columns []rel.Column, since string) (bool, error) {
	if !x.Has(x.At(since)) || since == x.Snapshot {
		return since == x.Snapshot, nil
	}
	plan, err := x.engine.strings(ctx, "EXPLAIN SELECT * FROM "+x.from(since)+", "+x.from(x.Snapshot)+", "+x.from(""))
	if err != nil {
		return false, err
	}
	fields := map[string]bool{}
	for _, match := range field.FindAllStringSubmatch(plan[0][0].String, -1) {
		fields[match[1]] = true
	}
	return len(fields) <= len(columns), nil
}
