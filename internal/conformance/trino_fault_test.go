package conformance

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/accrue-data/accrue/internal/refresh"
	"github.com/accrue-data/accrue/internal/store"
)

// cutOff gives an address of the cluster that passes statements up to one for which last is
// true, and none after it. To the cluster that is a client which has died.
func (w *world) cutOff(last func(statement string) bool) (address string, cut *atomic.Bool) {
	cut = new(atomic.Bool)
	return w.relay(func(statement string) string {
		if cut.Load() {
			return ""
		}
		cut.Store(last(statement))
		return statement
	}), cut
}

// relay gives an address of the cluster that passes on what edit makes of each statement, unless that is nothing.
func (w *world) relay(edit func(statement string) string) (address string) {
	cluster, err := url.Parse(w.cluster.URL)
	w.must(err)
	proxy := httputil.NewSingleHostReverseProxy(cluster)
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
		if in.Method == http.MethodPost {
			sent, _ := io.ReadAll(in.Body)
			statement := edit(string(sent))
			if statement == "" {
				http.Error(out, "cut off", http.StatusGone)
				return
			}
			in.Body, in.ContentLength = io.NopCloser(strings.NewReader(statement)), int64(len(statement))
		}
		proxy.ServeHTTP(out, in)
	}))
	w.Cleanup(server.Close)
	return "http://" + cluster.User.String() + "@" + server.Listener.Addr().String()
}

// By default the crashes follow only the statements that write a stored table, a view or the catalog.
// With ACCRUE_EVERY_STATEMENT=1 they follow each one. With -short there is one, just before the commit would land.
func TestTrinoCrash(t *testing.T) {
	every := setting("ACCRUE_EVERY_STATEMENT", 0) > 0
	w := newWorld(t, "UTC", 100_000)
	w.exec("CREATE TABLE sale AS SELECT i AS id, i % 2 AS shop, 1 AS amount FROM range(4) r(i)")
	w.keys["sale"] = []string{"id"}
	w.define("total", "SELECT shop, sum(amount) AS amount FROM sale GROUP BY ALL")
	if every { // a reader makes the table keep a log
		w.define("best", `SELECT max(amount) AS amount FROM {{ ref("total") }}`)
	}
	w.sync()
	w.check()
	const view = "SELECT shop, amount FROM total ORDER BY shop"
	first := int32(1)
	if testing.Short() {
		first = 2
	}
	for allowed := first; ; allowed++ {
		before := show(w.outside(view))
		w.exec("UPDATE sale SET amount = amount + 1")
		w.load("sale", "FROM sale", store.Load{})
		after := show(w.strings("SELECT shop, sum(amount)::BIGINT FROM sale GROUP BY ALL ORDER BY shop"))

		var seen atomic.Int32
		var armed atomic.Bool
		address, cut := w.cutOff(func(statement string) bool {
			return armed.Load() && (every || strings.HasPrefix(statement, "/* accrue writes")) && seen.Add(1) == allowed
		})
		w.restart(address)
		armed.Store(true)
		_, err := w.open().Run(t.Context(), refresh.Selection{Tables: []string{"total"}}, refresh.Options{Now: w.now})
		w.must(err)
		if got := show(w.outside(view)); got != before && got != after {
			t.Fatalf("after statement %d a reader sees %s, want %s or %s", allowed, got, before, after)
		}
		w.restart(w.cluster.URL)
		w.checkIncremental()
		w.restart(w.cluster.URL)
		if w.expectOutside(view, after); !cut.Load() || testing.Short() {
			return
		}
	}
}

// This kills the process ACCRUE_TRINO_WORKER, so it is run by itself and last.
func TestTrinoLosesAWorker(t *testing.T) {
	pid := setting("ACCRUE_TRINO_WORKER", 0)
	if pid == 0 {
		t.Skip("ACCRUE_TRINO_WORKER names no worker to kill")
	}
	worker, err := os.FindProcess(pid)
	if err != nil {
		t.Fatal(err)
	}
	w := newWorld(t, "UTC", 100_000)
	w.exec("CREATE TABLE sale AS SELECT i % 7 AS shop, i AS amount FROM range(100) r(i)")
	w.define("total", "SELECT shop, sum(amount) AS amount FROM sale GROUP BY ALL")
	w.sync()
	w.check()
	w.exec("INSERT INTO sale VALUES (1, 1000)")
	w.load("sale", "SELECT 1::BIGINT AS shop, 1000::BIGINT AS amount", store.Load{})
	// The worker dies between the delete of the old groups and the insert of the new.
	address, _ := w.cutOff(func(statement string) bool {
		if strings.Contains(statement, `INSERT INTO "ice"`) && !strings.Contains(statement, "__accrue_catalog") {
			_ = worker.Kill()
		}
		return false
	})
	w.restart(address)
	for attempt := 1; ; attempt++ {
		result := w.run()["total"]
		t.Logf("run %d: %s %s %v", attempt, result.Status, result.Strategy, result.Err)
		if result.Err == nil {
			break
		} else if attempt == 5 {
			t.Fatal("the cluster did not recover")
		}
	}
	w.check()
}

func TestTrinoHasOneWriter(t *testing.T) {
	w := newWorld(t, "UTC", 100_000)
	note := map[string]string{"key": "value"}
	options := w.cluster
	options.Owner = "another"
	other, err := store.Open(t.Context(), w.connect(options))
	w.must(err)
	if err := other.Annotate(t.Context(), note); err == nil || !strings.Contains(err.Error(), "is being written by test") {
		t.Fatalf("a second writer got %v", err)
	}
	w.must(w.store.Annotate(t.Context(), note))
	w.must(w.store.Engine().(io.Closer).Close())
	if err := other.Annotate(t.Context(), note); err == nil || !strings.Contains(err.Error(), "another process changed") {
		t.Fatalf("a writer that had read an earlier catalog got %v", err)
	}
	other, err = store.Open(t.Context(), w.connect(options))
	w.must(err)
	w.must(other.Annotate(t.Context(), note))
}

func TestTrinoCancelsItsQueries(t *testing.T) {
	w := newWorld(t, "UTC", 100_000)
	w.exec("CREATE TABLE n AS SELECT i FROM range(5000) r(i)")
	w.sync()
	w.define("endless", "SELECT max(md5(concat(a.i, b.i, c.i))) AS m FROM n a, n b, n c")
	running := "SELECT count(*) FROM system.runtime.queries WHERE state NOT IN ('FINISHED', 'FAILED') AND query LIKE '/*%" + w.cluster.Schema + "%md5%'"
	await := func(want string) {
		for deadline := time.Now().Add(time.Minute); show(w.outside(running)) != want; time.Sleep(100 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("the number of running queries never became %s", want)
			}
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	runner, done := w.open(), make(chan error, 1)
	go func() {
		_, err := runner.Run(ctx, refresh.Selection{Tables: []string{"endless"}}, refresh.Options{})
		done <- err
	}()
	await("1")
	cancel()
	if err := <-done; err == nil {
		t.Error("the run did not say that it was cancelled")
	}
	await("0")
}
