//go:build unix

package main

import (
	"crypto/rand"
	"os"
	"strings"
	"testing"
)

// onTrino gives an empty project whose rows are in a schema of its own on the cluster.
func onTrino(t *testing.T) folder {
	if os.Getenv("ACCRUE_TRINO_URL") == "" && os.Getenv("CI") == "true" {
		t.Fatal("ACCRUE_TRINO_URL is not set")
	} else if os.Getenv("ACCRUE_TRINO_URL") == "" {
		t.Skip("no cluster: start one with .ci/trino, and set ACCRUE_TRINO_URL")
	}
	f := emptyFolder(t)
	f.write("accrue.yaml", `engine: {type: trino, url: "${ACCRUE_TRINO_URL}", catalog: ice, schema: test_`+strings.ToLower(rand.Text())+"}\n"+
		"sources: {orders: {key: [id]}}\n")
	f.write("orders.csv", "id,day,amount\n1,2026-01-05,3\n2,2026-01-06,4\n")
	return f
}

const dailySales = "SELECT day, sum(amount) AS total FROM orders GROUP BY day"

func TestTrinoServesAndPublishes(t *testing.T) {
	f := onTrino(t)
	f.write("tables/sales.sql", "/*---\noutputs: [{location: out, format: csv, by: day}]\n---*/\n"+dailySales)
	f.output("load", "orders", "orders.csv", "--run")
	s := f.serve()
	s.gives(200, "", "POST /sources/orders/rows", `{"id": 1, "day": "2026-01-06", "amount": 5}`)
	s.eventually("total\n9\n", func() string { return s.read("out/day=2026-01-06/sales.csv") })
	s.awaitRows("FROM sales", "2026-01-06,9")
	s.gives(200, `"total"`, "GET /schema", "")
	s.gives(200, "[9]", "POST /drafts/preview", object{"path": "tables/new.sql", "text": "SELECT sum(amount) AS total FROM orders"})
	for command, want := range map[string]string{"verify": "equals its query", "explain sales": "merged", "status": "fresh", "history": "sales"} {
		if got := s.output(strings.Fields(command)...); !strings.Contains(got, want) {
			t.Errorf("%s: %s", command, got)
		}
	}
	s.stop()
	if _, err := os.Stat(s.dir + "/out/day=2026-01-05/sales.csv"); err == nil {
		t.Error("an emptied partition is still there")
	}
}

func TestTrinoEditsAnAppendTable(t *testing.T) {
	f := onTrino(t)
	f.write("tables/log.sql", "/*---\nmode: append\nchecks: [total < 100]\n---*/\n"+dailySales)
	f.output("load", "orders", "orders.csv")
	f.output("run", "log")
	f.output("query", "INSERT INTO log (day, total) SELECT day + 7, amount FROM orders WHERE id = 1")
	f.write("tables/log.sql", "/*---\nmode: append\nchecks: [total < 100]\n---*/\nSELECT *, 1 AS more FROM ("+dailySales+")")
	f.output("run", "log")
	f.expect("SELECT sum(total) AS total, count(more) AS more FROM log", "total,more\n17,2\n")
	f.write("orders.csv", "id,day,amount\n3,2026-01-05,300\n")
	f.output("load", "orders", "orders.csv")
	if output, err := f.command("run", "log").CombinedOutput(); err == nil || !strings.Contains(string(output), "total < 100") {
		t.Errorf("a row that fails a check gave %v: %s", err, output)
	}
	f.output("query", "TRUNCATE log")
	f.expect("SELECT count(*) AS n FROM log", "n\n0\n")
}

// The history of an append table moves to the cluster and back, and goes on from where it was.
func TestTrinoRestoresAcrossEngines(t *testing.T) {
	f := onTrino(t)
	cluster, embedded := f.read("accrue.yaml"), "sources: {orders: {key: [id]}}\n"
	f.write("accrue.yaml", embedded)
	f.write("tables/sales.sql", "SELECT day, count(DISTINCT amount) AS amounts FROM orders GROUP BY day")
	f.write("tables/log.sql", "/*---\nmode: append\n---*/\nSELECT id, amount FROM {% if $scope == 'increment' %}{{ ref($origin) }}{% else %}orders{% endif %}")
	f.output("load", "orders", "orders.csv", "--run")
	change := func(row string, flags ...string) {
		f.write("orders.csv", "id,day,amount\n"+row+"\n")
		f.output(append([]string{"load", "orders", "orders.csv"}, flags...)...)
	}
	change("1,2026-01-06,5")
	f.output("backup", "first.accrue")

	f.write("accrue.yaml", cluster)
	f.output("restore", "first.accrue")
	change("3,2026-01-07,6", "--run")
	f.output("backup", "second.accrue")
	for _, settings := range []string{embedded, cluster} {
		f.write("accrue.yaml", settings)
		f.output("restore", "second.accrue")
		change("2,2026-01-07,7", "--run")
		f.expect("SELECT count(*) AS n, sum(amount) AS total FROM log", "n,total\n5,25\n")
		f.expect("FROM sales ORDER BY day", "day,amounts\n2026-01-06,1\n2026-01-07,2\n")
	}
}
