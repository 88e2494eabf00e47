package template

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/nikolalohinski/gonja/v2/builtins"
	"github.com/nikolalohinski/gonja/v2/config"
	"github.com/nikolalohinski/gonja/v2/nodes"
	"github.com/nikolalohinski/gonja/v2/parser"
	"github.com/nikolalohinski/gonja/v2/tokens"

	"github.com/accrue-data/accrue/internal/diag"
)

// These bound the parser's recursion.
const (
	maxTagTokens = 10_000
	maxNesting   = 100
)

var settings = func() *config.Config {
	c := config.New()
	c.StrictUndefined, c.KeepTrailingNewline = true, true
	return c
}()

// tagParsers are the tags there are. A nil parser means gonja's own.
var tagParsers = map[string]parser.ControlStructureParser{
	"if": nil, "for": nil, "macro": nil, "call": nil, "do": nil, "break": nil, "continue": nil, "raw": nil,
	"set": parseSet, "with": parseWith, "filter": parseFilter,
}

// fileParser parses one file. Token positions are offsets in it.
type fileParser struct {
	file   *diag.File
	tokens []*tokens.Token
	depth  int // of the tags that are open
}

func parse(f *diag.File, from int) (tree []nodes.Node, err error) {
	p := &fileParser{file: f}
	at := func() int { return from }
	defer func() {
		if recover() != nil { // gonja indexes past the end of some unfinished tags
			err = f.Errorf(at(), "invalid template: this tag is not complete")
		}
	}()
	if err := p.lex(from); err != nil {
		return nil, err
	}
	stream := tokens.NewStream(groupConditionals(p.tokens))
	at = func() int { return p.tagBefore(stream.Current()).Pos }
	root, err := parser.NewParser(f.Path, stream, settings, nil, p).Parse()
	if err != nil {
		return nil, p.explain(err, at())
	}
	return root.Nodes, nil
}

// lex reads the tokens, and turns Nunjucks's spellings into Jinja's.
func (p *fileParser) lex(from int) error {
	previous, tag, length := &tokens.Token{Type: tokens.Data}, from, 0
	for stream := tokens.LexAll(p.file.Text[from:], settings); !stream.EOF(); stream.Next() {
		t := stream.Current()
		t.Pos += from
		switch length++; {
		case t.Type == tokens.Name && strings.ContainsRune(t.Val, '\u00a0'):
			return p.file.Errorf(t.Pos+strings.IndexRune(t.Val, '\u00a0'), "a tag cannot hold a no-break space").WithHint("retype it as a plain one")
		case t.Type == tokens.Error:
			return p.file.Errorf(tag, "invalid template: %s", lowerFirst(t.Val)).WithHint("%s", rawHint)
		case length > maxTagTokens:
			return p.file.Errorf(tag, "the tag is too long").WithHint("split it, or move its values to vars")
		case opensTag(t):
			tag, length = t.Pos, 0
		case t.Type == tokens.Assign && (previous.Type == tokens.Equals || previous.Type == tokens.Ne) && t.Pos == previous.Pos+2:
			continue
		case t.Type == tokens.Name && previous.Type == tokens.BlockBegin && t.Val == "elseif":
			t.Val = "elif"
		case t.Type == tokens.Name && previous.Type != tokens.Dot && t.Val == "null":
			t.Val = "none"
		}
		p.tokens, previous = append(p.tokens, t), t
	}
	return nil
}

const rawHint = "if this is SQL and not a tag, put it between {% raw %} and {% endraw %}"

func opensTag(t *tokens.Token) bool {
	return t.Type == tokens.BlockBegin || t.Type == tokens.VariableBegin || t.Type == tokens.CommentBegin
}

// tagBefore finds the start of the last tag that opens before a token, which may be the end.
func (p *fileParser) tagBefore(t *tokens.Token) *tokens.Token {
	for _, earlier := range slices.Backward(p.tokens) {
		if opensTag(earlier) && (t == nil || t.Type == tokens.EOF || earlier.Pos < t.Pos) {
			return earlier
		}
	}
	return p.tokens[0]
}

// Get gives gonja the parser of a tag, with errors that point at the tag.
func (p *fileParser) Get(name string) (parser.ControlStructureParser, bool) {
	return func(body, args *parser.Parser) (nodes.ControlStructure, error) {
		at := func(t *tokens.Token) int { return p.tagBefore(t).Pos }
		after := body.Current()
		parseTag, known := tagParsers[name]
		switch {
		case !known:
			return nil, unknownTag(p.file.Errorf(at(after), "unexpected tag %q", name), name)
		case p.depth == maxNesting:
			return nil, p.file.Errorf(at(after), "tags are nested over %d deep", maxNesting)
		case parseTag == nil:
			parseTag, _ = builtins.ControlStructures.Get(name)
		}
		p.depth++
		tag, err := parseTag(body, args)
		p.depth--
		switch {
		case err == nil:
			return tag, nil
		case strings.HasPrefix(err.Error(), "Unexpected EOF, expected tag"):
			return nil, p.file.Errorf(at(after), "this %s is never closed", name).WithHint("add {%% end%s %%}", name)
		default:
			return nil, p.explain(err, at(body.Current()))
		}
	}, true
}

func unknownTag(fault *diag.Error, name string) *diag.Error {
	switch {
	case slices.Contains([]string{"include", "import", "from", "extends"}, name):
		return fault.WithHint("templates read no files; the macros in macros/*.sql need no import")
	case strings.HasPrefix(name, "end") || name == "else" || name == "elif":
		return fault.WithHint("it matches no tag that is open here")
	default:
		return fault.WithHint("%s", diag.Suggest(name, slices.Sorted(maps.Keys(tagParsers))))
	}
}

// explain turns an error of gonja's parser into one at the token that it names, or else at offset.
func (p *fileParser) explain(err error, offset int) *diag.Error {
	if fault, ok := errors.AsType[*diag.Error](err); ok {
		return fault
	}
	message := err.Error()
	if syntax, ok := errors.AsType[*parser.SyntaxError](err); ok {
		message = syntax.Message
		for _, t := range p.tokens {
			if t.Line == syntax.Line && t.Col == syntax.Column {
				offset = t.Pos
			}
		}
	}
	return p.file.Errorf(offset, "invalid template: %s", lowerFirst(message)).WithHint("%s", rawHint)
}

func lowerFirst(message string) string {
	message = strings.TrimSuffix(message, ".")
	first := min(1, len(message))
	return strings.ToLower(message[:first]) + message[first:]
}
