package server

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/accrue-data/accrue/internal/app"
	"github.com/accrue-data/accrue/internal/report"
	"github.com/accrue-data/accrue/internal/result"
)

// SQL is a query or a statement, with the context of a report.
type SQL struct {
	SQL string `json:"sql"`
	Now string `json:"now,omitempty" doc:"What the clock reads"`
	report.Context
}

func (s SQL) request() app.QueryRequest {
	return app.QueryRequest{SQL: s.SQL, Now: s.Now, Context: s.Context}
}

// Query asks for rows.
type Query struct {
	SQL
	Format string `json:"format,omitempty" enum:"json,csv,sheet,parquet" doc:"By default as the Accept header says, or else json"`
	Limit  int    `json:"limit,omitempty" minimum:"0" doc:"The most rows to give"`
}

// Statement asks for an INSERT, a TRUNCATE or a DROP.
type Statement struct {
	SQL
	Confirm bool `json:"confirm,omitempty" doc:"Run it even though stored rows would be lost"`
}

// Expanded is SQL with its context written out.
type Expanded struct {
	SQL string `json:"sql"`
}

type queryInput struct {
	Accept string `header:"Accept" hidden:"true"`
	Format string `query:"format" enum:"json,csv,sheet,parquet" doc:"As in the body"`
	Body   Query
}

func (in *queryInput) format() string {
	asked := cmp.Or(in.Body.Format, in.Format, in.Accept)
	if asked == result.Sheet {
		return asked
	}
	for _, format := range []string{result.CSV, result.Parquet} {
		if strings.Contains(asked, format) {
			return format
		}
	}
	return result.Grid
}

func (s *server) queryRoutes() {
	routeRows(s, endpoint("query", "POST /query", Read, "Run a query over sources and tables"),
		func(ctx context.Context, a *app.App, in *queryInput) (rows, error) {
			request := in.Body.request()
			if request.Format, request.Limit = in.format(), in.Body.Limit; request.IsEdit() {
				problem := newProblem(http.StatusBadRequest, "a query can only read\nsend INSERT, TRUNCATE and DROP to /api/v1/statements")
				problem.Code = "statement"
				return rows{}, problem
			}
			answer, err := a.Query(ctx, request)
			return rows{answer, request.Format}, err
		}, result.CSV, result.Parquet)
	routeBounded(s, endpoint("showSQL", "POST /query/sql", Read, "Write a query's context out, and run nothing"),
		func(ctx context.Context, a *app.App, in SQL) (Expanded, error) {
			request := in.request()
			request.ShowSQL = true
			answer, err := a.Query(ctx, request)
			if err != nil {
				return Expanded{}, err
			}
			defer answer.Close()
			text, err := io.ReadAll(answer)
			return Expanded{string(text)}, err
		})
	routeBounded(s, endpoint("runStatement", "POST /statements", Full, "Run an INSERT, a TRUNCATE or a DROP"),
		func(ctx context.Context, a *app.App, in Statement) (app.Edited, error) {
			if err := a.WouldLose(in.SQL.SQL); err != nil && !in.Confirm {
				return app.Edited{}, err
			}
			defer s.Project.Changed()
			return a.Edit(ctx, in.request())
		})
}
