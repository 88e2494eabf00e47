package duckdb

import (
	"context"
	"errors"
	"slices"
	"strings"

	driver "github.com/duckdb/duckdb-go/v2"
)

// IsSystemError reports whether DuckDB failed because of the machine or itself, and not of what it was given.
func IsSystemError(err error) bool {
	failure, ok := errors.AsType[*driver.Error](err)
	return ok && slices.Contains([]driver.ErrorType{
		driver.ErrorTypeIO, driver.ErrorTypeFatal, driver.ErrorTypeInternal, driver.ErrorTypeTransaction,
	}, failure.Type)
}

// Unquoted is an error without the line of SQL that DuckDB quotes in it, for a statement that no user wrote.
func Unquoted(err error) error {
	if message, _, quotes := strings.Cut(err.Error(), "\n\nLINE "); quotes {
		return errors.New(message)
	}
	return err
}

// Halted gives the reason, if DuckDB has met a fault after which it runs nothing until it is opened again.
func (db *DB) Halted(ctx context.Context) error {
	_, err := db.ExecContext(ctx, "SELECT 1 FROM "+qualify(catalogTable)+" LIMIT 1") // the store can halt alone
	if err != nil && strings.Contains(err.Error(), "has been invalidated") {
		return err
	}
	return nil
}
