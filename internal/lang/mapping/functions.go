package mapping

// function is the SQL of a mapping function, with ? for its field and # for the arrival number.
type function struct {
	group   string // where order matters, it relies on the planner, which supplies arrival order
	ordered string // the same for an input that has an arrival number; empty if order does not matter
	alone   string // its value for a group of one row
	digest  string // of a checksum: its value, with ? for the joined values as a BLOB
	adds    bool
}

var functions = map[string]function{
	"count":        {group: "count(*)", alone: "1"},
	"countnonnull": {group: "count(?)", alone: "CAST(? IS NOT NULL AS BIGINT)"},
	"countunique":  {group: "count(DISTINCT ?) + CAST(count(?) < count(*) AS BIGINT)", alone: "1"},
	"sum":          {group: "sum(?)", alone: "?", adds: true},
	"avg":          {group: "avg(?)", alone: "?", adds: true},
	"min":          {group: "min(?)", alone: "?"},
	"max":          {group: "max(?)", alone: "?"},
	"median":       {group: "median(" + undecimal + ")", alone: "?"},
	"stddev":       {group: "stddev_pop(?)", alone: "CASE WHEN ? IS NOT NULL THEN 0 END", adds: true},
	"modus":        {group: "mode(?)", ordered: "mode(? ORDER BY #)", alone: "?"},
	"first":        {group: "first(?)", ordered: "arg_min_null(?, #)", alone: "?"},
	"last":         {group: "last(?)", ordered: "arg_max_null(?, #)", alone: "?"},
	"firstnonnull": {group: "first(?) FILTER (WHERE ? IS NOT NULL)", ordered: "arg_min(?, #)", alone: "?"},
	"lastnonnull":  {group: "last(?) FILTER (WHERE ? IS NOT NULL)", ordered: "arg_max(?, #)", alone: "?"},
	"crc32":        checksum("crc32(?)"),
	"md5":          checksum("to_base64(unhex(md5(?)))"),
	"md5sum":       checksum("md5(?)"),
	"sha1sum":      checksum("sha1(?)"),
	"sha256sum":    checksum("sha256(?)"),
}

// undecimal is a field as a DOUBLE if it is a DECIMAL, whose median DuckDB would cut to its scale
// (1.5 and 2.0 give 1.7), and else as it is. Binding reduces it to a cast. The empty text takes the field's
// type, or gives one to a field that has held only NULLs.
const undecimal = "cast_to_type(?, struct_extract({'false': coalesce(?, ''), 'true': NULL::DOUBLE}, " +
	"CAST(typeof(cast_to_type(NULL, coalesce(?, ''))) LIKE 'DECIMAL%' AS VARCHAR)))"

func checksum(digest string) function {
	return function{
		group:   "string_agg(CAST(? AS VARCHAR), '')",
		ordered: "string_agg(CAST(? AS VARCHAR), '' ORDER BY #)",
		alone:   "CAST(? AS VARCHAR)",
		digest:  digest,
	}
}
