package read

import (
	"context"
	"fmt"
	"math/big"
	"strings"

	"github.com/accrue-data/accrue/internal/dialect"
)

// form is how a value is spelt.
type form string

const (
	missing form = "missing"
	boolean form = "boolean"
	other   form = "other"

	whole        form = "whole"          // 1200, 1e3
	code         form = "code"           // 00420, +4930123456: digits that a number would not keep
	spaced       form = "spaced"         // 1 200, but also 612 345 678
	notFinite    form = "not finite"     // NaN, -Infinity
	point        form = "point"          // 1.5, 1,200.50
	comma        form = "comma"          // 1,5, 1.200,50
	pointOrGroup form = "point or group" // 1.200
	commaOrGroup form = "comma or group" // 1,200

	iso        form = "iso"
	spelt      form = "spelt"       // in only one way: 13 Feb 2026, 05/05/2026
	dayFirst   form = "day first"   // 13/02/2026
	monthFirst form = "month first" // 2/13/2026
	dotted     form = "dotted"      // 03.04.2026
	eitherWay  form = "either way"  // 03/04/2026
)

// tally sums up the values of one form.
type tally struct {
	count     int64
	formatted int64 // how many of them match date_format
	respelt   int64 // how many have an unusual minus
	example   string
	signs     [2]string // the least and the greatest sign of a currency

	low, high   *big.Int // of the digits before the decimal mark; nil if they are too many
	scale       int      // the most digits after it
	neededScale int      // without trailing zeros
	significant int
	exponent    bool

	clock, pastMidnight, nanos, zoned bool
}

// profile is what a survey found in a field.
type profile map[form]tally

func (p profile) count(forms ...form) (n int64) {
	for _, f := range forms {
		n += p[f].count
	}
	return n
}

// values counts all but the missing ones.
func (p profile) values() (n int64) {
	for _, t := range p {
		n += t.count
	}
	return n - p[missing].count
}

func matches(text, pattern string) string {
	return fmt.Sprintf("regexp_full_match(%s, %s)", text, dialect.String(pattern))
}

// formOf is the SQL that gives the form of the trimmed text v.
func formOf() string {
	var b strings.Builder
	when := func(condition string, f form) { fmt.Fprintf(&b, " WHEN %s THEN '%s'", condition, f) }
	when(matches("v", `-?(0|[1-9]\d*)`), whole)
	when(matches("v", isoDate+isoTime), iso)
	when(matches("v", missingWords), missing)
	when(matches("v", `(?i)true|false`), boolean)
	when(matches("v", notFiniteWords), notFinite)
	when(matches("v", `0\d+|\+\d{7,}`), code)
	when(matches("v", `[+-]?(0|[1-9]\d*)(`+exponent+`)?`), whole)
	when(matches("v", `[+-]?[1-9]\d{0,2}\.\d{3}`), pointOrGroup)
	when(matches("v", `[+-]?[1-9]\d{0,2},\d{3}`), commaOrGroup)
	when(matches("v", `[+-]?[1-9]\d{0,2}(`+groupSpace+`\d{3})+`), spaced)
	when(matches("v", anyNumber(".")), point)
	when(matches("v", anyNumber(",")), comma)
	fmt.Fprintf(&b, " WHEN %s THEN %s", matches("v", localDate+localTime), dateOrder())
	when(matches("v", namedDate+localTime), spelt)
	return fmt.Sprintf("CASE%s ELSE '%s' END", &b, other)
}

// survey profiles some fields over a sample of a part. Its SQL is written once for all of them.
func (r *reader) survey(ctx context.Context, p *part, fields []*field, s sample) (map[*field]profile, error) {
	profiles := map[*field]profile{}
	if s.reach == noRows || len(fields) == 0 {
		return profiles, nil
	}
	formatted := "false"
	if r.options.DateFormat != "" {
		formatted = fmt.Sprintf("%s IS NOT NULL AND NOT %s", parseDate("v", withTimes(r.options.strptime())), matches("v", `\d{1,5}`))
	}
	rows, err := r.db.QueryContext(ctx, fmt.Sprintf(`
WITH texts AS (%s),
cells AS (SELECT unnest(range(%d)) AS i, unnest(vs) AS raw FROM texts),
minuses AS (SELECT i, raw, %s AS respelt, coalesce(respelt, raw) AS usual FROM cells WHERE raw IS NOT NULL),
signs AS (SELECT *, %s AS sign FROM minuses),
plain AS (SELECT *, trim(CASE WHEN sign IS NULL THEN usual ELSE %s END) AS v FROM signs),
forms AS (SELECT *, %s AS form FROM plain),
marks AS (SELECT *, CASE WHEN form IN ('%s', '%s') THEN ',' WHEN form IN ('%s', '%s', '%s', '%s', '%s') THEN '.' END AS mark,
    mark IS NULL AND contains(v, ':') AS clock FROM forms),
digits AS (SELECT *,
    CASE WHEN mark IS NOT NULL THEN regexp_replace(split_part(v, mark, 1), '[^\d-]', '', 'g') END AS before,
    CASE WHEN mark IS NOT NULL THEN split_part(v, mark, 2) END AS after,
    TRY_CAST(CASE WHEN before IN ('', '-') THEN '0' ELSE before END AS HUGEINT) AS n FROM marks)
SELECT i, form, count(*), count(*) FILTER (%s), count(respelt), min(left(trim(raw), 100)), coalesce(min(sign), ''), coalesce(max(sign), ''),
    CASE WHEN count(n) = count(*) THEN min(n) END, max(n),
    coalesce(max(length(after)), 0), coalesce(max(length(rtrim(after, '0'))), 0),
    coalesce(max(CASE WHEN after <> '' THEN length(trim(before || after, '-0')) END), 0),
    bool_or(mark IS NOT NULL AND contains(lower(v), 'e')), bool_or(clock),
    bool_or(clock AND NOT %s), bool_or(clock AND %s), bool_or(clock AND %s)
FROM digits GROUP BY i, form`,
		s.query(p, fields), len(fields), respelt("raw"), signOf("usual"), unsigned("usual", anySign), formOf(),
		comma, commaOrGroup, whole, code, spaced, point, pointOrGroup, formatted,
		matches("v", `[^:]*`+midnight), matches("v", `.*\.\d{6}0*[1-9]\d*`), matches("v", `.*:\d\d(\.\d+)?`+zone)))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var i int
		var f form
		var t tally
		var low, high any
		if err := rows.Scan(&i, &f, &t.count, &t.formatted, &t.respelt, &t.example, &t.signs[0], &t.signs[1], &low, &high,
			&t.scale, &t.neededScale, &t.significant, &t.exponent, &t.clock, &t.pastMidnight, &t.nanos, &t.zoned); err != nil {
			return nil, err
		}
		t.low, _ = low.(*big.Int)
		t.high, _ = high.(*big.Int)
		if profiles[fields[i]] == nil {
			profiles[fields[i]] = profile{}
		}
		profiles[fields[i]][f] = t
	}
	return profiles, rows.Err()
}
