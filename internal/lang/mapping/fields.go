package mapping

import (
	"slices"
	"strings"
)

// Field is a field of the input.
type Field struct {
	Name  string
	Added bool // a function adds its values up, so they must be numbers
}

// Fields lists the fields that the mapping reads, each once.
func (m *Mapping) Fields() (fields []Field) {
	for _, name := range m.Key {
		fields = append(fields, Field{Name: name.String()})
	}
	for _, out := range m.Outputs {
		if out.Function == nil || out.Field == nil {
			continue
		}
		name, adds := out.Field.String(), functions[out.Function.String()].adds
		if i := slices.IndexFunc(fields, func(f Field) bool { return strings.EqualFold(f.Name, name) }); i >= 0 {
			fields[i].Added = fields[i].Added || adds
		} else {
			fields = append(fields, Field{name, adds})
		}
	}
	return fields
}
