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

func (e evaluator) apply(n *node, item doc, emit func(doc)) {
	switch kind := item.Kind(); {
	case n.text == "type":
		emit(doc(quote(kind.String())))
	case n.text == "size":
		if elements, ok := e.asArray(n, item, "item method .size()"); ok {
			emit(doc(strconv.Itoa(len(elements))))
		}
	case n.text == "keyvalue":
		if kind != jsondoc.Object {
			panic(pgerr.New(pgerr.SQLJSONObjectNotFound, "jsonpath item method .keyvalue() can only be applied to an object"))
		}
		id := doc(strconv.Itoa(max(strings.Index(string(e.root), string(item)), 0))) // any number that tells objects apart
		for key, value := range item.Members() {
			emit(`{"id": ` + id + `, "key": ` + doc(quote(key)) + `, "value": ` + value + `}`)
		}
	case kind == jsondoc.Null || !item.IsScalar():
		panic(cannotApply(n, item))
	case n.text == "string":
		emit(doc(quote(item.Text())))
	case n.text == "boolean":
		emit(doc(strconv.FormatBool(toBoolean(n, item))))
	default:
		emit(doc(toNumber(n, item).String()))
	}
}

func cannotApply(n *node, item doc) *pgerr.Error {
	return pgerr.New(pgerr.NonNumericSQLJSONItem, "jsonpath item method .%s() cannot be applied to %s", n.text, item)
}

func toBoolean(n *node, item doc) bool {
	if whole, err := strconv.ParseInt(string(item), 10, 32); err == nil {
		return whole != 0
	}
	i := slices.Index(strings.Fields("false true f t no yes n y off on 0 1"), strings.ToLower(item.Text()))
	if i < 0 {
		panic(cannotApply(n, item))
	}
	return i%2 == 1
}

func toNumber(n *node, item doc) decimal.Number {
	x, err := decimal.Parse([]byte(item.Text()))
	valid, isString := err == nil && x.IsFinite(), item.Kind() == jsondoc.String
	switch n.text {
	case "abs", "floor", "ceiling":
		valid = valid && !isString
		x = map[string]decimal.Number{"abs": x.Abs(), "floor": x.Floor(), "ceiling": x.Ceil()}[n.text]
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
			x, err = x.Fit(limits[0], limits[1])
			valid = valid && err == nil
		}
	}
	if !valid {
		panic(cannotApply(n, item))
	}
	return x
}
