package read

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/accrue-data/accrue/internal/dialect"
)

// jsonSource reads objects: one to a line, one after another, or in an array.
// DuckDB's own read_json finds keys in a sample, and reads long integers as floats.
type jsonSource struct{ keys []string }

func readObjects(inputs []*input) string {
	return fmt.Sprintf("read_json_objects(%s, format = 'auto', compression = 'uncompressed', hive_partitioning = false, maximum_object_size = %d)",
		paths(inputs), maxRecordBytes)
}

func (s *jsonSource) scan(inputs []*input) string {
	return fmt.Sprintf("(SELECT json, json_extract_string(json, %s) AS j, file_index FROM %s)", list(s.keys, pointer), readObjects(inputs))
}

// pointer is the SQL of the JSON Pointer (RFC 6901) to a key.
func pointer(key string) string {
	return dialect.String("/" + strings.ReplaceAll(strings.ReplaceAll(key, "~", "~0"), "/", "~1"))
}

func (r *reader) jsonParts(ctx context.Context, inputs []*input) ([]*part, error) {
	s := new(jsonSource)
	p := &part{source: s, inputs: inputs}
	found, err := r.jsonKeys(ctx, inputs)
	if refused(err) {
		err = s.recover(ctx, inputs, err)
	}
	if err != nil || len(found) == 0 {
		return nil, err
	}
	if slices.ContainsFunc(found, func(k jsonKey) bool { return !k.name.Valid }) {
		return nil, s.recover(ctx, inputs, errors.New("each row must be an object"))
	}
	if len(found) > maxColumns {
		return nil, inputs[0].errorf(0, "the objects have more than %d keys, which is the limit of columns", maxColumns)
	}
	members, byName := map[*field]member{}, map[string]*field{}
	for i, key := range found {
		s.keys = append(s.keys, key.name.String)
		name, value := strings.TrimSpace(key.name.String), fmt.Sprintf("j[%d]", i+1)
		if name == "" || key.twice {
			return nil, inputs[0].errorf(0, "an object has a key that is empty, or that it repeats: %q", name).
				WithHint("rename it: keys are compared without case")
		}
		f := byName[fold(name)]
		if f == nil {
			f = &field{name: name, index: i, value: value}
			byName[fold(name)], p.fields = f, append(p.fields, f)
		} else {
			f.value = fmt.Sprintf("coalesce(%s, %s)", f.value, value)
		}
		members[f] = member{append(members[f].keys, key.name.String), append(members[f].kinds, key.kinds...)}
	}
	return []*part{p}, r.classify(ctx, p, members)
}

// member is the keys that spell a field's name, and the kinds of their values as json_type names them.
type member struct{ keys, kinds []string }

// classify tells the fields what JSON says of their values.
func (r *reader) classify(ctx context.Context, p *part, members map[*field]member) error {
	var nested []*field
	flat := true
	for _, f := range p.fields {
		kinds := members[f].kinds
		flat = flat && !slices.Contains(kinds, "OBJECT") && !slices.Contains(kinds, "ARRAY")
		only := func(allowed ...string) bool {
			return !slices.ContainsFunc(kinds, func(kind string) bool { return !slices.Contains(allowed, kind) })
		}
		switch {
		case len(kinds) == 0:
			f.value, f.typ = "NULL", Null
		case r.column(f.name).typ == jsonType:
			values := join(members[f].keys, func(key string) string { return "json_extract(json, " + pointer(key) + ")" })
			f.value, f.typ = fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN coalesce(%s) END", f.value, values), jsonType
		case only("VARCHAR"):
			f.origin = quoted
		case only("OBJECT", "ARRAY"):
			nested = append(nested, f)
		case !slices.Contains(kinds, "VARCHAR"):
			f.origin = bare
		}
	}
	if flat {
		return nil
	}
	for _, in := range p.inputs {
		if err := checkDepth(in); err != nil {
			return err
		}
	}
	return r.typeNested(ctx, p, nested)
}
