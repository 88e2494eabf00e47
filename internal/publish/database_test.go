package publish_test

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/accrue-data/accrue/internal/app"
	"github.com/accrue-data/accrue/internal/testserver"
)

// linked is a project with the connection db.
type linked struct {
	world
	server testserver.Database
	wire   *testserver.Wire
}

func TestDatabases(t *testing.T) {
	for name, start := range map[string]func(*testing.T) testserver.Database{"postgres": testserver.Postgres, "mysql": testserver.MySQL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := start(t)
			for name, test := range map[string]func(linked){
				"types in": typesIn, "cursor": followsCursor, "snapshot": comparesSnapshots, "cut read": survivesCutRead,
				"types out": typesOut, "old zone": keepsAnOldInstant, "changes": followsChanges, "ownership": keepsToItsOwn, "cut write": survivesCutWrite, "rights": namesRights,
			} {
				t.Run(name, func(t *testing.T) {
					l := linked{newWorld(t, ""), server, testserver.NewWire(t, server.Address)}
					l.sources("events: {key: [id]}")
					test(l)
				})
			}
		})
	}
}

func (l linked) sources(text string) { l.connect("", text) }

func (l linked) connect(user, sources string) {
	plain := l.pick("?sslmode=disable", "?tls=false") // so that the wire can see what it carries
	l.write("accrue.yaml", fmt.Sprintf("connections: {db: {type: %s, url: '%s'}}\nsources: {%s}", l.server.Type, l.server.URL(l.wire.Address, user)+plain, sources))
}

func (l linked) pick(postgres, mysql string) string {
	if l.server.Type == "postgres" {
		return postgres
	}
	return mysql
}

func (l linked) exec(statements string) {
	l.Helper()
	_, err := l.server.ExecContext(l.Context(), statements)
	l.must(err)
}

// remote gives the rows of a query on the server, sorted, in the form of world.query.
func (l linked) remote(query string) string {
	l.Helper()
	rows, err := l.server.QueryContext(l.Context(), query)
	l.must(err)
	defer rows.Close()
	names, err := rows.Columns()
	l.must(err)
	var lines []string
	for rows.Next() {
		values, targets := make([]sql.NullString, len(names)), make([]any, len(names))
		for i := range values {
			targets[i] = &values[i]
		}
		l.must(rows.Scan(targets...))
		fields := make([]string, len(values))
		for i, value := range values {
			fields[i] = value.String
		}
		lines = append(lines, strings.Join(fields, ","))
	}
	l.must(rows.Err())
	slices.Sort(lines)
	return strings.Join(lines, " ")
}

