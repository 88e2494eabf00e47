package trino

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/accrue-data/accrue/internal/dialect"
	"github.com/accrue-data/accrue/internal/engine"
	"github.com/accrue-data/accrue/internal/engine/duckdb"
	rel "github.com/accrue-data/accrue/internal/relation"
)

// Engine keeps one project's tables in one schema.
type Engine struct {
	*client
	local *duckdb.DB
	zone  string
	lease lease

	// committing is held while the catalog or the views change. It guards the rest of this group.
	committing sync.Mutex
	views      map[string]engine.View
	stale      map[string]bool   // views that do not show what the catalog says
	unsaved    map[string]string // entries of the engine's own, which go with the next commit

	mu     sync.Mutex
	serial int64 // of the last commit
	tables map[string]table
	inline map[string]string // for a scratch table that is not stored, the subquery that stands for it
	clean  map[string]bool   // tables that are known to hold nothing beyond their snapshots
	lost   error             // it is not known whether a commit landed
}

// table is what the catalog says of a stored table.
type table struct {
	Snapshot  string `json:"snapshot"`         // empty until the first commit after its creation
	Writes    int    `json:"writes,omitempty"` // since its files were merged
	Partition period `json:"partition,omitzero"`
}

var _ engine.Remote = (*Engine)(nil)

// Open makes ready to use a cluster. It sends nothing yet. local reads batches and computes constants.
func Open(local *duckdb.DB, options Options) (*Engine, error) {
	c, err := connect(options)
	if err != nil {
		return nil, err
	}
	return &Engine{
		client: c, local: local, zone: options.Timezone, lease: lease{owner: options.Owner},
		views: map[string]engine.View{}, stale: map[string]bool{}, unsaved: map[string]string{},
		tables: map[string]table{}, inline: map[string]string{}, clean: map[string]bool{},
	}, nil
}

// Close brings the views up to date, and lets another process write the schema.
func (e *Engine) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	e.committing.Lock()
	defer e.committing.Unlock()
	err := e.publish(ctx)
	if errors.Is(err, errOtherWriter) {
		err = nil // the views are that one's to write
	}
	return errors.Join(err, e.release(ctx), e.db.Close())
}

func (e *Engine) table(name string) table {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.tables[name]
}

