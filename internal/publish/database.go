package publish

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"

	"github.com/accrue-data/accrue/internal/database"
	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/project"
	rel "github.com/accrue-data/accrue/internal/relation"
	"github.com/accrue-data/accrue/internal/scratch"
)

// target opens the output's table on its server.
func (j *job) target(ctx context.Context, use func(*database.Target) error) error {
	conn, err := database.Open(ctx, j.Project.Connections[j.output.Connection])
	if err != nil {
		return err
	}
	defer conn.Close()
	target, err := conn.Target(ctx, j.output.Table, j.owner, j.table.Columns, j.table.KeyPositions())
	if err == nil && target.Exists {
		err = j.claim("the table "+Place(j.output), target.Owner)
	}
	if err != nil {
		return err
	}
	if rival := j.rival(target.Written); rival != nil && !j.TakeOver {
		return j.output.Errorf("table", "%s also writes %s, under another name", rival.Name, Place(j.output))
	}
	return use(target)
}

// rival finds another table that has an output at a position. Two spellings, or two connections, can name one place.
func (j *job) rival(position string) *project.Table {
	for _, t := range j.Project.Tables {
		for _, output := range t.Outputs {
			if record := j.Store.Get(recordName(t, output)); t != j.definition && record != nil &&
				position == positionOf(record.Followed(), record.Recipe.Definition) {
				return t
			}
		}
	}
	return nil
}

func (j *job) toDatabase(ctx context.Context) error {
	return j.target(ctx, func(target *database.Target) error {
		switch {
		case target.Position == j.position(j.table.Cursor) && !j.Whole:
			return nil
		case j.follows(target.Position) && j.cheaperToPatch(target):
			return j.patch(ctx, target)
		}
		rows, err := j.encode(ctx, target, j.rows(), rel.Positions(len(j.table.Columns)))
		if err != nil {
			return err
		}
		defer rows.Close()
		j.change = "all " + diag.Count(j.table.Rows, "row")
		return target.Replace(ctx, rows, j.position(j.table.Cursor))
	})
}

func (j *job) cheaperToPatch(target *database.Target) bool {
	removed := j.table.Removed - j.since.Removed
	return removed == 0 || len(target.Match) > 0 && removed <= max(j.table.Rows/4, 1000)
}

// patch sends the change. Removing a row also removes those that match it on the server,
// so unless the match is on a key, they are sent again.
func (j *job) patch(ctx context.Context, target *database.Target) error {
	add, removed := j.added(), j.pad.Hold(j.removed())
	var keys io.Reader
	if !rel.IsEmpty(removed) {
		match := rel.Pick(rel.Columns(removed), target.Match)
		gone := scratch.Leading(j.pad.Hold(rel.Distinct(removed, match...)), len(match))
		if len(match) != len(j.table.Key) {
			unmatched := rel.NewJoin(rel.Anti, add, gone.Rows, rel.AllSame(match, rel.Shift(gone.Exprs, rel.Width(add))))
			add = rel.UnionAll(unmatched, j.pad.Matching(j.rows(), match, gone))
		}
		file, err := j.encode(ctx, target, gone.Rows, target.Match)
		if err != nil {
			return err
		}
		defer file.Close()
		keys = file
	}
	rows, err := j.encode(ctx, target, add, rel.Positions(len(j.table.Columns)))
	if err != nil {
		return err
	}
	defer rows.Close()
	changed := max(j.table.Added-j.since.Added, j.table.Removed-j.since.Removed)
	j.change = humanize.Comma(changed) + " of " + diag.Count(max(j.table.Rows, changed), "row")
	return target.Apply(ctx, keys, rows, j.position(j.table.Cursor))
}

// encode writes rows, which have the table's columns at some positions, as the server reads them.
func (j *job) encode(ctx context.Context, target *database.Target, rows rel.Node, positions []int) (*os.File, error) {
	path := filepath.Join(j.dir, digest(rel.Fingerprint(rows)))
	err := j.export(ctx, rows, func(query string) error {
		return j.copyTo(ctx, target.Encode(query, positions), path, database.CSVOptions)
	})
	if err != nil {
		return nil, err
	}
	return os.Open(path)
}
