package template

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nikolalohinski/gonja/v2/exec"

	"github.com/accrue-data/accrue/internal/diag"
	"github.com/accrue-data/accrue/internal/dialect"
	"github.com/accrue-data/accrue/internal/lang/yamldoc"
)

func (r *renderer) lookup(name string) *exec.Value {
	if value, ok := r.scope.Get(name); ok {
		return value.(*exec.Value)
	}
	switch name {
	case "none":
		return exec.AsValue(nil)
	case "this":
		return exec.AsValue(dialect.Name(r.context.This))
	case "$scope", "$origin", "$origin_name":
		r.usesScope = true
		return exec.AsValue(r.scopeVariable(name))
	case "ref":
		return exec.AsValue(function(r.ref))
	case "var":
		return exec.AsValue(function(r.variable))
	case "range":
		return exec.AsValue(function(r.numbers))
	case "dict", "namespace":
		return exec.AsValue(function(func(a arguments) *exec.Value { return exec.AsValue(a.named) }))
	case "joiner":
		return exec.AsValue(function(joiner))
	}
	panic(r.undefined(name+" is not defined", func() string { return r.hintFor(name) }))
}

func (r *renderer) hintFor(name string) string {
	if _, ok := r.vars[name]; ok {
		return fmt.Sprintf("write var(%q)", name)
	}
	if r.broken != nil {
		return "it may be in a macro file that has an error: " + r.broken.Error()
	}
	known := slices.AppendSeq([]string{"this", "ref", "var", "range", "$scope", "$origin", "$origin_name"}, maps.Keys(r.defined))
	return cmp.Or(diag.DidYouMean(name, known), "quote it if it is text, or define it with {% set %}")
}

func (r *renderer) scopeVariable(name string) any {
	standalone := r.context.OriginName == ""
	switch {
	case name == "$scope" && standalone:
		return "standalone"
	case name == "$scope":
		return "increment"
	case standalone:
		return nil
	case name == "$origin":
		return r.context.Origin
	default:
		return r.context.OriginName
	}
}

func (r *renderer) ref(a arguments) *exec.Value {
	if len(a.positional) == 1 && a.positional[0].IsNil() && r.usesScope {
		panic(r.errorf("$origin has no rows in a standalone run").WithHint(`use it under {%% if $scope === "increment" %%}`))
	}
	if len(a.positional) != 1 || !a.positional[0].IsString() || a.positional[0].String() == "" {
		panic(r.errorf("ref takes the name of a source or a table").WithHint(`write ref("name")`))
	}
	return exec.AsValue(dialect.Name(a.positional[0].String()))
}

func (r *renderer) variable(a arguments) *exec.Value {
	args := a.positional
	if fallback := a.varArgs().KwArgs["default"]; fallback != nil {
		args = append(args, fallback)
	}
	if len(args) == 0 || len(args) > 2 || !args[0].IsString() {
		panic(r.errorf("var takes a name and, if you like, a default").WithHint(`write var("name") or var("name", 10)`))
	}
	name := args[0].String()
	if node, ok := r.vars[name]; ok {
		return r.valueOf(node)
	}
	if len(args) == 2 {
		return args[1]
	}
	panic(r.undefined(fmt.Sprintf("there is no variable %q", name), func() string {
		return cmp.Or(diag.DidYouMean(name, slices.Collect(maps.Keys(r.vars))), "add it under vars in accrue.yaml, or give a default")
	}))
}

func (r *renderer) valueOf(n yamldoc.Node) *exec.Value {
	r.spend(stepCost)
	var value any
	var err error
	switch {
	case n.IsList():
		list := exec.ValuesList{}
		for _, item := range n.Items() {
			list = append(list, r.valueOf(item))
		}
		value = list
	case n.IsMap():
		var entries []yamldoc.Node
		dict := exec.NewDict()
		entries, err = n.Entries()
		for _, entry := range entries {
			dict.Pairs = append(dict.Pairs, &exec.Pair{Key: exec.AsValue(entry.Name()), Value: r.valueOf(entry)})
		}
		value = dict
	default:
		value, err = n.Scalar()
	}
	if fault, ok := errors.AsType[*diag.Error](err); ok {
		panic(fault)
	}
	return exec.AsValue(value)
}

func (r *renderer) numbers(a arguments) *exec.Value {
	if n := len(a.positional); n == 0 || n > 3 || slices.ContainsFunc(a.positional, func(v *exec.Value) bool { return !v.IsInteger() }) {
		panic(r.errorf("range takes one to three whole numbers"))
	}
	bounds := [3]int{0, 0, 1}
	for i, arg := range a.positional {
		bounds[i] = arg.Integer()
	}
	start, stop, step := bounds[0], bounds[1], bounds[2]
	if len(a.positional) == 1 {
		start, stop = 0, start
	}
	list := exec.ValuesList{}
	for i := start; step >= 0 && i < stop || step < 0 && i > stop; i += step {
		if list = append(list, exec.AsValue(i)); len(list) > maxRange {
			panic(r.errorf("the template was stopped: the range has over %d numbers", maxRange).WithHint("use SQL's range()"))
		}
	}
	r.spend(len(list))
	return exec.AsValue(list)
}

// literal is a value as SQL. The items of a list are split by commas, as IN wants them.
func literal(v *exec.Value) string {
	switch {
	case v.IsNil():
		return "NULL"
	case v.IsNumber() && strings.HasPrefix(v.String(), "-"): // after a minus, a bare one would start a comment
		return "(" + v.String() + ")"
	case v.IsNumber() || v.IsBool():
		return v.String()
	case v.IsList():
		var parts []string
		for _, item := range items(v) {
			parts = append(parts, literal(item))
		}
		return strings.Join(parts, ", ")
	default:
		return dialect.String(v.String())
	}
}

// joiner makes a function that gives nothing at first, and a separator from then on.
func joiner(a arguments) *exec.Value {
	separator, due := append(a.positional, exec.AsValue(", "))[0], exec.AsValue("")
	return exec.AsValue(function(func(arguments) *exec.Value {
		value := due
		due = separator
		return value
	}))
}
