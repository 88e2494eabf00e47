// Package server is the HTTP API, and serves the web UI.
package server

import (
	"context"
	"encoding/json"
	"io/fs"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/accrue-data/accrue/internal/live"
)

// The limits on a request.
const (
	maxRowsBytes   = 256 << 20
	maxJSONBytes   = 4 << 20
	maxResultBytes = 1 << 30
	transferTime   = 10 * time.Minute
	queryTime      = time.Minute
	stopTime       = 5 * time.Second // for a query to end once it is cancelled
	maxQueries     = 8               // at once; more wait

	queryMemoryShare = 4 // a query may take a quarter of the project's memory_limit
)

// Config is what a server is made of.
type Config struct {
	Project *live.Project
	Tokens  Tokens
	UI      fs.FS

	// Work is the context of a run, which goes on if its client leaves.
	// Stopping ends the requests that only wait.
	Work, Stopping context.Context
}

type server struct {
	Config
	api     huma.API
	queries chan struct{}
}

// New gives the handler of every path.
func New(config Config) http.Handler {
	s, api := build(config)
	api.HandleFunc("GET /metrics", s.metrics)
	api.HandleFunc("GET /api/openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(s.api.OpenAPI()) // the client has gone
	})
	api.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		refuse(w, newProblem(http.StatusNotFound, "there is no call %s %s\n/api/openapi.json lists them", r.Method, r.URL.Path))
	})
	mux := http.NewServeMux()
	mux.Handle("/api/", s.admit(api))
	mux.Handle("/metrics", s.admit(api))
	mux.HandleFunc("/healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("ok\n")) })
	mux.Handle("/", pages(config.UI))
	return secured(mux)
}

// OpenAPI gives the description of the API.
func OpenAPI() ([]byte, error) {
	s, _ := build(Config{})
	return json.MarshalIndent(s.api.OpenAPI(), "", "  ")
}

func build(c Config) (*server, *http.ServeMux) {
	configureHuma()
	config := huma.DefaultConfig("Accrue", "1")
	// Its own pages load scripts from other hosts, and its hook adds a field to every reply.
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", "", nil
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}
	mux := http.NewServeMux()
	s := &server{Config: c, api: humago.New(mux, config), queries: make(chan struct{}, maxQueries)}
	s.stateRoutes()
	s.runRoutes()
	s.rowRoutes()
	s.queryRoutes()
	s.fileRoutes()
	s.draftRoutes()
	s.mappingRoutes()
	return s, mux
}

func (s *server) metrics(w http.ResponseWriter, r *http.Request) {
	if !allowed(r.Context(), Read) {
		refuse(w, forbidden(Read))
		return
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	if err := s.Project.WriteMetrics(r.Context(), w); err != nil {
		refuse(w, s.problem(err))
	}
}
