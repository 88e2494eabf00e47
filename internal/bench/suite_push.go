package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"
)

// stream is a way to push events. A rate of 0 is as fast as the server answers.
type stream struct {
	title                string
	clients, batch, rate int
}

func (b *bench) pushBatches(ctx context.Context) error {
	return b.push(ctx, stream{"batches of 1,000", 64, 1000, 50_000})
}

func (b *bench) pushSingles(ctx context.Context) error {
	return b.push(ctx, stream{"one event a request from 64 clients", 64, 1, 0})
}

// gauges are the server's metrics of its memory. Not every system gives the first.
var gauges = []struct{ title, series string }{
	{"resident memory", "process_resident_memory_bytes"},
	{"of it DuckDB's cache", `accrue_engine_memory_bytes{use="cache"}`},
	{"of it DuckDB's work", `accrue_engine_memory_bytes{use="working"}`},
	{"of it Go's heap", "go_memstats_heap_inuse_bytes"},
}

// pushing is one run of a stream.
type pushing struct {
	stream
	server  *served
	history int64
	start   time.Time
	sent    atomic.Int64 // events

	mu     sync.Mutex
	acks   []time.Time // of the requests that are not yet visible, in order
	waits  []time.Duration
	pushes []time.Duration
	reads  []time.Duration
	memory map[string][]float64 // each second's value of each metric
}

func (b *bench) push(ctx context.Context, s stream) error {
	f, err := b.fixture(ctx, newClickstream(usual, b.events).workload)
	if err != nil {
		return err
	}
	project, err := f.project(ctx)
	if err != nil {
		return err
	}
	server, err := project.serve(ctx)
	if err != nil {
		return err
	}
	p := &pushing{stream: s, server: server, history: int64(b.events), start: time.Now(), memory: map[string][]float64{}}
	took, err := p.run(ctx, b.hold)
	if err = errors.Join(err, server.stop()); err != nil {
		return err
	}
	if _, err := project.accrue(ctx, []string{"verify"}); err != nil {
		return err
	}
	title, rate, wait := fmt.Sprintf("%v events, %s: ", b.events, s.title), float64(p.sent.Load())/took.Seconds(), percentile(p.waits, 99)
	held := figure{measure: title + "events a second", accrue: humanize.Comma(int64(rate))}
	visible := figure{measure: title + "acknowledged to visible, 99th percentile", accrue: brief(wait)}
	if s.rate > 0 { // the last request is answered just after the run has ended
		held.target, held.missed = humanize.Comma(int64(s.rate)), rate < 0.99*float64(s.rate)
		visible.target, visible.missed = "at most 1 s", wait > time.Second
	}
	b.figures = append(b.figures, held, visible,
		figure{measure: title + "the same, median", accrue: brief(percentile(p.waits, 50))},
		figure{measure: title + "sent to acknowledged, 99th percentile", accrue: brief(percentile(p.pushes, 99))},
		figure{measure: title + "a reader's query, 99th percentile", accrue: brief(percentile(p.reads, 99))},
	)
	for _, g := range gauges {
		b.figures = append(b.figures, figure{measure: title + g.title + ", peak in each fifth of the run", accrue: peaks(p.memory[g.series], 5)})
	}
	return nil
}

// peaks gives the highest of some sizes in each part of a run.
func peaks(sizes []float64, parts int) string {
	var list []string
	for part := range slices.Chunk(sizes, max(1, (len(sizes)+parts-1)/parts)) {
		list = append(list, strconv.Itoa(int(slices.Max(part)/1e6)))
	}
	return strings.Join(list, ", ") + " MB"
}

func percentile(times []time.Duration, p int) time.Duration {
	slices.Sort(times)
	return times[(len(times)-1)*p/100]
}

func (p *pushing) run(ctx context.Context, hold time.Duration) (took time.Duration, err error) {
	others, ctx := errgroup.WithContext(ctx)
	var clients errgroup.Group
	var ended atomic.Bool
	repeat := func(every time.Duration, do func(context.Context) error) {
		others.Go(func() (err error) {
			for ; err == nil && (!ended.Load() || p.unseen()); time.Sleep(every) {
				err = do(ctx)
			}
			return err
		})
	}
	repeat(25*time.Millisecond, p.observe)
	repeat(time.Second, p.weigh)
	for _, query := range []string{"FROM totals", "SELECT day, sum(revenue) FROM daily_events GROUP BY day ORDER BY day DESC LIMIT 30"} {
		repeat(200*time.Millisecond, func(ctx context.Context) error { return p.read(ctx, query) })
	}
	for range p.clients {
		clients.Go(func() error { return p.send(ctx, hold) })
	}
	err = clients.Wait()
	took = time.Since(p.start)
	ended.Store(true)
	return took, errors.Join(err, others.Wait())
}

