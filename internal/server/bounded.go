package server

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"runtime/debug"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/accrue-data/accrue/internal/app"
	"github.com/accrue-data/accrue/internal/result"
)

// Grid describes the format result.Grid.
type Grid struct {
	Columns []string `json:"columns"`
	Types   []string `json:"types"`
	Rows    [][]any  `json:"rows"`
}

var mediaTypes = map[string]string{
	result.Grid: "application/json", result.Parquet: "application/vnd.apache.parquet",
	result.CSV: "text/csv; charset=utf-8", result.Sheet: "text/csv; charset=utf-8",
}

// rows is the answer to a query, which has run to its end.
type rows struct {
	io.ReadCloser
	format string
}

// routeRows adds a call that runs SQL, within the limits on that, and streams the result.
func routeRows[In any](s *server, op huma.Operation, handle func(context.Context, *app.App, *In) (rows, error), formats ...string) {
	content := map[string]*huma.MediaType{mediaTypes[result.Grid]: {Schema: s.api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[Grid](), true, "")}}
	for _, format := range formats {
		content[mediaTypes[format]] = &huma.MediaType{Schema: &huma.Schema{Type: "string", Format: "binary"}}
	}
	op.Responses = map[string]*huma.Response{
		"200": {Description: "The rows", Content: content},
		"default": {Description: "Error", Content: map[string]*huma.MediaType{
			problemType: {Schema: s.api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[Problem](), true, "")},
		}},
	}
	register(s, op, func(ctx context.Context, in *In) (*huma.StreamResponse, error) {
		answer, err := bounded(ctx, s, func(ctx context.Context, a *app.App) (rows, error) { return handle(ctx, a, in) })
		return &huma.StreamResponse{Body: func(ctx huma.Context) {
			defer answer.Close()
			// The rows take up disk until they are read.
			_, w := humago.Unwrap(ctx)
			_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(transferTime))
			ctx.SetHeader("Content-Type", mediaTypes[answer.format])
			if _, err := io.Copy(ctx.BodyWriter(), answer); err != nil {
				panic(http.ErrAbortHandler) // so that part of the rows is not taken for all
			}
		}}, err
	})
}

// routeBounded adds a call that compiles or runs SQL, within the limits on that, and answers with JSON.
func routeBounded[In, Out any](s *server, op huma.Operation, handle func(context.Context, *app.App, In) (Out, error)) {
	register(s, op, func(ctx context.Context, in *body[In]) (*body[Out], error) {
		out, err := bounded(ctx, s, func(ctx context.Context, a *app.App) (Out, error) { return handle(ctx, a, in.Body) })
		return &body[Out]{out}, err
	})
}

var errTooSlow = newProblem(http.StatusBadRequest, "over HTTP a query may take %.0f s\n%s", queryTime.Seconds(), app.LimitHint)

// bounded does some work within the limits on a query. A few of DuckDB's functions cannot be stopped
// within one value. The client is then answered without the work, which keeps its turn until it ends.
func bounded[Out any](ctx context.Context, s *server, do func(context.Context, *app.App) (Out, error)) (none Out, _ error) {
	ctx, cancel := context.WithTimeout(ctx, queryTime)
	defer cancel()
	select {
	case s.queries <- struct{}{}:
	case <-ctx.Done():
		return none, errTooSlow
	}
	var out Out
	var err error
	ended := make(chan struct{})
	go func() {
		defer func() { <-s.queries; close(ended) }()
		err = s.Project.Use(func(a *app.App) error {
			limits := app.Limits{Result: maxResultBytes, Memory: s.Project.MemoryLimit / queryMemoryShare}
			return a.Within(ctx, limits, func(ctx context.Context) (err error) {
				defer func() { // net/http would have, on its own goroutine
					if cause := recover(); cause != nil {
						s.Project.Log.Error("a request failed", "error", fmt.Sprint(cause), "stack", string(debug.Stack()))
						err = newProblem(http.StatusInternalServerError, "the server met a fault of its own, which is in its log")
					}
				}()
				out, err = do(ctx, a)
				return err
			})
		})
	}()
	select {
	case <-ended:
	case <-ctx.Done():
		select {
		case <-ended:
		case <-time.After(stopTime):
			s.Project.Log.Warn("a query that was cancelled is still running")
			go func() { <-ended; discard(out) }()
			return none, errTooSlow
		}
	}
	if err == nil {
		return out, nil
	}
	if discard(out); ctx.Err() != nil {
		err = errTooSlow
	}
	return none, err
}

// discard frees an answer that no one will read.
func discard(out any) {
	if answer, ok := out.(rows); ok && answer.ReadCloser != nil {
		_ = answer.Close()
	}
}
