package template

import (
	"slices"

	"github.com/nikolalohinski/gonja/v2/tokens"
)

// groupConditionals puts parentheses round each argument or item of the form `a if b else c`. gonja reads it only so.
func groupConditionals(all []*tokens.Token) (out []*tokens.Token) {
	type item struct {
		start   int
		grouped bool
	}
	var open []item // one for each bracket
	mark := func(kind tokens.Type, text string, near *tokens.Token) *tokens.Token {
		return &tokens.Token{Type: kind, Val: text, Pos: near.Pos, Line: near.Line, Col: near.Col}
	}
	for _, t := range all {
		closes := t.Type == tokens.RightParenthesis || t.Type == tokens.RightBracket || t.Type == tokens.RightBrace
		switch last := len(open) - 1; {
		case t.Type == tokens.LeftParenthesis || t.Type == tokens.LeftBracket || t.Type == tokens.LeftBrace:
			open = append(open, item{start: len(out) + 1})
		case last < 0:
		case closes || t.Type == tokens.Comma || t.Type == tokens.Colon || t.Type == tokens.Assign:
			if open[last].grouped {
				out = append(out, mark(tokens.RightParenthesis, ")", t))
			}
			if open[last] = (item{start: len(out) + 1}); closes {
				open = open[:last]
			}
		case t.Type == tokens.Name && t.Val == "if" && !open[last].grouped:
			out, open[last].grouped = slices.Insert(out, open[last].start, mark(tokens.LeftParenthesis, "(", t)), true
		}
		out = append(out, t)
	}
	return out
}
