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

func (e evaluator) apply(n *node, item Item, emit func(Item)) {
	switch kind := item.Kind(); {
	case n.text == "type" && item.time != nil:
		emit(text(item.time.typeName()))
	case n.text == "type":
		emit(text(kind.String()))
	case n.text == "size":
		if elements, ok := e.asArray(n, item, "item method .size()"); ok {
			emit(number(decimal.New(int64(len(elements)), 0)))
		}
	case n.text == "keyvalue":
		if kind != jsondoc.Object {
			panic(pgerr.New(pgerr.SQLJSONObjectNotFound, "jsonpath item method .keyvalue() can only be applied to an object"))
		}
		id := doc(strconv.Itoa(max(strings.Index(string(e.root.Doc), string(item.Doc)), 0))) // any number that tells objects apart
		for key, value := range item.Members() {
			emit(Item{Doc: `{"id": ` + id + `, "key": ` + text(key).Doc + `, "value": ` + value + `}`})
		}
	case isTimeMethod(n.text):
		emit(e.toMoment(n, item).item())
	case kind == jsondoc.Null || !item.IsScalar():
		panic(cannotApply(n, item))
	case n.text == "string":
		emit(text(item.Text()))
	case n.text == "boolean":
		emit(Item{Doc: doc(strconv.FormatBool(toBoolean(n, item)))})
	default:
		emit(number(toNumber(n, item)))
	}
}

func text(s string) Item { return Item{Doc: doc(quote(s))} }

func cannotApply(n *node, item Item) *pgerr.Error {
	return pgerr.New(pgerr.NonNumericSQLJSONItem, "jsonpath item method .%s() cannot be applied to %s", n.text, item.Doc)
}

func toBoolean(n *node, item Item) bool {
	if whole, err := strconv.ParseInt(string(item.Doc), 10, 32); err == nil {
		return whole != 0
	}
	word := strings.ToLower(item.Text())
	i := slices.IndexFunc(strings.Fields("false true no yes off on 0 1"), func(spelling string) bool { return strings.HasPrefix(spelling, word) })
	if i < 0 || word == "" || word == "o" {
		panic(cannotApply(n, item))
	}
	return i%2 == 1
}

func toNumber(n *node, item Item) decimal.Number {
	x, err := decimal.Parse([]byte(item.Text()))
	valid, isString := err == nil && x.IsFinite(), item.Kind() == jsondoc.String
	switch n.text {
	case "abs":
		x, valid = x.Abs(), valid && !isString
	case "floor":
		x, valid = x.Floor(), valid && !isString
	case "ceiling":
		x, valid = x.Ceil(), valid && !isString
	case "double":
		if valid = valid && !math.IsInf(x.Float(), 0); isString {
			x = decimal.FromFloat(x.Float(), 15)
		}
	case "integer", "bigint":
		whole, fits := x.Int64()
		valid = valid && fits && (n.text == "bigint" || whole == int64(int32(whole))) && (!isString || x.Scale() == 0)
		x = decimal.New(whole, 0)
	case "decimal":
		if limits := [2]int{}; len(n.args) > 1 {
			for i, arg := range n.args[1:] {
				limits[i], _ = strconv.Atoi(arg.text)
			}
			if limits[0] < 1 || max(limits[0], limits[1], -limits[1]) > 1000 {
				panic(pgerr.New(pgerr.InvalidParameterValue, "NUMERIC precision %d or scale %d is out of range", limits[0], limits[1]))
			}
			x, err = x.Fit(limits[0], limits[1])
			valid = valid && err == nil
		}
	}
	if !valid {
		panic(cannotApply(n, item))
	}
	return x
}
