// Package diag holds the one error type that points at a place in a user's file.
package diag

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// File is a text that a user wrote. Path is how errors name it.
type File struct {
	Path string
	Text string
}

// Error says where a fault is, what it is, and what to do about it.
// Line and Column count from 1, in characters, and are 0 when unknown.
type Error struct {
	Path    string `json:"path"`
	Line    int    `json:"line,omitempty"`
	Column  int    `json:"column,omitempty"`
	Source  string `json:"source,omitempty"` // the line itself
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

// Errorf reports a fault at a byte offset of the file.
func (f *File) Errorf(offset int, format string, args ...any) *Error {
	offset = min(max(offset, 0), len(f.Text))
	start := strings.LastIndexByte(f.Text[:offset], '\n') + 1
	line, _, _ := strings.Cut(f.Text[start:], "\n")
	return &Error{
		Path:    f.Path,
		Line:    strings.Count(f.Text[:start], "\n") + 1,
		Column:  utf8.RuneCountInString(f.Text[start:offset]) + 1,
		Source:  strings.TrimRight(line, "\r"),
		Message: fmt.Sprintf(format, args...),
	}
}

// WithHint sets the likely fix and returns the error.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string {
	var b strings.Builder
	b.WriteString(e.Path)
	for _, n := range []int{e.Line, e.Column} {
		if n > 0 {
			fmt.Fprintf(&b, ":%d", n)
		}
	}
	b.WriteString(": " + e.Message)
	if e.Source != "" {
		line, caret := excerpt(e.Source, e.Column)
		b.WriteString("\n    " + line)
		if e.Column > 0 {
			b.WriteString("\n    " + strings.Repeat(" ", caret) + "^")
		}
	}
	if e.Hint != "" {
		b.WriteString("\n" + e.Hint)
	}
	return b.String()
}

// whole matches what may hold a secret. Whoever masks one in an error would not know half of it.
var whole = regexp.MustCompile(`(?i)(\w+://|password=)[^\s"']*`)

// excerpt cuts a long line down to the part around the column, and gives the caret's indent.
func excerpt(source string, column int) (string, int) {
	const reach, longest = 80, 4000
	line := []rune(strings.ReplaceAll(source, "\t", " "))
	caret := min(max(column-1, 0), len(line))
	text, at := string(line), len(string(line[:caret]))
	from, to := len(string(line[:max(caret-reach, 0)])), len(string(line[:min(caret+reach, len(line))]))
	for _, m := range whole.FindAllStringIndex(text, -1) {
		if m[0] < to && m[1] > from {
			from, to = min(from, m[0]), max(to, m[1])
		}
	}
	if to-from > longest {
		return "…", 0
	}
	before, after := text[from:at], text[at:to]
	if from > 0 {
		before = "…" + before
	}
	if to < len(text) {
		after += "…"
	}
	return before + after, utf8.RuneCountInString(before)
}
