package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/lang/sqltext"
)

// maxWrittenOut bounds what THIS[X] may add to a block's SQL: each use repeats X's expression.
const maxWrittenOut = 1 << 18

// target is a column of the dataset or, if all is set, every column of an input.
type target struct {
	name     name // for all, the input's
	value    sqltext.Expression
	internal bool
	all      *input
	exclude  []name
}

func (b *block) assign(a *assignment) error {
	tokens := a.Value.tokens
	source, columns, size := reference(tokens)
	switch whole := a.Targets == nil && len(tokens) == 1 && isName(tokens[0]); {
	case whole:
		return b.assignAll(name{tokens[0]}, a)
	case a.Exclude != nil:
		return b.errorf(a.Exclude.Names[0], "EXCLUDE applies only to a whole input").WithHint("write THIS = input EXCLUDE [X]")
	case size == len(tokens):
		targets := columns
		if a.Targets != nil {
			targets = a.Targets.Names
		}
		if len(targets) != len(columns) {
			return b.errorf(targets[0], "the two sides list %d and %d columns", len(targets), len(columns)).WithHint("list as many on each side")
		}
		for i, column := range columns {
			value, err := b.column(source, column)
			if err == nil {
				err = b.add(targets[i], value, a)
			}
			if err != nil {
				return err
			}
		}
		return nil
	case a.Targets == nil:
		return b.file.Errorf(tokens[0].Pos.Offset, "an expression needs a column to go to").WithHint("write THIS[NAME] = ...")
	case len(a.Targets.Names) > 1:
		return b.errorf(a.Targets.Names[1], "an expression gives one column").WithHint("give each column a THIS of its own")
	}
	value, err := b.translate(a.Value)
	if err != nil {
		return err
	}
	return b.add(a.Targets.Names[0], value.SQL, a)
}

func (b *block) assignAll(n name, a *assignment) error {
	in, err := b.input(n)
	if err != nil {
		return err
	}
	if a.Type != nil || a.Internal {
		return b.errorf(n, "-DATATYPE and -INTERNAL apply to named columns").WithHint("write THIS = %s[X, Y]", n)
	}
	if slices.ContainsFunc(b.targets, func(t target) bool { return t.all != nil && t.all.alias == in.alias }) {
		return b.errorf(n, "the columns of %s are already taken", n).WithHint("remove this line")
	}
	t := target{name: n, all: &in}
	if a.Exclude != nil {
		t.exclude = a.Exclude.Names
	}
	b.targets = append(b.targets, t)
	return nil
}

func (b *block) add(n name, value *diag.Text, a *assignment) error {
	if err := b.names.Claim(b.text(n)); err != nil {
		return err
	}
	if a.Type != nil {
		sqlType, err := b.sqlType(a.Type)
		if err != nil {
			return err
		}
		value = sqltext.Fill("CAST(? AS "+sqlType+")", value)
	}
	e, err := sqltext.Read(value)
	b.targets = append(b.targets, target{name: n, value: e, internal: a.Internal})
	return err
}

func (b *block) sqlType(t *dataType) (string, error) {
	switch spelt := strings.ToUpper(t.Name.String()); spelt {
	case "NUMBER":
		size := append(t.Size, 0)
		if len(t.Size) == 0 {
			size = []int{38, 10}
		}
		if size[0] < 1 || size[0] > 38 || size[1] > size[0] {
			return "", b.errorf(t.Name, "NUMBER takes 1 to 38 digits, and no more decimals than digits")
		}
		return fmt.Sprintf("DECIMAL(%d,%d)", size[0], size[1]), nil
	case "VARCHAR2":
		return "VARCHAR", nil
	case "DATE", "TIMESTAMP":
		return spelt, nil
	default:
		return "", b.errorf(t.Name, "unknown type %s", t.Name).WithHint("use NUMBER, VARCHAR2(n), DATE or TIMESTAMP")
	}
}

// translate turns an expression into SQL.
func (b *block) translate(e expression) (sqltext.Expression, error) {
	sql := new(diag.Text)
	for i := 0; i < len(e.tokens); i++ {
		t := e.tokens[i]
		if i > 0 && end(e.tokens[i-1]) < t.Pos.Offset {
			sql.Emit(b.file, t.Pos.Offset, " ")
		}
		source, columns, size := reference(e.tokens[i:])
		if size == 0 || i > 0 && e.tokens[i-1].Value == "." {
			sql.Copy(b.file, t.Pos.Offset, end(t))
			continue
		}
		if len(columns) > 1 {
			return sqltext.Expression{}, b.errorf(columns[1], "an expression takes one column at a time")
		}
		column, err := b.column(source, columns[0])
		if err != nil {
			return sqltext.Expression{}, err
		}
		sql.Append(column)
		i += size - 1
	}
	return sqltext.Read(sql)
}

func end(t lexer.Token) int { return t.Pos.Offset + len(t.Value) }

// column gives the SQL for a column of an input, or of THIS.
func (b *block) column(source, column name) (*diag.Text, error) {
	if source.is("THIS") {
		t, err := b.earlier(column)
		if err != nil {
			return nil, err
		}
		if b.writtenOut += t.value.SQL.Len(); b.writtenOut > maxWrittenOut {
			return nil, b.errorf(column, "the columns grow past the limit of %d KB once each THIS[...] is written out", maxWrittenOut>>10).
				WithHint("move some to a dataset of their own")
		}
		return sqltext.Fill("(?)", t.value.SQL), nil
	}
	in, err := b.input(source)
	if err != nil {
		return nil, err
	}
	return b.qualified(source.offset(), in, column), nil
}

func (b *block) qualified(offset int, in input, column name) *diag.Text {
	return sqltext.Fill("?.?", sqltext.Name(b.sql(offset, in.alias)), b.quoted(column))
}

// earlier finds a column among the targets so far. One that is not named must come with a whole input.
func (b *block) earlier(n name) (target, error) {
	var known []string
	var owners []*input
	for _, t := range b.targets {
		switch {
		case t.all == nil && t.name.is(n.String()):
			return t, nil
		case t.all == nil:
			known = append(known, t.name.String())
		case !slices.ContainsFunc(t.exclude, func(excluded name) bool { return excluded.is(n.String()) }):
			owners = append(owners, t.all)
		}
	}
	if len(owners) == 0 {
		return target{}, b.errorf(n, "THIS has no column %s here", n).
			WithHint("%s", cmp.Or(diag.DidYouMean(n.String(), known), "assign it first, with THIS["+n.String()+"] = ..."))
	}
	sql := b.quoted(n)
	if len(owners) == 1 {
		sql = b.qualified(n.offset(), *owners[0], n)
	}
	value, err := sqltext.Read(sql)
	return target{name: n, value: value}, err
}
