//go:build unix

package main

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// withBatch adds batch.csv, whose rows sum to 100,000 and take a few megabytes however they are stored.
func (f folder) withBatch() folder {
	var rows strings.Builder
	for range 100_000 {
		rows.WriteString("1," + rand.Text() + "\n")
	}
	f.write("batch.csv", "n,note\n"+rows.String())
	return f
}

// recovers checks that a failed load of the batch left no trace, and that the next one works.
func (f folder) recovers() {
	f.Helper()
	f.expect("SELECT count(*) AS n FROM numbers", "n\n2\n")
	f.output("load", "numbers", "batch.csv", "--run")
	f.expect("FROM total", "total\n100003\n")
}

func (f folder) says(output, want string) {
	f.Helper()
	if !strings.Contains(output, want) {
		f.Errorf("got\n%s\nwant %q", output, want)
	}
}

func TestNoRoomToWrite(t *testing.T) {
	f := newFolder(t).withBatch()
	// A limit on the size of files stands in for a full disk, once its signal is ignored.
	const limited = "trap '' XFSZ; ulimit -f 200; "
	f.says(f.shell(limited+"! accrue load numbers batch.csv --run 2>&1"), "free some disk space")
	f.says(f.shell(limited+"! accrue query 'FROM range(1000000)' 2>&1"), "free some disk space")
	f.recovers()

	f.says(f.shell(limited+"! accrue backup copy 2>&1"), "free some disk space")
	if left, _ := filepath.Glob(filepath.Join(f.dir, ".accrue", "spool-*")); left != nil {
		t.Errorf("the failed backup left %v", left)
	}
}

func TestTooLittleMemory(t *testing.T) {
	f := newFolder(t).withBatch()
	f.write("accrue.yaml", "memory_limit: 2MB")
	f.expectFailure("raise `memory_limit`", "load", "numbers", "batch.csv", "--run")
	f.write("accrue.yaml", "")
	f.recovers()
}

func TestReadOnlyFolder(t *testing.T) {
	f := newFolder(t).withBatch()
	as := ""
	if os.Getuid() == 0 { // root writes anywhere, unless it gives up that right
		if as = "setpriv --bounding-set=-dac_override "; f.shell(as+"true 2>&1 || echo no") != "" {
			t.Skip("root needs setpriv to be bound by permissions")
		}
	}
	f.says(f.shell("trap 'chmod -R u+w .' EXIT; chmod -R a-w .; ! "+as+"accrue load numbers batch.csv 2>&1"), "in a folder that can be written")
	f.recovers()
}

func TestDamagedStoreIsRestored(t *testing.T) {
	const headers, block = 3 << 12, 256 << 10
	for name, spoil := range map[string]func([]byte) []byte{
		"emptied":     func([]byte) []byte { return nil },
		"cut off":     func(b []byte) []byte { return b[:headers+100] },
		"overwritten": func(b []byte) []byte { clear(b[:headers]); return b },
		"one bit in the rows": func(b []byte) []byte {
			b[headers+(len(b)-headers)/block/2*block+100] ^= 1
			return b
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t).withBatch()
			f.output("load", "numbers", "batch.csv", "--run")
			f.output("backup", "copy")
			damaged := spoil([]byte(f.read("copy")))
			f.shell("rm -f .accrue/store.duckdb*")
			f.must(os.WriteFile(f.storePath(), damaged, 0o600))

			f.expectFailure("the store is damaged.*accrue restore", "query", "SELECT max(hash(n, note)) FROM numbers")
			f.expectFailure("not a sound backup", "restore", "numbers.csv")
			f.says(f.output("restore", "copy"), "the damaged store is now in")
			f.expect("FROM total", "total\n100003\n")
			if kept, _ := filepath.Glob(filepath.Join(f.dir, ".accrue", "damaged-*", "store.duckdb")); len(kept) != 1 {
				t.Errorf("the damaged store was kept as %v", kept)
			}
		})
	}
}

func TestDeepExpressionIsRefused(t *testing.T) {
	newFolder(t).expectFailure("deeper than the limit of 1000", "query", "SELECT 1"+strings.Repeat("+1", 2000))
}
