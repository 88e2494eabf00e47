package app

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/refresh"
	"github.com/accrue-data/accrue/internal/report"
)

// QueryRequest asks for the rows of a SELECT over sources and tables.
type QueryRequest struct {
	SQL    string `json:"sql"`
	Format string `json:"format"` // one of result.Formats
	Now    string `json:"now,omitempty"`
	Limit  int    `json:"limit,omitempty"` // the most rows to give; 0 is all

	report.Context
	ShowSQL bool `json:"show_sql,omitempty"` // give the query with its context written out, and run nothing
}

// Query runs a query to its end, so no error can follow part of the rows. They may be read after
// the App is closed.
func (a *App) Query(ctx context.Context, r QueryRequest) (io.ReadCloser, error) {
	now, err := a.clock(r.Now)
	if err != nil {
		return nil, err
	}
	text, err := a.expand(ctx, r)
	if err != nil {
		return nil, err
	}
	if r.ShowSQL {
		return io.NopCloser(strings.NewReader(strings.TrimSpace(text.String()) + "\n")), nil
	}
	return a.rows(ctx, text, now, r.Format, r.Limit)
}

func (a *App) rows(ctx context.Context, text *diag.Text, now time.Time, format string, limit int) (rows io.ReadCloser, err error) {
	err = a.runner.Query(ctx, text, now, func(conn *sql.Conn, query string) (err error) {
		rows, err = a.collect(ctx, conn, query, format, limit)
		return err
	})
	if err != nil && rows != nil {
		return nil, errors.Join(err, rows.Close())
	}
	return rows, err
}

func (a *App) expand(ctx context.Context, r QueryRequest) (*diag.Text, error) {
	return a.runner.Expand(ctx, diag.Whole(&diag.File{Path: "query", Text: r.SQL}), r.Context)
}

// Edited is what a statement did to a table.
type Edited = refresh.Edited

// IsEdit reports whether the request is for Edit. Query refuses it.
func (r QueryRequest) IsEdit() bool { return !r.ShowSQL && refresh.IsEdit(r.SQL) }

// Edit runs an INSERT INTO, a TRUNCATE or a DROP TABLE.
func (a *App) Edit(ctx context.Context, r QueryRequest) (Edited, error) {
	now, err := a.clock(r.Now)
	if err != nil {
		return Edited{}, err
	}
	text, err := a.expand(ctx, r)
	if err != nil {
		return Edited{}, err
	}
	edited, err := a.runner.Edit(ctx, text, now)
	if err != nil {
		return Edited{}, err
	}
	return edited, a.store.Tidy(ctx)
}
