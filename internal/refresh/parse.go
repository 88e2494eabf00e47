package refresh

import (
	"context"
	"strings"

	"github.com/accrue-data/accrue/internal/bind"
	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/report"
)

// Expand writes out the date ranges and filters of a text for Query or Edit, in a report's context.
func (r *Runner) Expand(ctx context.Context, text *diag.Text, values report.Context) (*diag.Text, error) {
	var head *diag.Text
	if IsEdit(text.String()) {
		s, err := readStatement(text)
		if err != nil || s.query == nil {
			return text, err
		}
		head, text = s.text.Slice(0, s.text.Len()-s.query.Len()), s.query
	}
	text, err := report.Expander{DB: r.db, Time: r.timeColumn, Context: &values}.Expand(ctx, text)
	if err != nil {
		return nil, err
	}
	if head != nil {
		head.Append(text)
		text = head
	}
	return text, nil
}

func (r *Runner) timeColumn(input string) string {
	if source := r.project.Source(strings.TrimPrefix(input, originPrefix)); source != nil {
		return source.Time
	}
	return ""
}

func (r *Runner) parse(ctx context.Context, text *diag.Text) (*bind.Query, error) {
	text, err := report.Expander{DB: r.db, Time: r.timeColumn}.Expand(ctx, text)
	if err != nil {
		return nil, err
	}
	return bind.Parse(ctx, r.db, text)
}
