package yamldoc

import (
	"cmp"
	"fmt"
	"math/big"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/accrue-data/accrue/internal/diag"
)

// UnsetError says that a value names an environment variable that is not set.
type UnsetError struct{ At *diag.Error }

func (e *UnsetError) Error() string { return e.At.Error() }

func (e *UnsetError) Unwrap() error { return e.At }

var variable = regexp.MustCompile(`\$\$\{|\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}`)

// Text gives a single value with its ${VARIABLES} filled in, mapped to where it stands in the file.
func (n Node) Text() (*diag.Text, error) {
	if n.IsList() || n.IsMap() {
		return nil, n.Errorf("%s takes a single value", cmp.Or(n.name, "this setting")).
			WithHint(`quote it if it is text that holds ": " or starts with a bracket`)
	}
	text := n.Verbatim()
	written := text.String()
	if !strings.Contains(written, "${") {
		return text, nil
	}
	for _, m := range slices.Backward(variable.FindAllStringSubmatchIndex(written, -1)) {
		value := "${"
		if m[2] >= 0 {
			name, set := written[m[2]:m[3]], false
			if value, set = os.LookupEnv(name); value == "" && m[4] >= 0 {
				value = written[m[4]:m[5]]
			} else if !set {
				return nil, &UnsetError{text.Errorf(m[0], "the environment variable %s is not set", name).
					WithHint("set it, or give a default as in ${%s:-value}", name)}
			}
		}
		text = text.Replace(m[0], m[1], value)
	}
	return text, nil
}

// Verbatim gives a single value with its ${VARIABLES} left as written.
func (n Node) Verbatim() *diag.Text {
	file, at := n.doc.file, n.Offset()
	if n.IsEmpty() {
		return diag.Unescaped(file, at, "")
	}
	switch {
	case n.value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		at = n.doc.offset(n.value.Line+1, 1)
	case n.value.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		at = min(at+1, len(file.Text))
	}
	return diag.Unescaped(file, at, n.value.Value)
}

// Scalar gives a single value as nil, a bool, an int, a float64 or a string.
// Dates, whole numbers such as 007 that would not print as they were written, and numbers that a float would round stay text.
func (n Node) Scalar() (any, error) {
	if n.IsEmpty() {
		return nil, nil
	}
	text, err := n.Text()
	if err != nil {
		return nil, err
	}
	written := text.String()
	if n.value.Style != 0 {
		return written, nil
	}
	if i, err := strconv.Atoi(written); err == nil && strconv.Itoa(i) == written {
		return i, nil
	}
	if f, err := strconv.ParseFloat(written, 64); err == nil && strings.Contains(written, ".") && holds(f, written) {
		return f, nil
	}
	if n.value.ShortTag() == "!!bool" {
		return strings.EqualFold(written, "true"), nil
	}
	return written, nil
}

// holds reports whether a float prints as the number that it was read from.
func holds(f float64, written string) bool {
	exact, _ := new(big.Rat).SetString(written)
	printed, _ := new(big.Rat).SetString(fmt.Sprint(f))
	return exact != nil && exact.Cmp(printed) == 0
}

// Written is a name or a single value as it stands in a document, whatever its tag.
type Written struct {
	Setting string // the names that lead to it, split by dots
	Text    string
}

// All lists everything that is written in a value, also by way of an alias, and whether or not Decode would take it.
func (n Node) All() (all []Written) {
	var visit func(setting string, n *yaml.Node)
	visit = func(setting string, n *yaml.Node) {
		if n = cmp.Or(n.Alias, n); n.Kind == yaml.ScalarNode {
			all = append(all, Written{strings.TrimPrefix(setting, "."), n.Value})
		}
		for i, child := range n.Content {
			if n.Kind == yaml.MappingNode && i%2 == 1 {
				visit(setting+"."+n.Content[i-1].Value, child)
			} else {
				visit(setting, child)
			}
		}
	}
	if n.value != nil {
		visit("", n.value)
	}
	return all
}
