package trino

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/accrue-data/accrue/internal/dialect"
	rel "github.com/accrue-data/accrue/internal/relation"
)

// Existing is a table in any of the cluster's catalogs, as of one moment. Accrue only reads it.
type Existing struct {
	// Snapshot names that moment. It is empty unless this is an Iceberg table.
	Snapshot string

	engine    *Engine
	name      string
	snapshots map[string]snapshot // those that have not expired
	scans     []string
}

type snapshot struct {
	parent string
	// appends is true if it only added rows or merged files. Trino lists no changes of a table that has files of deleted rows.
	appends bool
	added   int64 // rows, if it appends
}

// Existing finds a table by its full name.
func (e *Engine) Existing(ctx context.Context, name string) (*Existing, error) {
	if strings.Count(name, ".") != 2 {
		return nil, errors.New("a table of the cluster is named catalog.schema.table")
	}
	x := &Existing{engine: e, name: strings.ToLower(name), snapshots: map[string]snapshot{}}
	rows, err := e.strings(ctx, "SELECT snapshot_id, parent_id, operation IN ('append', 'replace') AND element_at(summary, 'total-delete-files') = '0',"+
		" if(operation = 'append', element_at(summary, 'added-records')), snapshot_id IN (SELECT snapshot_id FROM "+qualified(x.name, "$refs")+" WHERE name = 'main') FROM "+qualified(x.name, "$snapshots"))
	if r, ok := errors.AsType[refusal](err); ok && r.ErrorType == "USER_ERROR" {
		return x, nil // if there is no such table, reading it will say so
	}
	for _, row := range rows {
		added, _ := strconv.ParseInt(row[3].String, 10, 64) // it is left out if there are none
		if x.snapshots[row[0].String] = (snapshot{row[1].String, row[2].String == "true", added}); row[4].String == "true" {
			x.Snapshot = row[0].String
		}
	}
	return x, err
}

// qualified writes a table's full name, or with a suffix that of one of its metadata tables.
func qualified(name, suffix string) string {
	return strings.Join(rel.Map(strings.Split(name+suffix, "."), dialect.Name), ".")
}

func (x *Existing) from(snapshot string) string {
	if snapshot == "" {
		return qualified(x.name, "")
	}
	return qualified(x.name, "") + " FOR VERSION AS OF " + snapshot
}

// snapshotMark is in the name of no table of the engine's own.
const snapshotMark = "@"

// At is the name by which a tree reads one of the table's snapshots, in this process or a later one.
func (x *Existing) At(snapshot string) string { return x.name + snapshotMark + snapshot }

// Has reports whether a name from At is of this table, and of a snapshot that it still has.
func (x *Existing) Has(table string) bool {
	id, ours := strings.CutPrefix(table, x.At(""))
	_, kept := x.snapshots[id]
	return ours && kept
}

// Close forgets the scans that the table has given.
func (x *Existing) Close() {
	_ = x.engine.Drop(context.Background(), x.scans...) // none is stored
}

// scan lets some of the table's rows stand as a scratch table.
func (x *Existing) scan(columns []rel.Column, from string) rel.Node {
	// Its size is not known, and may be any.
	rows, d := &rel.Scan{Table: scratchName(), Columns: columns, Rows: 1 << 30}, new(dialect.Trino)
	list := rel.Map(columns, func(c rel.Column) string {
		return fmt.Sprintf("CAST(%s AS %s) AS %[1]s", dialect.Name(c.Name), d.Type(c.Type))
	})
	x.engine.define(rows.Table, "SELECT "+strings.Join(list, ", ")+" FROM "+from)
	x.scans = append(x.scans, rows.Table)
	return rows
}

// Rows gives all the table's rows, with its Columns.
func (x *Existing) Rows(columns []rel.Column) rel.Node { return x.scan(columns, x.from(x.Snapshot)) }

// Appended gives the rows that have come since an earlier snapshot, or nil if more may have happened.
// Hold them to the count: Trino 434 leaves out the rest of the last file if a batch of splits ends within it.
func (x *Existing) Appended(columns []rel.Column, since string) (rows rel.Node, count int64) {
	if since == x.Snapshot {
		return rel.Empty(rel.Map(columns, func(c rel.Column) rel.Type { return c.Type })), 0
	} else if !x.descends(since, func(s snapshot) bool { count += s.added; return s.appends }) {
		return nil, 0
	}
	parts := strings.Split(x.name, ".")
	return x.scan(columns, fmt.Sprintf("TABLE(%s.system.table_changes(%s, %s, %s, %s))",
		dialect.Name(parts[0]), dialect.String(parts[1]), dialect.String(parts[2]), since, x.Snapshot)), count
}

// descends reports whether the present snapshot comes from an earlier one, by snapshots that all pass a test.
func (x *Existing) descends(since string, test func(snapshot) bool) bool {
	for at := x.Snapshot; ; at = x.snapshots[at].parent {
		if s, kept := x.snapshots[at]; !kept || at == since || !test(s) {
			return kept && at == since
		}
	}
}

// mostFiles is how many paths a statement can name.
const mostFiles = 1000

// Differing gives the rows of an earlier snapshot and the present ones, less some that both have.
func (x *Existing) Differing(ctx context.Context, columns []rel.Column, since string) (was, is rel.Node, err error) {
	only := ""
	// A file never changes, and a later snapshot can only have deleted more of its rows. So a file
	// of which both have as many rows is the same in both, and counting them reads no column.
	if x.descends(since, func(snapshot) bool { return true }) {
		paths, err := x.engine.strings(ctx, fmt.Sprintf(`SELECT path FROM (SELECT "$path" AS path, count(*) AS n FROM %s GROUP BY 1`+
			` UNION ALL SELECT "$path", -count(*) FROM %s GROUP BY 1) GROUP BY path HAVING sum(n) <> 0 LIMIT %d`, x.from(since), x.from(x.Snapshot), mostFiles+1))
		if err != nil {
			return nil, nil, err
		}
		if len(paths) <= mostFiles {
			only = ` WHERE "$path" IN (''` + strings.Join(rel.Map(paths, func(row []sql.NullString) string { return ", " + dialect.String(row[0].String) }), "") + ")"
		}
	}
	return x.scan(columns, x.from(since)+only), x.scan(columns, x.from(x.Snapshot)+only), nil
}
