package result

import (
	"bufio"
	"bytes"
	"io"
)

// sendArray turns JSON Lines into an array with one object on each line.
func sendArray(w io.Writer, file io.ReadSeeker) error {
	array := &items{out: bufio.NewWriterSize(w, 1<<16), before: "[\n"}
	if _, err := io.Copy(array, file); err != nil {
		return err
	}
	if array.before == between {
		return array.end("\n]\n")
	}
	return array.end("[]\n")
}

const between = ",\n"

// items turns DuckDB's JSON Lines into the items of an array. It holds no row, since one can be huge.
// DuckDB writes NaN and Infinity bare, which is not JSON, so it makes strings of them.
type items struct {
	out    *bufio.Writer // whose first error comes again from each later call
	before string        // what goes before the next item
	unwrap int           // how many levels round each item to leave out

	depth           int
	quoted, escaped bool
	word            []byte // a value that is no string, as far as it has come
}

func (it *items) Write(text []byte) (int, error) {
	out := it.out.AvailableBuffer()
	for _, c := range text {
		keep := it.depth > it.unwrap
		switch {
		case it.quoted:
			it.quoted, it.escaped = it.escaped || c != '"', !it.escaped && c == '\\'
		case c == '"':
			it.quoted = true
		case c == '[' || c == '{':
			if it.depth == it.unwrap {
				out, it.before, keep = append(out, it.before...), between, true
			}
			it.depth++
		case c == ']' || c == '}':
			out = it.endWord(out)
			it.depth--
		case c <= ' ' || c == ',' || c == ':':
			out = it.endWord(out)
		default:
			it.word, keep = append(it.word, c), false
		}
		if keep {
			out = append(out, c)
		}
	}
	_, err := it.out.Write(out)
	return len(text), err
}

func (it *items) endWord(out []byte) []byte {
	word := it.word
	it.word = word[:0]
	if bytes.HasSuffix(word, []byte("NaN")) || bytes.HasSuffix(word, []byte("Infinity")) {
		return append(append(append(out, '"'), word...), '"')
	}
	return append(out, word...)
}

func (it *items) end(text string) error {
	_, _ = it.out.WriteString(text)
	return it.out.Flush()
}
