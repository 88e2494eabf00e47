package bind

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/accrue-data/accrue/internal/diag"
)

// fault is an error as DuckDB writes it in JSON: inside a serialized query, or as an exception.
type fault struct {
	Failed     bool   `json:"error"`
	Kind       string `json:"error_type"`
	Message    string `json:"error_message"`
	Exception  string `json:"exception_message"`
	Subtype    string `json:"error_subtype"`
	Position   string `json:"position"`
	Candidates string `json:"candidates"`
	Name       string `json:"name"`
}

// at places the fault in the user's text, which began at an offset of the statement that ran.
func (f *fault) at(text *diag.Text, offset int) *diag.Error {
	position, err := strconv.Atoi(f.Position)
	if err != nil {
		position = offset
	}
	message, hint, _ := strings.Cut(f.Message+f.Exception, "\n")
	if limit, ok := strings.CutPrefix(message, "Max expression depth limit of "); ok { // DuckDB's advice is to run SET, which users cannot
		limit, _, _ = strings.Cut(limit, " ")
		return text.Errorf(position-offset, "an expression nests deeper than the limit of %s", limit).
			WithHint("split it across subqueries, or put a long chain of conditions in an IN list")
	}
	out := text.Errorf(position-offset, "%s", strings.TrimSuffix(message, "!"))
	out.Hint = strings.TrimSpace(hint)
	if name, ok := strings.CutPrefix(message, "Referenced table "); ok {
		out.Hint += "\nuse one of those names, or give a table this one in FROM: AS " + strings.TrimSuffix(name, " not found!")
	}
	switch f.Subtype {
	case "COLUMN_NOT_FOUND", "MISSING_ENTRY":
		if guess := diag.DidYouMean(f.Name, strings.Split(f.Candidates, ",")); guess != "" {
			out.Hint = guess
		}
	case "SYNTAX_ERROR":
		out.Hint = syntaxHint(text.String()[:min(max(position-offset, 0), text.Len())], message)
	}
	return out
}

var clauseWords = []string{"SELECT", "FROM", "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "JOIN", "QUALIFY", "UNION"}

// syntaxHint looks for a misspelt keyword at the fault or just before it, where the parser took it for an alias.
func syntaxHint(before, message string) string {
	words := strings.Fields(before)
	words = words[max(len(words)-2, 0):]
	if _, near, ok := strings.Cut(message, `near "`); ok {
		words = append(words, strings.TrimSuffix(near, `"`))
	}
	for _, word := range words {
		if guess := diag.Nearest(word, clauseWords); len(word) > 2 && guess != "" && !strings.EqualFold(guess, word) {
			return "did you mean " + guess + " for " + word + "?"
		}
	}
	return "look for a missing or extra comma, bracket or keyword just before this"
}

// Locate points an error from running the query at the user's own text. The query stood after
// a prefix in its statement. An error that is not DuckDB's about that statement is returned as it is.
func (q *Query) Locate(err error, prefix string) error {
	if err == nil {
		return nil
	}
	var f fault
	_, body, _ := strings.Cut(err.Error(), "{")
	if json.NewDecoder(strings.NewReader("{"+body)).Decode(&f) != nil || f.Exception == "" {
		return err
	}
	return f.at(q.Text, len(prefix))
}
