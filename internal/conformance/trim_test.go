package conformance

import (
	"context"
	"testing"

	"github.com/accrue-data/accrue/internal/engine"
	"github.com/accrue-data/accrue/internal/store"
)

// watched is an engine that calls a function before each commit.
type watched struct {
	engine.Engine
	committing func()
}

func (e *watched) Commit(ctx context.Context, commit engine.Commit) error {
	e.committing()
	return e.Engine.Commit(ctx, commit)
}

func TestRunCannotPinALogThatIsBeingTrimmed(t *testing.T) {
	w := newWorld(t, "UTC", 100_000)
	eng := &watched{w.store.Engine(), func() {}}
	var err error
	w.store, err = store.Open(t.Context(), eng)
	w.must(err)
	w.exec("CREATE TABLE n AS SELECT i FROM range(100005) r(i)")
	w.define("total", "SELECT count(*) AS n FROM n")
	w.sync()
	w.check()
	w.exec("DELETE FROM n WHERE i > 2")
	w.sync()

	var pinned *store.Relation
	eng.committing = func() {
		pin := w.store.Pin()
		defer pin.Release()
		pinned = pin.Get("n")
	}
	w.must(w.store.Tidy(t.Context()))
	if w.store.Get("n").Logged > 0 || pinned.Tracks(w.store.Get("total").Cursors["n"]) {
		t.Errorf("while the log was trimmed, a run saw %+v", pinned)
	}
	w.check()
}
