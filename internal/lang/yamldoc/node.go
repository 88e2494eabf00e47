// Package yamldoc reads the YAML that users write, and keeps the place of every value for errors.
package yamldoc

import (
	"cmp"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/accrue-data/accrue/internal/diag"
)

// These bound a document once its aliases are written out.
const (
	maxValues = 200_000
	maxDepth  = 100
)

// Node is a value in a document. A setting that was left out is a Node too: it is empty, and
// its errors point at the map that lacks it.
type Node struct {
	doc   *document
	value *yaml.Node // nil if left out
	key   *yaml.Node // the name that it stands under, or else the value or its parent
	name  string
}

type document struct {
	file  *diag.File
	lines []int // the offset in file of each line of the document
}

// Empty is the document of a file that has no settings.
func Empty(f *diag.File) Node {
	return Node{doc: &document{file: f, lines: []int{0}}, key: new(yaml.Node)}
}

// Parse reads the document that stands in f from one offset up to another.
func Parse(f *diag.File, from, to int) (Node, error) {
	text := f.Text[from:to]
	doc := &document{file: f, lines: []int{from}}
	for line := range strings.Lines(text) {
		from += len(line)
		doc.lines = append(doc.lines, from)
	}
	var root, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for _, into := range []*yaml.Node{&root, &second} {
		if err := decoder.Decode(into); err != nil && !errors.Is(err, io.EOF) {
			return Empty(f), doc.syntaxError(err)
		}
	}
	if len(second.Content) > 0 && !doc.node(second.Content[0]).IsEmpty() {
		return Empty(f), doc.node(second.Content[0]).Errorf("a file holds one YAML document").
			WithHint("remove the --- above, or move this part to a file of its own")
	}
	if len(root.Content) == 0 {
		return Empty(f), nil
	}
	if budget := maxValues; !fits(&root, 0, &budget) {
		return Empty(f), f.Errorf(doc.lines[0], "the YAML holds over %d values or %d levels, with its aliases written out", maxValues, maxDepth)
	}
	return doc.node(root.Content[0]), nil
}

func fits(n *yaml.Node, depth int, budget *int) bool {
	if *budget--; *budget < 0 || depth > maxDepth || n.Alias != nil && !fits(n.Alias, depth+1, budget) {
		return false
	}
	for _, child := range n.Content {
		if !fits(child, depth+1, budget) {
			return false
		}
	}
	return true
}

func (d *document) syntaxError(err error) *diag.Error {
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return d.file.Errorf(d.lines[0], "invalid YAML: %v", err)
	}
	at := load.Mark
	if at.Line >= len(d.lines) && load.ContextMark.Line > 0 { // at the end, what was left open says more
		at = load.ContextMark
	}
	fault := d.file.Errorf(d.offset(at.Line, at.Column), "invalid YAML: %s", load.Message)
	if strings.HasPrefix(strings.TrimLeft(fault.Source, " "), "\t") {
		return fault.WithHint("indent with spaces, not tabs")
	}
	if at := strings.IndexRune(d.file.Text, '\u00a0'); at >= 0 {
		return fault.WithHint("line %d holds a no-break space, which YAML does not take for a space: retype it", d.file.Errorf(at, "").Line)
	}
	return fault.WithHint(`check the indentation and brackets, and quote a value that holds ": ", "{" or starts with "*"`)
}

func (d *document) offset(line, column int) int {
	at := d.lines[min(max(line, 1), len(d.lines))-1]
	for range column - 1 {
		_, size := utf8.DecodeRuneInString(d.file.Text[at:])
		at += size
	}
	return at
}

func (d *document) node(value *yaml.Node) Node {
	return Node{doc: d, value: cmp.Or(value.Alias, value), key: value}
}

// File is the file that holds the value.
func (n Node) File() *diag.File { return n.doc.file }

// Name is the name that the value, or the list that holds it, stands under.
func (n Node) Name() string { return n.name }

// Offset is where the value starts in its file.
func (n Node) Offset() int {
	at := n.value
	if n.IsEmpty() {
		at = n.key
	}
	return n.doc.offset(at.Line, at.Column)
}

// NameOffset is where the value's name starts in its file.
func (n Node) NameOffset() int { return n.doc.offset(n.key.Line, n.key.Column) }

// Errorf reports a fault in the value.
func (n Node) Errorf(format string, args ...any) *diag.Error {
	return n.doc.file.Errorf(n.Offset(), format, args...)
}

// NameErrorf reports a fault at the value's name.
func (n Node) NameErrorf(format string, args ...any) *diag.Error {
	return n.doc.file.Errorf(n.NameOffset(), format, args...)
}

// IsWritten reports whether the setting stands in the file, even as null.
func (n Node) IsWritten() bool { return n.value != nil }

// IsEmpty reports whether the value is null or was left out.
func (n Node) IsEmpty() bool {
	return n.value == nil || n.value.Kind == yaml.ScalarNode && n.value.ShortTag() == "!!null"
}

// IsMap reports whether the value is a map.
func (n Node) IsMap() bool { return n.value != nil && n.value.Kind == yaml.MappingNode }

// IsList reports whether the value is a list.
func (n Node) IsList() bool { return n.value != nil && n.value.Kind == yaml.SequenceNode }

// Items gives the items of a list. Any other value counts as a list of one.
func (n Node) Items() []Node {
	if n.IsEmpty() {
		return nil
	}
	if !n.IsList() {
		return []Node{n}
	}
	items := make([]Node, len(n.value.Content))
	for i, value := range n.value.Content {
		items[i] = n.doc.node(value)
		items[i].name = n.name
	}
	return items
}

// Entries gives the values of a map in order, followed by those that it merges in with <<.
func (n Node) Entries() ([]Node, error) {
	if n.IsEmpty() {
		return nil, nil
	}
	if !n.IsMap() {
		return nil, n.Errorf("%s must be written as name: value", cmp.Or(n.name, "settings"))
	}
	var entries, merged []Node
	seen := map[string]bool{}
	for i := 0; i+1 < len(n.value.Content); i += 2 {
		key, entry := n.value.Content[i], n.doc.node(n.value.Content[i+1])
		entry.key, entry.name = key, key.Value
		switch {
		case key.Kind != yaml.ScalarNode:
			return nil, entry.NameErrorf("expected a name").WithHint("quote a value that starts with {")
		case seen[entry.name]:
			return nil, entry.NameErrorf("%s is set twice", entry.name).WithHint("remove one of the two")
		case key.ShortTag() == "!!merge":
			merged = append(merged, entry.Items()...)
		default:
			seen[entry.name] = true
			entries = append(entries, entry)
		}
	}
	for _, other := range merged {
		more, err := other.Entries()
		if err != nil {
			return nil, err
		}
		for _, entry := range more {
			if !seen[entry.name] {
				seen[entry.name] = true
				entries = append(entries, entry)
			}
		}
	}
	return entries, nil
}

// Get gives the value under a name.
func (n Node) Get(name string) Node {
	entries, _ := n.Entries() // Decode reports a faulty map; here it merely holds nothing
	for _, entry := range entries {
		if entry.name == name {
			return entry
		}
	}
	return Node{doc: n.doc, key: n.key, name: name}
}
