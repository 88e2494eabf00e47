package database

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"

	rel "github.com/accrue-data/accrue/internal/relation"
)

type writer interface {
	// encode gives the server's type for one of DuckDB's, and the DuckDB expression for a value's text.
	encode(t rel.Type, value string) (serverType, text string)
	// copyIn loads a CSV file, and fails rather than change a value.
	copyIn(ctx context.Context, into string, columns []rel.Column, csv io.Reader) error
	// comment gives a table's comment, in one row if the table exists.
	comment(ctx context.Context, t table) ([][]string, error)
	// create replaces a table with a new one, and calls fill inside a transaction, which it commits.
	create(ctx context.Context, t *Target, fill func(into string) error) error
	// empty removes all rows, as part of a transaction.
	empty(table string) string
	// sameText compares two texts exactly, in a way that the index of create serves.
	sameText(a, b string) string
	deleteJoined(table, keys, on string) []string
	// lacks lists the rights that the session needs to keep a table, and does not have.
	lacks(ctx context.Context, t table) ([]string, error)
}

// CSVOptions are those of the DuckDB COPY that makes a file for Replace or Apply.
const CSVOptions = `FORMAT csv, HEADER false, NULLSTR 'NULL', FORCE_QUOTE *, NEW_LINE '\n'`

const (
	// positions is a table, beside those that Accrue keeps, that says which version each one holds.
	// It changes in the same transaction as the rows, so a commit whose answer is lost doubles nothing.
	positions = "accrue_outputs"

	commentPrefix = "Kept by Accrue: "
	indexedText   = 100 // characters of a text that the index holds
)

// Target is a table on a server that follows one of Accrue's.
type Target struct {
	Match    []int  // the columns by which rows are removed; none if no type is fit for it
	Exists   bool   // whoever made it
	Owner    string // the store that made it; "" if none did
	Written  string // the version that was last written there; "" if that is not known
	Position string // the same, or "" if the table has other columns

	conn     *Conn
	table    table
	columns  []rel.Column
	claimant string
	reusable bool
}

// Target looks at a table for a store that wants to keep some columns there. It changes nothing.
func (c *Conn) Target(ctx context.Context, name, store string, columns []rel.Column, key []int) (*Target, error) {
	t := &Target{conn: c, table: parseTable(name), columns: columns, claimant: store, Match: matchable(columns, key)}
	comment, err := c.comment(ctx, t.table)
	if err != nil || len(comment) == 0 {
		return t, err
	}
	t.Exists, t.reusable = true, comment[0][0] == t.mark()
	if mark, ok := strings.CutPrefix(comment[0][0], commentPrefix); ok {
		t.Owner, _, _ = strings.Cut(mark, " ")
	}
	if ledger, err := c.comment(ctx, t.table.sibling(positions)); err != nil || len(ledger) == 0 {
		return t, err
	}
	rows, err := c.query(ctx, "SELECT version FROM "+t.ledgerRow())
	if len(rows) > 0 {
		t.Written = rows[0][0]
	}
	if t.reusable {
		t.Position = t.Written
	}
	return t, err
}

// matchable picks columns that compare alike on both sides: those of the key, or else the first
// few, which is where a query's groups stand. Rows need not be unique in them.
func matchable(columns []rel.Column, key []int) []int {
	if key == nil {
		key = rel.Positions(len(columns))
	}
	match := slices.DeleteFunc(slices.Clone(key), func(i int) bool {
		t := columns[i].Type
		return !t.IsExact() && !slices.Contains([]rel.Type{rel.Boolean, rel.Varchar, rel.Date, rel.Timestamp, rel.TimestampTZ, uuid}, t)
	})
	return match[:min(len(match), 5)]
}

// Lacks lists the rights that are missing to keep the table.
func (t *Target) Lacks(ctx context.Context) ([]string, error) { return t.conn.lacks(ctx, t.table) }

// Encode wraps a DuckDB query, of the columns at some positions, to give the text that the server reads.
func (t *Target) Encode(query string, positions []int) string {
	texts := make([]string, len(positions))
	for i, position := range positions {
		_, texts[i] = t.conn.encode(t.columns[position].Type, fmt.Sprint("c", i))
	}
	return "SELECT " + strings.Join(texts, ", ") + " FROM (" + query + ")"
}

