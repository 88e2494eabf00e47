package template

import (
	"maps"
	"strconv"

	"github.com/nikolalohinski/gonja/v2/builtins"
	"github.com/nikolalohinski/gonja/v2/exec"
	"github.com/nikolalohinski/gonja/v2/nodes"
	"github.com/nikolalohinski/gonja/v2/tokens"

	"github.com/accrue-data/accrue/internal/diag"
)

// undefined is the panic for a name, attribute or variable that does not exist.
// `is defined` and `default` catch it.
type undefined struct{ explain func() *diag.Error }

func (r *renderer) undefined(message string, hint func() string) undefined {
	file, offset := r.file, r.offset
	return undefined{func() *diag.Error { return file.Errorf(offset, "%s", message).WithHint("%s", hint()) }}
}

// operands hands values that are already evaluated to gonja, as names in a scope of their own.
type operands struct {
	*renderer
	values map[string]any
}

func (o operands) of(value *exec.Value) nodes.Expression {
	name := strconv.Itoa(len(o.values))
	o.weigh(value)
	o.values[name] = value
	return &nodes.Name{Name: &tokens.Token{Val: name}}
}

func (o operands) from(n nodes.Node) nodes.Expression {
	if n == nil {
		return nil
	}
	return o.of(o.eval(n))
}

func (o operands) evaluator() *exec.Evaluator {
	return &exec.Evaluator{Config: settings, Environment: &exec.Environment{
		Context: exec.NewContext(o.values), Filters: builtins.Filters, Tests: builtins.Tests, Methods: builtins.Methods,
	}}
}

func (r *renderer) operands() operands { return operands{r, map[string]any{}} }

// checked fails on the errors that gonja returns as values.
func (r *renderer) checked(v *exec.Value) *exec.Value {
	if v.IsError() {
		panic(r.errorf("%s", lowerFirst(v.Error())))
	}
	return v
}

func (r *renderer) eval(node nodes.Node) *exec.Value {
	defer r.descend()()
	r.spend(stepCost)
	o := r.operands()
	switch n := node.(type) {
	case *nodes.Name:
		r.offset = n.Name.Pos
		return r.lookup(n.Name.Val)
	case *nodes.Call:
		return r.call(n, nil)
	case *nodes.BinaryExpression:
		return r.binary(n)
	case *nodes.CompareExpression:
		return exec.AsValue(r.chain(n))
	case *nodes.ConditionalExpression:
		return r.choose(&nodes.Output{Expression: n.Expression, Condition: n.Condition, Alternative: n.Alternative})
	case *nodes.Negation:
		return exec.AsValue(!r.eval(n.Term).IsTrue())
	case *nodes.List:
		return r.list(n.Val)
	case *nodes.Tuple:
		return r.list(n.Val)
	case *nodes.Dict:
		dict := exec.NewDict()
		for _, pair := range n.Pairs {
			dict.Pairs = append(dict.Pairs, &exec.Pair{Key: r.eval(pair.Key), Value: r.eval(pair.Value)})
		}
		return exec.AsValue(dict)
	case *nodes.FilteredExpression:
		name := n.Filters[0].Name
		return r.filter(r.evalOrMissing(n.Expression, name == "default" || name == "d"), n.Filters)
	case *nodes.TestExpression:
		return r.test(n)
	case *nodes.GetAttribute:
		if n.Attribute == "" {
			return r.member(r.eval(n.Node), exec.AsValue(n.Index))
		}
		return r.member(r.eval(n.Node), exec.AsValue(n.Attribute))
	case *nodes.GetItem:
		return r.member(r.eval(n.Node), r.eval(n.Arg))
	case *nodes.GetSlice:
		node = &nodes.GetSlice{Location: n.Location, Node: o.from(n.Node), Start: o.from(n.Start), End: o.from(n.End), Step: o.from(n.Step)}
	case *nodes.UnaryExpression:
		node = &nodes.UnaryExpression{Operator: n.Operator, Negative: n.Negative, Term: o.from(n.Term)}
	}
	return r.checked(o.evaluator().Eval(node))
}

// evalOrMissing is eval but, if allowed, gives gonja's value for what is undefined.
func (r *renderer) evalOrMissing(node nodes.Node, allowed bool) (value *exec.Value) {
	if allowed {
		leave := r.enter(r.file, r.scope)
		defer func() {
			switch fault := recover().(type) {
			case nil:
			case undefined:
				value = exec.UndefinedValue(false, "value")
			default:
				panic(fault)
			}
			leave()
		}()
	}
	return r.eval(node)
}

func (r *renderer) list(items []nodes.Expression) *exec.Value {
	values := make(exec.ValuesList, len(items))
	for i, item := range items {
		values[i] = r.eval(item)
	}
	return exec.AsValue(values)
}

