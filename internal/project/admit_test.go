package project_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/project"
)

const (
	storedURL = "postgres://me:open-sesame@db/shop"
	maskedURL = "postgres://me:" + project.Mask + "@db/shop"
)

func TestADraftCannotNameAVariable(t *testing.T) {
	p := load(t, map[string]string{"tables/v.yaml": "name: ${NAME:-v}"})
	for _, text := range []string{
		`title: "${SECRET}"`,
		`title: "\x24{SECRET}"`,
		`title: !!bool "${SECRET}"`,
		`visitor: {mapping: [{label: !!null "${SECRET}"}]}`,
		"<<: {title: '${SECRET}'}\n<<: {}",
		"name: &n ${NAME:-v}\ntitle: *n",
	} {
		_, err := p.Admit(&diag.File{Path: "tables/v.yaml", Text: text})
		contains(t, err, "cannot take a ${VARIABLE}")
	}
	_, err := p.Admit(&diag.File{Path: "tables/v.yaml", Text: "title: Visits\nname: ${NAME:-v}"})
	must(t, err)
}

func TestAStoredPasswordStaysWhereItIs(t *testing.T) {
	const config = "# was %[1]s\nconnections: {db: {type: postgres, url: '%[1]s'}}\n"
	p := load(t, map[string]string{project.ConfigFile: fmt.Sprintf(config, storedURL)})
	for _, text := range []string{"sources: {'" + maskedURL + "': {}}", "vars: {x: '" + maskedURL + "'}", "# " + maskedURL + "${"} {
		_, err := p.Admit(&diag.File{Path: project.ConfigFile, Text: text})
		contains(t, err, "password")
	}
	admitted, err := p.Admit(&diag.File{Path: project.ConfigFile, Text: fmt.Sprintf(config+"timezone: UTC", maskedURL)})
	must(t, err)
	equal(t, admitted.Text, fmt.Sprintf(config+"timezone: UTC", storedURL))
}

func TestAnErrorCutsNoURLInHalf(t *testing.T) {
	for padding := range 90 {
		url, filler := "url: '"+storedURL+"'", "role: x"+strings.Repeat("x", padding)
		for _, settings := range [][]string{{"typo: 1", filler, url}, {url, filler, "typo: 1"}} {
			_, err := project.Load(folder(t, map[string]string{project.ConfigFile: "connections: {db: {" + strings.Join(settings, ", ") + "}}"}))
			if shown := project.Conceal(err.Error()); strings.Contains(shown, "open") || strings.Contains(shown, "sesame") {
				t.Errorf("the password shows in %s", shown)
			}
		}
	}
}

func TestAmendTakesACronStep(t *testing.T) {
	f := &diag.File{Path: "tables/t.sql", Text: "SELECT 1"}
	text, err := project.Amend(f, json.RawMessage(`{"schedule": "*/15 * * * *"}`), nil)
	must(t, err)
	table := load(t, map[string]string{f.Path: text}).Tables[0]
	equal(t, []any{table.Err, table.Schedule}, []any{nil, "*/15 * * * *"})
	_, err = project.Amend(f, json.RawMessage(`{"title": "a ---*/ b"}`), nil)
	contains(t, err, "would end the header")
}
