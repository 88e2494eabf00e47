package template

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/nikolalohinski/gonja/v2/exec"
)

// Time is bounded by counting work, so that a template passes or fails alike on every machine.
const (
	maxWork  = 10_000_000 // about a second
	stepCost = 10         // of a tag or an expression; an item of a value costs 1
	itemSize = 16         // the bytes of text that count as one item
	maxSize  = 4 << 20    // in bytes, of a value and of the output
	maxRange = 100_000
	maxCalls = 100
	maxDepth = 5_000
)

func (r *renderer) spend(work int) {
	if r.work += work; r.work > maxWork {
		panic(r.errorf("the template was stopped: it takes too long, over the limit of a million tags and expressions").
			WithHint("look for a loop or a macro that runs too many times"))
	}
}

// descend counts a level of the walk's own recursion, and gives the function that leaves it.
func (r *renderer) descend() (leave func()) {
	if r.depth++; r.depth > maxDepth {
		panic(r.errorf("the template is nested too deeply"))
	}
	return func() { r.depth-- }
}

// grow accounts for text that is about to be written.
func (r *renderer) grow(size int) {
	r.spend(1 + size/itemSize)
	r.allow(float64(r.out.Len() + size))
}

func (r *renderer) allow(size float64) {
	if size > maxSize {
		panic(r.errorf("the template was stopped: it makes over %d MB of text", maxSize>>20))
	}
}

// weigh gives about the size of a value as text. Every value is weighed before gonja sees it,
// since a list can be made to hold itself.
func (r *renderer) weigh(v *exec.Value) int {
	defer r.descend()()
	size := 1
	switch {
	case v == nil:
	case v.IsString():
		size += len(v.String())
		r.spend(size / itemSize)
	case v.IsIterable():
		for _, pair := range entries(v) {
			r.spend(2)
			size += itemSize + r.weigh(pair.Key) + r.weigh(pair.Value)
			r.allow(float64(size))
		}
	}
	r.allow(float64(size))
	return size
}

// allowCall refuses a filter or method whose result could be too large, before it is built.
func (r *renderer) allowCall(name string, subject *exec.Value, args *exec.VarArgs) {
	size, largest, widest := float64(r.weigh(subject)), 1.0, 1.0
	measure := func(arg *exec.Value) {
		largest = max(largest, float64(r.weigh(arg)))
		if arg.IsNumber() {
			widest = max(widest, arg.Float(), -arg.Float())
		}
	}
	for _, arg := range args.Args {
		measure(arg)
	}
	for _, arg := range args.KwArgs {
		measure(arg)
	}
	const slack = 16 // these are worst cases, and the result is weighed in its turn
	switch name {
	case "center", "indent", "batch", "slice", "ljust", "rjust", "zfill", "expandtabs", "tojson", "round":
		r.allow(size * largest * widest / slack)
	case "replace", "join", "wordwrap":
		r.allow(size * largest / slack)
	case "format", "format_map":
		format := subject.String()
		fields := float64(strings.Count(format, "%") + strings.Count(format, "{"))
		r.allow(fields * max(largest, widthIn(format)) / slack)
	}
}

// padding matches the width of a field, as in %8s or {:>8}.
var padding = regexp.MustCompile(`(?:%[-+ #.]*|\{\w*:[^}\d]*)(\d+)`)

func widthIn(format string) (widest float64) {
	for _, m := range padding.FindAllStringSubmatch(format, -1) {
		width, _ := strconv.ParseFloat(m[1], 64) // +Inf when out of range
		widest = max(widest, width)
	}
	return widest
}
