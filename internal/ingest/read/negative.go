package read

import "fmt"

// Accounts and typesetters have their own ways with a minus: (17.00), 17.00-, −17.00, and "$ -" for nothing.
const (
	maybeSign = `(` + signSpace + anySign + `)?` + signSpace
	magnitude = maybeSign + `[.,]?\d([\d.,]|` + groupSpace + `)*` + maybeSign
	negative  = maybeSign + `(\(` + magnitude + `\)|` + magnitude + `-|[−–]` + magnitude + `)` + maybeSign
	noAmount  = ` *(` + anySign + signSpace + `-|-` + signSpace + anySign + `) *`
)

// respelt is the SQL that gives such a number in the usual spelling, and NULL for any other text.
func respelt(text string) string {
	return fmt.Sprintf(`CASE WHEN %s THEN '-' || trim(regexp_replace(%s, '[-()−–]', '', 'g')) WHEN %s THEN '0' END`,
		matches(text, negative), text, matches(text, noAmount))
}

// respellings counts the values that respelt changes.
func (p profile) respellings() (n int64) {
	for _, t := range p {
		n += t.respelt
	}
	return n
}

// onlyMarks reports whether brackets and dashes are likelier part of a label, as in (1) and (2), than a minus:
// all values have them, and none has a fraction, thousands or a currency.
func (p profile) onlyMarks() bool {
	return p[whole].respelt == p.values() && p.signs() == nil
}

// withNegatives lets a reading of numbers take those spellings, if the field has any.
func (plain reading) withNegatives(found profile) reading {
	if cast := plain.cast; found.respellings() > 0 {
		plain.cast = func(text string) string { return fmt.Sprintf("coalesce(%s, %s)", cast(text), cast(respelt(text))) }
	}
	return plain
}
