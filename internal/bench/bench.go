// Package bench measures the accrue binary against plain DuckDB.
//
// Every figure is a ratio of medians from one run. What is timed is a whole process, for Accrue
// and for a baseline alike, and they take turns so that a noisy machine slows both. Every table
// is then compared with a recomputation from sources that Accrue never touched.
package bench

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// maxRounds is how many distinct changes every workload can supply.
const maxRounds = 20

// bench is one run of the benchmark.
type bench struct {
	accrue, work         string
	postgresURL          string
	events, small, large size
	rows                 size
	scale                float64
	rounds, refreshes    int
	hold                 time.Duration
	reuse, verbose       bool

	log     io.Writer
	figures []figure
}

// Main runs the benchmark command and returns its exit status.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	var err error
	if len(args) == 2 && args[0] == baselineCommand {
		err = runBaseline(ctx, args[1], os.Stdin)
	} else {
		err = measure(ctx, args)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "accrue-bench:", err)
		return 1
	}
	return 0
}

func measure(ctx context.Context, args []string) error {
	b := &bench{events: 20e6, small: 1e6, large: 100e6, rows: 10e6, log: os.Stderr}
	flags := flag.NewFlagSet("accrue-bench", flag.ExitOnError)
	names := flags.String("suites", "headline", "what to measure, split by commas: all, shapes (text to chain), or any of\n"+suiteNames())
	markdown := flags.Bool("markdown", false, "print the figures as a Markdown table")
	flags.StringVar(&b.accrue, "accrue", "accrue", "the `binary` to measure")
	flags.StringVar(&b.work, "work", ".bench", "the `folder` in which data and stores are kept for later runs")
	flags.StringVar(&b.postgresURL, "postgres", "", "the `URL` of a server for the postgres suite, which uses a quarter of -events")
	flags.Var(&b.events, "events", "the `number` of events in most suites, such as 500k or 20M")
	flags.Var(&b.small, "small", "the `number` of events that the scale suite compares with")
	flags.Var(&b.large, "large", "the `number` of events in the large and memory suites")
	flags.Var(&b.rows, "rows", "the `number` of rows in the aggregate suite")
	flags.Float64Var(&b.scale, "tpch-scale", 5, "the scale factor of TPC-H")
	flags.IntVar(&b.rounds, "rounds", 5, "how often each thing is timed")
	flags.IntVar(&b.refreshes, "refreshes", 1000, "how many refreshes age the store in the size suite; batches takes a tenth")
	flags.DurationVar(&b.hold, "hold", 5*time.Minute, "how long the push suites push")
	flags.BoolVar(&b.reuse, "reuse", false, "start from a kept store even if another binary built it")
	flags.BoolVar(&b.verbose, "v", false, "show what accrue prints")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q: name suites with -suites", flags.Arg(0))
	}
	chosen, err := chooseSuites(strings.Split(*names, ","))
	if err != nil {
		return err
	}
	if err := b.prepare(); err != nil {
		return err
	}
	// A suite that fails gives no figures, but does not cost the others theirs.
	var failures []error
	for _, s := range chosen {
		b.logf("== %s", s.name)
		before := len(b.figures)
		if err := s.run(b, ctx); err != nil {
			b.figures = b.figures[:before]
			failures = append(failures, fmt.Errorf("%s: %w", s.name, err))
		}
		if err := os.RemoveAll(b.scratch()); err != nil || ctx.Err() != nil {
			failures = append(failures, err)
			break
		}
	}
	fmt.Print(report(b.figures, *markdown))
	return errors.Join(failures...)
}

func (b *bench) prepare() error {
	if b.rounds < 1 || b.rounds > maxRounds {
		return fmt.Errorf("-rounds must be from 1 to %d", maxRounds)
	}
	if b.refreshes < 10 || b.refreshes > 4000 {
		return errors.New("-refreshes must be from 10 to 4000")
	}
	binary, err := exec.LookPath(b.accrue)
	if err != nil {
		return fmt.Errorf("%w\nrun `go install ./cmd/accrue`, or name the binary with -accrue", err)
	}
	if b.accrue, err = filepath.Abs(binary); err != nil {
		return err
	}
	if b.work, err = filepath.Abs(b.work); err != nil {
		return err
	}
	return os.RemoveAll(b.scratch())
}

// scratch is the folder of the copies that one suite works on.
func (b *bench) scratch() string { return filepath.Join(b.work, "accrue-bench-scratch") }

func (b *bench) logf(format string, args ...any) {
	_, _ = fmt.Fprintf(b.log, format+"\n", args...)
}

type suite struct {
	name  string
	run   func(*bench, context.Context) error
	shape bool
	apart bool // it needs a server, so "all" leaves it out
}

var suites = []suite{
	{name: "headline", run: (*bench).headline},
	{name: "large", run: (*bench).largeAppend},
	{name: "scale", run: (*bench).scaling},
	{name: "build", run: (*bench).firstBuild},
	{name: "read", run: (*bench).reading},
	{name: "idle", run: (*bench).idle},
	{name: "auto", run: (*bench).auto},
	{name: "tpch", run: (*bench).tpch},
	{name: "size", run: (*bench).storedSize},
	{name: "memory", run: (*bench).memory},
	{name: "languages", run: (*bench).languages},
	{name: "aggregate", run: (*bench).aggregate},
	{name: "postgres", run: (*bench).postgres},
	{name: "push", run: (*bench).pushBatches},
	{name: "push-singles", run: (*bench).pushSingles},
	textKeys.suite(),
	uuidKeys.suite(),
	unordered.suite(),
	wideRows.suite(),
	{name: "batches", run: (*bench).smallBatches, shape: true},
	{name: "chain", run: (*bench).chain, shape: true},
	lake{name: "trino", partitioning: "'month(ts)'"}.suite(),
	lake{name: "trino-unpartitioned"}.suite(),
	lake{name: "trino-copy", copied: true}.suite(),
}

func chooseSuites(names []string) ([]suite, error) {
	var chosen []suite
	for _, name := range names {
		matches := slices.DeleteFunc(slices.Clone(suites), func(s suite) bool {
			return name != s.name && (name != "all" || s.apart) && (name != "shapes" || !s.shape)
		})
		if len(matches) == 0 {
			return nil, fmt.Errorf("there is no suite %q: choose from %s", name, suiteNames())
		}
		chosen = append(chosen, matches...)
	}
	return chosen, nil
}

func suiteNames() string {
	names := make([]string, len(suites))
	for i, s := range suites {
		names[i] = s.name
	}
	return strings.Join(names, ", ")
}
