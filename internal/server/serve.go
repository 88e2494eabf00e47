package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/accrue-data/accrue/internal/live"
	"github.com/accrue-data/accrue/internal/remote"
	"github.com/accrue-data/accrue/web"
)

// Grace is how long requests and runs have to finish when the server stops. Then they are cancelled.
const Grace = 10 * time.Second

// Serve answers the API on one listener and commands on another, and runs what is due, until ctx is done.
func Serve(ctx context.Context, project *live.Project, tokens Tokens, api, commands net.Listener) error {
	work, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	group, stopping := errgroup.WithContext(ctx)
	defer context.AfterFunc(stopping, func() {
		project.Log.Info("stopping")
		time.AfterFunc(Grace, cancel)
	})()
	for listener, handler := range map[net.Listener]http.Handler{
		api:      New(Config{Project: project, Tokens: tokens, UI: web.Files(), Work: work, Stopping: stopping}),
		commands: remote.Host{Project: project},
	} {
		s := &http.Server{
			Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
			BaseContext: func(net.Listener) context.Context { return work },
			ErrorLog:    slog.NewLogLogger(project.Log.Handler(), slog.LevelError),
		}
		group.Go(func() error {
			if err := s.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				return err
			}
			return nil
		})
		group.Go(func() error {
			if <-stopping.Done(); s.Shutdown(work) != nil {
				return s.Close()
			}
			return nil
		})
	}
	group.Go(func() error { return project.Attend(work, stopping) })
	err := group.Wait()
	cancel()
	project.Drain()
	return err
}
