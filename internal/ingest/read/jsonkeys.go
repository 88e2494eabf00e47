package read

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"

	"github.com/accrue-data/accrue/internal/engine/duckdb"
)

// maxKinds is above the number of names that json_type has.
const maxKinds = 16

// jsonKey is what some objects show of one key.
type jsonKey struct {
	name  sql.NullString // NULL stands for the rows that are no objects
	kinds []string       // of its values, other than NULL
	twice bool           // an object has it again, in any case

	places, shapes float64 // the sum of its positions, and their number
}

// jsonKeys lists the keys in the order of the objects. Past the limit of columns it may leave some out.
// Each small push pays to plan this query, so what is cheap to finish here is left out of it.
func (r *reader) jsonKeys(ctx context.Context, inputs []*input) ([]jsonKey, error) {
	query := fmt.Sprintf(`
SELECT key, kind, bool_or(twice), sum(i::DOUBLE), count(*)
FROM (SELECT unnest(keys) AS key, unnest(kinds) AS kind, unnest(range(len(keys))) AS i,
        unnest(CASE WHEN list_unique(lowered) < len(keys) THEN list_transform(lowered, lambda k, n: list_position(lowered, k) < n) END) AS twice
    FROM (SELECT *, list_transform(keys, lambda k: lower(trim(k))) AS lowered
        FROM (SELECT DISTINCT CASE WHEN starts_with(json, '{') THEN json_keys(json) ELSE [NULL] END AS keys, json_type(json, '$.*') AS kinds FROM %s)))
GROUP BY key, kind LIMIT %d`, readObjects(inputs), (maxColumns+1)*maxKinds)
	defer duckdb.Trace(query)()
	rows, err := r.db.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	keys := map[sql.NullString]jsonKey{}
	for rows.Next() {
		var name, kind sql.NullString
		var twice sql.NullBool
		var places sql.NullFloat64
		var shapes float64
		if err := rows.Scan(&name, &kind, &twice, &places, &shapes); err != nil {
			return nil, err
		}
		k := keys[name]
		if kind.Valid && kind.String != "NULL" {
			k.kinds = append(k.kinds, kind.String)
		}
		keys[name] = jsonKey{name, k.kinds, k.twice || twice.Bool, k.places + places.Float64, k.shapes + shapes}
	}
	return slices.SortedFunc(maps.Values(keys), func(a, b jsonKey) int {
		return cmp.Or(cmp.Compare(a.places/a.shapes, b.places/b.shapes), cmp.Compare(a.name.String, b.name.String))
	}), rows.Err()
}
