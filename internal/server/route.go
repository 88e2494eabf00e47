package server

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/accrue-data/accrue/internal/app"
)

// endpoint describes a call. pattern is its method and its path under /api/v1.
func endpoint(id, pattern string, need Access, summary string) huma.Operation {
	method, path, _ := strings.Cut(pattern, " ")
	return huma.Operation{
		OperationID: id, Method: method, Path: "/api/v1" + path, Summary: summary,
		Description: "Needs a token with " + string(need) + " access.", MaxBodyBytes: maxJSONBytes,
		Middlewares: huma.Middlewares{func(ctx huma.Context, next func(huma.Context)) {
			if allowed(ctx.Context(), need) {
				next(ctx)
				return
			}
			_, w := humago.Unwrap(ctx)
			refuse(w, forbidden(need))
		}},
	}
}

// body is a request or a response that is only JSON.
type body[T any] struct{ Body T }

func register[In, Out any](s *server, op huma.Operation, handle func(context.Context, *In) (*Out, error)) {
	huma.Register(s.api, op, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handle(ctx, in)
		if err != nil {
			return nil, s.problem(err)
		}
		return out, nil
	})
}

// route adds a call that does an operation of the App and answers with JSON.
func route[In, Out any](s *server, op huma.Operation, handle func(context.Context, *app.App, *In) (Out, error)) {
	register(s, op, func(ctx context.Context, in *In) (*body[Out], error) {
		use := s.Project.Change
		if op.Method == http.MethodGet {
			use = s.Project.Use
		}
		var out body[Out]
		return &out, use(func(a *app.App) (err error) {
			out.Body, err = handle(ctx, a, in)
			return err
		})
	})
}
