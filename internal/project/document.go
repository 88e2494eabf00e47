package project

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/lang/yamldoc"
)

// Parts are a file's text taken apart for an editor.
type Parts struct {
	Settings json.RawMessage // an object: the header, or the whole of a YAML file
	Body     string          // what follows the header; empty for a YAML file

	node         yamldoc.Node
	before, yaml string // the comments above the header, and the settings' text
}

func isYAML(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".yaml" || extension == ".yml"
}

// Split takes a file apart. If its settings cannot be read, it is all Body.
func Split(f *diag.File) (Parts, error) {
	parts := Parts{Settings: json.RawMessage("{}"), Body: f.Text}
	var err error
	body := len(f.Text)
	if isYAML(f.Path) {
		parts.node, err = yamldoc.Parse(f, 0, body)
		parts.yaml = f.Text
	} else if parts.node, body, err = readHeader(f); err == nil && body > 0 {
		opening := headerStart.FindString(f.Text)
		parts.before, parts.yaml = opening[:len(opening)-len(headerOpen)-1], f.Text[len(opening):body-len(headerClose)]
		if strings.HasPrefix(f.Text[body:], "\n") {
			body++
		}
	}
	if err != nil {
		return parts, err
	}
	if parts.Body = f.Text[body:]; parts.node.IsMap() {
		parts.Settings = parts.node.JSON()
	}
	return parts, nil
}

// Amend gives a file's text with a JSON merge patch applied to its settings, and with another
// body. Either may be nil. Comments are kept.
func Amend(f *diag.File, patch json.RawMessage, body *string) (string, error) {
	parts, err := Split(f)
	if err == nil && patch != nil {
		parts.yaml, err = yamldoc.Patch(parts.yaml, patch)
	}
	if body != nil {
		parts.Body = *body
	}
	switch {
	case err != nil || isYAML(f.Path):
		return parts.yaml, err
	case strings.Contains(parts.yaml, headerClose):
		return "", f.Errorf(0, "a setting cannot hold %s, which would end the header", headerClose)
	case strings.TrimSpace(parts.yaml) == "":
		return parts.before + parts.Body, nil
	}
	return parts.before + headerOpen + "\n" + parts.yaml + headerClose + "\n" + parts.Body, nil
}
