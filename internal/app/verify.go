package app

import "context"

// Verification compares tables with their queries.
type Verification struct {
	Tables []Verdict `json:"tables"`
}

// Verdict is the comparison of one table. Missing and Extra are samples, in which nil is NULL.
type Verdict struct {
	Name        string      `json:"name"`
	Skipped     string      `json:"skipped,omitempty"` // why it was not compared
	MissingRows int64       `json:"missing_rows"`
	ExtraRows   int64       `json:"extra_rows"`
	Columns     []string    `json:"columns,omitempty"`
	Missing     [][]*string `json:"missing,omitempty"`
	Extra       [][]*string `json:"extra,omitempty"`
	Error       string      `json:"error,omitempty"`
}

// Failed reports whether the table differs from its query, or the comparison went wrong.
func (v Verdict) Failed() bool { return v.Error != "" || v.MissingRows+v.ExtraRows > 0 }

// Verify recomputes the named tables, or all of them, and compares them with what is stored.
func (a *App) Verify(ctx context.Context, names []string) (Verification, error) {
	verdicts, err := a.runner.Verify(ctx, names)
	tables := make([]Verdict, len(verdicts))
	for i, v := range verdicts {
		tables[i] = Verdict{
			Name: v.Name, Skipped: v.Skipped, MissingRows: v.MissingRows, ExtraRows: v.ExtraRows,
			Columns: v.Columns, Missing: v.Missing, Extra: v.Extra, Error: Message(v.Err),
		}
	}
	return Verification{tables}, err
}