func (r *renderer) member(of, key *exec.Value) *exec.Value {
	r.weigh(key)
	var found *exec.Value
	if p, ok := of.Interface().(*position); ok {
		found = p.attribute(key.String())
	} else if dict, ok := of.Interface().(*exec.Dict); ok {
		r.spend(len(dict.Pairs))
		for _, pair := range dict.Pairs {
			if r.weigh(pair.Key); pair.Key.EqualValueTo(key) {
				found = pair.Value
			}
		}
	} else if value, ok := of.Get(key.String()); ok && key.IsString() && !value.IsCallable() {
		found = value
	} else if i := key.Integer(); key.IsInteger() && of.CanSlice() && i < of.Len() && i >= -of.Len() {
		found = exec.ToValue(of.Index((i + of.Len()) % of.Len()).Val)
	}
	if found == nil {
		panic(r.undefined("this has no item "+strconv.Quote(key.String()), func() string { return "" }))
	}
	return found
}

func (r *renderer) binary(n *nodes.BinaryExpression) *exec.Value {
	operator, left := n.Operator.Token, r.eval(n.Left)
	if operator.Type == tokens.And || operator.Type == tokens.Or {
		if left.IsTrue() == (operator.Type == tokens.Or) {
			return left
		}
		return r.eval(n.Right)
	}
	right := r.eval(n.Right)
	r.offset = operator.Pos
	switch operator.Type {
	case tokens.Addition:
		if left.IsList() && right.IsList() {
			r.allow(float64(r.weigh(left) + r.weigh(right)))
			return exec.AsValue(append(items(left), items(right)...))
		}
	case tokens.Multiply, tokens.Subtraction, tokens.Power, tokens.Division, tokens.FloorDivision, tokens.Modulo:
		if operator.Type == tokens.Multiply && left.IsString() && right.IsInteger() {
			r.allow(float64(len(left.String())) * right.Float())
		} else if !left.IsNumber() || !right.IsNumber() {
			panic(r.errorf("%s needs numbers", operator.Val).WithHint("convert text with | int or | float"))
		} else if right.Float() == 0 && (operator.Type == tokens.Modulo || operator.Val[0] == '/') {
			panic(r.errorf("division by zero"))
		}
	}
	return r.operate(left, n.Operator, right)
}

func (r *renderer) operate(left *exec.Value, operator *nodes.BinOperator, right *exec.Value) *exec.Value {
	o := r.operands()
	n := &nodes.BinaryExpression{Left: o.of(left), Operator: operator, Right: o.of(right)}
	return r.checked(o.evaluator().Eval(n))
}

// chain evaluates comparisons such as 0 < n < 10.
func (r *renderer) chain(n *nodes.CompareExpression) bool {
	left := r.eval(n.Left)
	for i, operator := range n.Ops {
		right := r.eval(n.Operands[i])
		if r.offset = operator.Token.Pos; !r.operate(left, operator, right).IsTrue() {
			return false
		}
		left = right
	}
	return true
}

func (r *renderer) test(n *nodes.TestExpression) *exec.Value {
	name := n.Test.Name
	asksIfDefined := name == "defined" || name == "undefined"
	value := r.evalOrMissing(n.Expression, asksIfDefined)
	if asksIfDefined {
		return exec.AsValue(value.IsUndefined() == (name == "undefined"))
	}
	args := r.arguments(n.Test.Args, n.Test.Kwargs).varArgs()
	r.allowCall(name, value, args)
	return r.checked(r.operands().evaluator().ExecuteTestByName(name, value, args))
}

func (r *renderer) filter(value *exec.Value, filters []*nodes.FilterCall) *exec.Value {
	for _, f := range filters {
		args := r.arguments(f.Args, f.Kwargs).varArgs()
		r.offset = f.Token.Pos
		if f.Name == "map" && len(args.Args) > 0 { // gonja's own would run the named filter unchecked
			mapped := exec.ValuesList{}
			for _, item := range items(value) {
				mapped = append(mapped, r.apply(args.Args[0].String(), item, &exec.VarArgs{Args: args.Args[1:], KwArgs: maps.Clone(args.KwArgs)}))
			}
			value = exec.AsValue(mapped)
		} else {
			value = r.apply(f.Name, value, args)
		}
	}
	return value
}

func (r *renderer) apply(filter string, value *exec.Value, args *exec.VarArgs) *exec.Value {
	r.spend(stepCost)
	if filter == "random" {
		panic(r.errorf("a template must give the same SQL each time").WithHint("use SQL's random()"))
	}
	r.allowCall(filter, value, args)
	if filter == "literal" {
		value = exec.AsValue(literal(value))
	} else {
		value = r.checked(r.operands().evaluator().ExecuteFilterByName(filter, value, args))
	}
	r.weigh(value)
	return value
}
