package conformance

import (
	"crypto/rand"
	"database/sql"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/engine"
	"github.com/accrue-data/accrue/internal/engine/duckdb"
	"github.com/accrue-data/accrue/internal/engine/trino"
	rel "github.com/accrue-data/accrue/internal/relation"
	"github.com/accrue-data/accrue/internal/store"
)

// Tests named TestTrino… run on the cluster at ACCRUE_TRINO_URL, and with ACCRUE_ENGINE=trino so do all the others.
func onTrino(t *testing.T) bool {
	return strings.HasPrefix(t.Name(), "TestTrino") || os.Getenv("ACCRUE_ENGINE") == "trino"
}

// newEngine gives the world an empty engine.
func (w *world) newEngine() engine.Engine {
	if !onTrino(w.T) {
		eng, err := w.db.Attach(w.Context(), ":memory:")
		w.must(err)
		return eng
	}
	w.cluster = trino.Options{URL: os.Getenv("ACCRUE_TRINO_URL"), Catalog: "ice", Schema: "test_" + strings.ToLower(rand.Text()), Timezone: w.zone, Owner: "test"}
	if w.cluster.URL == "" && os.Getenv("CI") == "true" {
		w.Fatal("ACCRUE_TRINO_URL is not set")
	} else if w.cluster.URL == "" {
		w.Skip("no cluster: start one with .ci/trino, and set ACCRUE_TRINO_URL")
	}
	return w.connect(w.cluster)
}

func (w *world) connect(options trino.Options) *trino.Engine {
	eng, err := trino.Open(w.db, options)
	w.must(err)
	w.Cleanup(func() { _ = eng.Close() }) // some tests cut it off
	return eng
}

// restart opens the store again, as a new process would, through another address.
func (w *world) restart(url string) {
	w.Helper()
	_ = w.store.Engine().(*trino.Engine).Close() // which does nothing if it has been cut off
	options := w.cluster
	options.URL = url
	var err error
	w.store, err = store.Open(w.Context(), w.connect(options))
	w.must(err)
	w.runner = nil
}

// outside runs a statement in the world's schema as any other client of Trino would.
func (w *world) outside(statement string) [][]sql.NullString {
	w.Helper()
	return w.outsideWith("", statement)
}

func (w *world) outsideWith(parameters, statement string) [][]sql.NullString {
	w.Helper()
	db, err := sql.Open("trino", w.cluster.URL+"?catalog=ice&schema="+w.cluster.Schema+parameters)
	w.must(err)
	defer db.Close()
	rows, err := duckdb.Strings(w.Context(), db, statement)
	w.must(err)
	return rows
}

func (w *world) expectOutside(query, want string) {
	w.Helper()
	if got := show(w.outside(query)); got != want {
		w.Errorf("%s: got %s, want %s", query, got, want)
	}
}

// ask runs a query as `accrue query` does, and gives its rows in their order.
func (w *world) ask(query string) (columns []rel.Column, rows [][]sql.NullString, err error) {
	err = w.open().Query(w.Context(), diag.Whole(&diag.File{Path: "query", Text: query}), w.now, func(conn *sql.Conn, query string) (err error) {
		if columns, err = duckdb.Describe(w.Context(), conn, query); err == nil {
			rows, err = duckdb.Strings(w.Context(), conn, "SELECT COLUMNS(*)::VARCHAR FROM ("+query+")")
		}
		return err
	})
	return columns, rows, err
}

