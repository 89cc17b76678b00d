package builtin

import (
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

func init() {
	const pair = " FROM (VALUES ('a', 1), ('b', NULL)) t(k, v)"
	for _, t := range []string{"json", "jsonb"} {
		objectAgg := func(suffix, description, want string, rules jsonRules) function.Function {
			return fn(t+"_object_agg"+suffix, description, t+"_object_agg"+suffix+"(k, v)::jsonb"+pair, want,
				jsonObjectAggregate(rules).Overload("any, any -> "+t, calledOnNull, stable))
		}
		register("Aggregates",
			fn(t+"_agg", "The values as a JSON array.", t+"_agg(v ORDER BY k)"+pair, "[1, null]", jsonArrayAggregate(0).Overload("anyelement -> "+t, calledOnNull, stable, infallible)),
			fn(t+"_agg_strict", "The values that are not NULL as a JSON array.", t+"_agg_strict(v)"+pair, "[1]",
				jsonArrayAggregate(skipNulls).Overload("anyelement -> "+t, calledOnNull, stable)),
			objectAgg("", "Keys and values as a JSON object.", `{"a": 1, "b": null}`, 0),
			objectAgg("_strict", "The same, without NULL values.", `{"a": 1}`, skipNulls),
			objectAgg("_unique", "The same, refusing a key that repeats.", `{"a": 1, "b": null}`, uniqueKeys),
			objectAgg("_unique_strict", "The same, with both rules.", `{"a": 1}`, skipNulls|uniqueKeys),
		)
	}
}

// enclosed returns an aggregate's items in their brackets, or NULL if there were no rows.
func enclosed(opening string, items []byte, closing string, c *function.Call) value {
	if items == nil {
		return types.Null
	}
	return pgerr.Must(c.Result.Parse(nil, slices.Concat([]byte(opening), items, []byte(closing)), nil))
}

func capacity(s *[]byte) int { return cap(*s) }

func jsonArrayAggregate(rules jsonRules) kernel.Fold[[]byte] {
	return kernel.Fold[[]byte]{
		Add: func(s *[]byte, r *row) {
			switch *s = slices.Grow(*s, 1); {
			case r.IsNull(0) && rules&skipNulls != 0:
				return
			case len(*s) > 0 && !r.IsNull(0) && (r.Args[0].IsArray() || r.Args[0].IsRow()):
				*s = append(*s, ", \n "...)
			case len(*s) > 0:
				*s = append(*s, ", "...)
			}
			*s = appendJSON(*s, r.Args[0], r.Value(0), r.Format(), ",")
		},
		Final: func(s *[]byte, c *function.Call) value { return enclosed("[", *s, "]", c) },
		Size:  capacity, OrderMatters: true,
	}
}

type jsonRules uint8

const (
	skipNulls jsonRules = 1 << iota
	uniqueKeys
)

func jsonObjectAggregate(rules jsonRules) kernel.Fold[[]byte] {
	return kernel.Fold[[]byte]{
		Add: func(s *[]byte, r *row) {
			if r.IsNull(0) && r.Result.Is(types.JSONB) {
				panic(invalidParameter("field name must not be null"))
			}
			if *s = slices.Grow(*s, 1); rules&skipNulls == 0 || !r.IsNull(1) || r.IsNull(0) {
				*s = appendMember(*s, r.Args, r.Value(0), r.Value(1), r.Format())
			}
		},
		Final: func(s *[]byte, c *function.Call) value {
			if rules&uniqueKeys != 0 {
				pgerr.Check(checkKeys("{"+doc(*s)+"}", false))
			}
			return enclosed("{ ", *s, " }", c)
		},
		Size: capacity, OrderMatters: true,
	}
}
