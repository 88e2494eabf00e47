package duckdb

import (
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// ErrOverBudget ends work that needs more memory than Budget allows it.
var ErrOverBudget = errors.New("the query needs too much memory")

const (
	budgetTick = 50 * time.Millisecond
	// Work that has ignored an interrupt for so long is inside one value, and is refused all memory.
	interruptGrace = time.Second
)

type budget struct {
	account
	limit int64
}

type budgetKey struct{}

// Budget holds the statements that do runs through Private, Strings and Engine.Hold, but never a commit,
// to some bytes of memory. Budgets that are in use at once share those bytes, but a small user
// never fails for a large one.
func (db *DB) Budget(ctx context.Context, limit int64, do func(context.Context) error) error {
	b := budget{openAccount(limit), limit}
	defer b.close()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	done := make(chan struct{})
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer close(done)
	watcher.Go(func() {
		if db.outgrown(ctx, b, done) {
			cancel(ErrOverBudget)
		}
		select {
		case <-done:
		case <-time.After(interruptGrace):
			b.stop()
		}
	})
	err := do(context.WithValue(ctx, budgetKey{}, b))
	if err != nil && (b.exceeded() || errors.Is(context.Cause(ctx), ErrOverBudget)) {
		return ErrOverBudget
	}
	return err
}

// outgrown waits until some work has ended or passed its limit. The blocks that it has taken may be
// only the cache of a scan, and the growth that DuckDB reports may be another's, so both must be too much.
func (db *DB) outgrown(ctx context.Context, b budget, done <-chan struct{}) bool {
	for least := int64(math.MaxInt64); !b.exceeded(); {
		select {
		case <-done:
			return false
		case <-ctx.Done():
			return false
		case <-time.After(budgetTick):
		}
		if m, err := db.Memory(ctx); err == nil {
			if least = min(least, m.Working); min(m.Working-least, b.taken()) > b.limit {
				break
			}
		}
	}
	return true
}

// charge puts what use does with a connection on the context's budget, if it has one.
func charge(ctx context.Context, handle mapping.Connection, use func() error) error {
	b, ok := ctx.Value(budgetKey{}).(budget)
	if !ok {
		return use()
	}
	defer b.lease(handle)()
	err := use()
	if b.exceeded() { // even if there is no error: TRY takes a refusal for a NULL
		return ErrOverBudget
	}
	return err
}
