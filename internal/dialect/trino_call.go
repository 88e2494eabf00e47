package dialect

import (
	"slices"
	"strconv"
	"strings"

	rel "github.com/accrue-data/accrue/internal/relation"
)

// trinoFunctions holds the translations that need no more than the arguments' kinds. A key is a
// name and a letter for each argument: b boolean, i integer, d decimal, f float, t text, l list.
// Each result is cast to the call's type.
var trinoFunctions = map[string]string{
	"+ ii": "$1 + $2", "+ dd": "$1 + $2", "+ ff": "$1 + $2", "+ i": "$1", "+ d": "$1", "+ f": "$1",
	"- ii": "$1 - $2", "- dd": "$1 - $2", "- ff": "$1 - $2", "- i": "-($1)", "- d": "-($1)", "- f": "-($1)",
	"* ii": "$1 * $2", "* dd": "$1 * $2", "* di": "$1 * $2", "* ff": "$1 * $2", "/ ff": "$1 / $2",
	"// ii": "($1 - $1 % $2) / $2", "% ii": "$1 % $2", "% dd": "$1 % $2", "% ff": "$1 % $2",
	"& ii": "bitwise_and($1, $2)", "| ii": "bitwise_or($1, $2)", "xor ii": "bitwise_xor($1, $2)",

	"abs i": "abs($1)", "abs d": "abs($1)", "abs f": "abs($1)", "sign i": "sign($1)", "sign d": "sign($1)",
	"sign f":  "IF(is_nan($1), 0, sign($1))",
	"floor d": "floor($1)", "floor f": "floor($1)", "ceil d": "ceil($1)", "ceil f": "ceil($1)",
	"trunc i": "$1", "trunc d": "truncate($1)", "trunc f": "truncate($1)",
	"round i": "$1", "round d": "round($1)", "round di": "round($1, $2)", "round f": "IF($1 = 0, $1, round($1))",
	"round fi": "IF($1 <> 0 AND abs($1 * power(10, $2)) < 1e18, IF($2 < 0, round($1 / power(10, -($2))) * power(10, -($2)), round($1 * power(10, $2)) / power(10, $2)), IF($2 IS NOT NULL, $1))",
	"sqrt f":   "sqrt($1)", "cbrt f": "cbrt($1)", "exp f": "exp($1)", "pow ff": "IF($1 = 1 AND $2 IS NOT NULL, 1, power($1, $2))",
	"ln f": "ln($1)", "log2 f": "log2($1)", "log10 f": "log10($1)",
	"isnan f": "is_nan($1)", "isinf f": "is_infinite($1)", "isfinite f": "is_finite($1)",
	"signbit f": "from_big_endian_64(to_ieee754_64($1)) < 0",

	"|| tt": "$1 || $2", "length t": "length($1)", "strlen t": "length(to_utf8($1))",
	"lower t": "lower($1)", "upper t": "replace(upper($1), 'ß', 'ẞ')",
	"~~ tt": "$1 LIKE $2", "!~~ tt": "$1 NOT LIKE $2", "~~* tt": "lower($1) LIKE lower($2)", "!~~* tt": "lower($1) NOT LIKE lower($2)",
	"contains tt": "strpos($1, $2) > 0", "strpos tt": "strpos($1, $2)", "starts_with tt": "starts_with($1, $2)",
	"ends_with tt": "starts_with(reverse($1), reverse($2))", "replace ttt": "IF($2 = '' AND $3 IS NOT NULL, $1, replace($1, $2, $3))",
	"trim t": `regexp_replace($1, '\A\p{Zs}+|\p{Zs}+\z')`, "ltrim t": `regexp_replace($1, '\A\p{Zs}+')`, "rtrim t": `regexp_replace($1, '\p{Zs}+\z')`,
	"left ti":  "substr($1, 1, IF($2 < 0, length($1) + $2, $2))",
	"right ti": "substr($1, IF($2 < 0, 1 - $2, greatest(length($1) - $2, 0) + 1))",
	"md5 t":    "lower(to_hex(md5(to_utf8($1))))", "sha1 t": "lower(to_hex(sha1(to_utf8($1))))", "sha256 t": "lower(to_hex(sha256(to_utf8($1))))",
	"string_split tt": "IF($2 = '' AND $1 <> '', regexp_extract_all($1, '(?s).'), IF($2 IS NULL OR $2 = '', IF($1 IS NOT NULL, ARRAY[$1]), split($1, $2)))",

	"length l": "cardinality($1)", "list_extract li": "IF($2 <> 0, element_at($1, $2))",
	// One sequence has at most 10,000 numbers.
	"range i": "IF($1 > 10000, flatten(transform(sequence(0, $1 - 1, 10000), low -> sequence(low, least(low + 10000, $1) - 1)))," +
		" IF($1 > 0, sequence(0, $1 - 1), IF($1 IS NOT NULL, ARRAY[])))",
	"generate_series ii": "IF($2 >= $1, sequence($1, $2), IF($2 < $1, ARRAY[]))",

	"to_days i": "BIGINT '86400000000' * $1", "to_hours i": "BIGINT '3600000000' * $1", "to_minutes i": "BIGINT '60000000' * $1",
	"error t": "fail($1)",
}

var synonyms = map[string]string{
	"add": "+", "subtract": "-", "multiply": "*", "divide": "//", "mod": "%", "@": "abs", "ceiling": "ceil",
	"power": "pow", "**": "pow", "^": "pow", "log": "log10", "lcase": "lower", "ucase": "upper",
	"len": "length", "char_length": "length", "character_length": "length", "array_length": "length",
	"instr": "strpos", "position": "strpos", "prefix": "starts_with", "^@": "starts_with", "suffix": "ends_with", "substr": "substring",
	"str_split": "string_split", "split": "string_split", "string_to_array": "string_split",
	"array_extract": "list_extract", "list_element": "list_extract", "list_pack": "list_value",
}

