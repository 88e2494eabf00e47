package result

import (
	"database/sql"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/accrue-data/accrue/internal/dialect"
	"github.com/accrue-data/accrue/internal/engine/duckdb"
)

func connect(t *testing.T) *sql.Conn {
	t.Helper()
	db, err := duckdb.Open(t.Context(), duckdb.Options{})
	if err != nil {
		t.Fatal(err)
	}
	conn, err := db.Conn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := errors.Join(conn.Close(), db.Close()); err != nil {
			t.Error(err)
		}
	})
	return conn
}

// collect reads up to limit bytes of a query's rows, and checks that the file ends up closed.
func collect(t *testing.T, conn *sql.Conn, query, format string, limit int64) (string, error) {
	t.Helper()
	file, err := os.CreateTemp(t.TempDir(), "")
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if file.Close() == nil {
			t.Errorf("%s left its file open", query)
		}
	}()
	rows, err := Collect(t.Context(), conn, query, format, file)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(io.LimitReader(rows, limit))
	return string(text), errors.Join(err, rows.Close())
}

const exact = `SELECT 12345678901234567890123456789::HUGEINT AS h, 12345678901234567890.0100::DECIMAL(30, 4) AS d,
	'cba8e935-5f59-4fd7-b79c-6c0bdb7d4e6a'::UUID AS u, [{'n': 9007199254740993::HUGEINT}] AS l, NULL::INT AS n, '' AS e -- end`

func TestFormats(t *testing.T) {
	conn := connect(t)
	for _, c := range []struct{ query, format, want string }{
		{exact, CSV, "h,d,u,l,n,e\n" +
			"12345678901234567890123456789,12345678901234567890.0100,cba8e935-5f59-4fd7-b79c-6c0bdb7d4e6a,[{'n': 9007199254740993}],,\"\"\n"},
		{exact, JSON, "[\n" + `{"h":12345678901234567890123456789,"d":12345678901234567890.0100,` +
			`"u":"cba8e935-5f59-4fd7-b79c-6c0bdb7d4e6a","l":[{"n":9007199254740993}],"n":null,"e":""}` + "\n]\n"},
		{`SELECT ['nan'::DOUBLE, '-inf'::DOUBLE] AS "NaN", 'a "NaN" \' AS t FROM range(2)`, JSON,
			"[\n" + `{"NaN":["NaN","-Infinity"],"t":"a \"NaN\" \\"},` + "\n" + `{"NaN":["NaN","-Infinity"],"t":"a \"NaN\" \\"}` + "\n]\n"},
		{`SELECT t AS "=a", -2 AS n, t::ENUM('=1+1', ' @x', 'a-b') AS e FROM (VALUES ('=1+1'), (' @x'), ('a-b'), (NULL)) v(t)`, Sheet,
			"'=a,n,e\n'=1+1,-2,'=1+1\n' @x,-2,' @x\na-b,-2,a-b\n,-2,\n"},
		{"SELECT 1 AS a WHERE false", JSON, "[]\n"},
		{"SELECT 1 AS a WHERE false", CSV, "a\n"},
		{"SELECT 1 AS a WHERE false", Table, "a\n-\n"},
		{`SELECT t AS a, n AS a, row(1, 2) AS r FROM (VALUES (chr(27) || chr(10), 1.50), (NULL, 100)) v(t, n) ORDER BY n DESC`, Table, "" +
			"a             a   r\n" +
			"------   ------   ------\n" +
			"NULL     100.00   (1, 2)\n" +
			`\x1b\n     1.50   (1, 2)` + "\n"},
	} {
		if got, err := collect(t, conn, c.query, c.format, 1<<20); err != nil || got != c.want {
			t.Errorf("%s as %s: got %v\n%s\nwant\n%s", c.query, c.format, err, got, c.want)
		}
	}
}

func TestParquetLosesNothing(t *testing.T) {
	conn := connect(t)
	content, err := collect(t, conn, exact, Parquet, 1<<20)
	path := filepath.Join(t.TempDir(), "rows.parquet")
	if err := errors.Join(err, os.WriteFile(path, []byte(content), 0o666)); err != nil {
		t.Fatal(err)
	}
	want, _ := collect(t, conn, exact, CSV, 1<<20)
	if got, err := collect(t, conn, "FROM "+dialect.String(path), CSV, 1<<20); err != nil || got != want {
		t.Errorf("got %v\n%s\nwant\n%s", err, got, want)
	}
}

func TestUnfinishedQueriesCloseTheirFile(t *testing.T) {
	conn := connect(t)
	if _, err := collect(t, conn, "SELECT if(range < 5000, range, error('late')) FROM range(9000)", CSV, 1<<20); err == nil {
		t.Error("a failing query gave rows")
	}
	if got, err := collect(t, conn, "FROM range(100000)", CSV, 8); err != nil || got != "range\n0\n" {
		t.Errorf("reading only the start gave %q, %v", got, err)
	}
}
