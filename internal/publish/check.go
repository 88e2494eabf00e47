package publish

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/accrue-data/accrue/internal/database"
	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/engine/duckdb"
	"github.com/accrue-data/accrue/internal/format"
	"github.com/accrue-data/accrue/internal/project"
	"github.com/accrue-data/accrue/internal/store"
	"github.com/accrue-data/accrue/internal/warehouse"
)

// Check tests that each of a table's outputs could be written, and leaves them as they are.
func (p *Publisher) Check(ctx context.Context, t *project.Table) (errs []error) {
	for _, output := range t.Outputs {
		j := &job{Publisher: p, definition: t, output: output, table: &store.Relation{}}
		if err := j.check(ctx); err != nil {
			errs = append(errs, j.explain(err))
		}
	}
	return errs
}

func (j *job) check(ctx context.Context) (err error) {
	if err := j.validate(ctx); err != nil {
		return err
	}
	if j.owner, err = j.identity(); err != nil {
		return err
	}
	switch {
	case j.output.Location != "":
		return j.checkFiles(ctx)
	case j.output.Connection != "":
		return j.target(ctx, func(target *database.Target) error {
			missing, err := target.Lacks(ctx)
			if len(missing) > 0 {
				return fmt.Errorf("it needs %s", strings.Join(missing, ", "))
			}
			return err
		})
	}
	return nil
}

// explain points an error at the output, unless it has a place already.
func (j *job) explain(err error) error {
	if _, placed := errors.AsType[*diag.Error](err); placed {
		return err
	}
	return j.output.Errorf("", "cannot write %s to %s: %v", j.definition.Name, Place(j.output), duckdb.Unquoted(err))
}

// validate finds the faults in an output's settings.
func (j *job) validate(ctx context.Context) error {
	o := j.output
	if o.Location == "" && o.Format+o.Delimiter+o.Partition+o.By+o.LoadTo != "" {
		return o.Errorf("", "format, delimiter, partition, by and load_to go only with location")
	}
	twins := slices.DeleteFunc(slices.Clone(j.definition.Outputs), func(other project.Output) bool {
		return recordName(j.definition, other) != recordName(j.definition, o)
	})
	if len(twins) > 1 {
		return o.Errorf("", "%s is listed twice", Place(o))
	}
	switch {
	case o.Connection != "":
		return j.validateDatabase()
	case o.Location != "":
		return j.validateFiles()
	case j.Project.Source(o.Source) == nil:
		return o.Errorf("source", "there is no source %q", o.Source).WithHint("declare it under sources in accrue.yaml")
	}
	if source := j.Project.Source(o.Source); source.Err != nil {
		return source.Err
	} else if source.Connection != "" {
		return o.Errorf("source", "%s follows a database, so it cannot take events", source.Name)
	}
	if loop := j.loop(ctx, o.Source, j.definition, map[*project.Table]bool{}); loop != nil {
		return o.Errorf("source", "the events would come back to their table: %s -> %s", j.definition.Name, strings.Join(loop, " -> ")).
			WithHint("send them to a source that %s does not read", j.definition.Name)
	}
	return nil
}

func (j *job) validateDatabase() error {
	o := j.output
	if o.Table == "" {
		return o.Errorf("", "the output needs a table").WithHint("add table: SCHEMA.NAME")
	}
	for _, t := range j.Project.Tables {
		if t != j.definition && slices.ContainsFunc(t.Outputs, func(other project.Output) bool { return Place(other) == Place(o) }) {
			return o.Errorf("table", "%s also writes %s", t.Name, Place(o))
		}
	}
	return j.needConnection("connection", o.Connection)
}

func (j *job) validateFiles() error {
	o := j.output
	switch {
	case o.Delimiter != "" && (o.Format != format.CSV || utf8.RuneCountInString(o.Delimiter) != 1 || strings.ContainsAny(o.Delimiter, "\"\r\n")):
		return o.Errorf("delimiter", "a delimiter goes with format: csv, and is one character that is no quote or line end")
	case o.LoadTo == "" && o.Table != "":
		return o.Errorf("table", "table goes only with connection or load_to")
	case o.LoadTo == "":
		return nil
	}
	if err := j.needConnection("load_to", o.LoadTo); err != nil {
		return err
	}
	if err := warehouse.Accepts(j.Project.Connections[o.LoadTo], o.Location, j.format()); err != nil {
		return o.Errorf("load_to", "%v", err)
	}
	return nil
}

func (j *job) needConnection(setting, name string) error {
	if c := j.Project.Connections[name]; c != nil {
		return c.Err
	}
	return j.output.Errorf(setting, "there is no connection %q", name).
		WithHint("%s", diag.Suggest(name, slices.Sorted(maps.Keys(j.Project.Connections))))
}