func typesIn(l linked) {
	cases := [][3]string{ // the server's type and value, and DuckDB's value
		{"decimal(30,10)", "12345678901234567890.0123456789", "12345678901234567890.0123456789"},
		{"bigint", "-9223372036854775807", "-9223372036854775807"},
		{"text", `'a,"é😀"` + "\r\n'", `'a,"é😀"` + "' || chr(13) || chr(10)"},
		{"text", "''", "''"},
		{"date", "'1999-12-31'", "DATE '1999-12-31'"},
		{"double precision", "0.30000000000000004", "0.1::DOUBLE + 0.2::DOUBLE"},
		{l.pick("real", "float"), "1.2345678", "'1.2345678'::FLOAT"},
		{l.pick("timestamptz", "timestamp(6) NULL"), "'2026-03-01 09:00:00.000001'", "TIMESTAMPTZ '2026-03-01 00:00:00.000001+00'"},
		{l.pick("bytea", "blob"), l.pick(`'\x00ff'`, "X'00ff'"), "unhex('00ff')"},
		{"json", `'{"n": 12345678901234567890}'`, `'{"n": 12345678901234567890}'`},
		{"uuid", "'123e4567-e89b-12d3-a456-426614174000'", "'123e4567-e89b-12d3-a456-426614174000'"},
	}
	if l.server.Type == "postgres" {
		cases = append(cases, [][3]string{
			{"numeric", "0.1234567890123456789012345", "0.1234567890123456789012345"},
			{"numeric[]", "'{1.5,NULL,12345678901234567890.125}'", "[1.5, NULL, 12345678901234567890.125]"},
			{"text[]", `ARRAY['a,"b', NULL, 'NULL', '']`, `['a,"b', NULL, 'NULL', '']`},
			{"int[]", "'{}'", "[]::INTEGER[]"},
			{"interval", "'1 year -3 days 04:05:06.5'", "INTERVAL '12 months -3 days 14706500 milliseconds'"},
			{"boolean", "true", "true"},
			{"date", "'0044-03-15 BC'", "DATE '0044-03-15 (BC)'"},
			{"timestamp", "'0044-03-15 10:00 BC'", "TIMESTAMP '0044-03-15 (BC) 10:00:00'"},
			{"timestamptz", "'0044-03-15 10:00+00 BC'", "TIMESTAMPTZ '0044-03-15 (BC) 10:00:00+00'"},
		}...)
	} else {
		cases = append(cases, [][3]string{
			{"bigint unsigned", "18446744073709551615", "18446744073709551615"},
			{"bit(9)", "b'100000001'", "257"},
			{"time", "'-100:00:01'", "-INTERVAL 360001 SECOND"},
			{"datetime", "'0000-00-00'", "NULL"},
		}...)
	}
	var columns, values []string
	for i, c := range cases {
		columns, values = append(columns, fmt.Sprintf("c%d %s", i, c[0])), append(values, c[1])
	}
	l.exec("CREATE TABLE typed (id int, " + strings.Join(columns, ", ") + "); INSERT INTO typed VALUES (1, " + strings.Join(values, ", ") + "); INSERT INTO typed (id) VALUES (2)")
	l.sources("typed: {connection: db, table: typed}")
	l.run()
	for i, c := range cases {
		if got := l.query(fmt.Sprintf("SELECT c%d IS NOT DISTINCT FROM if(id = 1, %s, NULL) FROM typed", i, c[2])); got != "true true" {
			l.Errorf("%s %s arrived as %s", c[0], c[1], l.query(fmt.Sprintf("SELECT c%d FROM typed", i)))
		}
	}
	if run := l.try(app.RunRequest{}); !run.Idle() {
		l.Errorf("reading the same rows again did %+v", run)
	}
}

// Until 1972, Liberia's offset was not a whole number of minutes.
func keepsAnOldInstant(l linked) {
	l.write("accrue.yaml", fmt.Sprintf("timezone: Africa/Monrovia\nconnections: {db: {type: %s, url: '%s'}}", l.server.Type, l.server.URL(l.server.Address, "")))
	l.define("instant", "outputs: [{connection: db, table: instant}]", "SELECT TIMESTAMPTZ '1971-01-01 00:00:00+00' AS t")
	l.run()
	l.equal(l.remote("SELECT count(*) FROM instant WHERE t = "+l.pick("'1971-01-01 00:00:00+00'", "'1971-01-01 00:00:00'")), "1")
}

func followsCursor(l linked) {
	l.exec("CREATE TABLE people (id varchar(20) PRIMARY KEY, v int, at " + l.pick("timestamptz", "datetime(6)") + `);
		INSERT INTO people VALUES ('a', 1, '2026-01-01'), ('b', 2, '2026-01-02'), ('unread', 3, '2026-01-03'), ('d', 4, '2026-01-04'), ('e', 5, '2026-01-05')`)
	l.sources("people: {connection: db, table: people, key: [id], cursor: at}")
	l.run()
	for _, change := range []string{
		"INSERT INTO people VALUES ('shares', 6, '2026-01-05')",
		"UPDATE people SET v = 7, at = '2026-01-06' WHERE id = 'a'",
		"INSERT INTO people VALUES ('late', 8, '2026-01-02'), ('never', 9, NULL)",
		"UPDATE people SET v = 10, at = '2026-01-03' WHERE id = 'b'",
		"DELETE FROM people WHERE id = 'd'; INSERT INTO people VALUES ('instead', 11, '2026-01-04')",
		"UPDATE people SET v = 12, at = '2025-01-01' WHERE id = 'a'",
	} {
		l.wire.CutAt("unread", false)
		l.exec(change)
		l.run()
		l.equal(l.query("SELECT id, v FROM people ORDER BY id"), l.remote("SELECT id, v FROM people"))
	}
	l.wire = testserver.NewWire(l.T, l.server.Address)
	l.sources("people: {connection: db, table: people, key: [id], cursor: at, mirror: false}")
	l.exec("ALTER TABLE people ADD w int DEFAULT 1")
	l.run()
	l.exec("DELETE FROM people WHERE id <> 'e'")
	l.run()
	l.equal(l.query("SELECT count(*), sum(w) FROM people"), "8,8")
}

