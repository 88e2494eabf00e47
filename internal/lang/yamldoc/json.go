package yamldoc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// JSON gives a value as it is written: maps keep their order, and ${VARIABLES} are not filled in.
func (n Node) JSON() json.RawMessage { return appendJSON(nil, n.value) }

func appendJSON(out []byte, n *yaml.Node) []byte {
	if n == nil || n.Kind == 0 {
		return append(out, "null"...)
	}
	switch n = cmp.Or(n.Alias, n); n.Kind {
	case yaml.MappingNode:
		out = append(out, '{')
		for pair := range slices.Chunk(n.Content, 2) {
			out = append(appendJSON(append(appendString(out, pair[0].Value), ':'), pair[1]), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), '}')
	case yaml.SequenceNode:
		out = append(out, '[')
		for _, item := range n.Content {
			out = append(appendJSON(out, item), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), ']')
	}
	const exactDigits = 15 // a longer number would be rounded by JavaScript
	switch tag := n.ShortTag(); {
	case tag == "!!null":
		return append(out, "null"...)
	case tag == "!!bool" && (strings.EqualFold(n.Value, "true") || strings.EqualFold(n.Value, "false")):
		return append(out, strings.ToLower(n.Value)...)
	case (tag == "!!int" || tag == "!!float") && len(n.Value) <= exactDigits && json.Valid([]byte(n.Value)):
		return append(out, n.Value...)
	}
	return appendString(out, n.Value)
}

func appendString(out []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // a string cannot fail
	return append(out, quoted...)
}

func fromJSON(text []byte) (*yaml.Node, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return nextValue(decoder)
}

func nextValue(decoder *json.Decoder) (*yaml.Node, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	n := &yaml.Node{Kind: yaml.ScalarNode}
	switch token := token.(type) {
	case nil:
		n.Tag, n.Value = "!!null", "null"
	case string:
		if n.Tag, n.Value = "!!str", token; strings.ContainsAny(token, "'\n") {
			n.Style = yaml.DoubleQuotedStyle
		}
	case json.Number:
		n.Value = token.String()
	case bool:
		n.Tag, n.Value = "!!bool", strconv.FormatBool(token)
	case json.Delim:
		if n.Kind = yaml.MappingNode; token == '[' {
			n.Kind, n.Style = yaml.SequenceNode, yaml.FlowStyle
		}
		for decoder.More() {
			item, err := nextValue(decoder)
			if err != nil {
				return nil, err
			}
			if n.Content = append(n.Content, item); item.Kind != yaml.ScalarNode {
				n.Style = 0
			}
		}
		_, err = decoder.Token()
	}
	return n, err
}
