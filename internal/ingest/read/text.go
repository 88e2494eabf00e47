package read

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/accrue-data/accrue/internal/diag"
)

const maxTextBytes = 1 << 20

// Text gives a small file as UTF-8 with \n line ends, and a workbook's sheet as CSV. It is for
// tables of definitions, whose errors must point into a cell.
func Text(ctx context.Context, file File, options Options) (text *diag.File, err error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	newDir := func() (string, error) { return os.MkdirTemp("", "accrue-") } // there may be no project
	r := &reader{Batch: &Batch{newDir: newDir}, options: options}
	defer func() { err = errors.Join(err, r.Close()) }()
	in, err := r.open(ctx, file, 0)
	if err != nil {
		return nil, err
	}
	f, err := os.Open(in.plain)
	if err != nil {
		return nil, in.unreadable(0, err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxTextBytes+1))
	if err != nil {
		return nil, in.unreadable(0, err)
	}
	if len(data) > maxTextBytes {
		return nil, in.errorf(0, "the file is larger than the limit of %d MB", maxTextBytes>>20)
	}
	text = &diag.File{Path: file.Name, Text: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))}
	if !utf8.ValidString(text.Text) {
		return nil, text.Errorf(strings.IndexRune(text.Text, utf8.RuneError), "these bytes are not UTF-8").WithHint(charsetHint)
	}
	return text, nil
}
