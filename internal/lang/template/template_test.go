package template_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/lang/template"
	"github.com/accrue-data/accrue/internal/lang/yamldoc"
)

const vars = `
floor: 10
rate: 0.5
zip: 007
since: 2026-01-01
kinds: [view, buy]
weights: {view: 1, buy: 5, add: 2}
secret: ${ACCRUE_TEST_UNSET}
cap: 12345678901234567.89
`

const macros = `{% set scale = 100 %}
{% macro cents(column, digits=2) -%}
round({{ column }} / {{ scale }}, {{ digits }})
{%- endmacro %}
{% macro wrapped() %}({{ caller() }}){% endmacro %}
{% macro faulty() %}{{ nowhere }}{% endmacro %}`

func library(t testing.TB) *template.Library {
	t.Helper()
	root, err := yamldoc.Parse(&diag.File{Path: "accrue.yaml", Text: vars}, 0, len(vars))
	var nodes map[string]yamldoc.Node
	if err = errors.Join(err, root.Decode(&nodes)); err != nil {
		t.Fatal(err)
	}
	l := template.NewLibrary(nodes)
	if err := l.AddMacros(&diag.File{Path: "m.sql", Text: macros}); err != nil {
		t.Fatal(err)
	}
	return l
}

func render(l *template.Library, text string) (template.Output, error) {
	return l.Render(&diag.File{Path: "t.sql", Text: text}, 0, template.Context{This: "t"})
}

var renderings = map[string]string{
	`{{ ["it's", 1, null] | literal }} {% for c in "éa" %}{{ c }}.{% endfor %}`:                         `'it''s', 1, NULL é.a.`,
	`{{ ("x" * 4000000) | length }}`:                                                                    "4000000",
	`SELECT {'a': 1}`:                                                                                   `SELECT {'a': 1}`,
	`10-{{ (-5) | literal }}, {{ var("cap") }}`:                                                         `10-(-5), 12345678901234567.89`,
	`{{ ref("Web clicks") }} {{ref('a')}} {{ var("floor") }} {{ var('zip') }}`:                          `"Web clicks" "a" 10 007`,
	`{{ ref('a"b') }} {{ this }} {{ var("since") }} {{ var("rate") * 3 }}`:                              `"a""b" "t" 2026-01-01 1.5`,
	`{{ var("no", 3) }} {{ var("no", default=4) }} {{ var("floor", 5) }}`:                               `3 4 10`,
	`{% set n = 5 %}{{ 0 < n < 10 }} {{ 0 < n < 3 < no }} {{ ("a" if n > 9 else n) ~ ("b" if not n) }}`: `True False 5`,
	`{{ ref("a" if 1 > 2 else "b") }} {{ cents("a", digits=0 if true else 1) }} {{ [1, 2 if false else [3][0 if 1 else 1]] }} {{ {"k": 1 if 0 else 2}.k }}`: `"b" round(a / 100, 0) [1, 3] 2`,
	`{{ "a < 'b' & c" }}`: `a < 'b' & c`,
	`{% if 1 === 2 %}a{% elseif 1 !== 2 %}b{% else %}c{% endif %} '===' {{ "===" }}`:                                     `b '===' ===`,
	`{% set $x = null %}{{ $x === null }} {{ $x is none }} {{ $x is null }} {{ not $x }}`:                                `True True True True`,
	`{% for k in var("kinds") %}{{ loop.index }}{{ k }}{{ "," if not loop.last }}{% endfor %}`:                           `1view,2buy`,
	`{% for k, w in var("weights").items() %}{{ k }}={{ w }} {% endfor %}`:                                               `view=1 buy=5 add=2 `,
	`{% for k, w in var("weights") if w > 1 %}{{ k }}{{ loop.cycle("-", "+") }}{% endfor %}`:                             `buy-add+`,
	`{% for i in [] %}a{% else %}b{% endfor %}{% for i in range(5, 0, -2) %}{{ i }}{% endfor %}`:                         `b531`,
	`{% for i in range(9) %}{% if i == 1 %}{% continue %}{% elif i == 3 %}{% break %}{% endif %}{{ i }}{% endfor %}`:     `02`,
	`{% set xs = [] %}{% for i in range(2) %}{% do xs.append(i) %}{% do xs.append(9) %}{% endfor %}{{ xs | join("") }}`:  `0919`,
	`{% set n = namespace(sum=0) %}{% for i in [1, 2] %}{% set n.sum = n.sum + i %}{% endfor %}{{ n.sum }}`:              `3`,
	`{{ cents("a") }} {{ cents("b", digits=0) }}`:                                                                        `round(a / 100, 2) round(b / 100, 0)`,
	`{% call wrapped() %}{{ this }}{% endcall %}`:                                                                        `("t")`,
	`{% macro down(n) %}{{ n }}{% if n %}{{ down(n - 1) }}{% endif %}{% endmacro %}{{ down(3) }}`:                        `3210`,
	`{% set a %}x{% endset %}{% with b = a ~ "y" %}{% filter upper %}{{ b }}{% endfilter %}{% endwith %}`:                `XY`,
	"a \n{#- note -#}\n b {%- if true -%}\n c {%- endif %} {% raw %}{{ d }}{% endraw %}":                                 `abc {{ d }}`,
	`{{ no is defined }} {{ no is not defined }} {{ no.x | default(1) }} {{ var("no") | d(2) }}`:                         `False True 1 2`,
	`{{ var("kinds") | map("upper") | join("+") }} {{ "a,b".split(",")[-1] }} {{ "abc"[1:] }}`:                           `VIEW+BUY b bc`,
	`{{ var("weights").buy }} {{ var("weights")["add"] }} {{ var("weights").get("no", 7) }} {{ "buy" in var("kinds") }}`: `5 2 7 True`,
	`{{ ([1] + [2]) | length }} {{ "ab" * 2 }} {{ 7 // 2 }} {{ -var("floor") }} {{ "%s_%d" | format("a", 1) }}`:          `2 abab 3 -10 a_1`,
	`{{ [{"n": "a"}, {"n": "b"}] | map(attribute="n") | join }} {{ var("kinds") }} {{ 3 not in [1] }}`:                   `ab ['view', 'buy'] True`,
	`{% set comma = joiner() %}{% for k in "ab" %}{{ comma() }}{{ k }}{% endfor %}`:                                      `a, b`,
}