func (p *pushing) send(ctx context.Context, hold time.Duration) error {
	for time.Since(p.start) < hold {
		first := p.sent.Add(int64(p.batch)) - int64(p.batch)
		if p.rate > 0 {
			due := time.Duration(first) * time.Second / time.Duration(p.rate)
			if due >= hold {
				p.sent.Add(-int64(p.batch))
				return nil
			}
			time.Sleep(time.Until(p.start.Add(due)))
		}
		body, start := p.events(p.history+first), time.Now()
		if _, err := p.server.call(ctx, "/api/v1/sources/events/rows", body); err != nil {
			return err
		}
		p.locked(func() { p.acks, p.pushes = append(p.acks, time.Now()), append(p.pushes, time.Since(start)) })
	}
	return nil
}

// events goes on where the history ends, in the manner of gen_events.
func (p *pushing) events(first int64) (lines []byte) {
	random, start := rand.New(rand.NewPCG(uint64(first), 1)), time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for id := first; id < first+int64(p.batch); id++ {
		at, amount := start.Add(time.Duration(id)*(365*24*time.Hour/time.Duration(p.history))), "null"
		if random.IntN(100) == 0 {
			at = at.Add(-time.Duration(random.IntN(3*86400)) * time.Second)
		}
		if random.IntN(4) == 0 {
			amount = fmt.Sprintf("%d.%02d", random.IntN(500), random.IntN(100))
		}
		visit := float64(uint64(id/8)*0x9E3779B97F4A7C15>>11) / (1 << 53)
		lines = fmt.Appendf(lines, `{"event_id":%d,"ts":"%s","user_id":%d,"event":"e%d","page":"/p/%d","amount":%s}`+"\n",
			id, at.Format("2006-01-02 15:04:05.000000"), int64(visit*visit*float64(p.history/50)), random.IntN(12), random.IntN(5000), amount)
	}
	return lines
}

// observe ends the wait of the requests that every table has taken in. A table that is not stale has all
// that was acknowledged before the question, and any other all from before its last finished refresh began.
func (p *pushing) observe(ctx context.Context) error {
	asked := time.Now()
	reply, err := p.server.call(ctx, "/api/v1/status", nil)
	if err != nil {
		return err
	}
	var status struct {
		Tables []struct{ Name, Stale string }
		Last   map[string]struct {
			At    time.Time
			Error string
		}
	}
	if err := json.Unmarshal(reply, &status); err != nil {
		return err
	}
	for _, t := range status.Tables {
		if last := status.Last[t.Name]; last.Error != "" {
			return errors.New(last.Error)
		} else if t.Stale != "" && last.At.Before(asked) {
			asked = last.At
		}
	}
	p.locked(func() {
		for ; len(p.acks) > 0 && p.acks[0].Before(asked); p.acks = p.acks[1:] {
			p.waits = append(p.waits, time.Since(p.acks[0]))
		}
	})
	return nil
}

func (p *pushing) unseen() (some bool) {
	p.locked(func() { some = len(p.acks) > 0 })
	return some
}

func (p *pushing) read(ctx context.Context, query string) error {
	start := time.Now()
	_, err := p.server.call(ctx, "/api/v1/query", fmt.Appendf(nil, `{"sql": %q}`, query))
	p.locked(func() { p.reads = append(p.reads, time.Since(start)) })
	return err
}

func (p *pushing) weigh(ctx context.Context) error {
	reply, err := p.server.call(ctx, "/metrics", nil)
	for line := range strings.Lines(string(reply)) {
		series, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		if size, err := strconv.ParseFloat(value, 64); err == nil {
			p.locked(func() { p.memory[series] = append(p.memory[series], size) })
		}
	}
	return err
}

func (p *pushing) locked(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	do()
}
