package cli

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/grid"
	"github.com/accrue-data/accrue/internal/history"
)

func writeRun(w io.Writer, run history.Run) error {
	_, err := io.WriteString(w, runText(run))
	return err
}

// runText gives a line for each source and each table.
func runText(run history.Run) string {
	var rows [][]string
	for _, s := range run.Sources {
		rows = append(rows, []string{s.Name, sourceChange(s)})
	}
	for _, t := range run.Tables {
		rows = append(rows, tableRow(t))
	}
	return grid.New(grid.Left, grid.Left, grid.Right, grid.Right, grid.Left).Text(rows) + outputsText(run.Outputs)
}

func outputsText(outputs []history.Output) string {
	var rows [][]string
	for _, o := range outputs {
		rows = append(rows, []string{o.Table + " -> " + o.To, cmp.Or(o.Change, o.Status), duration(o.Seconds)})
	}
	return grid.New(grid.Left, grid.Left, grid.Right).Text(rows)
}

func sourceChange(s history.Source) string {
	if s.Status != history.OK {
		return s.Status
	}
	var parts []string
	if s.Added > 0 {
		parts = append(parts, "+"+diag.Count(s.Added, "row"))
	}
	if s.Updated > 0 {
		parts = append(parts, humanize.Comma(s.Updated)+" updated")
	}
	if s.Removed > 0 {
		parts = append(parts, humanize.Comma(s.Removed)+" removed")
	}
	change := cmp.Or(strings.Join(parts, ", "), "no change")
	if s.Note != "" {
		change += " (" + s.Note + ")"
	}
	return change
}

func tableRow(t history.Table) []string {
	switch {
	case t.Status == history.Failed:
		return []string{t.Name, t.Status}
	case t.Waiting:
		return []string{t.Name, t.Reason}
	case t.Status != history.OK:
		return []string{t.Name, t.Status, t.Reason}
	case t.Strategy == history.Skip:
		return []string{t.Name, t.Strategy}
	}
	rows := diag.Count(t.Rows, "row")
	if changed := max(t.Added, t.Removed); t.Strategy != history.Full {
		rows = humanize.Comma(changed) + " of " + diag.Count(max(t.Rows, changed), "row")
	}
	reason := t.Reason
	if t.Strategy == history.Delta { // the best case needs no excuse
		reason = ""
	}
	return []string{t.Name, t.Strategy, rows, duration(t.Seconds), reason}
}

// errorsOf lists a run's errors. One that fails several tables, such as a cycle, is listed once.
func errorsOf(run history.Run) []string {
	var messages []string
	add := func(message string) {
		if message != "" && !slices.Contains(messages, message) {
			messages = append(messages, message)
		}
	}
	for _, s := range run.Sources {
		add(s.Error)
	}
	for _, t := range run.Tables {
		add(t.Error)
	}
	for _, o := range run.Outputs {
		add(o.Error)
	}
	for _, message := range run.Errors {
		add(message)
	}
	return messages
}
