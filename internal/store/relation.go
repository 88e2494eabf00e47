package store

import (
	"encoding/json"
	"slices"
	"strconv"
	"time"

	rel "github.com/accrue-data/accrue/internal/relation"
)

// Kind says what a relation is for.
type Kind string

// The kinds of relation.
const (
	Source Kind = "source"
	Table  Kind = "table"
	Hidden Kind = "hidden" // state that a table's plan keeps between runs
)

// Relation describes a source or a table as of one commit. One that the store has given out is never changed.
type Relation struct {
	Name    string       `json:"name"`
	Kind    Kind         `json:"kind"`
	Owner   string       `json:"owner,omitempty"` // of a hidden relation: the table that it serves
	Columns []rel.Column `json:"columns"`
	State   []rel.Type   `json:"state,omitempty"` // further columns, which only its own plan reads
	Key     []string     `json:"key,omitempty"`   // columns that no two rows share
	Rows    int64        `json:"rows"`

	Cursor            // where a reader that has seen all of it stands
	Horizon     int64 `json:"horizon,omitempty"` // the log has every row removed after this version
	Logged      int64 `json:"logged,omitempty"`  // the rows in the log
	Updated     int64 `json:"updated,omitempty"` // the last version that both removed rows and added some
	NextArrival int64 `json:"next_arrival,omitempty"`

	// These describe a source that is read in place.
	Moments  []Moment `json:"moments,omitempty"`  // the states that readers are at, ending in the present
	Previous int64    `json:"previous,omitempty"` // the version before the present one
	Cleared  Cursor   `json:"cleared,omitzero"`   // the changes up to here are no longer stored

	// Cursors says how far it has read each of its inputs. Their logs are kept from there on.
	Cursors map[string]Cursor `json:"cursors,omitempty"`
	Recipe  Recipe            `json:"recipe,omitzero"`
}

// Cursor is a point in the history of a relation.
type Cursor struct {
	ID      int64 `json:"id"`                // of the table that holds the rows; a rebuild makes another
	Version int64 `json:"version"`           // of the last change
	Added   int64 `json:"added,omitempty"`   // rows ever added to that table
	Removed int64 `json:"removed,omitempty"` // rows ever removed from it
}

// Recipe records how a table was last refreshed.
type Recipe struct {
	Definition string    `json:"definition,omitempty"` // a fingerprint of the query and its settings
	Plan       string    `json:"plan,omitempty"`       // a fingerprint of the tree that the rows come from
	Mode       string    `json:"mode,omitempty"`
	Timezone   string    `json:"timezone,omitempty"`
	Inputs     []string  `json:"inputs,omitempty"` // the names in the query
	Clock      bool      `json:"clock,omitempty"`  // the query reads the clock
	Now        time.Time `json:"now,omitzero"`     // what the clock said
	Refreshed  time.Time `json:"refreshed,omitzero"`
	Later      bool      `json:"later,omitempty"`  // the rows come from the query for later runs
	Edited     bool      `json:"edited,omitempty"` // a statement has changed the rows since

	// Past timings, from which the next plan is chosen.
	FullSeconds   float64 `json:"full_seconds,omitempty"`
	FullRows      int64   `json:"full_rows,omitempty"` // in all inputs
	ChangeSeconds float64 `json:"change_seconds,omitempty"`
	ChangeRows    int64   `json:"change_rows,omitempty"`
}

// Changed is when its rows or columns last changed.
func (r *Relation) Changed() time.Time { return time.UnixMicro(r.Version) }

// Tracks reports whether the changes since a cursor are known.
func (r *Relation) Tracks(since Cursor) bool {
	return since.ID == r.ID && since.Version >= r.Horizon && (!r.InPlace() || r.moment(since) >= 0)
}

// HasArrival reports whether its rows are numbered in the order in which they came.
func (r *Relation) HasArrival() bool { return r.Kind == Source && !r.InPlace() }

// Types lists the types of the columns and then of the state.
func (r *Relation) Types() []rel.Type {
	return slices.Concat(rel.Map(r.Columns, func(c rel.Column) rel.Type { return c.Type }), r.State)
}

// KeyPositions gives the columns of the key, or nil if there is none.
func (r *Relation) KeyPositions() []int {
	if len(r.Key) == 0 {
		return nil
	}
	return rel.Map(r.Key, func(name string) int { return rel.IndexOf(r.Columns, name) })
}

func (r *Relation) encode() string {
	text, err := json.Marshal(r)
	if err != nil {
		panic(err) // it holds only strings, finite numbers and times
	}
	return string(text)
}

// The columns that the store adds to a table. Users' columns are stored as c0, c1 and so on,
// so their names can be any text on any engine.
var (
	versionColumn = rel.Column{Name: "version", Type: rel.BigInt}
	removedColumn = rel.Column{Name: "removed", Type: rel.BigInt} // in the log alone
	createdColumn = rel.Column{Name: "created", Type: rel.BigInt} // the version that first brought the row's key; NULL if its own
	fileColumn    = rel.Column{Name: "file", Type: rel.Integer}
)

// Positions in a source's rows, counted from the end of its own columns.
const (
	atArrival = iota
	atCreated
	atFile
	atVersion
)

func tableName(id int64) string { return "t" + strconv.FormatInt(id, 10) }
func logName(id int64) string   { return tableName(id) + "_log" }

// layout lists the stored columns. The version is the last.
func (r *Relation) layout() []rel.Column {
	columns := rel.Numbered(r.Types())
	if r.HasArrival() {
		columns = append(columns, rel.Arrival, createdColumn, fileColumn)
	}
	return append(columns, versionColumn)
}

func (r *Relation) table(rows int64) *rel.Scan {
	return &rel.Scan{Table: tableName(r.ID), Columns: r.layout(), Rows: rows}
}

func (r *Relation) log(rows int64) *rel.Scan {
	return &rel.Scan{Table: logName(r.ID), Columns: append(r.layout(), removedColumn), Rows: rows}
}