// Replace makes some rows the whole table. A table that keeps its columns also keeps its grants and indexes.
func (t *Target) Replace(ctx context.Context, rows io.Reader, position string) error {
	c, ledger := t.conn, t.table.sibling(positions)
	if found, err := c.comment(ctx, ledger); err != nil {
		return err
	} else if len(found) == 0 {
		if err := c.exec(ctx, "CREATE TABLE IF NOT EXISTS "+ledger.in(c)+" (output char(32) PRIMARY KEY, version varchar(100) NOT NULL)"); err != nil {
			return err
		}
	}
	fill := func(into string) error { return c.copyIn(ctx, into, t.columns, rows) }
	if !t.reusable {
		// Not every server can create a table in a transaction, so the position is unknown meanwhile.
		if err := c.exec(ctx, "DELETE FROM "+t.ledgerRow()); err != nil {
			return err
		}
		if err := c.create(ctx, t, fill); err != nil {
			return err
		}
		return c.exec(ctx, t.record(position))
	}
	if err := c.exec(ctx, "BEGIN", "DELETE FROM "+t.ledgerRow(), c.empty(t.table.in(c))); err != nil {
		return err
	}
	if err := fill(t.table.in(c)); err != nil {
		return err
	}
	return c.exec(ctx, t.record(position), "COMMIT")
}

// Apply removes the rows whose Match columns equal one of keys, which may be nil, and then adds rows.
func (t *Target) Apply(ctx context.Context, keys, rows io.Reader, position string) error {
	c := t.conn
	if err := c.exec(ctx, "BEGIN"); err != nil {
		return err
	}
	// The commit of a connection that was cut may have landed since Target looked.
	held, err := c.query(ctx, "SELECT version FROM "+t.ledgerRow()+" FOR UPDATE")
	if err != nil {
		return err
	}
	if len(held) == 0 || held[0][0] != t.Position {
		return fmt.Errorf("another session has just written %s", t.table.name)
	}
	if keys != nil {
		if err := t.remove(ctx, keys); err != nil {
			return err
		}
	}
	if err := c.copyIn(ctx, t.table.in(c), t.columns, rows); err != nil {
		return err
	}
	return c.exec(ctx, "DELETE FROM "+t.ledgerRow(), t.record(position), "COMMIT")
}

func (t *Target) remove(ctx context.Context, keys io.Reader) error {
	const staged = "accrue_removed"
	c, columns := t.conn, rel.Pick(t.columns, t.Match)
	if err := c.exec(ctx, "CREATE TEMPORARY TABLE "+staged+" ("+t.declare(columns)+")"); err != nil {
		return err
	}
	if err := c.copyIn(ctx, staged, columns, keys); err != nil {
		return err
	}
	// No index serves a comparison in which NULL equals NULL, so each pattern of NULLs has a statement.
	patterns, err := c.query(ctx, "SELECT DISTINCT "+list(columns, func(column rel.Column) string {
		return "CASE WHEN " + c.name(column.Name) + " IS NOT NULL THEN 1 END"
	})+" FROM "+staged)
	if err != nil {
		return err
	}
	for _, pattern := range patterns {
		on := make([]string, len(columns))
		for i, column := range columns {
			switch a, b := "t."+c.name(column.Name), "k."+c.name(column.Name); {
			case pattern[i] == "":
				on[i] = a + " IS NULL AND " + b + " IS NULL"
			case column.Type == rel.Varchar:
				on[i] = c.sameText(a, b)
			default:
				on[i] = a + " = " + b
			}
		}
		if err := c.exec(ctx, c.deleteJoined(t.table.in(c), staged, strings.Join(on, " AND "))...); err != nil {
			return err
		}
	}
	return nil
}

func (t *Target) declare(columns []rel.Column) string {
	return list(columns, func(column rel.Column) string {
		serverType, _ := t.conn.encode(column.Type, "")
		return t.conn.name(column.Name) + " " + serverType
	})
}

// indexed lists the columns of the index. text is a format for a text column's name and length.
func (t *Target) indexed(text string) string {
	return list(rel.Pick(t.columns, t.Match), func(column rel.Column) string {
		if column.Type == rel.Varchar {
			return fmt.Sprintf(text, t.conn.name(column.Name), indexedText)
		}
		return t.conn.name(column.Name)
	})
}

// mark is the table's comment. It goes with the table, so one that somebody makes in its place lacks it.
func (t *Target) mark() string {
	return commentPrefix + t.claimant + " " + digest(fmt.Sprint(t.columns, t.Match))
}

func (t *Target) ledgerRow() string {
	return t.table.sibling(positions).in(t.conn) + " WHERE output = '" + digest(t.table.name) + "'"
}

func (t *Target) record(position string) string {
	return fmt.Sprintf("INSERT INTO %s VALUES ('%s', %s)", t.table.sibling(positions).in(t.conn), digest(t.table.name), t.conn.literal(position))
}

func digest(text string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))) }
