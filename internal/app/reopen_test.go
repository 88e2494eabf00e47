package app

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAHaltedStoreIsReopenedWithItsRows(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, dir := t.Context(), t.TempDir()
	must(os.WriteFile(filepath.Join(dir, "accrue.yaml"), nil, 0o666))
	a, err := Open(ctx, dir, func() {})
	must(err)
	defer func() { must(a.Close()) }()
	push := func() {
		_, err := a.Push(LoadRequest{Source: "events", Format: "json"}, "", strings.NewReader(`{"n": 1}`))
		must(err)
	}
	push()
	must(a.Halted(ctx))
	if _, err := a.db.Run(ctx, "SET debug_checkpoint_abort = 'before_header'; CHECKPOINT __accrue_store"); err == nil || a.Halted(ctx) == nil {
		t.Fatalf("a checkpoint that gave %v did not halt the store", err)
	}
	must(a.Reopen(ctx))
	must(a.Halted(ctx))
	if push(); a.store.Get("events").Rows != 2 {
		t.Errorf("there are %d rows, want 2", a.store.Get("events").Rows)
	}
}
