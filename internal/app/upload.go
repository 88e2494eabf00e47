package app

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/accrue-data/accrue/internal/lang/visitor"
)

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
	saved, _ := a.project.ExportMapping(name) // a bad mapping can be replaced, and allows no variables
	for line := range bytes.Lines(visitor.CSV(columns)) {
		if bytes.Contains(line, []byte("${")) && !slices.ContainsFunc(slices.Collect(bytes.Lines(saved)), func(old []byte) bool { return bytes.Equal(old, line) }) {
			return ImportedMapping{}, errors.New("a mapping cannot take a ${VARIABLE} over HTTP\nuse `accrue mapping import` on the server's machine")
		}
	}
	written, err := a.project.ImportMapping(name, columns)
	return ImportedMapping{written}, err
}
