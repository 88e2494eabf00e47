package duckdb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	driver "github.com/duckdb/duckdb-go/v2"
)

// Memory is DuckDB's own count of its memory, in bytes.
type Memory struct {
	Working int64 // what statements and recent writes hold
	Cached  int64 // copies of blocks that are on disk
	Limit   int64
}

// Memory gives the present count.
func (db *DB) Memory(ctx context.Context) (m Memory, err error) {
	err = db.QueryRowContext(ctx, `SELECT sum(memory_usage_bytes) FILTER (NOT cached)::BIGINT, sum(memory_usage_bytes) FILTER (cached)::BIGINT,
    parse_formatted_bytes(current_setting('memory_limit'))::BIGINT
FROM (SELECT *, tag IN ('BASE_TABLE', 'EXTERNAL_FILE_CACHE') AS cached FROM duckdb_memory())`).Scan(&m.Working, &m.Cached, &m.Limit)
	return m, err
}

// TrimCache drops the least recently used blocks beyond some bytes. Left alone, DuckDB keeps every
// block that it has read or written until it reaches its limit, and the system caches them too.
//
// The one way to evict is to lower the limit for a moment. Statements that run meanwhile can take
// the place of what is kept, so that is never less than they have already.
func (db *DB) TrimCache(ctx context.Context, keep int64) error {
	m, err := db.Memory(ctx)
	if keep = max(keep, m.Working); err != nil || m.Cached <= keep {
		return err
	}
	db.limit.CompareAndSwap(0, m.Limit) // each reading of it is rounded down
	set := func(bytes int64) string { return fmt.Sprintf("SET GLOBAL memory_limit = '%d bytes';", bytes) }
	ctx, restore := context.WithoutCancel(ctx), set(db.limit.Load())
	_, err = db.Run(ctx, set(m.Working+keep)+restore)
	if failure, ok := errors.AsType[*driver.Error](err); ok && failure.Type == driver.ErrorTypeOutOfMemory { // the work has grown since
		_, err = db.Run(ctx, restore)
	}
	return err
}

// SpillAbove makes a connection's sorts, joins and groupings go to disk beyond a size.
// What cannot go to disk, such as a list or a long text, is not held to it.
func SpillAbove(ctx context.Context, conn *sql.Conn, bytes int64) error {
	_, err := exec(ctx, conn, fmt.Sprintf("SET SESSION operator_memory_limit = '%d bytes'", bytes))
	return err
}
