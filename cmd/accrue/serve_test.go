//go:build unix

package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
)

func TestCommandsWorkThroughTheServer(t *testing.T) {
	s := newFolder(t).serve()
	s.write("accrue.yaml", "jobs:\n  nightly: {schedule: daily 03:00, steps: [log, total]}\n")
	s.write("tables/log.sql", "/*---\nmode: append\n---*/ FROM total")
	s.output("run", "nightly")
	s.output("backup", "copy")
	load := s.command("load", "numbers", "-", "/dev/null", "--run")
	load.Stdin = strings.NewReader("n\n10\n")
	s.must(load.Run())
	s.expect("FROM total, log", "total,total_1\n13,3\n")
	for args, want := range map[string]string{"status": "03:00:00", "history": "run nightly", "explain total": "total", "verify": "total", "check": ""} {
		if got := s.output(strings.Fields(args)...); !strings.Contains(got, want) {
			t.Errorf("%s: %s", args, got)
		}
	}
	if s.command("serve", "--listen", "127.0.0.1:0").Run() == nil || s.command("restore", "numbers.csv").Run() == nil {
		t.Error("a second server started, or a CSV file was restored")
	}
	s.output("restore", "copy")
	s.gives(200, "", "POST /sources/numbers/rows", `{"n": 100}`)
	s.awaitRows("FROM total", "103")
	s.stop()
	s.output("restore", ".accrue/before-restore.duckdb")
	s.expect("FROM total", "total\n13\n")
}

func TestEditsTakeEffectAndBadOnesDoNot(t *testing.T) {
	s := newFolder(t).serve()
	s.write("tables/total.sql", "SELECT 10 * sum(n) AS total FROM numbers")
	s.awaitRows("FROM total", "30")
	s.write("tables/total.sql", "SELECT sum(missing) AS total FROM numbers")
	s.eventually("tables/total.sql:1:12", func() string { return s.read("log") })
	if status := s.output("status"); !strings.Contains(status, "error: tables/total.sql:1:12") {
		t.Error(status)
	}
	s.gives(200, "accrue_definition_errors 1", "GET /metrics", "")
	s.write("accrue.yaml", "sorces: {}")
	s.gives(200, `"path":"accrue.yaml"`, "GET /check", "")
	s.gives(200, "", "POST /sources/numbers/rows", "n\n4\n", "Content-Type", "text/csv")
	s.awaitRows("FROM total", "70")
	s.gives(200, "", "POST /sources/numbers/rows", `{"n": 5, "missing": 1}`) // which makes the edit a good one
	s.awaitRows("FROM total", "1")

	s.write("accrue.yaml", "sources:\n  dropped: {files: in*.csv, schedule: on change}")
	s.write("tables/copy.sql", "FROM dropped")
	s.write("in1.csv", "a\nhello\n")
	s.awaitRows("FROM copy", "hello")
	s.gives(200, `accrue_table_rows{table="copy"} 1`, "GET /metrics", "")
}

func TestAnUnattendedFailureAlerts(t *testing.T) {
	f, posted := newFolder(t), make(chan string, 10)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posted <- string(body)
	}))
	defer hook.Close()
	f.write("tables/total.sql", "/*---\nchecks: [total < 5]\nnotify: '"+hook.URL+"/${SECRET:-}'\n---*/ SELECT sum(n) AS total FROM numbers")
	s := f.serve()
	s.gives(200, "", "POST /sources/numbers/rows", `{"n": 100}`)
	if alert := <-posted; !strings.Contains(alert, "total failed") || !strings.Contains(alert, "Last success: 2") {
		t.Error(alert)
	}
	s.gives(200, `"status":"failed"`, "GET /status", "")
	s.awaitRows("FROM total", "3")
}

