package app

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/history"
	"github.com/accrue-data/accrue/internal/ingest"
	"github.com/accrue-data/accrue/internal/lang"
	"github.com/accrue-data/accrue/internal/project"
	"github.com/accrue-data/accrue/internal/refresh"
	"github.com/accrue-data/accrue/internal/result"
	"github.com/accrue-data/accrue/internal/store"
)

// Stdin stands among a request's files for the stream that comes with it.
const Stdin = "-"

// LoadRequest asks for files to be loaded into a source, as one batch.
type LoadRequest struct {
	Source  string   `json:"source"`
	Files   []string `json:"files"`
	Replace bool     `json:"replace,omitempty"` // the files are the whole source
	Delete  bool     `json:"delete,omitempty"`  // the files hold keys to remove
	Run     bool     `json:"run,omitempty"`     // then refresh the `on change` tables that depend on the source

	// These take the place of the source's own settings.
	Format     string `json:"format,omitempty"`
	Charset    string `json:"charset,omitempty"`
	DateFormat string `json:"date_format,omitempty"`
	Decimal    string `json:"decimal,omitempty"`
	Sheet      string `json:"sheet,omitempty"`
}

func (r LoadRequest) options() ingest.Options {
	return ingest.Options{Format: r.Format, Charset: r.Charset, DateFormat: r.DateFormat, Decimal: r.Decimal, Sheet: r.Sheet}
}

// Load loads a batch, creating the source if need be. It returns an error only if it could not
// start: what failed on the way is in the reply.
func (a *App) Load(ctx context.Context, r LoadRequest, stdin io.Reader, progress Progress) (history.Run, error) {
	source, note, err := a.destination(r)
	if err != nil {
		return history.Run{}, err
	}
	run := a.begin([]string{"load", source.Name}, progress)
	progress(Event{Expected: 1})
	err = run.fill(ctx, source.Name, func() (store.Counts, error) {
		return a.loader.Load(ctx, source, ingest.Request{
			Files: r.Files, Stdin: stdin, Replace: r.Replace, Delete: r.Delete,
			Options: r.options(),
		})
	})
	if err != nil {
		return run.finish(ctx), nil
	}
	run.report.Sources[0].Note = note
	if r.Run {
		selection, err := a.runner.Downstream(ctx, source.Name)
		if run.fail(err); err == nil {
			run.refresh(ctx, selection, refresh.Options{Now: time.Now()})
		}
	}
	return run.finish(ctx), nil
}

// destination finds the source that a request names. The note is for one that the load creates,
// as it may be a slip of the keyboard.
func (a *App) destination(r LoadRequest) (source *project.Source, note string, err error) {
	if r.Replace && r.Delete {
		return nil, "", errors.New("a load can replace or delete, but not both")
	}
	if declared := a.project.Source(r.Source); declared != nil {
		return declared, "", declared.Err
	}
	stored := a.store.Get(r.Source)
	if stored != nil && stored.Kind == store.Source {
		return &project.Source{Name: stored.Name, Key: stored.Key}, "", nil
	}
	similar := diag.DidYouMean(r.Source, a.sourceNames())
	switch {
	case stored != nil || a.project.Table(r.Source) != nil:
		return nil, "", fmt.Errorf("%s is a table, and only its definition fills it\nload the rows into a source", r.Source)
	case strings.TrimSpace(r.Source) == "" || lang.Reserved(r.Source):
		return nil, "", errors.New("a source's name cannot be empty or start with __accrue_")
	case r.Delete:
		return nil, "", withHint(fmt.Errorf("there is no source %q to delete from", r.Source), similar)
	case similar != "":
		similar = "; " + similar
	}
	return &project.Source{Name: r.Source}, "a new source, with no key" + similar, nil
}

// PreviewLoad gives the first rows of a stream as a load would read them, in the format result.Grid. It loads nothing.
func (a *App) PreviewLoad(ctx context.Context, r LoadRequest, stream io.Reader, limit int) (rows io.ReadCloser, err error) {
	source, _, err := a.destination(r)
	if err != nil {
		return nil, err
	}
	err = a.loader.Preview(ctx, source, stream, r.options(), func(query string) error {
		return a.db.Private(ctx, func(conn *sql.Conn) (err error) {
			rows, err = a.collect(ctx, conn, query, result.Grid, limit)
			return err
		})
	})
	return rows, err
}
