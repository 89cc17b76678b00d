package jsonpath

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
)

type doc = jsondoc.Doc

// evaluator is the context of a node. Failures panic with a *pgerr.Error.
type evaluator struct {
	root, variables, current doc
	strict                   bool
	last                     int // of the innermost array that is subscripted
}

// Query returns the items that a path finds in a canonical document. On a
// failure, it also returns those found before.
func (p *Path) Query(root, variables doc) (items []doc, err error) {
	defer pgerr.Catch(&err)
	evaluator{root: root, variables: variables, strict: p.strict}.each(p.root, func(item doc) { items = append(items, item) })
	return items, nil
}

// IsDataError reports whether the document is to blame for a failure, so that
// predicates and the silent functions pass over it.
func IsDataError(err error) bool { return err != nil && pgerr.From(err).Code.Class() == "22" }

// structural fails in strict mode, except below .**, which visits items of every shape.
func (e evaluator) structural(n *node, code pgerr.Code, format string, args ...any) {
	for ; len(n.args) > 0; n = n.args[0] {
		if n.op == descendant {
			return
		}
	}
	if e.strict {
		panic(pgerr.New(code, format, args...))
	}
}

// unwrapped is each, except that in lax mode an array stands for its elements.
func (e evaluator) unwrapped(n *node, emit func(doc)) {
	e.each(n, func(item doc) {
		if e.strict || item.Kind() != jsondoc.Array {
			emit(item)
			return
		}
		for element := range item.Elements() {
			emit(element)
		}
	})
}

func collect(visit func(*node, func(doc)), n *node) (items []doc) {
	visit(n, func(item doc) { items = append(items, item) })
	return items
}

func (e evaluator) each(n *node, emit func(doc)) {
	switch {
	case n.isPredicate():
		emit([]doc{"false", "null", "true"}[e.test(n)])
	case n.level() < len(levels):
		operate := map[string]func(a, b decimal.Number) decimal.Number{
			"+": decimal.Number.Add, "-": decimal.Number.Sub, "*": decimal.Number.Mul, "/": decimal.Number.Div, "%": decimal.Number.Mod,
		}[n.op]
		emit(doc(operate(e.operand(n, 0), e.operand(n, 1)).String()))
	case n.level() == len(levels):
		e.unwrapped(n.args[0], func(item doc) {
			if item.Kind() != jsondoc.Number {
				panic(pgerr.New(pgerr.SQLJSONNumberNotFound, "operand of unary jsonpath operator %s is not a numeric value", n.op))
			} else if n.op == "-" {
				item = doc(item.Number().Neg().String())
			}
			emit(item)
		})
	case len(n.args) == 0:
		emit(e.leaf(n))
	case n.op == member || n.op == anyMember || n.op == filter || n.op == method && n.text != "type" && n.text != "size":
		e.unwrapped(n.args[0], func(item doc) { e.step(n, item, emit) })
	default:
		e.each(n.args[0], func(item doc) { e.step(n, item, emit) })
	}
}

func (e evaluator) leaf(n *node) doc {
	switch n.op {
	case "$":
		return e.root
	case "@":
		return e.current
	case "last":
		return doc(strconv.Itoa(e.last))
	case literal:
		return doc(n.text)
	}
	value := e.variables.Field(n.text)
	if value == "" {
		panic(pgerr.New(pgerr.UndefinedObject, `could not find jsonpath variable "%s"`, n.text))
	}
	return value
}

func (e evaluator) operand(n *node, side int) decimal.Number {
	items := collect(e.unwrapped, n.args[side])
	if len(items) != 1 || items[0].Kind() != jsondoc.Number {
		panic(pgerr.New(pgerr.SingletonSQLJSONItemRequired, "%s operand of jsonpath operator %s is not a single numeric value", []string{"left", "right"}[side], n.op))
	}
	return items[0].Number()
}

func (e evaluator) step(n *node, item doc, emit func(doc)) {
	switch n.op {
	case member:
		if value := item.Field(n.text); value != "" {
			emit(value)
		} else if item.Kind() == jsondoc.Object {
			e.structural(n, pgerr.SQLJSONMemberNotFound, `JSON object does not contain key "%s"`, n.text)
		} else {
			e.structural(n, pgerr.SQLJSONMemberNotFound, "jsonpath member accessor can only be applied to an object")
		}
	case anyMember:
		if item.Kind() != jsondoc.Object {
			e.structural(n, pgerr.SQLJSONObjectNotFound, "jsonpath wildcard member accessor can only be applied to an object")
		}
		for _, value := range item.Members() {
			emit(value)
		}
	case descendant:
		descend(item, 0, n.args[1:], emit)
	case filter:
		if e.current = item; e.test(n.args[1]) == yes {
			emit(item)
		}
	case method:
		e.apply(n, item, emit)
	default:
		e.subscript(n, item, emit)
	}
}

