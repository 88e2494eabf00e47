//go:build unix

package main

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/tools/txtar"
)

var rewriteStores = flag.Bool("rewrite-stores", false, "write testdata/stores anew; never after a release, whose users have such stores")

// TestStoresOfEarlierVersions opens stores that were written once and kept. Both hold the same rows.
// One was closed. The other's process was killed, and its log ends halfway through a further load.
func TestStoresOfEarlierVersions(t *testing.T) {
	for _, name := range []string{"closed", "unfinished"} {
		t.Run(name, func(t *testing.T) {
			archive, err := filepath.Abs(filepath.Join("testdata", "stores", name+".tar.gz"))
			if err != nil {
				t.Fatal(err)
			}
			if t.Parallel(); *rewriteStores {
				storedProject(t).writeStore(archive, name == "unfinished")
			}
			f := storedProject(t)
			f.shell("tar -xozf '" + archive + "'")
			f.expect("FROM orders ORDER BY id", "id,city,amount\n1,Faro,15.00\n3,Faro,30.00\n4,Braga,40.00\n")
			f.expect("FROM cities ORDER BY city", "city,region\nBraga,North\nFaro,South\nPorto,North\n")
			f.expect("FROM by_region ORDER BY region", "region,amount,typical\nNorth,20.00,20.00\nSouth,40.00,20.00\n")
			f.expect("FROM daily", "day,orders\n2026-03-01,2\n2026-03-02,3\n")

			// The tables take in what was pending, no file is read twice, and history stays.
			f.output("run", "--now", "2026-03-03")
			f.expect("SELECT count(*) AS n FROM cities", "n\n3\n")
			f.expect("FROM by_region ORDER BY region", "region,amount,typical\nNorth,40.00,40.00\nSouth,45.00,22.50\n")
			f.expect("FROM daily", "day,orders\n2026-03-01,2\n2026-03-02,3\n2026-03-03,3\n")
			f.expect("FROM largest ORDER BY city", "city,amount\nBraga,40.00\nFaro,30.00\nPorto,20.00\n")
			f.says(f.output("verify", "by_region"), "equals its query")
		})
	}
}

func storedProject(t *testing.T) folder {
	f := folder{t, t.TempDir()}
	project, err := txtar.ParseFile("testdata/stores/project.txtar")
	f.must(err)
	for _, file := range project.Files {
		f.write(file.Name, string(file.Data))
	}
	return f
}

func (f folder) writeStore(archive string, unfinished bool) {
	f.output("load", "orders", "first.csv")
	f.output("run", "--now", "2026-03-01")
	var s *served
	if unfinished {
		s = f.serve()
	}
	f.output("load", "orders", "second.csv")
	f.output("run", "--now", "2026-03-02")
	f.output("load", "orders", "pending.csv")
	f.output("load", "orders", "cancelled.csv", "--delete")
	if unfinished {
		whole, acknowledged := len(f.read(storeLog)), f.read(storeReceipts)
		f.output("load", "orders", "torn.csv")
		s.kill()
		f.must(os.Truncate(filepath.Join(f.dir, storeLog), int64(whole+len(f.read(storeLog)))/2))
		f.write(storeReceipts, acknowledged)
	}
	f.shell("tar --owner=0 --group=0 --numeric-owner -czf '" + archive + "' .accrue/store.duckdb*")
}
