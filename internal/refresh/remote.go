package refresh

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/accrue-data/accrue/internal/bind"
	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/dialect"
	"github.com/accrue-data/accrue/internal/engine"
	"github.com/accrue-data/accrue/internal/normalize"
	rel "github.com/accrue-data/accrue/internal/relation"
)

// A remote engine cannot run a user's text, so it is given the query's whole tree in its place.

// translation is a query as one tree over stored rows.
type translation struct {
	rows    rel.Node // the columns, and then the keys of order
	columns []rel.Column
	order   []rel.Order
}

// opaque is the query's rows as a node in which a plan finds no inputs.
func (t *translation) opaque(eng engine.Engine) rel.Node {
	rows := rel.First(t.rows, len(t.columns))
	return &rel.Text{SQL: eng.SQL(rows), Columns: rows.Types()}
}

func (r *Runner) translate(ctx context.Context, query *bind.Query, in inputs, read reading, now time.Time) (*translation, error) {
	bound, err := query.Bind(ctx, r.db, rel.Map(query.Names(), func(name string) []rel.Column {
		named, _ := offer(in[fold(name)], query.Text)
		return named
	}))
	if err != nil {
		return nil, err
	}
	t, c := &translation{columns: bound.Columns}, &compiled{text: query.Text}
	tree, err := bound.Tree(func(name string) *rel.Scan { return scanOf(in[fold(name)], query.Text) })
	if err == nil {
		err = guarded(func() (err error) { c.tree, t.order, err = normalize.Ordered(tree); return err })
	}
	if err != nil {
		c.tree, c.why = nil, err.Error()
	}
	if err := r.checkRemote(ctx, c); err != nil {
		return nil, err
	}
	t.rows = over(c.tree, in, read, now)
	return t, nil
}

// fetch is Query on a remote engine. The rows come back to DuckDB, which sorts them and gives them their names.
func (r *Runner) fetch(ctx context.Context, query *bind.Query, in inputs, now time.Time, use func(*sql.Conn, string) error) error {
	t, err := r.translate(ctx, query, in, r.present, now)
	if err != nil {
		return err
	}
	return r.store.Engine().Export(ctx, t.rows, func(fetched string) error {
		sorted := &rel.Sort{Input: &rel.Text{SQL: fetched, Columns: t.rows.Types()}, Order: t.order}
		return r.db.Private(ctx, func(conn *sql.Conn) error {
			return use(conn, dialect.Select(dialect.DuckDB{}, rel.First(sorted, len(t.columns)), rel.Names(t.columns)))
		})
	})
}

// checkRemote refuses a query for which the project's engine might give another answer than DuckDB.
func (r *Runner) checkRemote(ctx context.Context, c *compiled) error {
	remote, ok := r.store.Engine().(engine.Remote)
	if !ok {
		return nil
	}
	const hint = "write it another way: docs/trino.md lists what runs there"
	if c.tree == nil {
		return c.text.Errorf(r.placeOf(ctx, c.text, "recursive", "pivot", "sample", "tablesample", firstWord(c.why)),
			"this query runs only on DuckDB: %s", c.why).WithHint(hint)
	}
	err := remote.Check(ctx, c.tree)
	if fault, ok := errors.AsType[*dialect.Untranslatable](err); ok {
		return c.text.Errorf(r.placeOf(ctx, c.text, fault.Words...), "%v", fault).WithHint(hint)
	} else if err != nil {
		return fmt.Errorf("checking the query: %w", err)
	}
	return nil
}

func firstWord(text string) string {
	word, _, _ := strings.Cut(text, "(")
	return word
}

// placeOf finds the first of some words that a query has. Failing that, it gives the query's start.
func (r *Runner) placeOf(ctx context.Context, text *diag.Text, words ...string) int {
	tokens, _ := bind.Tokens(ctx, r.db, text.String())
	for _, word := range append(words, "select", "from") {
		if at := slices.IndexFunc(tokens, func(t bind.Token) bool { return t.Is(word) }); at >= 0 {
			return tokens[at].Offset
		}
	}
	return 0
}
