// Package warehouse has BigQuery, Redshift or Athena take in the Parquet files of an output.
package warehouse

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/accrue-data/accrue/internal/format"
	"github.com/accrue-data/accrue/internal/project"
	rel "github.com/accrue-data/accrue/internal/relation"
	"github.com/accrue-data/accrue/internal/rest"
)

// Warehouse is a dataset or a database in one.
type Warehouse interface {
	// Find looks at a table or a view.
	Find(ctx context.Context, name string) (Found, error)
	// Load makes a table equal its files, in place of what Find found. It is safe to repeat.
	Load(ctx context.Context, table Table, found Found) error
}

// Found is what is under a name.
type Found struct {
	Exists bool
	Mark   string // its description, which is a Mark if Accrue made it
}

const markPrefix = "Kept by Accrue: "

// Mark describes a table by the store that made it, and a fingerprint of its columns and place.
func Mark(owner, shape string) string { return markPrefix + owner + " " + shape }

// Owner is the store that made the table, or "".
func (f Found) Owner() string {
	rest, ours := strings.CutPrefix(f.Mark, markPrefix)
	if owner, _, _ := strings.Cut(rest, " "); ours {
		return owner
	}
	return ""
}

// Table is a table whose rows are in files.
type Table struct {
	Name      string
	Mark      string
	Columns   []rel.Column
	View      *project.View    // may be nil
	Location  string           // the URL of the folder, with a final slash
	Files     map[string]int64 // their sizes, by their names there
	Partition string           // the key in the names of subfolders, if there are any
	By        string           // the column that their values come from
	Patch     *Patch           // nil if any row may have changed

	// Stage writes a value as a JSON file in the folder.
	Stage func(name string, value any) error
}

func (t Table) files() []string { return slices.Sorted(maps.Keys(t.Files)) }

// labelled is the list of a SELECT that gives each column under its label.
func (t Table) labelled(quote func(string) string) string {
	list := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		list[i] = quote(c.Name) + " AS " + quote(t.View.Labels[i])
	}
	return strings.Join(list, ", ")
}

// Is reports whether a connection is to a warehouse.
func Is(c *project.Connection) bool {
	return c.Type == project.BigQuery || c.Type == project.Redshift || c.Type == project.Athena
}

// complete says which settings a connection lacks, if any.
func complete(c *project.Connection) error {
	needs, set := "database", c.Database != ""
	switch {
	case !Is(c):
		return fmt.Errorf("%s is not a bigquery, redshift or athena connection", c.Name)
	case c.Type == project.BigQuery:
		needs, set = "project and dataset", c.Project != "" && c.Dataset != ""
	case c.Type == project.Redshift:
		needs, set = "database, and either workgroup or cluster", set && (c.Workgroup == "") != (c.Cluster == "")
	}
	if !set {
		return fmt.Errorf("the connection %s needs %s", c.Name, needs)
	}
	return nil
}

// Accepts says why a connection cannot load files of a format from a location, if it cannot.
func Accepts(c *project.Connection, location, fileFormat string) error {
	if err := complete(c); err != nil {
		return err
	}
	scheme := "s3://"
	if c.Type == project.BigQuery {
		scheme = "gs://"
	}
	if !strings.HasPrefix(location, scheme) || fileFormat != format.Parquet {
		return fmt.Errorf("%s loads Parquet files from a location that starts with %s", c.Type, scheme)
	}
	return nil
}

// Test signs in and looks for a table, which need not be there.
func Test(ctx context.Context, c *project.Connection) error {
	if err := complete(c); err != nil {
		return err
	}
	w, err := Open(ctx, c)
	if err == nil {
		_, err = w.Find(ctx, "accrue_check")
	}
	if err != nil {
		return fmt.Errorf("cannot connect to %s: %w", c.Name, err)
	}
	return nil
}

// Open connects by a connection that Accepts has passed.
func Open(ctx context.Context, c *project.Connection) (Warehouse, error) {
	if c.Type == project.BigQuery {
		return openBigQuery(ctx, c)
	}
	settings, err := config.LoadDefaultConfig(ctx, config.WithRegion(c.Region))
	if err != nil {
		return nil, err
	}
	if c.URL != "" {
		settings.BaseEndpoint = new(c.URL)
	}
	if c.Type == project.Athena {
		return openAthena(settings, c), nil
	}
	return openRedshift(settings, c), nil
}

// await asks until some work is done.
func await(ctx context.Context, done func() (bool, error)) error {
	for attempt := 0; ; attempt++ {
		if finished, err := done(); finished || err != nil {
			return err
		}
		if err := rest.Pause(ctx, attempt); err != nil {
			return err
		}
	}
}

// declare lists columns with a warehouse's types for them.
func declare(columns []rel.Column, quote func(string) string, types map[rel.Type]string) (string, error) {
	list := make([]string, len(columns))
	for i, c := range columns {
		typ := types[c.Type]
		if _, _, isDecimal := format.Exact(c.Type).AsDecimal(); isDecimal {
			typ = string(format.Exact(c.Type))
		}
		if typ == "" {
			return "", fmt.Errorf("it has no type for %s, which is %s: cast that column in the query", c.Name, c.Type)
		}
		list[i] = quote(c.Name) + " " + typ
	}
	return strings.Join(list, ", "), nil
}