func comparesSnapshots(l linked) {
	l.exec("CREATE TABLE stock (item text, n int); INSERT INTO stock VALUES ('a', 1), ('a', 1), ('b', 2), ('c', 3), ('d', -1)")
	const source = `stock: {connection: db, query: "SELECT item, n FROM stock WHERE n > 0;"`
	l.sources(source + "}")
	l.define("total", "title: Total", "SELECT sum(m) AS n FROM stock")
	l.contains(l.check(), "tables/total.sql:4")
	l.define("total", "title: Total", "SELECT sum(n) AS n FROM stock")
	l.run()
	l.exec("UPDATE stock SET n = 5 WHERE item = 'b'")
	s := l.try(app.RunRequest{}).Sources[0]
	l.equal(fmt.Sprint(s.Added, s.Removed), "1 1")
	l.exec("DELETE FROM stock")
	l.fails("mirror: true")
	l.equal(l.query("FROM total"), "10")
	l.sources(source + ", mirror: true}")
	l.run()
	l.equal(l.query("SELECT count(*) FROM stock"), "0")
}

func survivesCutRead(l linked) {
	l.exec("CREATE TABLE many AS SELECT n, concat('row ', n) AS label FROM " + l.pick("generate_series(1, 30000) n", "(SELECT seq AS n FROM seq_1_to_30000) s"))
	l.sources("many: {connection: db, table: many, key: [n], mirror: true}")
	l.run()
	l.exec("UPDATE many SET label = concat('new ', n)")
	l.wire.CutAt("new 2000", false)
	l.fails("cannot read many from db")
	l.equal(l.query("SELECT count(*) FROM many WHERE label LIKE 'row%'"), "30000")
	l.run()
	l.equal(l.query("SELECT count(*) FROM many WHERE label LIKE 'new%'"), "30000")
}

// everyType gives a row of each kind of value, and a row of NULLs.
const everyType = `SELECT * FROM (SELECT 1 AS id, true AS flag, -7::TINYINT AS tiny, 9007199254740993 AS big, 18446744073709551615::UBIGINT AS ubig,
	-12345678901234567890123::HUGEINT AS huge, -1234.567::DECIMAL(12,3) AS price, 1.5::FLOAT AS f, 0.1::DOUBLE AS d,
	'a,"é\' || chr(10) AS label, '' AS blank, 'NULL' AS word, unhex('00ff') AS bytes, DATE '1969-07-20' AS day,
	TIMESTAMP '1969-07-20 20:17:40.123456' AS ts, TIMESTAMPTZ '2026-03-01 09:00:00.5+09' AS moment, TIME '01:02:03' AS clock, INTERVAL 3 DAY AS span,
	'123e4567-e89b-12d3-a456-426614174000'::UUID AS uid, ['x"\', NULL] AS tags, {'a': 1} AS pair) UNION ALL BY NAME SELECT 2 AS id`

func typesOut(l linked) {
	l.define("kinds", "outputs: [{connection: db, table: kinds}]", everyType)
	l.run()
	l.sources("back: {connection: db, table: kinds}")
	l.run()
	for column := range strings.FieldsSeq("flag tiny big ubig huge price f d label blank word bytes day ts moment span uid tags pair") {
		query := fmt.Sprintf("SELECT cast_to_type(b.%s, k.%[1]s) IS NOT DISTINCT FROM k.%[1]s FROM kinds k JOIN back b USING (id)", column)
		if column == "tags" || column == "pair" {
			query = strings.Replace(query, "b."+column, "b."+column+"::JSON", 1)
		}
		if l.query(query) != "true true" {
			l.Errorf("%s came back as %s", column, l.query("SELECT "+column+" FROM back"))
		}
	}
	if l.server.Type == "mysql" {
		l.define("kinds", "outputs: [{connection: db, table: kinds}]", "SELECT 'nan'::DOUBLE AS d")
		l.fails("cannot hold a value")
		l.equal(l.remote("SELECT id FROM kinds"), "1 2")
	}
}