func kind(e *rel.Expr) string {
	_, isList := element(e.Type)
	switch t := e.Type; {
	case isList:
		return "l"
	case t.IsInteger():
		return "i"
	case t.IsExact():
		return "d"
	case t.IsFloat():
		return "f"
	case t == rel.Varchar:
		return "t"
	case t == rel.Boolean:
		return "b"
	}
	return "?"
}

// Call implements Dialect.
func (d *Trino) Call(e *rel.Expr, args []string) string {
	if e.Op == rel.OpLambda {
		return d.refuse("lambda", "a lambda")
	}
	if text := d.compare(e, args); text != "" {
		return text
	}
	if text := standard(e, args); text != "" {
		return text
	}
	if e.Is("cast", "try_cast") {
		convert := d.cast
		if e.Is("try_cast") {
			convert = d.tryCast
		}
		if text := convert(args[0], e.Args[0].Type, e.Type); text != "" {
			return text
		}
		return d.refuse(e.Name+" ::", "%s from %s to %s", strings.ToUpper(e.Name), e.Args[0].Type, e.Type)
	}
	call := *e
	if name, ok := synonyms[e.Name]; ok {
		call.Name = name
	}
	if text := d.function(&call, args); text != "" {
		return d.as(text, e.Type)
	}
	return d.refuseCall(e.Name, e.Args)
}

// function is "" if the call has no translation.
func (d *Trino) function(e *rel.Expr, args []string) string {
	kinds := strings.Join(rel.Map(e.Args, kind), "")
	if template, ok := trinoFunctions[e.Name+" "+kinds]; ok {
		return fill(template, args...)
	}
	switch {
	case e.Is("list_value"):
		return "ARRAY[" + strings.Join(args, ", ") + "]"
	case len(args) == 0:
		return ""
	case e.Is("coalesce", "greatest", "least") && len(args) == 1:
		return args[0]
	case e.Is("coalesce"):
		return "coalesce(" + strings.Join(args, ", ") + ")"
	case e.Is("greatest", "least") && kinds[0] != 'l': // NULL is passed over, and NaN is the greatest
		return fill("element_at(array_sort(filter(ARRAY[$1], v -> v IS NOT NULL)), $2)",
			strings.Join(args, ", "), map[string]string{"least": "1", "greatest": "-1"}[e.Name])
	case e.Is("concat", "concat_ws") && kinds[0] != 'l':
		texts := rel.Map(rel.Positions(len(args)), func(i int) string { return d.cast(args[i], e.Args[i].Type, rel.Varchar) })
		if slices.Contains(texts, "") {
			return ""
		}
		if e.Is("concat") {
			texts = slices.Insert(texts, 0, "''")
		}
		return "concat_ws(" + strings.Join(texts, ", ") + ")"
	case e.Is("substring") && kinds[0] == 't':
		if slices.ContainsFunc(e.Args[1:], func(arg *rel.Expr) bool { n, _ := strconv.Atoi(arg.Name); return n < 1 }) {
			return ""
		}
		return "substr(" + strings.Join(args, ", ") + ")"
	case e.Is("+", "-") && len(args) == 2:
		return d.timeArithmetic(e, args)
	}
	return d.timeFunction(e, args)
}

var zeros = map[rel.Type]string{
	rel.Boolean: "false", rel.Varchar: "", rel.Date: "1970-01-01", rel.Timestamp: "1970-01-01", rel.TimestampTZ: "1970-01-01 00:00:00+00",
	"TIME": "00:00:00", "UUID": "00000000-0000-0000-0000-000000000000",
}

// compare writes the comparisons that Trino would get wrong or run slowly. It is "" for any other call.
func (d *Trino) compare(e *rel.Expr, args []string) string {
	if !e.Is("=", "<>", "<", "<=", ">", ">=", "in", rel.Same) {
		return ""
	}
	t := e.Args[0].Type
	if e.Is(rel.Same) {
		zero, ok := zeros[t]
		if numeric(t) {
			zero, ok = "0", true
		}
		if !ok || !e.Args[0].Has(rel.OpRef) || !e.Args[1].Has(rel.OpRef) {
			return ""
		}
		// Trino joins by hashing only on plain equality.
		filled := rel.Map(args, func(arg string) string { return "coalesce(" + arg + ", " + d.Const(rel.Const(t, zero)) + ")" })
		return fill("($3 AND ($1 IS NULL) = ($2 IS NULL))", args[0], args[1], d.Call(rel.Compare(e.Args[0], "=", e.Args[1]), filled))
	}
	if kind(e.Args[0]) == "l" {
		return d.refuse(e.Name, "a comparison of lists")
	}
	if !t.IsFloat() {
		return ""
	}
	// In DuckDB NaN equals itself, and is above every number.
	if e.Is("=", "<>", "in") {
		return standard(e, rel.Map(args, func(arg string) string { return "to_ieee754_64(" + arg + " + 0e0)" }))
	}
	if e.Is(">", ">=") {
		args = []string{args[1], args[0]}
	}
	if e.Is("<", ">") {
		return fill("($1 < $2 OR NOT is_nan($1) AND is_nan($2))", args...)
	}
	return fill("($1 <= $2 OR $1 IS NOT NULL AND is_nan($2))", args...)
}
