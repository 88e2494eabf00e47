package yamldoc

import (
	"maps"
	"reflect"
	"strings"

	"github.com/accrue-data/accrue/internal/diag"
)

// Schema is a JSON Schema, of draft 7.
type Schema map[string]any

// Scalar is the schema of one value, which Decode takes as text whatever its kind.
// It leaves out true and false, which editors would then offer for every setting.
func Scalar() Schema { return Schema{"type": []string{"string", "number", "null"}} }

// OneOf is the schema of a setting that has only some values.
func OneOf(values ...string) Schema { return orVariable(Schema{"enum": values}) }

// AnyOf is the schema of a value that has several forms.
func AnyOf(forms ...Schema) Schema { return Schema{"anyOf": forms} }

// ListOf is the schema of a list, for which one item may stand.
func ListOf(item Schema) Schema { return AnyOf(item, Schema{"type": "array", "items": item}) }

// MapOf is the schema of a map whose names the user chooses.
func MapOf(value Schema) Schema {
	return Schema{"type": []string{"object", "null"}, "additionalProperties": value}
}

// Suggesting is the schema of any text, for which editors offer some examples.
func Suggesting(examples ...string) Schema {
	s := Scalar()
	s["examples"] = examples
	return s
}

// SchemaOf describes what Decode stores in a struct. The schemas in given take the place of those of
// its settings. Each setting that is a Node needs one, since other code reads it, or SchemaOf panics.
func SchemaOf[T any](given map[string]Schema) Schema {
	return structSchema(reflect.TypeFor[T](), given)
}

func structSchema(t reflect.Type, given map[string]Schema) Schema {
	properties, unused := Schema{}, maps.Clone(given)
	for _, field := range reflect.VisibleFields(t) {
		switch name, allowed := field.Tag.Get("yaml"), field.Tag.Get("oneof"); {
		case name == "":
		case given[name] != nil:
			properties[name] = given[name]
			delete(unused, name)
		case allowed != "":
			properties[name] = OneOf(strings.Split(allowed, ",")...)
		default:
			properties[name] = typeSchema(field.Type, name)
		}
	}
	for name := range unused {
		panic(t.String() + " has no setting " + name)
	}
	return Schema{"type": []string{"object", "null"}, "properties": properties, "additionalProperties": false}
}

func typeSchema(t reflect.Type, setting string) Schema {
	switch {
	case t == reflect.TypeFor[Node]():
		panic("the setting " + setting + " needs a schema")
	case t == reflect.TypeFor[diag.Text]():
		return Scalar()
	}
	switch t.Kind() {
	case reflect.Pointer:
		return typeSchema(t.Elem(), setting)
	case reflect.Struct:
		return structSchema(t, nil)
	case reflect.Slice:
		return ListOf(typeSchema(t.Elem(), setting))
	case reflect.Map:
		return MapOf(typeSchema(t.Elem(), setting))
	case reflect.Bool:
		return orVariable(Schema{"type": "boolean"})
	}
	return Scalar()
}

func orVariable(s Schema) Schema {
	return AnyOf(s, Schema{"type": []string{"string", "null"}, "pattern": `\$\{`})
}
