package cli

import (
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/accrue-data/accrue/internal/app"
	"github.com/accrue-data/accrue/internal/grid"
)

func statusCommand() *cobra.Command {
	return addJSONFlag(&cobra.Command{
		Use:   "status",
		Short: "Show the size and freshness of sources and tables",
		Long: `Lists each source and table, and says which tables are behind the stored rows or their definitions.
It also lists the rows that removed definitions and sources left behind.`,
		Example:           "  accrue status\n  accrue status --json",
		Args:              noArguments,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			status, err := call(command, func(ctx context.Context, s service, _ app.Progress) (app.Status, error) {
				return s.Status(ctx)
			})
			if err != nil {
				return err
			}
			return show(command, status, writeStatus)
		},
	})
}

func writeStatus(w io.Writer, status app.Status) error {
	var sources, tables, outputs, jobs, leftovers [][]string
	for _, s := range status.Sources {
		sources = append(sources, []string{s.Name, rowsIf(s.Loaded, s.Rows), moment(s.Changed), sourceState(s)})
	}
	for _, t := range status.Tables {
		tables = append(tables, []string{t.Name, rowsIf(t.Built, t.Rows), moment(t.Refreshed), nextRun(t.Timing), tableState(t)})
		for _, o := range t.Outputs {
			outputs = append(outputs, []string{t.Name + " -> " + o.To, moment(o.Published), outputState(o)})
		}
	}
	for _, j := range status.Jobs {
		jobs = append(jobs, []string{j.Name, nextRun(j.Timing), cmp.Or(errorState(j.Error), strings.Join(j.Steps, ", "))})
	}
	for _, l := range status.Leftovers {
		why := "no file defines this table"
		if l.Kind == app.KindSource {
			why = "this source is not declared, and no table reads it"
		}
		leftovers = append(leftovers, []string{l.Name, humanize.Comma(l.Rows), why, commandLine("drop", l.Name)})
	}
	layout := func() *grid.Layout { return grid.New(grid.Left, grid.Right, grid.Left, grid.Left) }
	var page page
	page.table(layout(), []string{"SOURCE", "ROWS", "CHANGED", ""}, sources)
	page.table(grid.New(grid.Left, grid.Right, grid.Left, grid.Left, grid.Left), []string{"TABLE", "ROWS", "REFRESHED", "NEXT RUN", "STATE"}, tables)
	page.table(grid.New(grid.Left, grid.Left, grid.Left), []string{"JOB", "NEXT RUN", "STEPS"}, jobs)
	page.table(grid.New(grid.Left, grid.Left, grid.Left), []string{"OUTPUT", "PUBLISHED", "STATE"}, outputs)
	page.table(layout(), []string{"LEFT OVER", "ROWS", "WHY", "TO DELETE IT"}, leftovers)
	if len(page.blocks) == 0 {
		page.text("the project has no sources and no tables yet")
	}
	return page.writeTo(w)
}

func nextRun(t app.Timing) string {
	if t.Next.IsZero() {
		return cmp.Or(t.Schedule, "-")
	}
	return moment(t.Next)
}

func sourceState(s app.SourceStatus) string {
	switch {
	case !s.Loaded:
		return "nothing loaded yet"
	case !s.Declared:
		return "not declared in accrue.yaml"
	}
	return ""
}

func tableState(t app.TableStatus) string {
	switch {
	case t.Error != "":
		return errorState(t.Error)
	case !t.Active:
		return "inactive"
	case strings.HasPrefix(t.Stale, app.RunFailed):
		return t.Stale
	case !t.Built:
		return "not built yet"
	case t.Stale != "":
		return "stale: " + t.Stale
	}
	return "fresh"
}

func errorState(message string) string {
	if line, _, _ := strings.Cut(message, "\n"); line != "" {
		return "error: " + line
	}
	return ""
}

func outputState(o app.OutputStatus) string {
	switch {
	case o.Current:
		return "current"
	case o.Published.IsZero():
		return "not published yet"
	}
	return "behind its table"
}

func rowsIf(stored bool, rows int64) string {
	if !stored {
		return "-"
	}
	return humanize.Comma(rows)
}
