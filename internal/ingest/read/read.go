// Package read turns users' files into a batch of typed rows.
//
// DuckDB reads the rows, but its guesses are not trusted: it rounds, drops and reorders without a
// word. So text formats are read as text, and every value passes a cast that fails rather than lose
// anything. Types are guessed cheaply, and the whole input is surveyed only when a guess fails.
package read

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/accrue-data/accrue/internal/engine"
	"github.com/accrue-data/accrue/internal/engine/duckdb"
	"github.com/accrue-data/accrue/internal/relation"
)

// Input past these limits is refused.
const (
	maxColumns     = 2048
	maxRecordBytes = 8 << 20 // of a CSV row or a JSON object
	maxDepth       = 64      // of JSON objects and arrays
	maxSheetBytes  = 1 << 30 // of an unpacked workbook
)

// Arrival names the column of a batch's query that numbers its rows.
const Arrival = "__accrue_arrival"

// File is one input: a path, or a stream when Path is empty.
type File struct {
	Name   string // how errors name it; its extension hints at the format
	Path   string
	Stream io.Reader
	Number int32 // the file number of its rows in the batch; 0 gives NULL
}

// Target is what the rows must fit. The zero value takes any columns.
type Target struct {
	Columns    []relation.Column // those that it has already
	Key        []string          // columns that every file must have
	Pins       map[string]string // types that the user chose, by column
	Currencies map[string]string // those of the last Batch that it took
	Quantities []string          // new columns that must not be text, even if most of their values are words
	Only       []string          // unless nil, the other columns are left out
	Head       int               // if set, just so many rows of each layout are read, to learn the columns
	TextFlag   string            // the flag that keeps a column as text, if there is no source to pin it on

	// Loses reports whether a cast to a type, and back, would change a stored value of one of the
	// Columns. A cast to Null changes all but NULL. If Loses is nil, there are no stored values.
	Loses func(ctx context.Context, column relation.Column, to relation.Type) (bool, error)
}

// Batch is the rows of some files, in order.
type Batch struct {
	engine.Batch
	Blank bool // no file has so much as a header, so the columns are the target's, if it has any
	// Currencies holds the sign that has been dropped from each column of amounts.
	Currencies map[string]string

	db      *duckdb.DB
	tables  []string
	tempDir string
	newDir  func() (string, error)
}

// reader is the state of one call of Read.
type reader struct {
	*Batch
	target  Target
	options Options
	columns map[string]*column // by folded name
	order   []*column          // those that the files have, as first seen
	parts   []*part            // those that are typed so far
}

// Read checks and types the rows of the files. A fault in a file is a *diag.Error.
// The caller closes the batch, and leaves the files in place until then.
func Read(ctx context.Context, db *duckdb.DB, files []File, target Target, options Options) (*Batch, error) {
	r := &reader{Batch: &Batch{db: db, newDir: db.ScratchDir}, target: target, options: options}
	if err := r.read(ctx, files); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r.Batch, nil
}

func (r *reader) read(ctx context.Context, files []File) error {
	if err := r.options.Check(); err != nil {
		return err
	}
	if err := r.checkDateFormat(ctx); err != nil {
		return err
	}
	if err := r.declareColumns(ctx); err != nil {
		return err
	}
	inputs := map[format][]*input{}
	for position, file := range files {
		in, err := r.open(ctx, file, position)
		if err != nil {
			return err
		}
		inputs[in.format] = append(inputs[in.format], in)
	}
	// Formats that carry their types go first, so that text is read to fit them.
	for _, f := range []struct {
		format format
		split  func(context.Context, []*input) ([]*part, error)
	}{{parquet, r.parquetParts}, {jsonText, r.jsonParts}, {csvText, r.csvParts}} {
		if len(inputs[f.format]) == 0 {
			continue
		}
		parts, err := f.split(ctx, inputs[f.format])
		if err != nil {
			return err
		}
		for _, p := range parts {
			if err := r.add(ctx, p); err != nil {
				return err
			}
		}
	}
	r.assemble(len(files))
	r.Currencies = r.currencies()
	return nil
}

// Close frees the scratch tables and files that the batch's query reads.
func (b *Batch) Close() error {
	var errs []error
	for _, table := range b.tables {
		_, err := b.db.Run(context.Background(), "DROP TABLE "+table)
		errs = append(errs, err)
	}
	if b.tempDir != "" {
		errs = append(errs, os.RemoveAll(b.tempDir))
	}
	b.tables, b.tempDir = nil, ""
	return errors.Join(errs...)
}

// makeTempDir makes the folder of the batch's scratch files, unless it has one.
func (b *Batch) makeTempDir() (err error) {
	if b.tempDir == "" {
		b.tempDir, err = b.newDir()
	}
	return err
}

// spool writes a scratch file that lives as long as the batch, and returns its path.
func (b *Batch) spool(write func(io.Writer) error) (string, error) {
	if err := b.makeTempDir(); err != nil {
		return "", err
	}
	f, err := os.CreateTemp(b.tempDir, "")
	if err != nil {
		return "", err
	}
	if err := write(f); err != nil {
		_ = f.Close() // the first error says more
		return "", err
	}
	return f.Name(), f.Close()
}
