package live

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/accrue-data/accrue/internal/app"
	"github.com/accrue-data/accrue/internal/engine/duckdb"
	"github.com/accrue-data/accrue/internal/history"
	"github.com/accrue-data/accrue/internal/schedule"
)

var (
	secondsBuckets = []float64{0.01, 0.05, 0.25, 1, 5, 30, 300}
	labelText      = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
)

// meter holds the metrics that are counted as things happen.
type meter struct {
	set *metrics.Set

	mu     sync.Mutex
	behind map[string]time.Time // since when each table has had a change to take in
}

func newMeter() *meter { return &meter{set: metrics.NewSet(), behind: map[string]time.Time{}} }

func series(metric, label, value string) string {
	return fmt.Sprintf(`accrue_%s{%s="%s"}`, metric, label, labelText.Replace(value))
}

func (m *meter) pushed(start time.Time, err error) {
	if err != nil {
		m.set.GetOrCreateCounter("accrue_push_failures_total").Inc()
		return
	}
	m.set.GetOrCreatePrometheusHistogramExt("accrue_push_duration_seconds", secondsBuckets).UpdateDuration(start)
}

func (m *meter) ran(run history.Run) {
	for _, s := range run.Sources {
		if s.Status == history.Failed {
			m.set.GetOrCreateCounter(series("source_failures_total", "source", s.Name)).Inc()
		}
	}
	for _, o := range run.Outputs {
		if o.Status == history.Failed {
			m.set.GetOrCreateCounter(series("output_failures_total", "table", o.Table)).Inc()
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, t := range run.Tables {
		if t.Failed() {
			m.set.GetOrCreateCounter(series("refresh_failures_total", "table", t.Name)).Inc()
		} else if !t.Idle() {
			m.set.GetOrCreatePrometheusHistogramExt(series("refresh_duration_seconds", "table", t.Name), secondsBuckets).Update(t.Seconds)
			m.behind[t.Name] = run.Started
		}
	}
}

func (m *meter) saw(tasks []schedule.Task) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, task := range tasks {
		if task.Kind != app.KindTable {
			continue
		}
		if task.Pending == "" {
			delete(m.behind, task.Name)
		} else if m.behind[task.Name].IsZero() {
			m.behind[task.Name] = time.Now()
		}
	}
}

func (m *meter) lag(table app.TableOverview) float64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	if since := m.behind[table.Name]; table.Active && table.Stale != "" && !since.IsZero() {
		return time.Since(since).Seconds()
	}
	return 0
}

// WriteMetrics writes Prometheus text.
func (p *Project) WriteMetrics(ctx context.Context, w io.Writer) error {
	state, err := p.State(ctx)
	if err != nil {
		return err
	}
	var memory duckdb.Memory
	if err := p.Use(func(a *app.App) (err error) { memory, err = a.EngineMemory(ctx); return err }); err != nil {
		return err
	}
	gauges := metrics.NewSet()
	gauge := func(name string, value float64) { gauges.GetOrCreateGauge(name, nil).Set(value) }
	gauge("accrue_runs_active", float64(len(state.Running)))
	gauge(series("engine_memory_bytes", "use", "working"), float64(memory.Working))
	gauge(series("engine_memory_bytes", "use", "cache"), float64(memory.Cached))
	bad := len(state.Errors)
	for _, s := range state.Sources {
		p.meter.set.GetOrCreateCounter(series("source_failures_total", "source", s.Name))
		if gauge(series("source_rows", "source", s.Name), float64(s.Rows)); s.Loaded {
			gauge(series("source_changed_timestamp_seconds", "source", s.Name), float64(s.Changed.UnixMilli())/1000)
		}
	}
	for _, t := range state.Tables {
		// A counter must be seen at 0, or its first rise goes unnoticed.
		p.meter.set.GetOrCreateCounter(series("refresh_failures_total", "table", t.Name))
		gauge(series("table_lag_seconds", "table", t.Name), p.meter.lag(t))
		if gauge(series("table_rows", "table", t.Name), float64(t.Rows)); t.Built {
			gauge(series("table_refreshed_timestamp_seconds", "table", t.Name), float64(t.Refreshed.UnixMilli())/1000)
		}
		if t.Error != "" {
			bad++
		}
	}
	for _, job := range state.Jobs {
		if job.Error != "" {
			bad++
		}
	}
	gauge("accrue_definition_errors", float64(bad))
	metrics.ExposeMetadata(true)
	gauges.WritePrometheus(w)
	p.meter.set.WritePrometheus(w)
	metrics.WriteProcMetrics(w)
	metrics.WriteGoMetrics(w)
	return nil
}
