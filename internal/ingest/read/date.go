package read

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/accrue-data/accrue/internal/dialect"
	"github.com/accrue-data/accrue/internal/relation"
)

const (
	isoDate  = `\d{4}(-\d\d?-|/\d\d?/)\d\d?`
	zone     = ` ?(Z|UTC|[+-]\d\d(:?\d\d)?)`
	isoTime  = `([ T]\d\d?:\d\d(:\d\d(\.\d{1,9})?)?(` + zone + `)?)?`
	midnight = `([ T]0?0:00(:00(\.0+)?)?)?`

	pastTwelve = `\b(1[3-9]|[23]\d)`
	localDate  = `\d\d?(/\d\d?/|\.\d\d?\.|-\d\d?-)\d{4}`
	monthName  = `(?i:jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(tember)?|oct(ober)?|(nov|dec)(ember)?)`
	namedDate  = `(\d\d?[ -]` + monthName + `[ -]|` + monthName + ` \d\d?,? )\d{4}`
	localTime  = `( \d\d?:\d\d(:\d\d(\.\d{1,6})?)?( [AP]M)?)?`
)

// dateOrder is the SQL that gives the form of a localDate v.
func dateOrder() string {
	first, second := `regexp_extract(v, '^\d+')::INTEGER`, `regexp_extract(v, '\D(\d+)', 1)::INTEGER`
	return fmt.Sprintf(`CASE WHEN least(%s, %s) NOT BETWEEN 1 AND 12 THEN '%s' WHEN %[1]s > 12 THEN '%[4]s' WHEN %[2]s > 12 THEN '%[5]s'
		WHEN %[1]s = %[2]s THEN '%[6]s' WHEN contains(left(v, 3), '.') THEN '%[7]s' ELSE '%[8]s' END`,
		first, second, other, dayFirst, monthFirst, spelt, dotted, eitherWay)
}

func hasClock(format string) bool {
	return regexp.MustCompile(`%-?[HIXc]`).MatchString(format)
}

// withTimes lets a time follow formats that have none.
func withTimes(formats ...string) []string {
	var all []string
	for _, format := range formats {
		all = append(all, format)
		if !hasClock(format) {
			for _, clock := range []string{"%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p", "%H:%M:%S.%f"} {
				all = append(all, format+" "+clock)
			}
		}
	}
	return all
}

// parseDate is NULL for a year of two digits where the format asks for four: strptime would take 26 for the year 26.
func parseDate(text string, formats []string) string {
	parsed := fmt.Sprintf("try_strptime(%s, %s)", text, list(formats, dialect.String))
	if strings.Contains(formats[0], "%Y") {
		return fmt.Sprintf(`CASE WHEN regexp_matches(%s, '\d{4}') THEN %s END`, text, parsed)
	}
	return parsed
}

func (r *reader) checkDateFormat(ctx context.Context) error {
	if r.options.DateFormat == "" {
		return nil
	}
	_, err := r.firstRow(ctx, "SELECT try_strptime('', "+dialect.String(r.options.strptime())+")::VARCHAR")
	if refused(err) {
		return fmt.Errorf("date_format %q is not a strptime format: write it like %%d/%%m/%%Y", r.options.DateFormat)
	}
	return err
}

func (r *reader) chooseDate(f *field, found profile, h habits) (reading, error) {
	orders, err := r.ordersOf(f, found, h)
	if err != nil {
		return reading{}, err
	}
	typ, format := f.column.typ, r.options.strptime()
	if !f.column.pinned {
		typ = dateType(f.column, found, format)
	}
	cast := func(v string) string {
		var casts []string
		if format != "" {
			casts = append(casts, fromParsed(parseDate("trim("+v+")", withTimes(format)), typ))
		}
		casts = append(casts, fromISO(v, typ))
		if len(orders) > 0 {
			slashed := fmt.Sprintf(`regexp_replace(trim(%s), '^(\d+)[.-](\d+)[.-]', '\1/\2/')`, v)
			parsed := parseDate(slashed, withTimes(orders[0]))
			if len(orders) > 1 {
				parsed = fmt.Sprintf("CASE WHEN %s = %s THEN %[1]s END", parsed, parseDate(slashed, withTimes(orders[1])))
			}
			casts = append(casts, fromParsed(parsed, typ))
		}
		if found.count(spelt) > 0 {
			// DuckDB may try these formats on every row, and each one that fails costs more than a whole cast.
			named := fmt.Sprintf(`CASE WHEN regexp_matches(%s, '(?i)[a-z]{3}') THEN regexp_replace(trim(%[1]s), '-|,? ', ' ', 'g') END`, v)
			casts = append(casts, fromParsed(parseDate(named, withTimes("%d %b %Y", "%b %d %Y", "%d %B %Y", "%B %d %Y")), typ))
		}
		return "coalesce(" + strings.Join(casts, ", ") + ")"
	}
	return reading{typ: typ, cast: cast, hint: ", check `date_format`"}, nil
}

