package app

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/accrue-data/accrue/internal/engine/duckdb"
	"github.com/accrue-data/accrue/internal/result"
)

// Limits keep a query from filling the store's disk, or taking the memory that refreshes need.
type Limits struct{ Result, Memory int64 }

type limitsKey struct{}

// LimitHint follows the error of a query that has passed a limit.
const LimitHint = "narrow the query, make it a table, or use `accrue query`"

// Within holds the queries that do makes to some limits.
func (a *App) Within(ctx context.Context, limits Limits, do func(context.Context) error) error {
	err := a.db.Budget(context.WithValue(ctx, limitsKey{}, limits), limits.Memory, do)
	if errors.Is(err, duckdb.ErrOverBudget) {
		return pastLimit(err, limits.Memory)
	}
	return err
}

func pastLimit(err error, limit int64) error {
	return fmt.Errorf("%w: the limit is %s\n%s", err, humanize.IBytes(uint64(limit)), LimitHint)
}

// EngineMemory is DuckDB's count of its memory. The limit is the project's memory_limit, or DuckDB's default.
func (a *App) EngineMemory(ctx context.Context) (duckdb.Memory, error) { return a.db.Memory(ctx) }

// collect runs a query into a spool. A limit of 0 rows is none.
func (a *App) collect(ctx context.Context, conn *sql.Conn, query, format string, limit int) (io.ReadCloser, error) {
	if limit > 0 {
		query = fmt.Sprintf("FROM (%s\n) LIMIT %d", query, limit)
	}
	limits, limited := ctx.Value(limitsKey{}).(Limits)
	if limited {
		if err := duckdb.SpillAbove(ctx, conn, limits.Memory/4); err != nil { // they overshoot
			return nil, err
		}
	}
	file, err := a.home.spool()
	if err != nil {
		return nil, err
	}
	watched, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if limited {
		go func() { stop(file.outgrown(watched, limits.Result)) }()
	}
	rows, err := result.Collect(watched, conn, query, format, file)
	if err == nil {
		return rows, nil
	}
	if watched.Err() != nil && ctx.Err() == nil {
		err = context.Cause(watched)
	}
	return nil, err
}

// outgrown waits until a result has passed a size, or ctx is done.
func (s spool) outgrown(ctx context.Context, limit int64) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(50 * time.Millisecond):
		}
		if info, err := s.Stat(); err == nil && info.Size() > limit {
			return pastLimit(errors.New("the result is too large"), limit)
		}
	}
}