func followsChanges(l linked) {
	const grouped = "SELECT kind, n % 3 AS part, sum(n) AS total FROM events GROUP BY ALL"
	tables := map[string][2]string{
		"keyed": {"key: [kind, part]", grouped}, "merged": {"mode: upsert\nkey: [kind, part]", grouped}, "appended": {"mode: append", grouped},
		"repeated": {"title: Repeated", "SELECT kind, n % 3 AS part, (n % 2)::DOUBLE AS total FROM events"},
	}
	for name, table := range tables {
		l.define(name, table[0]+"\nrefresh: incremental\noutputs: [{connection: db, table: "+name+"}]", table[1])
	}
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 5 {
		csv := "id,kind,n\n"
		for range 12 {
			csv += fmt.Sprintf("%d,%s,%d\n", random.IntN(30), []string{"a", "A", `"a "`, "b", ""}[random.IntN(5)], random.IntN(50))
		}
		l.load(app.LoadRequest{Source: "events"}, csv)
		if change := l.run(); round > 0 && strings.Contains(change, "all") {
			l.Errorf("round %d published %s", round, change)
		}
		for name := range tables {
			query := "SELECT concat(coalesce(replace(kind, ' ', '_'), '-'), part, ':', cast(total AS INTEGER)) AS line FROM " + name
			l.equal(l.remote(query), l.query(query+" ORDER BY line"))
		}
	}
}

func keepsToItsOwn(l linked) {
	l.exec("CREATE TABLE theirs (n int); INSERT INTO theirs VALUES (7)")
	l.define("mine", "outputs: [{connection: db, table: theirs}]", "SELECT 1 AS n")
	l.contains(l.check(), "Accrue did not make it")
	l.fails("Accrue did not make it")
	l.equal(l.remote("SELECT n FROM theirs")+l.query("FROM mine"), "71")
	l.run(app.RunRequest{TakeOver: true})
	l.equal(l.run(), "")

	other := world{l.T, l.TempDir()}
	l.must(os.CopyFS(other.dir, os.DirFS(l.dir)))
	other.define("mine", "outputs: [{connection: db, table: theirs}]", "SELECT 2 AS n, 3 AS m")
	other.fails("another copy of the project")
	l.equal(l.remote("SELECT * FROM theirs"), "1")
	other.run(app.RunRequest{TakeOver: true})
	l.equal(l.remote("SELECT n, m FROM theirs"), "2,3")

	schema := l.remote("SELECT " + l.pick("current_schema()", "database()"))
	other.define("rival", "outputs: [{connection: db, table: "+schema+".theirs}]", "SELECT 4 AS n")
	other.fails("mine also writes")
	l.equal(l.remote("SELECT n, m FROM theirs"), "2,3")
}

func survivesCutWrite(l linked) {
	l.define("copied", "refresh: incremental\noutputs: [{connection: db, table: copied}]", "SELECT id, label FROM events")
	for i, cut := range []struct {
		at      string
		deliver bool
	}{{"row 0", false}, {"row 1", false}, {"COMMIT", false}, {"COMMIT", true}} {
		l.load(app.LoadRequest{Source: "events"}, fmt.Sprintf("id,label\n%d,row %[1]d\n", i))
		l.wire.CutAt(cut.at, cut.deliver)
		l.fails("cannot write copied to db:copied")
		l.equal(l.query("SELECT count(*) FROM copied"), fmt.Sprint(i+1))
		l.load(app.LoadRequest{Source: "events", Delete: true}, "id\n99\n")
		if change := l.run(); i > 0 && !cut.deliver {
			l.contains(change, "1 of")
		}
		l.equal(l.remote("SELECT id FROM copied"), l.query("SELECT id FROM copied ORDER BY id"))
	}
}

func namesRights(l linked) {
	l.exec("CREATE TABLE secret (n int); CREATE TABLE open (n int); CREATE USER guest; GRANT SELECT ON open TO guest")
	l.define("wanted", "outputs: [{connection: db, table: wanted}]", "SELECT 1 AS n")
	l.sources("secret: {connection: db, table: secret}")
	l.equal(l.check(), "")
	l.connect("guest", "secret: {connection: db, table: secret}")
	l.contains(l.check(), l.pick("permission denied for table secret", "SELECT command denied"))
	l.contains(l.check(), l.pick("it needs CREATE on the schema public", "it needs CREATE TABLE wanted"))
}
