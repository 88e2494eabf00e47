package duckdb

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/accrue-data/accrue/internal/dialect"
	"github.com/accrue-data/accrue/internal/engine"
	rel "github.com/accrue-data/accrue/internal/relation"
)

// The file is attached under a name that users' SQL cannot write. Its storage version is
// pinned, so that a newer DuckDB does not make it unreadable to this one.
const (
	attached       = "__accrue_store"
	storageVersion = "v2.0.0"
)

// Engine keeps tables in a DuckDB file. Closing its DB closes the file.
type Engine struct {
	db      *DB
	dialect dialect.DuckDB
	catalog catalog
	vacuum  vacuum
}

var _ engine.Engine = (*Engine)(nil)

// Attach opens the file at path, creating it if need be.
func (db *DB) Attach(ctx context.Context, path string) (*Engine, error) {
	_, err := db.Run(ctx, fmt.Sprintf("ATTACH %s AS %s (TYPE duckdb, STORAGE_VERSION '%s')", dialect.String(path), attached, storageVersion))
	if err != nil {
		return nil, fmt.Errorf("cannot open the store: %w", err)
	}
	return &Engine{db: db, dialect: dialect.DuckDB{Qualify: qualify}}, nil
}

func qualify(table string) string {
	if strings.HasPrefix(table, scratchPrefix) {
		return "memory.main." + table
	}
	return attached + ".main." + table
}

// SQL implements engine.Engine.
func (e *Engine) SQL(rows rel.Node, names ...string) string {
	return dialect.Select(e.dialect, shieldIntervals(shieldOuterJoins(rows)), names)
}

// Rows implements engine.Reader.
func (e *Engine) Rows(ctx context.Context, rows rel.Node) ([][]sql.NullString, error) {
	query := e.SQL(rel.Select(rows, rel.Map(rel.Columns(rows), func(c *rel.Expr) *rel.Expr { return rel.Cast(c, rel.Varchar) })...))
	defer Trace(query)()
	return Strings(ctx, e.db, query)
}

// Hold implements engine.Reader.
func (e *Engine) Hold(ctx context.Context, rows rel.Node) (*rel.Scan, error) {
	scan := &rel.Scan{Table: e.db.ScratchName(), Columns: rel.Numbered(rows.Types())}
	conn, err := e.db.Conn(ctx)
	if err != nil {
		return scan, err
	}
	defer conn.Close()
	return scan, charge(ctx, handleOf(conn), func() (err error) {
		scan.Rows, err = exec(ctx, conn, "CREATE TABLE "+qualify(scan.Table)+" AS "+e.SQL(rows))
		return err
	})
}

// Create implements engine.Engine.
func (e *Engine) Create(ctx context.Context, table engine.Table, rows rel.Node) (int64, error) {
	count, err := e.db.Run(ctx, "CREATE TABLE "+qualify(table.Name)+" AS "+e.SQL(typed(rows), table.Columns...))
	e.wrote(ctx, count)
	return count, err
}

// typed casts each column to its type. DuckDB gives an expression that it folds to NULL a type
// that holds nothing else, and a table built from no rows would keep it.
func typed(rows rel.Node) rel.Node {
	if sort, ok := rows.(*rel.Sort); ok {
		return rel.WithInputs(sort, typed(sort.Input))
	}
	return rel.Select(rows, rel.Map(rel.Columns(rows), func(c *rel.Expr) *rel.Expr { return rel.Call("cast", c.Type, c) })...)
}

// Drop implements engine.Reader.
func (e *Engine) Drop(ctx context.Context, tables ...string) error {
	if len(tables) == 0 {
		return nil
	}
	statements := strings.Join(rel.Map(tables, func(table string) string { return "DROP TABLE IF EXISTS " + qualify(table) }), ";")
	_, err := e.db.Run(ctx, statements)
	return err
}

// Import implements engine.Engine.
func (e *Engine) Import(_ context.Context, batch engine.Batch) (rel.Node, error) {
	types := rel.Map(batch.Columns, func(c rel.Column) rel.Type { return c.Type })
	return &rel.Text{SQL: batch.Query, Columns: append(types, rel.BigInt, rel.Integer)}, nil
}

// Export implements engine.Engine.
func (e *Engine) Export(_ context.Context, rows rel.Node, use func(query string) error) error {
	return use(e.SQL(rows))
}

// Tables implements engine.Engine.
func (e *Engine) Tables(ctx context.Context) ([]string, error) {
	rows, err := Strings(ctx, e.db, "SELECT table_name FROM duckdb_tables() WHERE database_name = ? AND table_name <> ?", attached, catalogTable)
	return rel.Map(rows, func(row []sql.NullString) string { return row[0].String }), err
}

// Commit implements engine.Engine.
func (e *Engine) Commit(ctx context.Context, commit engine.Commit) (err error) {
	conn, err := e.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			discard(conn) // which rolls back, and keeps an aborted transaction out of the pool
		} else {
			err = conn.Close()
		}
	}()
	if _, err := exec(ctx, conn, "BEGIN"); err != nil {
		return err
	}
	counts, rows := make([]int64, len(commit.Steps)), int64(0)
	for i, step := range commit.Steps {
		if counts[i], err = exec(ctx, conn, e.statement(step)); err != nil {
			return err
		}
		rows += counts[i]
	}
	if err := e.catalog.write(ctx, conn, commit.Entries(counts)); err != nil {
		return err
	}
	e.wrote(ctx, rows)
	// A commit that has begun is seen through, so that the caller knows whether it landed.
	_, err = exec(context.WithoutCancel(ctx), conn, "COMMIT")
	return err
}

func (e *Engine) statement(step engine.Step) string {
	switch {
	case step.AddColumn != nil:
		return "ALTER TABLE " + qualify(step.Table) + " ADD COLUMN " + dialect.Name(step.AddColumn.Name) + " " + string(step.AddColumn.Type)
	case step.Delete != nil:
		return dialect.Delete(e.dialect, step.Delete)
	}
	return "INSERT INTO " + qualify(step.Table) + " (" + strings.Join(rel.Map(step.Columns, dialect.Name), ", ") + ") " + e.SQL(step.Insert)
}
