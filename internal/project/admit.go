package project

import (
	"cmp"
	"slices"
	"strings"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/lang/yamldoc"
)

// Admit takes the draft of someone who may edit definitions but not read the machine's environment
// or secrets, and gives it with the passwords that Conceal masked. Such values stay where they are.
func (p *Project) Admit(draft *diag.File) (*diag.File, error) {
	if err := CheckPath(draft.Path); err != nil {
		return nil, err
	}
	saved, _ := p.read(draft.Path) // a new file has no text
	whole := &diag.File{Path: draft.Path, Text: newlines.Replace(draft.Text)}
	secrets := []string{"${"}
	for _, found := range password.FindAllString(saved.Text, -1) {
		if draft.Path == ConfigFile && Conceal(found) != found {
			whole.Text, secrets = strings.Replace(whole.Text, Conceal(found), found, 1), append(secrets, found)
		}
	}
	if draft.Path == ConfigFile {
		for _, m := range password.FindAllStringSubmatch(whole.Text, -1) {
			if m[2]+m[5] == Mask {
				return nil, draft.Errorf(strings.Index(draft.Text, m[0]), "this URL has changed, so its password must be typed again")
			}
		}
	}
	if Conceal(whole.Text) != Conceal(newlines.Replace(draft.Text)) {
		return nil, draft.Errorf(strings.Index(draft.Text, Mask), "a stored password would show here").WithHint("write its URL as it was")
	}
	allowed := holding(saved, secrets)
	for _, value := range holding(whole, secrets) {
		if !slices.Contains(allowed, value) {
			return nil, draft.Errorf(strings.Index(draft.Text, Conceal(value.Text)), "%s cannot take a ${VARIABLE} or a stored password over HTTP", cmp.Or(value.Setting, "a name")).
				WithHint("make this edit in the file, on the server's machine")
		}
	}
	return whole, nil
}

// holding lists what is written in a file's settings and holds one of some texts.
func holding(f *diag.File, texts []string) []yamldoc.Written {
	parts, _ := Split(f) // settings that cannot be read are not filled in either
	return slices.DeleteFunc(parts.node.All(), func(w yamldoc.Written) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(w.Text, text) })
	})
}