func TestAccess(t *testing.T) {
	f := newFolder(t)
	f.write("accrue.yaml", "connections:\n  a: {type: postgres, url: \"${SECRET}\"}\n  b: {type: postgres, url: \"postgres://u:"+secret+"@127.0.0.1:1/d\"}\n")
	s, query := f.serve(), object{"sql": "FROM total"}
	as := func(token string) []string { return []string{"Authorization", "Bearer " + token} }
	s.gives(401, "", "POST /query", query, as("")...)
	s.gives(401, "", "GET /metrics", "", as("token")...)
	s.gives(404, `"detail":"there is no call GET /api/v1/query`, "GET /query", "")
	s.gives(403, "", "POST /query", query, as(pushToken)...)
	s.gives(200, "[3]", "POST /query", query, as(readToken)...)
	s.gives(400, `"code":"statement"`, "POST /query", object{"sql": "TRUNCATE total"}, as(readToken)...)
	for _, call := range []string{"POST /statements", "POST /runs", "PUT /file", "GET /files", "GET /tables/total/plan", "POST /sources/numbers/rows"} {
		s.gives(403, "", call, "{}", as(readToken)...)
	}
	s.gives(403, "", "POST /sources/numbers/rows?mode=replace", `{"n": 1}`, as(pushToken)...)
	s.gives(404, "", "POST /sources/other/rows", `{"n": 1}`, as(pushToken)...)
	s.gives(403, "another site", "POST /query", query, "Origin", "https://example.com")
	s.gives(403, "another site", "GET /status", "", "Sec-Fetch-Site", "cross-site")
	s.gives(413, "4 MiB", "POST /query", strings.Repeat(" ", 4<<20+1))

	for _, sql := range []string{"FROM 'numbers.csv'", "FROM read_text('accrue.yaml')", "SELECT getenv('SECRET')", "COPY total TO 'out.csv'"} {
		s.gives(400, "", "POST /query", object{"sql": sql})
	}
	for _, path := range []string{"numbers.csv", ".accrue/lock", "tables/../numbers.csv", "tables/.hidden.sql"} {
		s.gives(400, "not the path of a definition", "GET /file?path="+path, "")
		s.gives(400, "not the path of a definition", "PUT /file", object{"path": path, "text": ""})
	}
	s.gives(400, "VARIABLE", "POST /drafts/preview", object{"path": "tables/x.yaml", "text": `aggregate: {from: numbers, mapping: '$x:="${SECRET}"'}`})
	config := s.file("accrue.yaml")
	save := func(status int, want, text string) {
		s.Helper()
		s.gives(status, want, "PUT /file", object{"path": "accrue.yaml", "revision": config.Revision, "text": text})
	}
	save(400, "VARIABLE", config.Text+`vars: {x: "${SECRET}"}`)
	save(400, "stored password", strings.Replace(config.Text, `url: "postgres`, `url: &u "postgres`, 1)+"vars: {x: *u}")
	save(400, "typed again", strings.Replace(config.Text, ":1/d", ":2/d", 1))
	save(400, "not in a folder", config.Text+"sources: {s: {files: '../*.csv'}}")
	save(200, "", config.Text+"sources: {s: {files: data/*.csv}}")
	s.gives(200, "postgres", "GET /status", "")
	s.stop()
	if log := s.read("log"); strings.Contains(log, secret) || strings.Contains(log, fullToken) || !strings.Contains(s.read("accrue.yaml"), secret) {
		t.Errorf("a secret is in the log, or has left accrue.yaml:\n%s", log)
	}
}

func TestABadJobDoesNotShowItsWebhook(t *testing.T) {
	f := newFolder(t)
	f.write("accrue.yaml", "jobs:\n  j: {steps: [totl], notify: ['https://hooks.invalid/"+secret+"']}")
	s := f.serve()
	s.gives(200, "totl", "GET /status", "") // gives fails on a reply that holds the secret
	s.gives(200, "accrue_definition_errors 1", "GET /metrics", "")
}

func TestEditingOverHTTP(t *testing.T) {
	s := newFolder(t).serve()
	const path, text = "tables/log.sql", "/*---\n# kept\nmode: append\n---*/\nFROM numbers"
	s.gives(200, `# kept\nmode: append\n---*/\nFROM numbers"`, "POST /drafts/amend",
		object{"path": path, "text": "/*---\n# kept\nmode: upsert\nkey: [n]\n---*/\n", "settings": object{"mode": "append", "key": nil}, "body": "FROM numbers"})
	s.gives(200, `"line":2,"column":8`, "POST /drafts/check", object{"path": path, "text": "\nSELECT x FROM numbers"})
	s.gives(200, "[1]\n]", "POST /drafts/preview", object{"path": path, "text": text + " ORDER BY n", "limit": 1})
	s.gives(200, "delta", "POST /drafts/plan", object{"path": path, "text": "SELECT count(*) AS n FROM numbers"})
	s.gives(200, "", "PUT /file", object{"path": path, "text": text})
	s.gives(409, `"code":"changed"`, "PUT /file", object{"path": path, "text": "SELECT 1 AS n"})
	s.gives(200, `"rows":2`, "POST /runs", object{"names": []string{"log"}})
	revision := s.file(path).Revision
	s.gives(409, "would_lose_rows", "PUT /file", object{"path": path, "text": "FROM numbers", "revision": revision})
	s.gives(409, "would_lose_rows", "POST /statements", object{"sql": "TRUNCATE log"})
	s.gives(204, "", "DELETE /file?path="+path+"&revision="+revision, "")
	s.gives(200, `"leftovers":[{"name":"log"`, "GET /status", "")
	s.gives(200, `"types":["DATE"]`, "POST /sources/new/preview", "day\n2026-01-01\n", "Content-Type", "text/csv")
	s.gives(400, "no source", "POST /query", object{"sql": "FROM new"})
	s.gives(200, `IN ('1')`, "POST /query/sql", object{"sql": "FROM numbers WHERE filters(context)", "filters": []string{"n=1"}})
}

