// Package result carries the rows of a query from DuckDB to a reader, in a chosen format.
//
// DuckDB writes the rows to a file by COPY. Unlike a result set, that keeps to the memory limit and
// prints every type exactly. It also lets the database be closed before a slow reader has the rows.
package result

import (
	"bufio"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/dialect"
	"github.com/accrue-data/accrue/internal/engine/duckdb"
	"github.com/accrue-data/accrue/internal/format"
	"github.com/accrue-data/accrue/internal/relation"
)

// The formats.
const (
	Table   = "table"
	CSV     = "csv"
	Sheet   = "sheet" // CSV for a spreadsheet, in which text stays text
	JSON    = "json"
	Parquet = "parquet"
)

// Formats lists the formats.
var Formats = []string{Table, CSV, Sheet, JSON, Parquet}

// File is an empty file that DuckDB can write by its name.
type File interface {
	io.ReadSeekCloser
	Name() string
}

// Rows is the whole answer to a query. Read it once, then close it.
type Rows struct {
	*io.PipeReader
	done chan error
}

// Close closes the file behind the rows.
func (r *Rows) Close() error {
	return errors.Join(r.PipeReader.Close(), <-r.done)
}

// plan is how a format is made: DuckDB copies a query to a file, and send turns that into the output.
type plan struct {
	query, options string
	send           func(w io.Writer, file io.ReadSeeker) error
}

// Collect runs a query into a file, which it or the returned rows close.
func Collect(ctx context.Context, conn *sql.Conn, query, format string, file File) (*Rows, error) {
	p, err := planFor(ctx, conn, query, format)
	if err == nil {
		// Without USE_TMP_FILE false, DuckDB would put another file in the place of the open one.
		_, err = conn.ExecContext(ctx, fmt.Sprintf("COPY (%s\n) TO %s (%s, USE_TMP_FILE false)",
			p.query, dialect.String(file.Name()), p.options))
	}
	if err != nil {
		return nil, errors.Join(duckdb.Unquoted(err), file.Close())
	}
	reader, writer := io.Pipe()
	rows := &Rows{reader, make(chan error, 1)}
	go func() {
		buffered := bufio.NewWriterSize(writer, 1<<16)
		writer.CloseWithError(errors.Join(p.send(buffered, file), buffered.Flush()))
		rows.done <- file.Close()
	}()
	return rows, nil
}

func planFor(ctx context.Context, conn *sql.Conn, query, format string) (plan, error) {
	switch format {
	case CSV:
		return plan{query, "FORMAT csv, HEADER true", sendAsIs}, nil
	case Sheet:
		columns, err := duckdb.Describe(ctx, conn, query)
		return plan{rewritten(query, columns, inert), "FORMAT csv, HEADER true", sendAsIs}, err
	case JSON:
		return plan{query, "FORMAT json", sendArray}, nil
	case Parquet:
		columns, err := duckdb.Describe(ctx, conn, query)
		return plan{rewritten(query, columns, exactForParquet), "FORMAT parquet", sendAsIs}, err
	case Grid:
		columns, err := duckdb.Describe(ctx, conn, query)
		return gridPlan(query, columns), err
	case Table:
		columns, err := duckdb.Describe(ctx, conn, query)
		return plan{asText(query, columns), "FORMAT json", table(columns).send}, err
	}
	return plan{}, fmt.Errorf("unknown format %q\n%s", format, diag.Suggest(format, Formats))
}

func sendAsIs(w io.Writer, file io.ReadSeeker) error {
	_, err := io.Copy(w, file)
	return err
}

// rewritten gives each column of a query as an expression over it, and under a name, that a function chooses.
func rewritten(query string, columns []relation.Column, choose func(value string, c relation.Column) (expr, name string)) string {
	list := make([]string, len(columns))
	for i, c := range columns {
		expr, name := choose(fmt.Sprintf("#%d", i+1), c)
		list[i] = expr + " AS " + dialect.Name(name)
	}
	return fmt.Sprintf("SELECT %s FROM (%s\n)", strings.Join(list, ", "), query)
}

// exactForParquet casts a column that DuckDB would round.
func exactForParquet(value string, c relation.Column) (expr, name string) {
	if exact := format.Exact(c.Type); exact != c.Type {
		value += "::" + string(exact)
	}
	return value, c.Name
}

var (
	formulaStart = regexp.MustCompile(`^\s*[-=+@\t\r]`)
	freeText     = regexp.MustCompile(`^(VARCHAR|JSON|BLOB|ENUM\(.*\))$`)
)

// inert puts an apostrophe before a text that a spreadsheet would run.
func inert(value string, c relation.Column) (expr, name string) {
	if freeText.MatchString(string(c.Type)) {
		value = fmt.Sprintf("regexp_replace(%s::VARCHAR, %s, %s)", value, dialect.String(formulaStart.String()), dialect.String(`'\0`))
	}
	return value, formulaStart.ReplaceAllString(c.Name, "'$0")
}
