package push

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/accrue-data/accrue/internal/ingest"
)

// shareable gives the rows of a small JSON body as lines, if they mean the same among others
// as alone. Otherwise it gives nil. It leaves the body at its start.
func shareable(r Request) []byte {
	body, inMemory := r.Body.(*bytes.Reader)
	if !inMemory || r.Load.Options != (ingest.Options{Format: "json"}) || r.Load.Replace || r.Load.Delete || r.Source.Cursor != "" || r.Source.Charset != "" {
		return nil
	}
	text := make([]byte, body.Size())
	_, _ = body.ReadAt(text, 0) // it is in memory
	rows := objects(text)
	// Alone, a body that lacks a column of the key is refused. Among others it would get NULLs.
	var first map[string]json.RawMessage
	if len(rows) == 0 || json.Unmarshal(rows[0], &first) != nil || slices.ContainsFunc(r.Source.Key, func(name string) bool { return first[name] == nil }) {
		return nil
	}
	lines := make([]byte, 0, int(body.Size())+len(rows))
	for _, row := range rows {
		if row[0] != '{' {
			return nil
		}
		if bytes.IndexByte(row, '\n') >= 0 { // which in valid JSON is only space
			row = bytes.ReplaceAll(row, []byte("\n"), nil)
		}
		lines = append(append(lines, row...), '\n')
	}
	return lines
}

// objects splits an array, one value, or JSON Lines. It gives nil for anything else.
func objects(text []byte) (rows []json.RawMessage) {
	if json.Valid(text) { // which stops at a second value
		if json.Unmarshal(text, &rows) != nil {
			return []json.RawMessage{bytes.TrimSpace(text)}
		}
		return rows
	}
	for line := range bytes.Lines(text) {
		if line = bytes.Trim(line, " \t\r\n"); json.Valid(line) {
			rows = append(rows, line)
		} else if len(line) > 0 {
			return nil
		}
	}
	return rows
}
