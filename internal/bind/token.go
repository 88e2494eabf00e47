package bind

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/engine/duckdb"
)

// Token is a word, a literal or an operator of a SQL text.
type Token struct {
	Offset int
	Text   string // as written, with any quotes
}

// Is reports whether the token is one of some words or operators, in any case.
func (t Token) Is(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, t.Text) })
}

// Tokens splits SQL as DuckDB does, and leaves out the comments.
func Tokens(ctx context.Context, db duckdb.Querier, sql string) ([]Token, error) {
	rows, err := duckdb.Strings(ctx, db,
		"SELECT place, word FROM sql_tokenize(?::VARCHAR) t(place, kind, word) WHERE kind::VARCHAR <> 'COMMENT'", sql)
	tokens := make([]Token, len(rows))
	for i, row := range rows {
		tokens[i].Text = row[1].String
		if tokens[i].Offset, err = strconv.Atoi(row[0].String); err != nil {
			break
		}
	}
	return tokens, err
}

func statementEnd(text *diag.Text, tokens []Token) (int, error) {
	end := slices.IndexFunc(tokens, func(t Token) bool { return t.Is(";") })
	if end < 0 {
		return text.Len(), nil
	}
	for _, t := range tokens[end:] {
		if !t.Is(";") {
			return 0, text.Errorf(t.Offset, "only one statement is allowed").WithHint("remove the semicolon before this")
		}
	}
	return tokens[end].Offset, nil
}

// openPivots finds where each column of a PIVOT ... ON ends that has no IN list. DuckDB gives
// no syntax tree for such a query, so the guard is shown one with lists put in.
func openPivots(tokens []Token, end int) []int {
	var offsets []int
	for i, t := range tokens {
		if !t.Is("pivot", "pivot_wider") || i > 0 && !tokens[i-1].Is("(", ")") {
			continue
		}
		depth, open, listed := 0, false, false
		for _, t := range append(slices.Clone(tokens[i+1:]), Token{end, ";"}) {
			last := depth == 0 && t.Is(")", ";", "using", "group", "order", "limit")
			if open && (last || depth == 0 && t.Is(",")) {
				if !listed {
					offsets = append(offsets, t.Offset)
				}
				listed = false
			}
			if last {
				break
			}
			switch {
			case t.Is("(", "["):
				depth++
			case t.Is(")", "]"):
				depth--
			case depth == 0:
				open, listed = open || t.Is("on"), listed || open && t.Is("in")
			}
		}
	}
	slices.Sort(offsets)
	return offsets
}
