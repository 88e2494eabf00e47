package bind

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/accrue-data/accrue/internal/diag"
)

// ReservedPrefix starts the names that Accrue keeps for itself.
const ReservedPrefix = "__accrue_"

var (
	queryNodes     = []string{"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"}
	tableFunctions = []string{"range", "generate_series", "unnest", "json_each", "json_tree"}

	// These reach settings, the catalog or other queries, or change something.
	barredFunctions = []string{
		"json_serialize_plan", "current_setting", "getenv", "getvariable", "nextval", "currval", "setval", "setseed",
		"write_log", "sleep_ms", "pg_sleep", "get_block_size", "format_type", "pg_get_viewdef", "pg_get_constraintdef",
		"stats", "current_query",
		"reservoir_quantile", // which halts DuckDB if its sample does not fit in memory
	}
)

// guard walks a whole syntax tree. It goes by the kinds of node, wherever they stand, so
// a form of SQL that it has never heard of cannot hide a table or a function from it.
type guard struct {
	query *Query
	text  *diag.Text
}

type object = map[string]any

// visit checks one value of the tree. ctes are the names that WITH has put in scope there.
func (g *guard) visit(value any, ctes []string) error {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			if err := g.visit(item, ctes); err != nil {
				return err
			}
		}
	case object:
		ctes, err := g.declare(value, ctes)
		if err != nil {
			return err
		}
		if err := g.check(value, ctes); err != nil {
			return err
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			scope := ctes
			if key == "right" && value["type"] == "RECURSIVE_CTE_NODE" {
				scope = append(slices.Clone(ctes), fold(field[string](value, "cte_name")))
			}
			if key == "cte_map" {
				continue
			}
			if err := g.visit(value[key], scope); err != nil {
				return err
			}
		}
	}
	return nil
}

// declare checks a node's CTEs, each of which sees those before it, and adds them to the scope.
func (g *guard) declare(node object, ctes []string) ([]string, error) {
	for _, entry := range field[[]any](field[object](node, "cte_map"), "map") {
		cte, _ := entry.(object)
		name := fold(field[string](cte, "key"))
		if strings.ContainsAny(name, "./\\") || strings.HasPrefix(name, ReservedPrefix) {
			return nil, g.errorf(node, "a CTE cannot be named %q", name).WithHint("use letters, digits and _")
		}
		if err := g.visit(cte["value"], ctes); err != nil {
			return nil, err
		}
		ctes = append(slices.Clone(ctes), name)
	}
	return ctes, nil
}

func (g *guard) check(node object, ctes []string) error {
	switch kind := field[string](node, "type"); {
	case strings.HasSuffix(kind, "_NODE") && !slices.Contains(queryNodes, kind):
		return g.errorf(node, "a query can only read: %s is not allowed", strings.SplitN(kind, "_", 2)[0])
	case kind == "BASE_TABLE":
		return g.table(node, ctes)
	case kind == "TABLE_FUNCTION":
		if name := functionName(field[object](node, "function")); !slices.Contains(tableFunctions, name) {
			return g.errorf(node, "the table function %s is not allowed", name).
				WithHint("a query reads sources and tables; bring a file in with `accrue load` or a source's `files`")
		}
	case kind == "SHOW_REF" && node["query"] == nil:
		return g.errorf(node, "SHOW is not allowed").WithHint("`accrue status` lists the tables, and DESCRIBE FROM name their columns")
	case kind == "VALUE_PARAMETER":
		return g.errorf(node, "a query takes no parameters").WithHint("write the value out, or use {{ var(\"name\") }} in a definition")
	case kind == "COLUMN_REF":
		for _, name := range field[[]any](node, "column_names") {
			name, _ := name.(string)
			g.query.Clock = g.query.Clock || slices.Contains(clockWords, fold(name))
		}
	case node["function_name"] != nil:
		name := functionName(node)
		_, clock := clockMacros[name]
		g.query.Clock = g.query.Clock || clock || slices.Contains(clockWords, name)
		if slices.Contains(barredFunctions, name) || clock && (node["schema"] == "system" || node["catalog"] != nil) {
			return g.errorf(node, "the function %s is not allowed here", name)
		}
	}
	return nil
}

func (g *guard) table(node object, ctes []string) error {
	name := field[string](node, "table_name")
	if len(field[[]any](field[object](node, "qualified_name"), "path")) > 1 {
		return g.errorf(node, "a table's name has no schema").WithHint("write %s alone", name)
	}
	if node["at_clause"] != nil {
		return g.errorf(node, "AT is not allowed: only the present rows of %s can be read", name)
	}
	if slices.Contains(ctes, fold(name)) {
		return nil
	}
	g.query.references = append(g.query.references, location(node))
	if !slices.ContainsFunc(g.query.Inputs, func(m Mention) bool { return strings.EqualFold(m.Name, name) }) {
		g.query.Inputs = append(g.query.Inputs, Mention{name, location(node)})
	}
	return nil
}

func (g *guard) errorf(node object, format string, args ...any) *diag.Error {
	return g.text.Errorf(location(node), format, args...)
}

func location(node object) int { return int(field[float64](node, "query_location")) }

func functionName(node object) string { return fold(field[string](node, "function_name")) }

// fold ignores case as DuckDB does, in ASCII alone. Unicode's rules make k of the Kelvin sign, so
// a CTE could pass for one named duckdb_tables while DuckDB went on to read its own.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII {
			return unicode.ToLower(r)
		}
		return r
	}, name)
}

func field[T any](node object, key string) T {
	value, _ := node[key].(T)
	return value
}
