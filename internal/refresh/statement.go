package refresh

import (
	"slices"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/lang/sqltext"
)

// statement is an INSERT, a TRUNCATE or a DROP.
type statement struct {
	text     *diag.Text
	verb     sqltext.Token
	table    sqltext.Token
	ifExists bool

	columns    []sqltext.Token // nil if the INSERT has no list
	byPosition bool
	query      *diag.Text
}

// IsEdit reports whether a text is for Edit, and not for Query.
func IsEdit(sql string) bool {
	for t := range sqltext.Scan(sql) {
		if t.Kind != sqltext.Comment {
			return t.Is("insert") || t.Is("truncate") || t.Is("drop")
		}
	}
	return false
}

// Empties names the table whose rows a statement would remove. It is "" if there is none.
func Empties(sql string) string {
	s, err := readStatement(diag.Whole(&diag.File{Text: sql}))
	if err != nil || s.query != nil {
		return ""
	}
	return s.table.Name()
}

// words is the tokens of a statement that are still to be read.
type words []sqltext.Token

// take passes over some keywords, if they come next.
func (w *words) take(keywords ...string) bool {
	if len(*w) < len(keywords) || !slices.EqualFunc((*w)[:len(keywords)], keywords, sqltext.Token.Is) {
		return false
	}
	*w = (*w)[len(keywords):]
	return true
}

func isName(t sqltext.Token) bool { return t.Kind == sqltext.Word || t.Kind == sqltext.Quoted }

func readStatement(text *diag.Text) (*statement, error) {
	text = sqltext.Trim(text)
	s, all := &statement{text: text}, sqltext.Tokens(text.String())
	rest := words(all)
	unexpected := func() error {
		return text.Errorf(append(rest, sqltext.Token{Offset: text.Len()})[0].Offset, "this is not a statement that changes a table").
			WithHint("write one of INSERT INTO name [(columns)] query, TRUNCATE TABLE name and DROP TABLE [IF EXISTS] name")
	}
	switch {
	case rest.take("insert", "into"), rest.take("truncate", "table"), rest.take("truncate"):
	case rest.take("drop", "table"):
		s.ifExists = rest.take("if", "exists")
	default:
		return nil, unexpected()
	}
	if len(rest) == 0 || !isName(rest[0]) {
		return nil, unexpected()
	}
	s.verb, s.table, rest = all[0], rest[0], rest[1:]
	if s.verb.Is("insert") {
		s.byPosition = !rest.take("by", "name") && rest.take("by", "position")
		s.columns = rest.columnList()
	}
	if s.verb.Is("insert") != (len(rest) > 0) {
		return nil, unexpected()
	}
	if len(rest) > 0 {
		s.query = text.Slice(rest[0].Offset, text.Len())
	}
	return s, nil
}

// columnList takes names in brackets. A query in brackets is no list of names split by commas.
func (w *words) columnList() (names []sqltext.Token) {
	if len(*w) == 0 || !(*w)[0].Is("(") {
		return nil
	}
	inside, rest := sqltext.Bracketed(*w)
	for pair := range slices.Chunk(inside, 2) {
		if !isName(pair[0]) || len(pair) == 2 && !pair[1].Is(",") {
			return nil
		}
		names = append(names, pair[0])
	}
	if names != nil {
		*w = rest[1:]
	}
	return names
}

func (s *statement) errorf(format string, args ...any) *diag.Error {
	return s.text.Errorf(s.table.Offset, format, args...)
}