func TestRender(t *testing.T) {
	l := library(t)
	for text, want := range renderings {
		if out, err := render(l, text); err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := out.SQL.String(); got != want || out.UsesScope {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

var faults = map[string]string{
	"a\n {{ flor }}":                                  "t.sql:2:5: flor is not defined",
	"{{\u00a0this }}":                                 "t.sql:1:3: a tag cannot hold a no-break space",
	`{{ floor }}`:                                     `write var("floor")`,
	`{{ [1, nope] }}`:                                 "t.sql:1:8: nope is not defined",
	`{% for i in [1] if nope %}{% endfor %}`:          "nope is not defined",
	`{{ var("flor") }}`:                               `did you mean "floor"?`,
	`{{ var("secret") }}`:                             "accrue.yaml:8:9: the environment variable ACCRUE_TEST_UNSET is not set",
	`{{ var("weights").nope }}`:                       `no item "nope"`,
	`{{ cent("a") }}`:                                 `did you mean "cents"?`,
	`{{ ("x" * 9999999999 if true) }}`:                "the template was stopped",
	`{{ cents() }}`:                                   "t.sql:1:4: cents needs the argument column",
	`{{ cents(1, 2, 3) }}`:                            "takes 2 arguments, not 3",
	`{{ cents(1, digit=2) }}`:                         "no further argument digit",
	`{{ cents }}`:                                     "this is a function",
	`{{ faulty() }}`:                                  "m.sql:6:24: nowhere is not defined",
	`{{ ref($origin) }}`:                              "standalone",
	`{{ 1 | nope }}`:                                  "t.sql:1:8: filter 'nope' not found",
	`{{ 1 % 0 }}`:                                     "t.sql:1:6: division by zero",
	`{{ "a" - 1 }}`:                                   "needs numbers",
	`{{ [1, 2] | random }}`:                           "same SQL each time",
	`{% include "accrue.yaml" %}`:                     "templates read no files",
	"a\n{% if true %}\nb {{ 1 }}":                     "t.sql:2:1: this if is never closed",
	"{% if true %}\n{% endfor %}":                     `t.sql:2:1: unexpected tag "endfor"`,
	"{% if true %}\n {{ 1 + }}{% endif %}":            "t.sql:2:9: invalid template",
	"a\n{% for %}{% endfor %}":                        "t.sql:2:1: invalid template",
	"a\n {{ ref('a') ":                                "t.sql:2:2: invalid template",
	"a\n {# b":                                        "t.sql:2:2: invalid template",
	`{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}`: "the macro f recurses",
	`{% macro f(n) %}{% if n %}{{ f(n-1) }}{{ f(n-1) }}{% endif %}{% endmacro %}{{ f(60) }}`: "takes too long",
	`{% for i in range(99999) %}{% for j in range(99999) %}{% endfor %}{% endfor %}`:         "takes too long",
	`{{ range(1000000000) }}`:                 "over 100000 numbers",
	`{{ "x" * 9999999999 }}`:                  "over 4 MB",
	`{{ "x" | center(9999999999) }}`:          "over 4 MB",
	`{{ ["x"] | map("center", 9999999999) }}`: "over 4 MB",
	`{{ "x".zfill(9999999999) }}`:             "over 4 MB",
	`{% set n = namespace(s="x") %}{% for i in range(99) %}{% set n.s = n.s ~ n.s %}{% endfor %}`: "over 4 MB",
	`{% set a = [] %}{% do a.append(a) %}{{ a }}`:                                                 "nested too deeply",
	"{{ " + strings.Repeat("(", 20000) + " }}":                                                    "too long",
	strings.Repeat("{% if true %}", 200):                                                          "nested over 100 deep",
}

func TestFaults(t *testing.T) {
	l := library(t)
	for text, want := range faults {
		if _, err := render(l, text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.100s\n got %.300v\nwant %s", text, err, want)
		}
	}
}

func TestOutputPointsAtTheTemplate(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT {{ var('floor') }}, HERE":                       "1:28",
		"{% for i in [1, 2] -%}\n  {{ i }} é HERE{% endfor %}":  "2:13",
		"{% if false %}\n\n{% else -%}\n\n HERE{% endif %}":     "5:2",
		"SELECT\n  {{ cents('HERE') }}":                         "2:3",
		"{# one\ntwo #}{% raw %}{{ HERE{% endraw %} {{ this }}": "2:19",
	} {
		out, err := render(library(t), text)
		if err != nil {
			t.Fatal(err)
		}
		at := out.SQL.Errorf(strings.LastIndex(out.SQL.String(), "HERE"), "")
		if got := fmt.Sprintf("%d:%d", at.Line, at.Column); got != want {
			t.Errorf("%q: at %s, want %s", text, got, want)
		}
	}
}

func TestScope(t *testing.T) {
	file := &diag.File{Text: `{% if $scope === "increment" and $origin_name === 'Web shop' %}{{ ref($origin) }}{% else %}{{ $scope }}{% endif %}`}
	for origin, want := range map[string]string{"": "standalone", "Web shop": `"new"`, "other": "increment"} {
		out, err := library(t).Render(file, 0, template.Context{OriginName: origin, Origin: "new"})
		if err != nil || out.SQL.String() != want || !out.UsesScope {
			t.Errorf("origin %q: got %v, %v; want %s", origin, out, err, want)
		}
	}
}

func TestBadMacroFileStopsOnlyItsCallers(t *testing.T) {
	l := library(t)
	for _, text := range []string{`{% macro lost() %}`, `{% macro cents() %}{% endmacro %}`, `{% set a = nope %}`} {
		if l.AddMacros(&diag.File{Path: "bad.sql", Text: text}) == nil {
			t.Errorf("%s was accepted", text)
		}
	}
	if _, err := render(l, `{{ cents("a") }}`); err != nil {
		t.Error(err)
	}
	if _, err := render(l, `{{ lost() }}`); !strings.Contains(fmt.Sprint(err), "bad.sql:1:1") {
		t.Errorf("got %v", err)
	}
}

func FuzzRender(f *testing.F) {
	for text := range renderings {
		f.Add(text)
	}
	l := library(f)
	f.Fuzz(func(t *testing.T, text string) {
		_, err := render(l, strings.ReplaceAll(text, "\r", "\n"))
		if _, placed := errors.AsType[*diag.Error](err); err != nil && !placed {
			t.Errorf("an error with no place: %v", err)
		}
	})
}
