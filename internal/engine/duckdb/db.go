// Package duckdb runs the embedded DuckDB. Every project has one, to bind queries and read
// files. Unless the project names another engine, it also stores the rows.
package duckdb

import (
	"context"
	"database/sql"
	sqldriver "database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"sync/atomic"

	driver "github.com/duckdb/duckdb-go/v2"

	"github.com/accrue-data/accrue/internal/dialect"
	"github.com/accrue-data/accrue/internal/engine/sqlrows"
	"github.com/accrue-data/accrue/internal/relation"
)

// Version is the linked DuckDB's. What was derived under another is derived again.
const Version = "v2.0.1"

// Options configure a DB. The zero value works.
type Options struct {
	Timezone    string // an IANA name; UTC if empty
	MemoryLimit string // such as "2GB"; DuckDB's own default if empty
	SpillDir    string // for temporary files, and work that exceeds the memory limit; its owner clears it
}

// DB is a pool of connections to one in-memory DuckDB, whose tables are scratch space.
// It is safe for concurrent use.
type DB struct {
	*sql.DB
	scratch atomic.Int64
	spill   string
	limit   atomic.Int64 // memory_limit, once TrimCache has read it
}

// Open starts DuckDB.
func Open(ctx context.Context, options Options) (*DB, error) {
	settings := url.Values{
		"autoinstall_known_extensions": {"false"},
		"autoload_known_extensions":    {"false"},
		"max_vacuum_tasks":             {"0"}, // see Engine.wrote
	}
	if options.MemoryLimit != "" {
		settings.Set("memory_limit", options.MemoryLimit)
	}
	if options.SpillDir != "" {
		settings.Set("temp_directory", options.SpillDir)
	}
	connector, err := driver.NewConnector("?"+settings.Encode(), nil)
	if err != nil {
		return nil, fmt.Errorf("starting DuckDB: %w", err)
	}
	db := &DB{DB: sql.OpenDB(connector), spill: options.SpillDir}
	db.SetMaxIdleConns(16)
	zone := options.Timezone
	if zone == "" {
		zone = "UTC"
	}
	if _, err := db.ExecContext(ctx, "SET GLOBAL TimeZone = "+dialect.String(zone)); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	if err := db.addFunctions(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

const scratchPrefix = "__accrue_"

// ScratchName returns a table name that nothing else uses. Whoever creates the table drops it.
func (db *DB) ScratchName() string {
	return scratchPrefix + strconv.FormatInt(db.scratch.Add(1), 10)
}

// ScratchDir makes a folder for temporary files. The caller removes it, and if the process is
// killed first, it goes with the SpillDir.
func (db *DB) ScratchDir() (string, error) {
	if db.spill != "" {
		if err := os.MkdirAll(db.spill, 0o700); err != nil {
			return "", err
		}
	}
	return os.MkdirTemp(db.spill, "accrue-")
}

// Private gives use a connection that is closed afterwards, with its temporary objects and settings.
func (db *DB) Private(ctx context.Context, use func(*sql.Conn) error) error {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer discard(conn)
	handle := handleOf(conn)
	defer interruptOnCancel(ctx, handle)() // the driver's Exec does not while it plans, which can take for ever
	return charge(ctx, handle, func() error { return use(conn) })
}

// discard closes a connection instead of returning it to the pool.
func discard(conn *sql.Conn) {
	_ = conn.Raw(func(any) error { return sqldriver.ErrBadConn })
}

// Querier is a pool, a connection or a transaction.
type Querier = sqlrows.Querier

// Strings runs a query whose columns are all text, or plain numbers, and returns its rows.
func Strings(ctx context.Context, q Querier, query string, args ...any) (all [][]sql.NullString, err error) {
	if db, pool := q.(*DB); pool && ctx.Value(budgetKey{}) != nil {
		err = db.Private(ctx, func(conn *sql.Conn) (err error) {
			all, err = Strings(ctx, conn, query, args...)
			return err
		})
		return all, err
	}
	err = sqlrows.Each(ctx, q, query, func(row []sql.NullString) error {
		all = append(all, slices.Clone(row))
		return nil
	}, args...)
	return all, err
}

// Describe gives the columns of a query without running it.
func Describe(ctx context.Context, q Querier, query string) ([]relation.Column, error) {
	rows, err := Strings(ctx, q, "DESCRIBE "+query)
	columns := make([]relation.Column, len(rows))
	for i, row := range rows {
		columns[i] = relation.Column{Name: row[0].String, Type: relation.Type(row[1].String)}
	}
	return columns, err
}
