package conformance

import (
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/accrue-data/accrue/internal/engine/trino"
	"github.com/accrue-data/accrue/internal/ingest"
	"github.com/accrue-data/accrue/internal/project"
	"github.com/accrue-data/accrue/internal/store"
)

// lake is a world with a source, sale, that is someone else's table on the cluster.
type lake struct {
	*world
	source *project.Source
}

func newLake(t *testing.T, key ...string) *lake {
	w := &lake{newWorld(t, "UTC", 0), &project.Source{Name: "sale", Key: key}}
	w.source.Table = "ice." + w.cluster.Schema + ".raw"
	const create = "CREATE TABLE sale (id integer, shop varchar, amount integer)"
	w.exec(create)
	w.outside(strings.Replace(create, "sale", "raw", 1) + " WITH (partitioning = ARRAY['shop'])")
	w.change("INSERT INTO sale VALUES (1, 'a', 10), (2, 'a', 20), (3, 'b', 30), (4, NULL, 40), (5, 'b', NULL)")
	return w
}

// change does the same to the cluster's table and to the plain one.
func (w *lake) change(statements ...string) {
	for _, statement := range statements {
		w.exec(statement)
		w.outside(strings.Replace(statement, "sale", "raw", 1))
	}
}

func (w *lake) try() (store.Counts, error) {
	return ingest.New(w.db, w.store, w.dir).SyncTable(w.Context(), w.store.Engine().(*trino.Engine), w.source, w.open().NeedsAges(w.Context(), "sale"))
}

func (w *lake) expect(want store.Counts, inPlace bool) {
	w.Helper()
	if got, err := w.try(); err != nil || got != want || w.store.Get("sale").InPlace() != inPlace {
		w.Fatalf("the sync gave %+v, %v and left %+v; want %+v", got, err, w.store.Get("sale"), want)
	}
}

// expectHeld counts the rows of the source that are in the project's schema.
func (w *lake) expectHeld(want string) {
	w.Helper()
	w.expectOutside(fmt.Sprintf("SELECT (SELECT count(*) FROM __accrue_t%d), (SELECT count(*) FROM __accrue_t%[1]d_log)", w.store.Get("sale").ID), want)
}

// expire removes all snapshots but the present one.
func (w *lake) expire() {
	time.Sleep(time.Millisecond)
	w.outsideWith("&session_properties=ice.expire_snapshots_min_retention:0s", "ALTER TABLE raw EXECUTE expire_snapshots(retention_threshold => '0s')")
}

const shopTotals = "SELECT shop, count(*) AS n, max(amount) AS most FROM sale GROUP BY shop"

func TestTrinoReadsInPlace(t *testing.T) {
	w := newLake(t, "id")
	w.define("total", shopTotals)
	w.expect(store.Counts{Added: 5}, true)
	w.check()
	w.expectHeld("0|0")

	w.change("INSERT INTO sale VALUES (6, 'a', 60), (7, NULL, 5)")
	w.expect(store.Counts{Added: 2}, true)
	w.checkIncremental()
	w.change("UPDATE sale SET amount = 1 WHERE id = 6", "DELETE FROM sale WHERE id = 3")
	w.expect(store.Counts{Updated: 1, Removed: 1}, true)
	w.restart(w.cluster.URL)
	w.checkIncremental()
	w.expectHeld("1|2")

	w.outside("ALTER TABLE raw EXECUTE optimize")
	w.expect(store.Counts{}, true)
	if result := w.check()["total"]; result.Strategy != "skip" {
		t.Errorf("merging the table's files caused a %s", result.Strategy)
	}
}

