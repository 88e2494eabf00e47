// Package aggregate runs an aggregate mapping over one file, with no project.
package aggregate

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	driver "github.com/duckdb/duckdb-go/v2"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/dialect"
	"github.com/accrue-data/accrue/internal/engine/duckdb"
	"github.com/accrue-data/accrue/internal/ingest/read"
	"github.com/accrue-data/accrue/internal/lang/mapping"
	"github.com/accrue-data/accrue/internal/relation"
	"github.com/accrue-data/accrue/internal/result"
)

// Request is a mapping and its input.
type Request struct {
	Mapping *mapping.Mapping
	File    read.File
	Options read.Options
	Text    []string // fields to keep as they are written
	Formats []string // of result.Formats

	MemoryLimit string // work beyond it goes to the temporary folder
}

// Run gives the groups in order of first appearance, once for each format. All the work is done
// and cleared away by then, so a reader that dies on a closed pipe leaves nothing behind.
func Run(ctx context.Context, r Request) (outputs []io.ReadCloser, err error) {
	dir, err := os.MkdirTemp("", "accrue-")
	if err != nil {
		return nil, fmt.Errorf("making a scratch folder (TMPDIR says where): %w", err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	db, err := duckdb.Open(ctx, duckdb.Options{SpillDir: filepath.Join(dir, "spill")})
	if err != nil {
		return nil, err
	}
	defer db.Close()
	if r.MemoryLimit != "" {
		if _, err := db.Run(ctx, "SET GLOBAL memory_limit = "+dialect.String(r.MemoryLimit)); err != nil {
			return nil, fmt.Errorf("--memory-limit is %q: give a size, such as 500MB or 2GB", r.MemoryLimit)
		}
	}
	j := &job{Request: r, db: db, dir: dir}
	if outputs, err = j.run(ctx); err == nil {
		return outputs, nil
	}
	for _, output := range outputs {
		_ = output.Close() // the first error says more
	}
	return nil, explain(err)
}

// explain words the failures of DuckDB that are the user's to mend.
func explain(err error) error {
	if outOfMemory(err) {
		return errors.New("out of memory\nraise --memory-limit: it must hold the reader's buffers, and the values of one group for a median, modus or checksum")
	}
	if call := regexp.MustCompile(`argument types '(\w+)\((.*)\)'`).FindStringSubmatch(err.Error()); call != nil {
		return fmt.Errorf("%s cannot take a field of type %s\ngive it a field of numbers", strings.TrimSuffix(call[1], "_pop"), call[2])
	}
	return err
}

// job is one call of Run.
type job struct {
	Request
	db   *duckdb.DB
	dir  string
	rows string // what follows FROM to give the input
}

func (j *job) run(ctx context.Context) (outputs []io.ReadCloser, err error) {
	target := j.target()
	batch, err := read.Read(ctx, j.db, []read.File{j.File}, target, j.Options)
	if err != nil {
		return nil, err
	}
	defer batch.Close()
	j.rows = rowsOf(batch, target.Only)
	if err := j.probe(ctx, j.Mapping.CharsetProbes(input(j.rows))); err != nil {
		return nil, err
	}
	groups, err := j.group(ctx)
	if err == nil {
		err = j.checkOrder(ctx, groups)
	}
	if err != nil {
		return nil, err
	}
	for _, format := range j.Formats {
		rows, err := j.collect(ctx, groups, format)
		if err != nil {
			return outputs, err
		}
		outputs = append(outputs, rows)
	}
	return outputs, nil
}

// target asks for just the fields that the mapping reads, each typed as its functions need.
func (j *job) target() read.Target {
	t := read.Target{Only: []string{}, Pins: map[string]string{}, TextFlag: "--text"}
	t.Key = relation.Map(j.Mapping.Key, (*diag.Text).String)
	for _, field := range j.Mapping.Fields() {
		if t.Only = append(t.Only, field.Name); field.Added {
			t.Quantities = append(t.Quantities, field.Name)
		}
	}
	for _, name := range j.Text {
		t.Only, t.Pins[name] = append(t.Only, name), string(relation.Varchar)
	}
	return t
}

// rowsOf gives the fields of a batch. One that has no values, or not even a header, gets a type that every function takes.
func rowsOf(batch *read.Batch, fields []string) string {
	columns := []string{read.Arrival}
	for _, name := range fields {
		if i := relation.IndexOf(batch.Columns, name); i >= 0 && batch.Columns[i].Type != read.Null {
			columns = append(columns, dialect.Name(name))
		} else {
			columns = append(columns, "NULL::BIGINT AS "+dialect.Name(name))
		}
	}
	return fmt.Sprintf("(SELECT %s FROM (%s))", strings.Join(columns, ", "), batch.Query)
}

func input(rows string) mapping.Input {
	return mapping.Input{From: diag.Whole(&diag.File{Text: rows}), Arrival: read.Arrival, Flags: true}
}

func (j *job) collect(ctx context.Context, groups, format string) (rows *result.Rows, err error) {
	columns := relation.Map(j.Mapping.Outputs, func(out mapping.Output) string { return dialect.Name(out.Name.String()) })
	query := fmt.Sprintf("SELECT %s FROM %s ORDER BY %s", strings.Join(columns, ", "), groups, mapping.FirstArrival)
	err = j.db.Private(ctx, func(conn *sql.Conn) error {
		file, err := os.CreateTemp(j.dir, "")
		if err == nil {
			rows, err = result.Collect(ctx, conn, query, format, file)
		}
		return err
	})
	return rows, err
}

func outOfMemory(err error) bool {
	failure, ok := errors.AsType[*driver.Error](err)
	return ok && failure.Type == driver.ErrorTypeOutOfMemory
}
