package result

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/accrue-data/accrue/internal/relation"
)

// Grid is the format of the HTTP API: {"columns": [...], "types": [...], "rows": [[...]]}.
const Grid = "grid"

func gridPlan(query string, columns []relation.Column) plan {
	cells := make([]string, len(columns))
	for i := range columns {
		cells[i] = fmt.Sprintf("#%d", i+1)
	}
	return plan{fmt.Sprintf("SELECT json_array(%s) AS r FROM (%s\n)", strings.Join(cells, ", "), query), "FORMAT json", table(columns).sendGrid}
}

func (t table) sendGrid(w io.Writer, file io.ReadSeeker) error {
	head, err := json.Marshal(map[string]any{
		"columns": relation.Names(t), "types": relation.Map(t, func(c relation.Column) relation.Type { return c.Type }),
	})
	if err != nil {
		return err
	}
	rows := &items{out: bufio.NewWriterSize(w, 1<<16), before: "\n", unwrap: 1}
	_, _ = fmt.Fprintf(rows.out, `%s,"rows":[`, bytes.TrimSuffix(head, []byte("}")))
	if _, err := io.Copy(rows, file); err != nil {
		return err
	}
	return rows.end("\n]}\n")
}
