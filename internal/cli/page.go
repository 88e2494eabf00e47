package cli

import (
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"

	"github.com/accrue-data/accrue/internal/grid"
)

// page is blocks of text with a blank line between them.
type page struct{ blocks []string }

func (p *page) text(text string) {
	p.blocks = append(p.blocks, escapeLines(text, ""))
}

func (p *page) section(title, body string) {
	p.blocks = append(p.blocks, escapeLines(title, "")+escapeLines(strings.TrimSpace(body), "    "))
}

// table adds aligned rows under a header, which may be nil. With no rows it adds nothing.
func (p *page) table(layout *grid.Layout, header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	if header != nil {
		rows = append([][]string{header}, rows...)
	}
	p.blocks = append(p.blocks, layout.Text(rows))
}

func (p *page) writeTo(w io.Writer) error {
	_, err := io.WriteString(w, strings.Join(p.blocks, "\n"))
	return err
}

func moment(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.Format(time.DateTime)
}

// commandLine prints a command so that it can be pasted into a shell.
func commandLine(args ...string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./", r)
	}
	line := "accrue"
	for _, arg := range args {
		if strings.ContainsFunc(arg, special) {
			arg = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
		line += " " + arg
	}
	return line
}

func duration(seconds float64) string {
	if seconds < 1 {
		return fmt.Sprintf("%.0f ms", seconds*1000)
	}
	return fmt.Sprintf("%.1f s", seconds)
}

func escapeLines(text, indent string) string {
	var escaped strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		escaped.WriteString(strings.TrimRight(indent+grid.Escape(strings.ReplaceAll(line, "\t", "    ")), " ") + "\n")
	}
	return escaped.String()
}
