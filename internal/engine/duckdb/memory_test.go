package duckdb

import (
	"path/filepath"
	"testing"
)

func TestTrimCacheKeepsTheLimit(t *testing.T) {
	ctx := t.Context()
	db, err := Open(ctx, Options{MemoryLimit: "1GiB"})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Attach(ctx, filepath.Join(t.TempDir(), "store")); err != nil {
		t.Fatal(err)
	}
	table := qualify("t")
	if _, err := db.Run(ctx, "CREATE TABLE "+table+" AS SELECT hash(range) AS h FROM range(3000000); CHECKPOINT "+attached+"; SELECT bit_xor(h) FROM "+table); err != nil {
		t.Fatal(err)
	}
	const keep = 8 << 20
	before, _ := db.Memory(ctx)
	err = db.TrimCache(ctx, keep)
	if after, _ := db.Memory(ctx); err != nil || before.Cached < 2*keep || after.Cached > keep || after.Limit != 1<<30 {
		t.Errorf("went from %+v to %+v (%v)", before, after, err)
	}
}
