package project_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/project"
)

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func contains(t *testing.T, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Errorf("got %v\nwant %s", got, want)
	}
}

func TestConfig(t *testing.T) {
	t.Setenv("ACCRUE_TEST_DIR", "in: [box]")
	p := load(t, map[string]string{project.ConfigFile: `
timezone: Asia/Tokyo
memory_limit: ${ACCRUE_TEST_UNSET:-2GB}
defaults: {refresh: Full, notify: ops@example.com}
sources:
  events: &files {files: "${ACCRUE_TEST_DIR}/$${x}.csv", key: id, mirror: false, sheet: 2}
  older: {<<: *files, key: [a, b]}
  users: {connection: crm, table: public.users, columns: {zip: VARCHAR}}
connections:
  crm: {url: "${ACCRUE_TEST_UNSET}", type: postgres}
jobs:
  nightly: {schedule: daily 03:00, steps: [a, b]}
mail: {url: "${ACCRUE_TEST_UNSET}"}
engine: {type: trino, catalog: ice}`,
		"tables/a.sql": "/*---\nactive: false\noutputs: {location: out, partition: daily}\n---*/ SELECT 1",
		"tables/b.sql": "/*---\nrefresh: auto\nnotify: []\n---*/ SELECT 1",
		"tables/c.sql": "/*---\ntitle: ${ACCRUE_TEST_UNSET}\n---*/ SELECT 1",
	})
	equal(t, []string{p.Location.String(), p.MemoryLimit, p.Engine.Catalog}, []string{"Asia/Tokyo", "2GB", "ice"})
	events, older := p.Source("EVENTS"), p.Source("older")
	equal(t, []any{events.Files, events.Key, *events.Mirror, events.Sheet}, []any{[]string{"in: [box]/${x}.csv"}, []string{"id"}, false, "2"})
	equal(t, []any{older.Files, older.Key}, []any{events.Files, []string{"a", "b"}})
	contains(t, events.Errorf("key", "bad"), "accrue.yaml:6:63: bad")
	contains(t, events.Errorf("time", "bad"), "accrue.yaml:6:3: bad")
	equal(t, p.Jobs["nightly"].Steps, []string{"a", "b"})

	equal(t, p.Connections["crm"].Type, "postgres")
	contains(t, p.Connections["crm"].Err, "accrue.yaml:10:15: the environment variable ACCRUE_TEST_UNSET is not set")
	contains(t, p.Mail.Err, "ACCRUE_TEST_UNSET")
	contains(t, p.Table("c").Err, "tables/c.sql:2:8")

	a, b := p.Table("A"), p.Table("b")
	equal(t, []any{a.Err, a.Mode, a.Refresh, a.Active, a.Notify, a.Outputs[0].Partition},
		[]any{nil, project.ModeReplace, project.RefreshFull, false, []string{"ops@example.com"}, "daily"})
	equal(t, []any{b.Refresh, b.Active, b.Notify}, []any{project.RefreshAuto, true, []string{}})
}

func TestBadConfig(t *testing.T) {
	bomb := "vars:\n  a0: &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("  a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for text, want := range map[string]string{
		"sources:\n  e: {fils: a}":      "accrue.yaml:2:7: unknown setting \"fils\"\n      e: {fils: a}\n          ^\ndid you mean \"files\"?",
		"timezone: Mars/Base":           `1:11: unknown time zone`,
		"timezone: Local":               `unknown time zone`,
		"memory_limit: lots":            `"lots" is not a size`,
		"defaults: {mode: merge}":       `1:18: mode cannot be "merge"`,
		"defaults: {active: maybe}":     `active must be true or false`,
		"sources: [a]":                  `sources must be written as name: value`,
		"sources: {a: {}, A: {}}":       `differ in case alone`,
		"sources: {a: {time: [x, y]}}":  `time takes a single value`,
		"sources: {a: {connection: c}}": `needs both connection and table`,
		"vars: {}\nvars: {}":            `2:1: vars is set twice`,
		"vars:\n\ta: 1":                 `indent with spaces`,
		"timezone:\u00a0UTC\nvars: {}":  `line 1 holds a no-break space`,
		"vars: {}\n---\nsources: {}":    `one YAML document`,
		"vars: &a {b: *a}":              `accrue.yaml:1`,
		"\uFEFFvars: {a: caf\xe9}":      `1:14: the file is not UTF-8`,
		"vars: {a: caf\xe9}":            `1:14: the file is not UTF-8`,
		bomb:                            `with its aliases written out`,
	} {
		_, err := project.Load(folder(t, map[string]string{project.ConfigFile: text}))
		contains(t, err, want)
	}
	_, err := project.Load(t.TempDir())
	contains(t, err, "accrue init")
}

