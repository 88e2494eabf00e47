package ingest

import (
	"context"
	"slices"

	"github.com/accrue-data/accrue/internal/ingest/read"
	"github.com/accrue-data/accrue/internal/project"
	rel "github.com/accrue-data/accrue/internal/relation"
)

// How much of a source Peek reads.
const (
	peekFiles = 32
	peekRows  = 20_000
)

// Check reports the first of a source's settings for reading that no file could satisfy.
func (l *Loader) Check(ctx context.Context, source *project.Source) error {
	if source.Err != nil {
		return nil // its values wait for the environment
	}
	for _, setting := range []struct {
		name    string
		target  read.Target
		options Options
	}{
		{name: "format", options: Options{Format: source.Format}},
		{name: "charset", options: Options{Charset: source.Charset}},
		{name: "date_format", options: Options{DateFormat: source.DateFormat}},
		{name: "decimal", options: Options{Decimal: source.Decimal}},
		{name: "columns", target: l.target(source)},
	} {
		if _, err := l.columns(ctx, nil, setting.target, setting.options); err != nil {
			return source.Errorf(setting.name, "%v", err)
		}
	}
	return nil
}

// Peek gives the columns that a first sync is likely to give a source, and stores nothing.
// It reads the top of a few files, spread from the first to the last.
func (l *Loader) Peek(ctx context.Context, source *project.Source) ([]rel.Column, error) {
	if err := l.Check(ctx, source); err != nil || source.Err != nil {
		return nil, err
	}
	copies := downloads{db: l.db}
	defer copies.remove()
	files, err := l.list(ctx, source, &copies)
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(f *file) bool { return f.Size == 0 })
	spread := make([]*file, min(len(files), peekFiles))
	for i := range spread {
		spread[i] = files[i*(len(files)-1)/max(len(spread)-1, 1)]
	}
	sample, err := localized(ctx, spread)
	if err != nil {
		return nil, err
	}
	target := l.target(source)
	target.Head = peekRows
	if columns, err := l.columns(ctx, sample, target, options(source, Options{})); err == nil {
		return columns, nil
	}
	// The rest may settle what the sample left in doubt, such as whether the day comes first.
	all, err := localized(ctx, files)
	if err != nil {
		return nil, err
	}
	return l.columns(ctx, all, l.target(source), options(source, Options{}))
}

func (l *Loader) columns(ctx context.Context, files []read.File, target read.Target, options Options) ([]rel.Column, error) {
	batch, err := read.Read(ctx, l.db, files, target, options)
	if err != nil {
		return nil, err
	}
	return batch.Columns, batch.Close()
}
