package read

import (
	"errors"
	"fmt"
	"slices"
)

// sample is the values that a survey reads. All of them cost many times as much as loading them.
type sample struct {
	reach    reach
	suspects []suspects // each adds the first rows in which it finds any
	doubted  *field     // the one whose decisive values were added last
}

type reach int

const (
	noRows reach = iota
	firstRows
	allRows
)

const (
	sampleRows = 2048
	maxLessons = 3 // failed guesses whose suspects are added, before all rows are read
)

// suspects picks, in some fields, the values that a failed guess should learn from.
type suspects map[*field]suspect

type suspect struct {
	condition func(text string) string
	rare      bool // the values that it picks need not be typical of the field
}

var errNoLesson = errors.New("the sample shows no better reading")

// after gives the sample to try when a guess from this one has failed.
func (s sample) after(failure error, chosen readings) sample {
	switch {
	case s.reach == noRows:
		return sample{reach: firstRows}
	case errors.Is(failure, errNoLesson) || len(s.suspects) == maxLessons:
		return sample{reach: allRows}
	}
	next := suspects{}
	if doubt, ok := errors.AsType[*ambiguity](failure); ok {
		if s.doubted == doubt.field {
			return sample{reach: allRows}
		}
		s.doubted = doubt.field
		next[doubt.field] = suspect{func(v string) string { return matches(v, doubt.decisive) }, true}
	} else {
		for f, failed := range chosen {
			if failed.cast != nil {
				next[f] = suspect{failed.misfit, failed.typ != Null}
			}
		}
	}
	s.suspects = append(s.suspects, next)
	return s
}

// overstates reports whether words may have a larger share of a field in the sample than in the part.
func (s sample) overstates(f *field) bool {
	return slices.ContainsFunc(s.suspects, func(picked suspects) bool { return picked[f].rare })
}

// query gives the sample's rows, each as the list vs of some fields' values.
func (s sample) query(p *part, fields []*field) string {
	query := fmt.Sprintf("SELECT %s AS vs FROM %s", list(fields, func(f *field) string { return f.value }), p.scan(p.inputs))
	if s.reach == allRows {
		return query
	}
	query = fmt.Sprintf("(%s LIMIT %d)", query, sampleRows)
	for _, picked := range s.suspects {
		values := pick(p.scan(p.inputs), fields, func(f *field, v string) string {
			if picked[f].condition == nil {
				return "false"
			}
			return picked[f].condition(v)
		})
		query += fmt.Sprintf(" UNION ALL (SELECT vs FROM %s WHERE i > 0 LIMIT %d)", values, sampleRows)
	}
	return query
}

// pick gives each row of a scan its file_index, the list vs of its fields' values that meet their conditions, and the position i of the first.
func pick(scan string, fields []*field, condition func(f *field, value string) string) string {
	from, values := compute(scan, fields, func(f *field, v string) string {
		return fmt.Sprintf("CASE WHEN %s THEN %s END", condition(f, v), v)
	})
	return fmt.Sprintf("(SELECT *, list_position([v IS NOT NULL FOR v IN vs], true) AS i FROM (SELECT %s AS vs, file_index FROM %s))",
		list(fields, func(f *field) string { return values[f] }), from)
}
