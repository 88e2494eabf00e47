package visitor

import (
	"github.com/accrue-data/accrue/internal/lang/yamldoc"
)

// Schema describes the value of `visitor:`. Conditions nest, so it refers to definitions,
// which belong at the top of the whole schema.
func Schema() (schema, definitions yamldoc.Schema) {
	type settings = map[string]yamldoc.Schema
	text, conditions := yamldoc.Scalar(), yamldoc.ListOf(yamldoc.Schema{"$ref": "#/definitions/condition"})
	condition := yamldoc.SchemaOf[writtenCondition](settings{
		"and": conditions, "or": conditions, "left": text, "op": yamldoc.Suggesting(operators...),
		"right": yamldoc.ListOf(yamldoc.AnyOf(text, yamldoc.Schema{"type": "boolean"})),
	})
	return yamldoc.SchemaOf[writtenVisitor](settings{
		"from":    yamldoc.AnyOf(yamldoc.SchemaOf[table](nil), text),
		"joins":   yamldoc.ListOf(yamldoc.SchemaOf[join](settings{"match": conditions})),
		"filters": conditions,
		"mapping": yamldoc.AnyOf(yamldoc.ListOf(yamldoc.SchemaOf[Column](nil)), text),
	}), yamldoc.Schema{"condition": yamldoc.AnyOf(condition, text)}
}
