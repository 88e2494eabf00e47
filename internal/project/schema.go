package project

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/accrue-data/accrue/internal/lang/visitor"
	"github.com/accrue-data/accrue/internal/lang/yamldoc"
)

// Where a project keeps the JSON Schemas of its YAML files.
const (
	ConfigSchema = ".schemas/accrue.json"
	TableSchema  = ".schemas/table.json"
)

const editorSettings = ".vscode/settings.json"

// WriteSchemas writes the schemas into a project's folder, and settings that point VS Code at them if it has none.
func WriteSchemas(dir string) error {
	files := schemas()
	if _, err := os.Lstat(filepath.Join(dir, editorSettings)); err != nil {
		files[editorSettings] = yamldoc.Schema{"yaml.schemas": map[string][]string{
			"./" + ConfigSchema: {ConfigFile}, "./" + TableSchema: {"tables/**/*.yaml", "tables/**/*.yml"},
		}}
	}
	for name, content := range files {
		path := filepath.Join(dir, name)
		text, err := json.MarshalIndent(content, "", "  ")
		if err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, append(text, '\n'), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// schemas are derived from the structs that the files are decoded into.
func schemas() map[string]yamldoc.Schema {
	type settings = map[string]yamldoc.Schema
	schedule := yamldoc.Suggesting("on change", "manual", "daily 03:00", "weekly mon 03:00", "monthly 1 03:00", "*/15 * * * *")
	checks := checksSchema()
	source := yamldoc.SchemaOf[Source](settings{
		"schedule":    schedule,
		"format":      yamldoc.OneOf("csv", "tsv", "json", "jsonl", "ndjson", "parquet", "xlsx"),
		"decimal":     {"type": []string{"string", "null"}, "pattern": `^[.,]$|\$\{`}, // editors would insert a comma unquoted
		"charset":     yamldoc.Suggesting("UTF-8", "windows-1252", "ISO-8859-1", "Shift_JIS"),
		"date_format": yamldoc.Suggesting("DD/MM/YYYY", "MM/DD/YYYY"),
	})
	config := yamldoc.SchemaOf[writtenConfig](settings{
		"vars":        yamldoc.MapOf(yamldoc.Schema{}),
		"defaults":    yamldoc.SchemaOf[writtenSettings](settings{"checks": checks, "schedule": schedule}),
		"sources":     yamldoc.MapOf(source),
		"connections": yamldoc.MapOf(yamldoc.SchemaOf[Connection](nil)),
		"jobs":        yamldoc.MapOf(yamldoc.SchemaOf[Job](settings{"schedule": schedule})),
		"mail":        yamldoc.SchemaOf[Mail](nil),
	})
	visitors, definitions := visitor.Schema()
	table := yamldoc.SchemaOf[writtenYAML](settings{
		"checks": checks, "schedule": schedule, "aggregate": yamldoc.SchemaOf[writtenAggregate](nil), "visitor": visitors,
	})
	const draft = "http://json-schema.org/draft-07/schema#"
	config["$schema"], table["$schema"], table["definitions"] = draft, draft, definitions
	return settings{ConfigSchema: config, TableSchema: table}
}

// checksSchema describes what readChecks takes.
func checksSchema() yamldoc.Schema {
	texts := yamldoc.ListOf(yamldoc.Scalar())
	return yamldoc.ListOf(yamldoc.AnyOf(yamldoc.Schema{
		"type": "object", "additionalProperties": false,
		"properties": yamldoc.Schema{"not_null": texts, "unique": yamldoc.ListOf(texts), "condition": texts, "sql": texts},
	}, yamldoc.Scalar()))
}