// print writes one statement, which reads every table as of one commit.
func (e *Engine) print(ctx context.Context, rows rel.Node, statement func(*dialect.Trino, rel.Node) string) (string, error) {
	rows, err := e.fold(ctx, rows)
	if err != nil {
		return "", err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	d := &dialect.Trino{Zone: e.zone, Source: e.source}
	text := statement(d, rows)
	return text, d.Err()
}

// source is how a query reads a table. The caller holds mu.
func (e *Engine) source(name string) string {
	if query, ok := e.inline[name]; ok {
		return "(" + query + ")"
	}
	if table, snapshot, ok := strings.CutLast(name, snapshotMark); ok {
		return qualified(table, "") + " FOR VERSION AS OF " + snapshot
	}
	if snapshot := e.tables[name].Snapshot; snapshot != "" {
		return e.stored(name) + " FOR VERSION AS OF " + snapshot
	}
	return e.stored(name)
}

func (e *Engine) query(ctx context.Context, rows rel.Node, names []string) (string, error) {
	return e.print(ctx, rows, func(d *dialect.Trino, rows rel.Node) string { return d.Select(rows, names) })
}

// SQL implements engine.Engine.
func (e *Engine) SQL(rows rel.Node, names ...string) string {
	query, err := e.query(context.Background(), rows, names)
	if err != nil {
		return "SELECT fail(" + dialect.String(err.Error()) + ")"
	}
	return query
}

// Check implements engine.Remote.
func (e *Engine) Check(ctx context.Context, rows rel.Node) error {
	_, err := e.print(ctx, rows, func(d *dialect.Trino, rows rel.Node) string {
		for _, t := range rows.Types() {
			d.Type(t)
		}
		return d.Select(rows, nil)
	})
	return err
}

// Create implements engine.Engine.
func (e *Engine) Create(ctx context.Context, t engine.Table, rows rel.Node) (count int64, err error) {
	var made table
	properties := storage
	if at := slices.Index(t.Columns, t.Partition); at >= 0 {
		made.Partition = periodOf(t.Partition, rows.Types()[at])
		properties += ", partitioning = ARRAY[" + dialect.String(made.Partition.transform()) + "]"
	} else if at := sortedBy(rows); at >= 0 {
		properties += ", sorted_by = ARRAY[" + dialect.String(t.Columns[at]) + "]"
	}
	first := rows
	if made.Partition != (period{}) {
		first = rel.Empty(rows.Types())
	}
	query, err := e.query(ctx, first, t.Columns)
	if err != nil {
		return 0, err
	}
	if count, err = e.write(ctx, t.Name, "CREATE TABLE "+e.stored(t.Name)+" WITH ("+properties+") AS "+query); err != nil {
		return 0, err
	}
	if first != rows {
		if count, err = e.insert(ctx, t.Name, t.Columns, made.Partition, rows); err != nil {
			return 0, err
		}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.tables[t.Name], e.clean[t.Name] = made, true
	return count, nil
}

// storage is never ORC, which reads a time in the last second of 1969 as one in 1970.
const storage = "format = 'PARQUET'"

// sortedBy is the column that some rows were asked to be sorted by, or -1. Trino would drop the sort itself.
func sortedBy(rows rel.Node) int {
	if project, ok := rows.(*rel.Project); ok {
		if sort, ok := project.Input.(*rel.Sort); ok {
			return rel.Find(project.Exprs, sort.Order[0].Expr)
		}
	}
	return -1
}

// Tables implements engine.Engine. It also lists the scratch tables that dead processes left.
func (e *Engine) Tables(ctx context.Context) ([]string, error) {
	rows, err := e.strings(ctx, "SELECT table_name"+e.listing("tables")+" AND table_type = 'BASE TABLE'")
	var tables []string
	for _, row := range rows {
		if name, ours := strings.CutPrefix(row[0].String, prefix); ours && name != catalogTable && !mayBeInUse(name) {
			tables = append(tables, name)
		}
	}
	return tables, err
}

// Drop implements engine.Reader.
func (e *Engine) Drop(ctx context.Context, tables ...string) error {
	var errs []error
	for _, name := range tables {
		if !isScratch(name) {
			errs = append(errs, e.dropStored(ctx, name))
			continue
		}
		e.mu.Lock()
		_, inline := e.inline[name]
		delete(e.inline, name)
		e.mu.Unlock()
		if !inline {
			_, err := e.exec(ctx, "DROP TABLE IF EXISTS "+e.stored(name))
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

func (e *Engine) dropStored(ctx context.Context, name string) error {
	e.committing.Lock()
	defer e.committing.Unlock()
	if err := e.publish(ctx); err != nil { // a stale view may still read it
		return err
	}
	e.mu.Lock()
	delete(e.tables, name)
	delete(e.clean, name)
	e.mu.Unlock()
	e.unsaved[tablePrefix+name] = ""
	_, err := e.write(ctx, name, "DROP TABLE IF EXISTS "+e.stored(name))
	return err
}

// Rows implements engine.Reader. The values pass through DuckDB, to be spelt as it spells them.
func (e *Engine) Rows(ctx context.Context, rows rel.Node) (texts [][]sql.NullString, err error) {
	if rel.Width(rows) == 0 {
		return e.texts(ctx, rows)
	}
	err = e.Export(ctx, rows, func(query string) (err error) {
		texts, err = duckdb.Strings(ctx, e.local, "SELECT COLUMNS(*)::VARCHAR FROM ("+query+")")
		return err
	})
	return texts, err
}

func (e *Engine) texts(ctx context.Context, rows rel.Node) ([][]sql.NullString, error) {
	query, err := e.asText(ctx, rows)
	if err != nil {
		return nil, err
	}
	return e.strings(ctx, query)
}

// asText is a query that gives each value as text.
func (e *Engine) asText(ctx context.Context, rows rel.Node) (string, error) {
	return e.print(ctx, rows, func(d *dialect.Trino, rows rel.Node) string {
		texts := rel.Map(rel.Numbered(rows.Types()), func(c rel.Column) string { return d.ToText(c.Name, c.Type) })
		if len(texts) == 0 {
			texts = []string{"''"}
		}
		return fmt.Sprintf("SELECT %s FROM (%s)", strings.Join(texts, ", "), d.Select(rows, nil))
	})
}
