package bind

import (
	"slices"
	"strings"
	"testing"

	"github.com/accrue-data/accrue/internal/engine/duckdb"
)

// A newer DuckDB may bring a function whose value changes by itself. Taken for a plain one, it would leave tables wrong.
func TestEveryUnstableFunctionIsKnown(t *testing.T) {
	sameInEveryRun := []string{"error", "current_database", "current_schema", "current_schemas", "in_search_path"}
	// These follow the time zone, which is part of every plan's fingerprint.
	sameInEveryRun = append(sameInEveryRun, strings.Fields(`+ - century date_diff date_part date_sub date_trunc datediff datepart datesub
		datetrunc day dayname dayofmonth dayofweek dayofyear decade era generate_series hour isodow isoyear julian last_day make_timestamptz
		microsecond millennium millisecond minute month monthname quarter range second strftime time_bucket timezone timezone_hour
		timezone_minute week weekday weekofyear year yearweek`)...)
	for _, name := range functionsWhere(t, "stability <> 'CONSISTENT'") {
		if _, clock := clockMacros[name]; !clock && !slices.Contains(slices.Concat(volatile, barredFunctions, sameInEveryRun), name) {
			t.Errorf("%s is in no list", name)
		}
	}
}

// The guard sees a macro's name, and not what it stands for.
func TestEveryMacroThatReadsTheCatalogIsBarred(t *testing.T) {
	reach := `(duckdb_|pragma_)\w+\(|FROM (duckdb|pg|information_schema|system)|\b(` + strings.Join(barredFunctions, "|") + `)\(`
	for _, name := range functionsWhere(t, "function_type = 'macro' AND regexp_matches(macro_definition, '"+reach+"')") {
		if !slices.Contains(barredFunctions, name) {
			t.Errorf("%s is not barred", name)
		}
	}
}

func functionsWhere(t *testing.T, condition string) (names []string) {
	t.Helper()
	db, err := duckdb.Open(t.Context(), duckdb.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	rows, err := duckdb.Strings(t.Context(), db, "SELECT DISTINCT function_name FROM duckdb_functions() WHERE "+condition)
	if err != nil || len(rows) == 0 {
		t.Fatal(rows, err)
	}
	for _, row := range rows {
		names = append(names, row[0].String)
	}
	return names
}
