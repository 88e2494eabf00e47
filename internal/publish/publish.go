// Package publish keeps tables' outputs up to date: databases, files, warehouses and events.
//
// An output reads its table's changes from the store's log, as another table would. The place
// that it writes also records which version it holds. Where that is not the version that the
// store expects, after a lost answer or a restored backup, the table is published whole.
package publish

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/accrue-data/accrue/internal/dialect"
	"github.com/accrue-data/accrue/internal/engine/duckdb"
	"github.com/accrue-data/accrue/internal/history"
	"github.com/accrue-data/accrue/internal/ingest"
	"github.com/accrue-data/accrue/internal/project"
	rel "github.com/accrue-data/accrue/internal/relation"
	"github.com/accrue-data/accrue/internal/scratch"
	"github.com/accrue-data/accrue/internal/store"
)

// Publisher writes the outputs of one project. It is safe for concurrent use.
type Publisher struct {
	DB      *duckdb.DB
	Store   *store.Store
	Project *project.Project
	Loader  *ingest.Loader
	// Upstream gives the declared sources that a table reads, directly or through other tables.
	Upstream func(ctx context.Context, table string) []string
}

// Options say how to publish.
type Options struct {
	Whole    bool // even if the output seems up to date
	TakeOver bool // replace what this store did not make

	// Skip, if set, leaves out some outputs.
	Skip func(project.Output) bool
}

// Publish brings a table's outputs up to date, and reports those that had anything to do. Each fails alone.
func (p *Publisher) Publish(ctx context.Context, t *project.Table, options Options) (outcomes []history.Output, err error) {
	for _, output := range t.Outputs {
		if options.Skip != nil && options.Skip(output) {
			continue
		}
		j := &job{Publisher: p, Options: options, definition: t, output: output}
		start := time.Now()
		err := j.run(ctx)
		if ctx.Err() != nil {
			return outcomes, nil // the output is not at fault
		}
		outcome := history.Output{Table: t.Name, To: Place(output), Status: history.OK, Change: j.change, Seconds: time.Since(start).Seconds()}
		if err != nil {
			outcome.Status, outcome.Change, outcome.Error = history.Failed, "", j.explain(err).Error()
		}
		if err != nil || j.change != "" {
			outcomes = append(outcomes, outcome)
		}
		if err := p.noteFailing(ctx, t, output, err != nil); err != nil {
			return outcomes, err
		}
	}
	// An output that is no longer listed stays as it is, but stops holding back the table's log.
	unlisted := slices.DeleteFunc(p.Store.Outputs(t.Name), func(r *store.Relation) bool {
		return slices.ContainsFunc(t.Outputs, func(output project.Output) bool { return recordName(t, output) == r.Name })
	})
	return outcomes, p.Store.Drop(ctx, rel.Map(unlisted, func(r *store.Relation) string { return r.Name })...)
}

// Place names an output for people.
func Place(output project.Output) string {
	if output.Connection != "" {
		return output.Connection + ":" + output.Table
	}
	return cmp.Or(output.Location, output.Source)
}

// Published says when an output was last written, and whether it still equals its table.
func (p *Publisher) Published(t *project.Table, output project.Output) (when time.Time, current bool) {
	record, table := p.Store.Get(recordName(t, output)), p.Store.Get(t.Name)
	if record == nil || table == nil {
		return time.Time{}, false
	}
	return record.Recipe.Refreshed, record.Followed() == table.Cursor && record.Recipe.Definition == p.setup(t, output, table)
}

// Failing gives a mark of the spell of failures that an output is in, or "" if its last attempt succeeded.
func (p *Publisher) Failing(t *project.Table, output project.Output) string {
	return p.Store.Note(failingNote + recordName(t, output))
}

const failingNote = "failing/"

// noteFailing writes only when a spell starts or ends.
func (p *Publisher) noteFailing(ctx context.Context, t *project.Table, output project.Output, failed bool) error {
	if failed == (p.Failing(t, output) != "") {
		return nil
	}
	mark := ""
	if failed {
		mark = rand.Text()
	}
	return p.Store.Annotate(ctx, map[string]string{failingNote + recordName(t, output): mark})
}

func recordName(t *project.Table, o project.Output) string {
	return "__accrue_output_" + digest(strings.ToLower(t.Name), o.Connection, o.Table, o.Location, o.Format, o.Source)
}

