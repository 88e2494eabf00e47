//go:build unix

package main

import (
	"encoding/binary"
	"strings"
	"testing"
)

const storeLog, storeReceipts = ".accrue/store.duckdb.wal", ".accrue/store.duckdb.receipts"

// crashed gives a project whose server was killed after it had loaded 10 and then 987654321 into numbers.
// It also gives the length of the log, and the receipts, before that last load.
func crashed(t *testing.T) (f folder, logged int, receipts string) {
	f = newFolder(t)
	f.output("backup", "copy")
	f.write("accrue.yaml", "defaults: {schedule: manual}")
	s := f.serve()
	s.gives(200, "", "POST /sources/numbers/rows", `{"n": 10}`)
	logged, receipts = len(f.read(storeLog)), f.read(storeReceipts)
	s.gives(200, "", "POST /sources/numbers/rows", `{"n": 987654321}`)
	s.kill()
	return f, logged, receipts
}

const lostLoad = `lost what was acknowledged: the changes to numbers after 2.*, up to 2.*\n.*remove .accrue/store.duckdb.receipts`

func TestDamagedLogSparesTheStore(t *testing.T) {
	f, _, _ := crashed(t)
	value := string(binary.LittleEndian.AppendUint32(nil, 987654321))
	f.write(storeLog, strings.ReplaceAll(f.read(storeLog), value, "oops"))

	f.expectFailure("move .accrue/store.duckdb.wal away", "status")
	f.shell("mv " + storeLog + " .")
	f.expectFailure(lostLoad, "status")
	f.shell("rm " + storeReceipts)
	f.expect("SELECT sum(n) AS n FROM numbers", "n\n3\n")
}

func TestDamageThatLooksLikeATornTail(t *testing.T) {
	for name, way := range map[string]struct{ command, sum string }{
		"accepted": {"rm " + storeReceipts, "13"},
		"restored": {"accrue restore copy", "3"},
	} {
		t.Run(name, func(t *testing.T) {
			f, logged, _ := crashed(t)
			log := []byte(f.read(storeLog))
			log[logged+2] ^= 0x10 // in the length of an entry
			f.write(storeLog, string(log))

			f.expectFailure(lostLoad, "status")
			f.expectFailure(lostLoad, "load", "numbers", "numbers.csv")
			f.shell(way.command)
			f.expect("SELECT sum(n) AS n FROM numbers", "n\n"+way.sum+"\n")
		})
	}
}

func TestTornTailOpensSilently(t *testing.T) {
	f, logged, receipts := crashed(t)
	f.write(storeLog, f.read(storeLog)[:logged+40])
	f.write(storeReceipts, receipts+"\n9999999999999999 \"numb")
	f.expect("SELECT sum(n) AS n FROM numbers", "n\n13\n")
}

func TestReceiptsFollowDropsRestoresAndCopies(t *testing.T) {
	f, _, _ := crashed(t)
	f.says(f.shell("mkdir twin && cp -R .accrue accrue.yaml twin && accrue -C twin query 'SELECT sum(n) FROM numbers'"), "987654334")

	s := f.serve()
	f.output("restore", "copy")
	f.output("load", "passing", "numbers.csv")
	f.output("drop", "passing")
	s.kill()
	f.expect("SELECT sum(n) AS n FROM numbers", "n\n3\n")
}

func TestLostHistoryIsNamed(t *testing.T) {
	f := newFolder(t)
	f.write("tables/seen.sql", "/*---\nmode: append\n---*/\nFROM total")
	s := f.serve()
	f.output("run", "seen")
	s.kill()
	f.shell("rm " + storeLog)
	f.expectFailure("lost what was acknowledged: all of seen, which last changed at 2", "status")
}