func TestRowsInEachFormat(t *testing.T) {
	s := newFolder(t).serve()
	const query = "SELECT n, 'a,\"b\"' AS text, 12345678901234567890.12 AS exact FROM numbers"
	for format, mediaType := range map[string]string{"parquet": "application/vnd.apache.parquet", "csv": "text/csv"} {
		rows := s.gives(200, "", "POST /query", object{"sql": query}, "Accept", mediaType)
		s.gives(200, "", "POST /sources/as_"+format+"/rows", rows, "Content-Type", mediaType)
		s.awaitRows("SELECT count(*) FROM (FROM as_"+format+" INTERSECT "+query+")", "2")
	}
}

func TestAQueryIsHeldToItsShareOfMemory(t *testing.T) {
	f := newFolder(t)
	f.write("accrue.yaml", "memory_limit: 256MiB")
	s := f.serve()
	queries := []string{"SELECT len(list(range)) AS n FROM range(1000000000000)"}
	if runtime.GOOS == "linux" {
		queries = append(queries, "SELECT len(range(30000000)) AS n")
	}
	s.write("tables/log.sql", "/*---\nmode: append\n---*/ SELECT 1::BIGINT AS n")
	s.gives(200, "", "POST /runs", object{"names": []string{"log"}})
	for _, query := range queries {
		const refusal = "the limit is 64 MiB"
		s.gives(400, refusal, "POST /drafts/preview", object{"path": "tables/t.sql", "text": query})
		s.gives(400, refusal, "POST /query", object{"sql": query})
		s.gives(400, refusal, "POST /statements", object{"sql": "INSERT INTO log " + query})
	}
	s.awaitRows("SELECT sum(n) FROM numbers", "3")
}

func TestMappingsOverHTTP(t *testing.T) {
	s := newFolder(t).serve()
	const mapping = "name,label,function,note\nevents,Events,count(*),'=all\n"
	s.write("tables/v.yaml", "# kept\nvisitor: {from: numbers, id: [n], time: \"DATE '2026-01-01'\"}")
	s.gives(200, `"note":"=all"`, "POST /drafts/mapping", mapping)
	s.gives(200, "tables/v.yaml", "POST /mappings/v", mapping)
	s.gives(400, "VARIABLE", "POST /mappings/v", "name,function\nx,max('${SECRET}')\n")
	s.gives(400, "", "POST /mappings/v", "label\nx\n")
	s.gives(200, mapping, "GET /mappings/v", "")
	s.gives(200, "", "POST /runs", object{"names": []string{"tb_v"}})
	s.gives(200, `{"name":"vw_v","kind":"view"`, "GET /schema", "")
	if text := s.read("tables/v.yaml"); !strings.Contains(text, "# kept") {
		t.Error(text)
	}
}

func TestCancel(t *testing.T) {
	s, done := newFolder(t).serve(), make(chan string)
	s.write("tables/endless.sql", "/*---\nschedule: manual\n---*/ SELECT sum(hash(range)) AS n FROM range(1000000000000000)")
	go func() { _, reply := s.try("POST /runs", object{"names": []string{"endless"}}); done <- reply }()
	s.eventually(`"working":["endless"]`, func() string { return s.gives(200, "", "GET /status", "") })
	s.gives(204, "", "DELETE /runs/1", "")
	if reply := <-done; !strings.Contains(reply, `"interrupted":true`) {
		t.Error(reply)
	}
}