// setup is a fingerprint of all that an output's content depends on, besides the table's rows.
func (p *Publisher) setup(t *project.Table, o project.Output, table *store.Relation) string {
	parts := []any{table.Columns, table.Key, o.Partition, o.By, o.Delimiter, p.Project.Timezone, t.View}
	if c := p.Project.Connections[cmp.Or(o.Connection, o.LoadTo)]; c != nil {
		parts = append(parts, c.Type, c.URL, c.Project, c.Dataset, c.Database, c.Region, c.Workgroup, c.Cluster)
	}
	return digest(parts...)
}

func digest(parts ...any) string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// job is one update of one output.
type job struct {
	*Publisher
	Options
	definition *project.Table
	output     project.Output

	table  *store.Relation
	recipe string
	since  *store.Cursor // how far the output should have read; nil if the change from there is not known
	owner  string
	dir    string // for temporary files
	pad    *scratch.Pad
	change string // what was written, in words
}

func (j *job) run(ctx context.Context) error {
	if err := j.validate(ctx); err != nil {
		return err
	}
	name := recordName(j.definition, j.output)
	unlock, err := j.Store.Lock(ctx, name)
	if err != nil {
		return err
	}
	defer unlock()
	if _, current := j.Published(j.definition, j.output); current && !j.Whole && !j.TakeOver {
		return nil
	}
	pin := j.Store.Pin()
	defer pin.Release()
	if j.table = pin.Get(j.definition.Name); j.table == nil {
		return nil
	}
	j.recipe = j.setup(j.definition, j.output, j.table)
	if record := pin.Get(name); record != nil && !j.Whole && record.Recipe.Definition == j.recipe && j.table.Tracks(record.Followed()) {
		j.since = new(record.Followed())
	}
	if j.owner, err = j.identify(ctx); err != nil {
		return err
	}
	if j.dir, err = j.DB.ScratchDir(); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(j.dir) }()
	j.pad = scratch.New(ctx, j.Store.Engine())
	defer j.pad.Close()
	switch {
	case j.output.Connection != "":
		err = j.toDatabase(ctx)
	case j.output.Location != "":
		err = j.toFiles(ctx)
	default:
		err = j.toEvents(ctx)
	}
	if err != nil {
		return err
	}
	return j.Store.Follow(ctx, name, j.table, store.Recipe{Definition: j.recipe, Refreshed: time.Now()})
}

const identityNote = "identity"

// identify gives the name by which outputs know this store, and makes one the first time.
func (p *Publisher) identify(ctx context.Context) (string, error) {
	unlock, err := p.Store.Lock(ctx, "__accrue_identity")
	if err != nil {
		return "", err
	}
	defer unlock()
	if p.Store.Note(identityNote) == "" {
		if err := p.Store.Annotate(ctx, map[string]string{identityNote: rand.Text()}); err != nil {
			return "", err
		}
	}
	return p.identity()
}

// identity covers the project's folder too, since a copy of that may include the store.
func (p *Publisher) identity() (string, error) {
	dir, err := filepath.EvalSymlinks(p.Project.Dir)
	return digest(p.Store.Note(identityNote), dir), err
}

// position names the table's content at a cursor, as this job writes it.
func (j *job) position(at store.Cursor) string { return positionOf(at, j.recipe) }

func positionOf(at store.Cursor, recipe string) string {
	return fmt.Sprintf("%d.%d.%s", at.ID, at.Version, recipe)
}

// follows reports whether an output that is at a position needs only the table's change.
func (j *job) follows(position string) bool {
	return j.since != nil && position == j.position(*j.since)
}

// claim refuses something that is there already, unless this store made it or is told to take it.
func (j *job) claim(what, owner string) error {
	if owner == j.owner || j.TakeOver {
		return nil
	}
	whose := "another copy of the project made it"
	if owner == "" {
		whose = "Accrue did not make it"
	}
	return j.output.Errorf("", "%s is there already, and %s", what, whose).
		WithHint("name another place, or replace it with `accrue run %s --take-over`", j.definition.Name)
}

func (j *job) rows() rel.Node    { return j.Store.Rows(j.table, j.table.Columns) }
func (j *job) added() rel.Node   { return j.Store.Added(j.table, *j.since, j.table.Columns) }
func (j *job) removed() rel.Node { return j.Store.Removed(j.table, *j.since, j.table.Columns) }

// export gives use a DuckDB query for some rows.
func (j *job) export(ctx context.Context, rows rel.Node, use func(query string) error) error {
	if err := j.pad.Err(); err != nil {
		return err
	}
	return j.Store.Engine().Export(ctx, rows, use)
}

func (j *job) copyTo(ctx context.Context, query, path, options string) error {
	_, err := j.DB.ExecContext(ctx, fmt.Sprintf("COPY (%s) TO %s (%s)", query, dialect.String(path), options))
	return err
}
