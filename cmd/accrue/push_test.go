//go:build unix

package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

var kills = flag.Int("kills", 6, "how often TestKills kills the server")

func TestBadPushesFailAlone(t *testing.T) {
	f := newFolder(t)
	f.write("accrue.yaml", "sources:\n  events: {key: [id], columns: {n: BIGINT}}")
	s := f.serve()
	var group sync.WaitGroup
	for i := range 40 {
		group.Go(func() {
			if bad, ok := map[int]string{7: `{"id": 7, "n": "x"}`, 17: `{"n": 1}`, 27: `{"id": 27,`, 37: `"n": 1}`}[i]; ok {
				s.gives(400, "", "POST /sources/events/rows", bad)
			} else {
				s.gives(200, "", "POST /sources/events/rows", fmt.Sprintf("[{\n\"id\": %d, \"n\": 1}]", i))
			}
		})
	}
	group.Wait()
	s.awaitRows("SELECT count(id), sum(n) FROM events", "36,36")
}

func TestPushesToAnUndeclaredSourceShareCommits(t *testing.T) {
	s, receipts := newFolder(t).serve(), make([]string, 20)
	var group sync.WaitGroup
	for i := range receipts {
		group.Go(func() { receipts[i] = s.gives(200, "", "POST /sources/numbers/rows", `{"n": 1}`) })
	}
	group.Wait()
	s.awaitRows("FROM total", "23")
	if commits := slices.Compact(slices.Sorted(slices.Values(receipts))); len(commits) == len(receipts) {
		t.Error("each request had a commit of its own")
	}
}

func TestARepeatedKeyGetsTheFirstReply(t *testing.T) {
	s := newFolder(t).serve()
	first := s.gives(200, "", "POST /sources/numbers/rows", `{"n": 10}`, "Idempotency-Key", "a")
	s.kill()
	s = s.serve()
	s.gives(200, first, "POST /sources/numbers/rows", `{"n": 20}`, "Idempotency-Key", "a")
	s.awaitRows("SELECT sum(n) FROM numbers", "13")
}

// Each request adds rows to many groups that sum to zero, to a source with no key. A client sends again
// whatever was not acknowledged. So a row that is lost or doubled shows, as does half a refresh.
func TestKills(t *testing.T) {
	f, random := newFolder(t), rand.New(rand.NewPCG(uint64(*kills), 1))
	f.write("tables/sums.sql", "SELECT g, sum(n) AS n, count(*) AS events, median(request) AS middle FROM events GROUP BY g")
	f.write("tables/requests.sql", "SELECT request, count(*) AS events FROM events GROUP BY request")
	f.write("tables/top.sql", "SELECT sum(n) AS n, sum(events) AS events FROM sums")
	const clients, rows = 4, 20
	var acknowledged [clients]int
	push := func(s *served, client int) bool {
		request := acknowledged[client]*clients + client
		var body strings.Builder
		for g := range rows {
			fmt.Fprintf(&body, `{"request": %d, "g": %d, "n": %d}`+"\n", request, g, (1-g%2*2)*request)
		}
		status, reply := s.try("POST /sources/events/rows", body.String(), "Idempotency-Key", fmt.Sprint(request))
		if status == 200 {
			acknowledged[client]++
		} else if status != 0 {
			t.Error(reply)
		}
		return status == 200
	}
	total := func() (n int) {
		for _, requests := range acknowledged {
			n += requests
		}
		return n
	}
	settle := func(s *served) {
		for client := range clients {
			push(s, client)
		}
		s.awaitRows("SELECT count(*), min(events), max(events), (SELECT events FROM top) FROM requests", fmt.Sprintf("%d,%d,%[2]d,%d", total(), rows, total()*rows))
	}
	for range *kills {
		s := f.serve("TMPDIR=" + filepath.Join(f.dir, "absent")) // where nothing would clear its files
		settle(s)
		var group sync.WaitGroup
		for client := range clients {
			group.Go(func() {
				for push(s, client) {
				}
			})
		}
		group.Go(func() {
			for seen := "0,20,1"; seen != ""; seen = s.csv("SELECT sum(n), count(*), count(DISTINCT events) FROM sums") {
				if seen != "0,20,1" {
					t.Errorf("a reader saw %s", seen)
				}
			}
		})
		time.Sleep(time.Duration(random.IntN(500)) * time.Millisecond)
		s.kill()
		group.Wait()
		f.output("verify")
		if left, _ := filepath.Glob(filepath.Join(f.dir, ".accrue", "spill", "*")); left != nil {
			t.Errorf("a start after a kill left %v", left)
		}
	}
	settle(f.serve())
}
