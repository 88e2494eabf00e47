package duckdb

import (
	"context"
	"database/sql"
	"reflect"
	"time"

	driver "github.com/duckdb/duckdb-go/v2"
	"github.com/duckdb/duckdb-go/v2/mapping"
)

// Run runs statements on a connection of the pool, and gives the number of rows that the last one wrote.
func (db *DB) Run(ctx context.Context, statements string) (int64, error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	return exec(ctx, conn, statements)
}

// exec runs statements, and gives the number of rows that the last one wrote.
//
// The driver prepares every statement, and DuckDB plans a prepared write again when it runs. A
// refresh is mostly planning, so this goes round the driver to DuckDB's call that plans once.
func exec(ctx context.Context, conn *sql.Conn, statements string) (int64, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	defer Trace(statements)()
	handle := handleOf(conn)
	defer interruptOnCancel(ctx, handle)()
	var result mapping.Result
	defer mapping.DestroyResult(&result)
	if mapping.Query(handle, statements, &result) == mapping.StateError {
		if ctx.Err() != nil {
			return 0, ctx.Err()
		}
		return 0, &driver.Error{Type: driver.ErrorType(mapping.ResultErrorType(&result)), Msg: mapping.ResultError(&result)}
	}
	return mapping.ValueInt64(&result, 0, 0), nil //nolint:staticcheck // the one other way to read a count takes unsafe pointers
}

// handleOf gives DuckDB's own connection behind an open one. It holds until that is closed.
func handleOf(conn *sql.Conn) (handle mapping.Connection) {
	_ = conn.Raw(func(raw any) error {
		handle.Ptr = reflect.ValueOf(raw).Elem().FieldByName("conn").FieldByName("Ptr").UnsafePointer()
		return nil
	})
	return handle
}

// interruptOnCancel interrupts again and again, since DuckDB forgets an interrupt when a statement starts.
func interruptOnCancel(ctx context.Context, handle mapping.Connection) (stop func()) {
	finished, gone := make(chan struct{}), make(chan struct{})
	unwatch := context.AfterFunc(ctx, func() {
		defer close(gone)
		for {
			mapping.Interrupt(handle)
			select {
			case <-finished:
				return
			case <-time.After(time.Millisecond):
			}
		}
	})
	return func() {
		if close(finished); !unwatch() {
			<-gone
		}
	}
}
