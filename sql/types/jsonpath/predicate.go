package jsonpath

import (
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
)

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
		if left := e.test(n.args[0]); left != no {
			return min(left, e.test(n.args[1]))
		}
		return no
	case "||":
		if left := e.test(n.args[0]); left != yes {
			return max(left, e.test(n.args[1]))
		}
		return yes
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
		found, err := e.exists(n.args[0])
		return truthOf(found), err
	}
	rights := []Item{{Doc: `""`}}
	if n.op == startsWith {
		rights = collect(e.each, n.args[1])
	} else if len(n.args) > 1 {
		rights = collect(e.unwrapped, n.args[1])
	}
	for _, left := range collect(e.unwrapped, n.args[0]) {
		for _, right := range rights {
			pgerr.CheckInterrupt(e.Ctx)
			outcome := e.testPair(n, left, right)
			if outcome == unknown && e.strict {
				return unknown, nil
			}
			result = max(result, outcome)
		}
	}
	return result, nil
}

func (e evaluator) testPair(n *node, left, right Item) truth {
	bothStrings := left.isString() && right.isString()
	var order int
	switch {
	case n.op == startsWith && bothStrings:
		return truthOf(strings.HasPrefix(left.Text(), right.Text()))
	case n.regexp != nil && bothStrings:
		return truthOf(n.regexp.Matches(e.Ctx, left.Text()))
	case n.op == startsWith || n.regexp != nil:
		return unknown
	case (left.Kind() == jsondoc.Null) != (right.Kind() == jsondoc.Null):
		return truthOf(n.op == "!=")
	case left.time != nil && right.time != nil && left.time.hasDate == right.time.hasDate:
		order = e.compareMoments(*left.time, *right.time)
	case left.Kind() != right.Kind() || !left.IsScalar() || left.time != nil || right.time != nil:
		return unknown
	case left.Kind() == jsondoc.Number:
		order = left.Number().Cmp(right.Number())
	default:
		order = strings.Compare(left.Text(), right.Text())
	}
	switch {
	case order < 0:
		return truthOf(n.op == "<" || n.op == "<=" || n.op == "!=")
	case order > 0:
		return truthOf(n.op == ">" || n.op == ">=" || n.op == "!=")
	}
	return truthOf(n.op == "==" || n.op == "<=" || n.op == ">=")
}