func TestTrinoCatchesUpInPlace(t *testing.T) {
	w := newLake(t)
	// A join of the source with itself reads it as it was.
	w.define("pairs", "SELECT a.shop, count(*) AS n, min(a.amount + b.amount) AS least FROM sale a JOIN sale b USING (shop) WHERE a.id < 100 AND b.id < 100 GROUP BY ALL")
	w.define("total", shopTotals)
	w.expect(store.Counts{Added: 5}, true)
	w.check()
	start := w.outside(`SELECT snapshot_id FROM "raw$refs"`)[0][0].String

	w.change("INSERT INTO sale VALUES (6, 'a', -5), (6, 'a', -5), (1, 'a', 10)")
	w.expect(store.Counts{Added: 3}, true)
	w.run("total")
	w.change("DELETE FROM sale WHERE id IN (2, 6)")
	w.expect(store.Counts{Removed: 3}, true)
	w.exec("INSERT INTO sale SELECT 100, 'c', 1 FROM range(12000)")
	w.outside("INSERT INTO raw SELECT 100, 'c', 1 FROM UNNEST(sequence(1, 6000)), UNNEST(ARRAY[1, 2])")
	w.expect(store.Counts{Added: 12000}, true)
	w.checkIncremental()

	w.outside(fmt.Sprintf("CALL system.rollback_to_snapshot('%s', 'raw', %s)", w.cluster.Schema, start))
	w.exec("DELETE FROM sale WHERE id IN (1, 100); INSERT INTO sale VALUES (1, 'a', 10), (2, 'a', 20)")
	if _, err := w.try(); err == nil || !strings.Contains(err.Error(), "12001 of the 12005 rows") {
		t.Fatalf("losing most rows gave %v", err)
	}
	w.source.Mirror = new(true)
	w.expect(store.Counts{Added: 1, Removed: 12001}, true)
	w.checkIncremental()
}

func TestTrinoStartsAgainInPlace(t *testing.T) {
	w := newLake(t, "id")
	w.define("total", shopTotals)
	w.expect(store.Counts{Added: 5}, true)
	w.check()

	w.change("DELETE FROM sale WHERE id = 1")
	w.expect(store.Counts{Removed: 1}, true)
	w.expire() // the snapshot that the table has read
	w.expect(store.Counts{}, true)
	w.check()
	w.change("INSERT INTO sale VALUES (6, 'a', 60)")
	w.expire() // the one that the source has read
	if _, _, err := w.ask("FROM sale"); err == nil || !strings.Contains(err.Error(), "accrue run") {
		t.Errorf("reading a snapshot that has expired gave %v", err)
	}
	w.expect(store.Counts{Added: 5, Removed: 4}, true)
	w.check()

	w.change("ALTER TABLE sale ADD COLUMN note varchar", "INSERT INTO sale VALUES (7, 'c', 70, 'new')")
	w.define("noted", "SELECT id, note FROM sale ORDER BY shop LIMIT 5")
	w.expect(store.Counts{Added: 6, Removed: 5}, true)
	w.check()
	w.change("ALTER TABLE sale DROP COLUMN note", "ALTER TABLE sale ADD COLUMN note varchar", "INSERT INTO sale VALUES (8, 'c', 80, 'newer')")
	w.expect(store.Counts{Added: 7, Removed: 6}, true)
	w.check()
}

// Trino 434 does this by itself, but only to a large file.
func TestTrinoListsTooFewChanges(t *testing.T) {
	w := newLake(t, "id")
	changes := regexp.MustCompile(`table_changes\(.*?\)\)`)
	w.expect(store.Counts{Added: 5}, true)
	w.restart(w.relay(func(statement string) string { return changes.ReplaceAllString(statement, "$0 WHERE shop = 'a'") }))
	w.change("INSERT INTO sale VALUES (6, 'a', 60), (7, 'b', 70)")
	w.expect(store.Counts{Added: 2}, true)
	w.change("INSERT INTO sale VALUES (8, 'a', 80), (9, 'b', 90)")
	w.source.Copy = true
	w.expect(store.Counts{Added: 2}, false)
}

func TestTrinoKeepsChangesForARun(t *testing.T) {
	w := newLake(t)
	w.define("total", shopTotals)
	w.expect(store.Counts{Added: 5}, true)
	w.check()
	w.change("INSERT INTO sale VALUES (6, 'a', 60)")
	w.expect(store.Counts{Added: 1}, true)

	pin := w.store.Pin() // of a run that is to take that row in
	w.expire()
	w.expect(store.Counts{}, true)
	sale := pin.Get("sale")
	added, err := w.store.Engine().Rows(t.Context(), w.store.Added(sale, pin.Get("total").Cursors["sale"], sale.Columns))
	if w.must(err); show(added) != "6|a|60" {
		t.Errorf("the run found the new rows %q", show(added))
	}
	pin.Release()
	w.change("DELETE FROM sale WHERE id = 1")
	w.expect(store.Counts{Removed: 1}, true)
	w.expectHeld("0|1")
}

