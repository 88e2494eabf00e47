package conformance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/accrue-data/accrue/internal/store"
)

func TestTrinoShowsViews(t *testing.T) {
	w := newWorld(t, "UTC", 100_000)
	w.load("Sale", `SELECT 1 AS id, 'it''s' AS "The note"`, store.Load{})
	w.load("Sale", "SELECT 2 AS id, 2.5 AS price", store.Load{})
	w.expectOutside(`SELECT id, "the note", price FROM sale ORDER BY id`, "1|it's|NULL; 2|NULL|2.5")

	w.outside("CREATE VIEW theirs AS SELECT 7 AS n")
	w.define("theirs", "SELECT count(*) AS n FROM sale")
	if err := w.run()["theirs"].Err; err == nil || !strings.Contains(err.Error(), "Accrue did not make it") {
		t.Errorf("taking the name of another's view gave %v", err)
	}
	w.must(w.store.Drop(t.Context(), "sale", "theirs"))
	w.must(w.store.Tidy(t.Context()))
	w.expectOutside("SHOW TABLES", "__accrue_catalog; __accrue_lease_1; theirs")
}

func TestTrinoPartitions(t *testing.T) {
	w := newWorld(t, "UTC", 100_000)
	w.exec("CREATE TABLE hit AS SELECT TIMESTAMP '2026-01-01' + to_hours(i) AS ts FROM range(110) r(i) UNION ALL SELECT NULL")
	w.define("hourly", "SELECT date_trunc('hour', ts) AS event_partition, count(*) AS n FROM hit GROUP BY ALL")
	w.sync()
	w.check()
	w.exec("INSERT INTO hit VALUES ('2026-01-01 05:30'), ('2027-01-01')")
	w.sync()
	w.checkIncremental()
	w.expectOutside(fmt.Sprintf(`SELECT count(*) FROM "__accrue_t%d$partitions"`, w.store.Get("hourly").ID), "112")
}

func TestTrinoMergesSmallFiles(t *testing.T) {
	w := newWorld(t, "UTC", 100_000)
	const loads = 34
	for i := range loads {
		w.load("n", fmt.Sprintf("SELECT %d AS i", i), store.Load{})
	}
	w.restart(w.cluster.URL)
	w.expectOutside("SELECT count(*), count(DISTINCT i) FROM n", fmt.Sprintf("%d|%[1]d", loads))
	w.expectOutside(fmt.Sprintf(`SELECT count(*) < 5 FROM "__accrue_t%d$files"`, w.store.Get("n").ID), "true")
	w.expectOutside(`SELECT count(*) < 8 FROM "__accrue_catalog$files"`, "true")
	if rows := w.store.Get("n").Rows; rows != loads {
		t.Errorf("the catalog says %d rows", rows)
	}
}
