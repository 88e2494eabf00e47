package app

import (
	"context"

	"github.com/accrue-data/accrue/internal/project"
	rel "github.com/accrue-data/accrue/internal/relation"
)

// peek gives the columns that a source would have.
func (a *App) peek(ctx context.Context, source *project.Source) ([]rel.Column, error) {
	if source.Connection != "" && source.Err == nil {
		return a.loader.Probe(ctx, source, a.project.Connections[source.Connection])
	}
	if source.Table != "" && source.Err == nil {
		return a.peekTable(ctx, source)
	}
	return a.loader.Peek(ctx, source)
}

// peekTable gives the columns of a source's table on the cluster.
func (a *App) peekTable(ctx context.Context, source *project.Source) ([]rel.Column, error) {
	table, err := a.cluster.Existing(ctx, source.Table)
	var columns []rel.Column
	if err == nil {
		columns, err = table.Columns(ctx)
	}
	if err != nil {
		return nil, source.Errorf("table", "%v", err)
	}
	return columns, nil
}
