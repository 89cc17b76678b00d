package jsonpath

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
)

type doc = jsondoc.Doc

// Item is one result of a path: JSON, or a date or time, which is then a string in Doc.
type Item struct {
	jsondoc.Doc
	time *moment
}

func (item Item) isString() bool { return item.Kind() == jsondoc.String && item.time == nil }

func number(n decimal.Number) Item { return Item{Doc: doc(n.String())} }

// Context is what a path may read besides its document.
type Context struct {
	// Ctx stops the evaluation.
	Ctx       context.Context
	Variables jsondoc.Doc
	// TimeVariables names those that hold a date or a time, as ISO 8601 text.
	TimeVariables []string
	// UseZone allows conversions between values with and without a zone.
	UseZone bool
	datetime.Settings
}

// evaluator is the context of a node. Failures panic with a *pgerr.Error.
type evaluator struct {
	*Context
	root, current Item
	strict        bool
	last          int // of the innermost array that is subscripted
}

// Query returns the items that a path finds in a canonical document. On a
// failure, it also returns those found before.
func (p *Path) Query(root jsondoc.Doc, c *Context) ([]Item, error) {
	return evaluator{Context: c, root: Item{Doc: root}, strict: p.strict}.try(p.root)
}

// Exists reports whether a path finds any item.
func (p *Path) Exists(root jsondoc.Doc, c *Context) (bool, error) {
	return evaluator{Context: c, root: Item{Doc: root}, strict: p.strict}.exists(p.root)
}

func (e evaluator) try(n *node) (items []Item, err error) {
	defer pgerr.Catch(&err)
	e.each(n, func(item Item) { items = append(items, item) })
	return items, nil
}

// exists ignores, in lax mode, what goes wrong after the first item.
func (e evaluator) exists(n *node) (bool, error) {
	items, err := e.try(n)
	if len(items) > 0 && !e.strict && !pgerr.Is(err, pgerr.QueryCanceled) {
		return true, nil
	}
	return len(items) > 0, err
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
func (e evaluator) unwrapped(n *node, emit func(Item)) {
	e.each(n, func(item Item) {
		if e.strict || item.Kind() != jsondoc.Array {
			emit(item)
			return
		}
		for element := range item.Elements() {
			emit(Item{Doc: element})
		}
	})
}

func collect(visit func(*node, func(Item)), n *node) (items []Item) {
	visit(n, func(item Item) { items = append(items, item) })
	return items
}

var arithmetic = map[string]func(a, b decimal.Number) decimal.Number{
	"+": decimal.Number.Add, "-": decimal.Number.Sub, "*": decimal.Number.Mul, "/": decimal.Number.Div, "%": decimal.Number.Mod,
}

func (e evaluator) each(n *node, emit func(Item)) {
	pgerr.CheckInterrupt(e.Ctx)
	switch {
	case n.isPredicate():
		emit(Item{Doc: [...]doc{no: "false", unknown: "null", yes: "true"}[e.test(n)]})
	case n.level() < len(levels):
		emit(number(arithmetic[n.op](e.operand(n, 0), e.operand(n, 1))))
	case n.level() == len(levels):
		e.unwrapped(n.args[0], func(item Item) {
			if item.Kind() != jsondoc.Number {
				panic(pgerr.New(pgerr.SQLJSONNumberNotFound, "operand of unary jsonpath operator %s is not a numeric value", n.op))
			} else if n.op == "-" {
				item = number(item.Number().Neg())
			}
			emit(item)
		})
	case len(n.args) == 0:
		emit(e.leaf(n))
	case n.op == member || n.op == anyMember || n.op == filter || n.op == method && n.text != "type" && n.text != "size":
		e.unwrapped(n.args[0], func(item Item) { e.step(n, item, emit) })
	default:
		e.each(n.args[0], func(item Item) { e.step(n, item, emit) })
	}
}

func (e evaluator) leaf(n *node) Item {
	switch n.op {
	case "$":
		return e.root
	case "@":
		return e.current
	case "last":
		return number(decimal.New(int64(e.last), 0))
	case literal:
		return Item{Doc: doc(n.text)}
	}
	value := e.Variables.Field(n.text)
	if value == "" {
		panic(pgerr.New(pgerr.UndefinedObject, `could not find jsonpath variable "%s"`, n.text))
	}
	if slices.Contains(e.TimeVariables, n.text) && value != "null" {
		return recognize("datetime", value.Text()).item()
	}
	return Item{Doc: value}
}

func (e evaluator) operand(n *node, side int) decimal.Number {
	items := collect(e.unwrapped, n.args[side])
	if len(items) != 1 || items[0].Kind() != jsondoc.Number {
		panic(pgerr.New(pgerr.SingletonSQLJSONItemRequired, "%s operand of jsonpath operator %s is not a single numeric value", []string{"left", "right"}[side], n.op))
	}
	return items[0].Number()
}

func (e evaluator) step(n *node, item Item, emit func(Item)) {
	pgerr.CheckInterrupt(e.Ctx)
	switch n.op {
	case member:
		if value := item.Field(n.text); value != "" {
			emit(Item{Doc: value})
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
			emit(Item{Doc: value})
		}
	case descendant:
		e.descend(item, 0, n.args[1:], emit)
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
func (e evaluator) descend(item Item, depth int, bounds []*node, emit func(Item)) {
	pgerr.CheckInterrupt(e.Ctx)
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
		e.descend(Item{Doc: element}, depth+1, bounds, emit)
	}
	for _, value := range item.Members() {
		e.descend(Item{Doc: value}, depth+1, bounds, emit)
	}
}

// asArray wraps any other item in lax mode.
func (e evaluator) asArray(n *node, item Item, what string) (elements []Item, ok bool) {
	if item.Kind() == jsondoc.Array {
		for element := range item.Elements() {
			elements = append(elements, Item{Doc: element})
		}
		return elements, true
	}
	e.structural(n, pgerr.SQLJSONArrayNotFound, "jsonpath %s can only be applied to an array", what)
	return []Item{item}, !e.strict
}

func (e evaluator) subscript(n *node, item Item, emit func(Item)) {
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
