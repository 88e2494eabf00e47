package yamldoc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Patch applies a JSON merge patch (RFC 7396) to a document that Parse accepts. What the patch
// leaves as it was keeps its comments and its style. A document that is left empty gives "".
func Patch(text string, patch json.RawMessage) (string, error) {
	change, err := fromJSON(patch)
	if err != nil || change.Kind != yaml.MappingNode {
		return "", cmp.Or(err, errors.New("the settings must be an object"))
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return "", err
	}
	root, comments := &yaml.Node{Kind: yaml.MappingNode}, text
	if len(document.Content) > 0 && document.Content[0].ShortTag() != "!!null" {
		root, comments = document.Content[0], ""
		keepBlankLines(root, strings.Split(text, "\n"))
	} else {
		document = yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{root}}
	}
	before := appendJSON(nil, root)
	if merge(root, change, false); bytes.Equal(before, appendJSON(nil, root)) {
		return text, nil
	}
	if len(root.Content) == 0 {
		return "", nil
	}
	out, err := yaml.Dump(&document, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1))
	return comments + string(out), err
}

// keepBlankLines makes the blank line above a top-level setting part of its comment, or it would be lost.
func keepBlankLines(root *yaml.Node, lines []string) {
	for i := 2; root.Kind == yaml.MappingNode && i < len(root.Content); i += 2 {
		key := root.Content[i]
		above := key.Line - 2
		for above > 0 && strings.HasPrefix(lines[above], "#") {
			above--
		}
		if above > 0 && strings.TrimSpace(lines[above]) == "" && root.Content[i-2].FootComment == "" {
			key.HeadComment = "\n" + key.HeadComment
		}
	}
}

// merge changes n in place. If whole, the names that change lacks are removed.
func merge(n, change *yaml.Node, whole bool) {
	switch {
	case bytes.Equal(appendJSON(nil, n), appendJSON(nil, change)):
	case change.Kind == yaml.MappingNode:
		become(n, change)
		for i := len(n.Content) - 2; whole && i >= 0; i -= 2 {
			if indexOf(change, n.Content[i].Value) < 0 {
				n.Content = slices.Delete(n.Content, i, i+2)
			}
		}
		for pair := range slices.Chunk(change.Content, 2) {
			switch i := indexOf(n, pair[0].Value); {
			case pair[1].Tag == "!!null" && i >= 0:
				n.Content = slices.Delete(n.Content, i, i+2)
			case pair[1].Tag == "!!null":
			case i >= 0:
				merge(n.Content[i+1], pair[1], whole)
			default:
				n.Content = append(n.Content, pair[0], fresh(pair[1]))
			}
		}
	case change.Kind == yaml.SequenceNode:
		become(n, change)
		old := map[string]*yaml.Node{}
		for _, item := range slices.Backward(n.Content) {
			old[identity(item)] = item
		}
		inline := len(n.Content) > 0 && n.Content[0].Style == yaml.FlowStyle
		n.Content = nil
		for _, item := range change.Content {
			if inline && item.Kind == yaml.MappingNode { // a new map is written like the others
				item.Style = yaml.FlowStyle
			}
			kept := cmp.Or(old[identity(item)], new(yaml.Node))
			delete(old, identity(item))
			merge(kept, item, true)
			n.Content = append(n.Content, kept)
		}
	default:
		n.Kind, n.Tag, n.Value, n.Style, n.Alias, n.Content = change.Kind, change.Tag, change.Value, change.Style, nil, nil
	}
}

func fresh(change *yaml.Node) *yaml.Node {
	n := new(yaml.Node)
	merge(n, change, true)
	return n
}

// become makes n a map or a list, as change is. What an alias stood for is copied, and not changed for others.
func become(n, change *yaml.Node) {
	if n.Alias != nil {
		if copied, err := fromJSON(appendJSON(nil, n)); err == nil {
			n.Kind, n.Value, n.Alias, n.Content = copied.Kind, "", nil, copied.Content
		}
	}
	if n.Kind != change.Kind || len(n.Content) == 0 {
		n.Kind, n.Tag, n.Value, n.Style, n.Content = change.Kind, "", "", change.Style, nil
	}
}

// identity tells which item of an old list an item of a new one continues: a map goes by its first value.
func identity(item *yaml.Node) string {
	if item.Kind == yaml.MappingNode && len(item.Content) > 0 {
		item = item.Content[1]
	}
	return string(appendJSON(nil, item))
}

func indexOf(n *yaml.Node, name string) int {
	for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		if n.Content[i].Value == name {
			return i
		}
	}
	return -1
}