const awkwardValues = `CREATE TABLE v AS SELECT id, i::INTEGER i, j::BIGINT j, d::DECIMAL(12,3) d, f::DOUBLE f, g::DOUBLE g, s, p, b::BOOLEAN b,
	ts::TIMESTAMP ts, ts::TIMESTAMP::DATE dt, tz::TIMESTAMPTZ tz, l::INTEGER[] l, n, i::FLOAT / 3 r, (j * 10000000000000000000)::HUGEINT h
FROM (VALUES
	(1, 7, 2, '1.005', '2.5', '1.005', 'Straße', 'a', true, '2026-03-29 02:30:00', '2026-03-28 01:30:00+00', '[1,2,NULL]', '12'),
	(2, -7, 2, '-2.5', '-0.0', '-3.5', e' a\tb ', '', false, '2026-10-25 02:30:00.000001', '2026-10-25 00:30:00.5+00', '[]', ' -1.50 '),
	(3, 0, -3, '0', 'nan', '0.125', '', 'x', NULL, '1969-12-31 23:59:59.25', '2026-10-25 01:30:00+00', NULL, '0'),
	(4, 2, 5, '999.999', 'inf', '1e9', 'İ''é%😀', '%é_%', true, '2024-02-29 00:00:00', '2025-12-31 23:30:00+00', '[5]', '3.'),
	(5, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(6, 2, 1, '2.5', '-1e-7', '2.5', 'a,b,,a', ',', false, '2027-01-31 12:00:10', '2026-06-30 22:00:00+00', '[3,3]', '+7')
) AS t(id, i, j, d, f, g, s, p, b, ts, tz, l, n)`

// The file uses each translation, and every query in it has an order.
func TestTrinoGivesDuckDBsAnswers(t *testing.T) {
	w := newWorld(t, "Europe/Berlin", 100_000)
	w.exec(awkwardValues)
	w.sync()
	text, err := os.ReadFile("testdata/translations.sql")
	w.must(err)
	for query := range strings.SplitSeq(string(text), ";\n") {
		if strings.TrimSpace(query) == "" {
			continue
		}
		columns, got, err := w.ask(query)
		if err != nil {
			t.Errorf("%s\n%v", query, err)
			continue
		}
		want := w.strings("SELECT COLUMNS(*)::VARCHAR FROM (" + query + ")")
		if len(got) != len(want) {
			t.Fatalf("%s\ngot %s\nwant %s", query, show(got), show(want))
		}
		for i, column := range columns {
			only := func(rows [][]sql.NullString) [][]sql.NullString {
				return rel.Map(rows, func(row []sql.NullString) []sql.NullString {
					// The sign of a NaN depends on the processor.
					return []sql.NullString{{String: strings.Replace(row[i].String, "-nan", "nan", 1), Valid: row[i].Valid}}
				})
			}
			if !slices.EqualFunc(only(got), only(want), func(a, b []sql.NullString) bool { return compareRows(columns[i:i+1], a, b) == 0 }) {
				t.Errorf("%s\n got %s\nwant %s", column.Name, show(only(got)), show(only(want)))
			}
		}
	}
}

func TestTrinoRefusesWhatItCannotTranslate(t *testing.T) {
	w := newWorld(t, "UTC", 100_000)
	w.exec(awkwardValues)
	w.sync()
	for query, want := range map[string]string{
		"SELECT id,\n  hash(s) AS h FROM v":                               "bad.sql:2:3: this use of hash(VARCHAR)",
		"SELECT\n\n  approx_count_distinct(s) AS n FROM v":                "bad.sql:3:3: this use of approx_count_distinct",
		"SELECT id,\n  f::VARCHAR AS t FROM v":                            "bad.sql:2:4: CAST from DOUBLE to VARCHAR",
		"SELECT id,\n  random() AS r FROM v":                              "bad.sql:2:3: this query runs only on DuckDB",
		"WITH\nRECURSIVE r(n) AS (SELECT 1 UNION SELECT n FROM r) FROM r": "bad.sql:2:1: this query runs only on DuckDB",
	} {
		w.define("bad", query)
		result := w.run()["bad"]
		if errs := w.runner.Check(t.Context()); len(errs) != 1 || !strings.Contains(errs[0].Error(), want) || result.Err == nil {
			t.Errorf("%s: check gave %v and run %v, want %s", query, errs, result.Err, want)
		}
	}
}