// descend emits the items whose depth is within the bounds. From "last" means the leaves.
func descend(item doc, depth int, bounds []*node, emit func(doc)) {
	first, last := 0, math.MaxInt32
	if len(bounds) > 0 {
		level := func(n *node) int {
			if level, err := strconv.Atoi(n.text); err == nil {
				return level
			}
			return math.MaxInt32
		}
		first, last = level(bounds[0]), level(bounds[len(bounds)-1])
	}
	if depth > last {
		return
	}
	if depth >= first || first == math.MaxInt32 && depth > 0 && item.IsScalar() {
		emit(item)
	}
	for element := range item.Elements() {
		descend(element, depth+1, bounds, emit)
	}
	for _, value := range item.Members() {
		descend(value, depth+1, bounds, emit)
	}
}

// asArray wraps any other item in lax mode.
func (e evaluator) asArray(n *node, item doc, what string) (elements []doc, ok bool) {
	if item.Kind() == jsondoc.Array {
		return slices.Collect(item.Elements()), true
	}
	e.structural(n, pgerr.SQLJSONArrayNotFound, "jsonpath %s can only be applied to an array", what)
	return []doc{item}, !e.strict
}

func (e evaluator) subscript(n *node, item doc, emit func(doc)) {
	elements, ok := e.asArray(n, item, "array accessor")
	if !ok {
		return
	}
	e.last = len(elements) - 1
	emitRange := func(from, to int) {
		for i := max(from, 0); i <= min(to, e.last); i++ {
			emit(elements[i])
		}
	}
	if n.op == anyElement {
		emitRange(0, e.last)
	}
	for _, index := range n.args[1:] {
		ends := []*node{index, index}
		if index.op == "to" {
			ends = index.args
		}
		from, to := e.index(ends[0]), e.index(ends[1])
		if from < 0 || from > to || to > e.last {
			e.structural(n, pgerr.InvalidSQLJSONSubscript, "jsonpath array subscript is out of bounds")
		}
		emitRange(from, to)
	}
}

func (e evaluator) index(n *node) int {
	items := collect(e.each, n)
	if len(items) != 1 || items[0].Kind() != jsondoc.Number {
		panic(pgerr.New(pgerr.InvalidSQLJSONSubscript, "jsonpath array subscript is not a single numeric value"))
	}
	i, ok := items[0].Number().Trunc(0).Int64()
	if !ok || i != int64(int32(i)) {
		panic(pgerr.New(pgerr.InvalidSQLJSONSubscript, "jsonpath array subscript is out of integer range"))
	}
	return int(i)
}

// truth is ordered so that AND is min and OR is max.
type truth int

const (
	no truth = iota
	unknown
	yes
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

func (e evaluator) test(n *node) truth {
	switch n.op {
	case "&&":
		return min(e.test(n.args[0]), e.test(n.args[1]))
	case "||":
		return max(e.test(n.args[0]), e.test(n.args[1]))
	case "!":
		return yes - e.test(n.args[0])
	case isUnknown:
		return truthOf(e.test(n.args[0]) == unknown)
	}
	result, err := e.testItems(n)
	if err != nil && !IsDataError(err) {
		panic(pgerr.From(err))
	} else if err != nil {
		return unknown
	}
	return result
}

// testItems is true if any pair of items passes. In strict mode, all pairs must be comparable too.
func (e evaluator) testItems(n *node) (result truth, err error) {
	defer pgerr.Catch(&err)
	if n.op == "exists" {
		return truthOf(len(collect(e.each, n.args[0])) > 0), nil
	}
	rights := []doc{`""`}
	if len(n.args) > 1 {
		rights = collect(e.unwrapped, n.args[1])
	}
	for _, left := range collect(e.unwrapped, n.args[0]) {
		for _, right := range rights {
			outcome := testPair(n, left, right)
			if outcome == unknown && e.strict {
				return unknown, nil
			}
			result = max(result, outcome)
		}
	}
	return result, nil
}

func testPair(n *node, left, right doc) truth {
	bothStrings := left.Kind() == jsondoc.String && right.Kind() == jsondoc.String
	var order int
	switch {
	case n.op == startsWith && bothStrings:
		return truthOf(strings.HasPrefix(left.Text(), right.Text()))
	case n.regexp != nil && bothStrings:
		return truthOf(n.regexp.Matches(left.Text()))
	case n.op == startsWith || n.regexp != nil:
		return unknown
	case left != right && (left == "null" || right == "null"):
		return truthOf(n.op == "!=")
	case left.Kind() != right.Kind() || !left.IsScalar():
		return unknown
	case left.Kind() == jsondoc.Number:
		order = left.Number().Cmp(right.Number())
	default:
		order = strings.Compare(left.Text(), right.Text())
	}
	if n.op == "!=" {
		return truthOf(order != 0)
	}
	return truthOf(strings.IndexByte(n.op, "<=>"[order+1]) >= 0)
}
