package app

import rel "github.com/accrue-data/accrue/internal/relation"

// Shape is the columns of a stored source, table or view.
type Shape struct {
	Name    string       `json:"name"`
	Kind    string       `json:"kind" enum:"source,table,view"`
	Columns []rel.Column `json:"columns"`
}

// Schema lists what a query can read.
func (a *App) Schema() []Shape {
	shapes := []Shape{}
	for _, stored := range a.store.List() {
		shapes = append(shapes, Shape{stored.Name, string(stored.Kind), stored.Columns})
	}
	for _, view := range a.runner.Views() {
		shapes = append(shapes, Shape{view.Name, "view", view.Columns})
	}
	return shapes
}