func TestTrinoStaysInPlaceAfterARefusal(t *testing.T) {
	w := newLake(t, "id")
	w.expect(store.Counts{Added: 5}, true)
	refused := func(want string) {
		t.Helper()
		if _, err := w.try(); err == nil || !strings.Contains(err.Error(), want) {
			t.Fatalf("got %v, want %s", err, want)
		}
	}
	w.source.Key = []string{"shop"}
	refused("cannot take the key (shop)")
	w.source.Key = []string{"id"}
	w.outside("ALTER TABLE raw RENAME TO aside")
	w.outside("CREATE VIEW raw AS SELECT * FROM aside LIMIT 0")
	refused("has no Iceberg snapshot")
	w.outside("DROP VIEW raw")
	w.outside("ALTER TABLE aside RENAME TO raw")
	w.expect(store.Counts{}, true)
}

func TestTrinoCopiesWhatItMust(t *testing.T) {
	linked := func(t *testing.T) *lake {
		w := newLake(t, "id")
		w.expect(store.Counts{Added: 5}, true)
		return w
	}
	t.Run("a repeated key", func(t *testing.T) {
		w := linked(t)
		w.change("INSERT INTO sale VALUES (1, 'a', 11)")
		w.expect(store.Counts{Updated: 1}, false)
		w.expectOutside("SELECT count(*), sum(amount) FROM sale", "5|101")
	})
	t.Run("rows that are to stay", func(t *testing.T) {
		w := linked(t)
		w.change("DELETE FROM sale WHERE id > 1", "INSERT INTO sale VALUES (6, 'a', 1)")
		w.source.Mirror = new(false)
		w.expect(store.Counts{Added: 1}, false)
		w.expectOutside("SELECT count(*), sum(amount) FROM sale", "6|101")
	})
	t.Run("a reader that appends", func(t *testing.T) {
		w := linked(t)
		w.define("log", "/*---\nmode: append\n---*/\nSELECT id FROM {% if $scope == 'increment' %}{{ ref($origin) }}{% else %}sale{% endif %}")
		if result := w.run()["log"]; !result.Waiting {
			t.Fatalf("before the copy it gave %+v", result)
		}
		w.expect(store.Counts{}, false)
		w.run()
		w.change("INSERT INTO sale VALUES (6, 'a', 1)")
		w.expect(store.Counts{Added: 1}, false)
		w.run()
		w.expectOutside("SELECT count(*), sum(id) FROM log", "6|21")
	})
	t.Run("a column that widens", func(t *testing.T) {
		w := linked(t)
		w.source.Copy = true
		w.outside("ALTER TABLE raw ALTER COLUMN amount SET DATA TYPE bigint")
		w.outside("INSERT INTO raw VALUES (6, 'a', 5000000000)")
		w.expect(store.Counts{Added: 1}, false)
		w.expectOutside("SELECT count(*), sum(amount) FROM sale", "6|5000000100")
	})
	t.Run("a view", func(t *testing.T) {
		w := newLake(t, "id")
		w.outside("CREATE VIEW shown AS SELECT *, TIMESTAMP '2026-01-02 03:04:05.006' AS seen FROM raw")
		w.source.Table, w.source.Cursor = "ice."+w.cluster.Schema+".shown", "id"
		w.expect(store.Counts{Added: 5}, false)
		w.change("INSERT INTO sale VALUES (6, 'a', 1)")
		w.expect(store.Counts{Added: 1}, false)
		w.source.Cursor = ""
		w.change("DELETE FROM sale WHERE id = 1")
		w.expect(store.Counts{Removed: 1}, false)
		w.expectOutside("SELECT count(*), CAST(max(seen) AS varchar) FROM sale", "5|2026-01-02 03:04:05.006000")
	})
}

func TestTrinoSyncSurvivesACrash(t *testing.T) {
	w := newLake(t, "id")
	w.define("total", shopTotals)
	w.expect(store.Counts{Added: 5}, true)
	w.check()
	for allowed := int32(1); ; allowed++ {
		w.change("UPDATE sale SET amount = amount + 100 WHERE id = 1", fmt.Sprintf("INSERT INTO sale VALUES (%d, 'b', 1)", 10+allowed))
		var writes atomic.Int32
		address, cut := w.cutOff(func(statement string) bool {
			return strings.HasPrefix(statement, "/* accrue writes") && writes.Add(1) == allowed
		})
		w.restart(address)
		_, _ = w.try() // which fails unless the crash follows its commit
		w.restart(w.cluster.URL)
		_, err := w.try()
		w.must(err)
		if w.checkIncremental(); !cut.Load() {
			t.Logf("a sync has %d writes", writes.Load())
			return
		}
	}
}