func TestChecks(t *testing.T) {
	for written, want := range map[string]string{
		"[{not_null: [a, b]}, {unique: [a, b]}, a >= 0]":   "not_null [a]; not_null [b]; unique [a b]; a >= 0; ",
		"{not_null: a, unique: [[a], [b, c]], sql: a > b}": "not_null [a]; unique [a]; unique [b c]; a > b; ",
		"[{unique: a}, {condition: a < 9}]":                "unique [a]; a < 9; ",
		"a IS NOT NULL":                                    "a IS NOT NULL; ",
	} {
		table := load(t, map[string]string{"tables/t.sql": "/*---\nchecks: " + written + "\n---*/ SELECT 1"}).Tables[0]
		must(t, table.Err)
		got := ""
		for _, c := range table.Checks {
			switch {
			case c.NotNull != nil:
				got += fmt.Sprintf("not_null %v; ", c.NotNull)
			case c.Unique != nil:
				got += fmt.Sprintf("unique %v; ", c.Unique)
			default:
				got += c.Condition.String() + "; "
			}
			equal(t, c.Errorf("").Line, 2)
		}
		equal(t, got, want)
	}
}

func TestEncodingsReadAlike(t *testing.T) {
	const clean = "/*---\ntitle: Café\n---*/\nSELECT 'é\n', {{ 1 + 1 }}, oops"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{clean, crlf, "\uFEFF" + clean, little, big} {
		table := load(t, map[string]string{"tables/t.sql": text}).Tables[0]
		must(t, table.Err)
		equal(t, []string{table.Title, table.Query.String()}, []string{"Café", "\nSELECT 'é\n', 2, oops"})
		contains(t, table.Query.Errorf(table.Query.Len()-4, "here"), "tables/t.sql:5:17: here")
	}
}

func TestAQueryMayHoldTheReplacementCharacter(t *testing.T) {
	must(t, load(t, map[string]string{"tables/t.sql": "SELECT replace(name, '\uFFFD', '') FROM a"}).Tables[0].Err)
}

func TestIncrement(t *testing.T) {
	table := load(t, map[string]string{
		"tables/t.sql": `FROM {{ ref($origin) if $scope === "increment" else ref("a") }} WHERE '{{ $origin_name }}' <> '';`,
	}).Tables[0]
	query, err := table.Increment("a", "new rows")
	must(t, err)
	equal(t, []any{table.UsesScope, query.String()}, []any{true, `FROM "new rows" WHERE 'a' <> ''`})
}

// TestManual runs the examples of the manual's pages on definitions: the blocks that start by naming their file.
func TestManual(t *testing.T) {
	example := regexp.MustCompile("(?s)```\\w*\n(?:--|#|//|\\{#) ((?:tables|macros)/\\S+|accrue.yaml)[^\n]*\n(.*?)```")
	files := map[string]string{}
	for _, page := range []string{"projects", "templates", "dataset-scripts", "aggregate-mappings", "visitor-tables"} {
		text, err := os.ReadFile(filepath.Join("../../docs", page+".md"))
		must(t, err)
		found := example.FindAllStringSubmatch(string(text), -1)
		if found == nil {
			t.Errorf("%s has no example", page)
		}
		for _, m := range found {
			files[m[1]] = m[2]
		}
	}
	p := load(t, files)
	equal(t, len(p.Faults), 0)
	for _, table := range p.Tables {
		must(t, table.Err)
	}
	report(t, p, `
		CREATE TABLE rides AS SELECT 1 AS ride_id, 7 AS rider_id, 3 AS station_id, now()::TIMESTAMP AS started, 'classic' AS bike, 12 AS minutes, 250 AS cents;
		CREATE TABLE stations AS SELECT 3 AS station_id, 'Harbour' AS district`)
}

func BenchmarkLoad(b *testing.B) {
	files := map[string]string{project.ConfigFile: "vars: {floor: 10}"}
	for i := range 200 {
		files[fmt.Sprintf("tables/t%d.sql", i)] = "/*---\ntitle: Daily sales\nkey: [day]\n---*/\n" +
			`SELECT ts::DATE AS day, sum(amount) AS revenue FROM {{ ref("events") }} WHERE amount > {{ var("floor") }} GROUP BY day`
	}
	dir := folder(b, files)
	for b.Loop() {
		_, err := project.Load(dir)
		must(b, err)
	}
}

func TestWriteFileKeepsALink(t *testing.T) {
	dir := folder(t, map[string]string{"shared/a.sql": "SELECT 1", "tables/b.sql": "SELECT 1"})
	if err := os.Symlink("../shared/a.sql", filepath.Join(dir, "tables", "a.sql")); err != nil {
		t.Skip("cannot make a symbolic link:", err)
	}
	p, err := project.Load(dir)
	must(t, err)
	must(t, p.WriteFile(&diag.File{Path: "tables/a.sql", Text: "SELECT 2"}))
	if got := read(t, dir, "shared/a.sql"); got != "SELECT 2" {
		t.Errorf("the file behind the link holds %q", got)
	}
}
