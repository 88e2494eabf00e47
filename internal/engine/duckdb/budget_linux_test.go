package duckdb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/accrue-data/accrue/internal/engine"
	rel "github.com/accrue-data/accrue/internal/relation"
)

const smallBudget = 16 << 20

func budgeted(ctx context.Context, db *DB, query string) error {
	return db.Budget(ctx, smallBudget, func(ctx context.Context) error {
		_, err := Strings(ctx, db, query)
		return err
	})
}

func run(t *testing.T, db *DB, statements string) {
	t.Helper()
	if _, err := db.Run(t.Context(), statements); err != nil {
		t.Error(err)
	}
}

func TestABudgetHoldsEveryKindOfValue(t *testing.T) {
	db := open(t).db
	run(t, db, "SET threads = 4; CREATE TABLE t AS FROM range(2000000)")
	for _, query := range []string{
		"SELECT len(range(10000000))",
		"SELECT len(range(1000000))", // small as a vector, and not once it is folded to a constant
		"SELECT len(repeat('x', 100000000))",
		"SELECT try(len(repeat('x', 100000000 + range))) FROM range(1)",
		"SELECT len(flatten([range(x, 4000) FOR x IN range(4000)]))",
		"WITH RECURSIVE s(x) AS (SELECT 'x' UNION ALL SELECT x || x FROM s WHERE len(x) < 1e8) SELECT count(*) FROM s",
		"SELECT cardinality(histogram(range)) FROM t",
		"SELECT reservoir_quantile(range, 0.5, 10000000) FROM t", // which calls realloc
	} {
		if err := budgeted(t.Context(), db, query); !errors.Is(err, ErrOverBudget) {
			t.Errorf("%s gave %v", query, err)
		}
	}
	// One row is huge, and it may fall to any thread.
	for row := 0; row < 2000000; row += 125000 {
		query := fmt.Sprintf("SELECT max(len(list_resize([1], CASE WHEN hash(range) = hash(%d::BIGINT) THEN 10000000 ELSE 1 END))) FROM t", row)
		if err := budgeted(t.Context(), db, query); !errors.Is(err, ErrOverBudget) {
			t.Errorf("%s gave %v", query, err)
		}
	}
	if err := budgeted(t.Context(), db, "SELECT max(len(repeat(range::VARCHAR, 10))) FROM t"); err != nil {
		t.Errorf("memory that was freed still counts: %v", err)
	}
}

func TestABudgetHoldsScratchTables(t *testing.T) {
	eng := open(t)
	huge := &rel.Text{SQL: "SELECT len(range(10000000))", Columns: []rel.Type{rel.BigInt}}
	err := eng.db.Budget(t.Context(), smallBudget, func(ctx context.Context) error {
		_, err := eng.Hold(ctx, huge)
		return err
	})
	if !errors.Is(err, ErrOverBudget) {
		t.Error(err)
	}
}

func TestWorkBesideABudgetIsSpared(t *testing.T) {
	eng := open(t)
	ctx, stop := context.WithCancel(t.Context())
	var greedy sync.WaitGroup
	defer greedy.Wait()
	defer stop()
	greedy.Go(func() {
		for ctx.Err() == nil {
			_ = budgeted(ctx, eng.db, "SELECT len(list(range)) FROM range(100000000)")
		}
	})
	large := &rel.Text{SQL: "SELECT len(range(10000000 + range)) FROM range(1)", Columns: []rel.Type{rel.BigInt}}
	for i := range 5 {
		if _, err := eng.Create(ctx, engine.Table{Name: fmt.Sprint("t", i), Columns: []string{"c0"}}, large); err != nil {
			t.Error(err)
		}
		if err := budgeted(ctx, eng.db, "SELECT sum(range)::BIGINT FROM range(3000000)"); err != nil {
			t.Errorf("a small query failed for a large one: %v", err)
		}
	}
}

func TestACancelledValueEnds(t *testing.T) {
	db := open(t).db
	ctx, cancel := context.WithCancel(t.Context())
	err := db.Budget(ctx, 1<<30, func(ctx context.Context) error {
		return db.Private(ctx, func(conn *sql.Conn) error {
			cancel()
			// DuckDB is never told, as if it were inside one value. This would take days.
			_, err := conn.ExecContext(t.Context(), "SELECT max(len(repeat('x', 10000 + range % 2))) FROM range(1e12::BIGINT)")
			return err
		})
	})
	if err == nil || errors.Is(err, ErrOverBudget) {
		t.Errorf("got %v, want a refusal of memory", err)
	}
}
