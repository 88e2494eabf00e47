package store

import (
	"github.com/accrue-data/accrue/internal/engine"
	rel "github.com/accrue-data/accrue/internal/relation"
)

// partitionColumn is the day or the hour of a visitor table's row. Any table may have one.
const partitionColumn = "event_partition"

// partition is the stored name of the column by which an engine may file a table's rows, or "".
func (r *Relation) partition() string {
	at := rel.IndexOf(r.Columns, partitionColumn)
	if r.Kind != Table || at < 0 || !r.Columns[at].Type.IsTemporal() {
		return ""
	}
	return r.layout()[at].Name
}

// views says how the sources and tables of a commit are to be seen from outside Accrue.
func (e edit) views() []engine.View {
	views := rel.Map(e.drop, func(name string) engine.View { return engine.View{Name: fold(name)} })
	for _, r := range e.put {
		if r.HasArrival() || r.Kind == Table { // a source that is read in place needs none
			views = append(views, engine.View{Name: fold(r.Name), Table: tableName(r.ID), Columns: rel.Names(r.Columns)})
		}
	}
	return views
}