// ordersOf gives the formats for a field's dates that end in the year. If there are two, they must agree, as on 05/05/2026.
func (r *reader) ordersOf(f *field, found profile, h habits) ([]string, error) {
	const dayMonth, monthDay = "%d/%m/%Y", "%m/%d/%Y"
	switch days, months := found.count(dayFirst), found.count(monthFirst); {
	case r.options.DateFormat != "" || found.count(dayFirst, monthFirst, dotted, eitherWay, spelt) == 0:
		return nil, nil
	case months > days, days+months == 0 && h.monthFirst && !h.dayFirst:
		return []string{monthDay}, nil
	case days > 0, h.dayFirst && !h.monthFirst, found.count(dotted) > 0 && found.count(eitherWay) == 0:
		return []string{dayMonth}, nil
	case found.count(eitherWay) == 0:
		return []string{dayMonth, monthDay}, nil
	}
	example := found[eitherWay].example
	separator := string(strings.TrimLeft(example, "0123456789")[0])
	return nil, &ambiguity{f, example, `.*` + pastTwelve + `[/.-](\d\d?[/.-])?\d{4}.*`, "may have the day or the month first",
		strings.ReplaceAll(fmt.Sprintf("set `date_format` (--date-format) to %q or %q", dayMonth, monthDay), "/", separator)}
}

// dateType is the narrowest type for a column's values so far and those of a profile.
func dateType(c *column, found profile, format string) relation.Type {
	var clock, nanos, zoned bool
	for spelling, t := range found {
		if spelling == other && t.formatted == 0 {
			continue
		}
		clock = clock || t.pastMidnight || t.clock && c.open() || t.formatted > 0 && hasClock(format) && (c.open() || !t.clock)
		nanos = nanos || t.nanos
		zoned = zoned || t.zoned || t.formatted > 0 && strings.Contains(strings.ToLower(format), "%z")
	}
	switch {
	case c.typ == relation.TimestampTZ, c.typ == timestampNS && !zoned:
		return c.typ
	case zoned:
		return relation.TimestampTZ
	case nanos:
		return timestampNS
	case clock:
		return relation.Timestamp
	case c.open():
		return relation.Date
	}
	return c.typ
}

// fromISO casts what the type holds in full. DuckDB's cast alone drops times and offsets.
func fromISO(v string, typ relation.Type) string {
	clock := func(digits int) string { return fmt.Sprintf(`[ T]\d\d?:\d\d(:\d\d(\.\d{0,%d}0*)?)?`, digits) }
	when := func(tail, text string) string {
		return fmt.Sprintf(" WHEN %s THEN TRY_CAST(%s AS %s)", matches(v, ` *`+isoDate+tail+` *`), text, typ)
	}
	switch typ {
	case relation.Date:
		return "CASE" + when(midnight, v) + " END"
	case relation.TimestampTZ:
		return "CASE" + when(`(`+clock(9)+`(Z|[+-]\d\d(:?\d\d)?)?)?`, v) +
			when(clock(9)+zone, fmt.Sprintf(`regexp_replace(replace(%s, 'UTC', 'Z'), ' ([Z+-])', '\1')`, v)) + " END"
	}
	digits := map[relation.Type]int{timestampNS: 9, relation.Timestamp: 6, "TIMESTAMP_MS": 3}[typ]
	return "CASE" + when(`(`+clock(digits)+`)?`, v) + " END"
}

func fromParsed(parsed string, typ relation.Type) string {
	if typ == relation.Date {
		return fmt.Sprintf("CASE WHEN %s = CAST(%[1]s AS DATE) THEN CAST(%[1]s AS DATE) END", parsed)
	}
	return fmt.Sprintf("TRY_CAST(%s AS %s)", parsed, typ)
}
