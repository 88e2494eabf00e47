package app

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/accrue-data/accrue/internal/ingest/read"
	"github.com/accrue-data/accrue/internal/lang/visitor"
	"github.com/accrue-data/accrue/internal/project"
)

// ExportMapping gives a visitor table's mapping as a CSV file. Like ImportMapping it touches only
// the files of the project in dir, so it works while another process has the project open.
func ExportMapping(dir, name string) ([]byte, error) {
	p, err := project.Load(dir)
	if err != nil {
		return nil, err
	}
	return p.ExportMapping(name)
}

// ImportedMapping is the outcome of an import.
type ImportedMapping struct {
	File string `json:"file,omitempty"` // that of the project which was rewritten; none if the mapping was the same
}

// File is a user's file, or a stream.
type File = read.File

// ReadOptions say how to read a File.
type ReadOptions = read.Options

// ImportMapping replaces a visitor table's mapping with the rows of a CSV file or a workbook.
func ImportMapping(ctx context.Context, dir, name string, file File, options ReadOptions) (ImportedMapping, error) {
	columns, err := readMapping(ctx, file, options)
	if err != nil {
		return ImportedMapping{}, err
	}
	p, err := project.Load(dir)
	if err != nil {
		return ImportedMapping{}, err
	}
	written, err := p.ImportMapping(name, columns)
	return ImportedMapping{written}, err
}

func readMapping(ctx context.Context, file File, options ReadOptions) ([]visitor.Column, error) {
	sheet, err := read.Text(ctx, file, options)
	if err != nil {
		return nil, err
	}
	return visitor.ReadCSV(sheet)
}

// MappingUpload is a visitor mapping that arrives over HTTP, as CSV or a workbook.
type MappingUpload struct {
	Stream         io.Reader
	Charset, Sheet string
}

func (u MappingUpload) columns(ctx context.Context) ([]visitor.Column, error) {
	return readMapping(ctx, File{Name: "the upload", Stream: u.Stream}, ReadOptions{Charset: u.Charset, Sheet: u.Sheet})
}

// MappedColumn is one line of a visitor mapping.
type MappedColumn = visitor.MappedColumn

// ReadMapping gives the columns of an upload.
func ReadMapping(ctx context.Context, u MappingUpload) ([]MappedColumn, error) {
	columns, err := u.columns(ctx)
	return visitor.Plain(columns), err
}

// UploadMapping is ImportMapping for someone who may not read the machine's environment.
func (a *App) UploadMapping(ctx context.Context, name string, u MappingUpload) (ImportedMapping, error) {
	columns, err := u.columns(ctx)
	if err != nil {
		return ImportedMapping{}, err
	}
	editing.Lock()
	defer editing.Unlock()
	saved, _ := a.project.Mapping(name) // a bad mapping can be replaced, and allows no variables
	allowed := visitor.Plain(saved)
	for _, c := range visitor.Plain(columns) {
		if strings.Contains(c.Label+" "+c.Function+" "+c.Note, "${") && !slices.Contains(allowed, c) {
			return ImportedMapping{}, errors.New("a mapping cannot take a ${VARIABLE} over HTTP\nuse `accrue mapping import` on the server's machine")
		}
	}
	written, err := a.project.ImportMapping(name, columns)
	return ImportedMapping{written}, err
}
