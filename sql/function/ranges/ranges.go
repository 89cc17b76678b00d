// Package ranges registers the functions, operators and aggregates of ranges and multiranges.
//
// This package is part of the engine's inside and has no stable API.
package ranges

import (
	"bytes"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

const (
	topic      = "Ranges"
	infallible = kernel.Infallible
	both       = "anyrange anymultirange"
)

var fn = kernel.Describe

func init() {
	const oneToFive, twoParts = "int4range(1, 5)", "int4multirange '{[1,3),[5,7)}'"
	containsElement := func(signature string) function.Overload {
		return kernel.F1(signature, func(r *kernel.Row) bool { return holdsElement(r, 0, 1) }, infallible)
	}
	isElement := func(signature string) function.Overload {
		return kernel.F1(signature, func(r *kernel.Row) bool { return holdsElement(r, 1, 0) }, infallible)
	}
	kernel.Register(topic,
		fn("&& range_overlaps", "Whether two ranges or multiranges share a value.", oneToFive+" && int4range(4, 9)", "t", tests(algebra.overlaps)...),
		fn("@> range_contains", "Contains a range, a multirange or a value.", oneToFive+" @> 5", "f",
			append(tests(algebra.contains), kernel.ForTypes(both, "T, anyelement -> bool", containsElement)...)...),
		fn("<@ range_contained_by", "Lies within.", "6 <@ "+twoParts, "t",
			append(tests(algebra.containedBy), kernel.ForTypes(both, "anyelement, T -> bool", isElement)...)...),
		fn("<< range_before", "Is wholly before.", oneToFive+" << int4range(5, 9)", "t", tests(algebra.before)...),
		fn(">> range_after", "Is wholly after.", oneToFive+" >> int4range(5, 9)", "f", tests(algebra.after)...),
		fn("&< range_overleft", "Ends no later than.", oneToFive+" &< int4range(2, 5)", "t", tests(algebra.endsNoLater)...),
		fn("&> range_overright", "Starts no earlier than.", oneToFive+" &> int4range(2, 5)", "f", tests(algebra.startsNoEarlier)...),
		fn("-|- range_adjacent", "Whether one ends where the other starts.", oneToFive+" -|- int4range(5, 9)", "t", tests(algebra.adjacent)...),
		fn("+ range_union", "Union, which for ranges must have no gap.", oneToFive+" + int4range(5, 9)", "[1,9)", operations("union", algebra.union)...),
		fn("* range_intersect", "Intersection.", oneToFive+" * int4range(3, 9)", "[3,5)", operations("intersection", algebra.intersection)...),
		fn("- range_minus", "Difference, which for ranges must have no gap.", twoParts+" - '{[2,6)}'", "{[1,2),[6,7)}", operations("difference", algebra.difference)...),
		fn("range_merge", "The smallest range that holds two others, or a multirange.", "range_merge("+twoParts+")", "[1,7)",
			kernel.F2("anyrange, anyrange -> anyrange", func(dst kernel.Buf, r *kernel.Row) kernel.Buf {
				return appendSet(dst, r.Result, span(algebraOf(r, 0).union(setOf(r, 0), setOf(r, 1))))
			}, infallible),
			kernel.F2("anymultirange -> anyrange", func(dst kernel.Buf, r *kernel.Row) kernel.Buf { return appendSet(dst, r.Result, span(setOf(r, 0))) }, infallible)),
		fn("lower", "The lower bound, or NULL.", "lower("+oneToFive+")", "1", boundValue(first)...),
		fn("upper", "The upper bound, or NULL.", "upper("+twoParts+")", "7", boundValue(last)...),
		fn("isempty", "Whether there is no value in it.", "isempty(int4range(1, 1))", "t", property(func(s set) bool { return len(s) == 0 })...),
		fn("lower_inc", "Whether it holds its lower bound.", "lower_inc("+oneToFive+")", "t", property(func(s set) bool { return len(s) > 0 && first(s).Inclusive })...),
		fn("upper_inc", "Whether it holds its upper bound.", "upper_inc("+oneToFive+")", "f", property(func(s set) bool { return len(s) > 0 && last(s).Inclusive })...),
		fn("lower_inf", "Whether it has no lower bound.", "lower_inf(int4range(NULL, 1))", "t", property(func(s set) bool { return len(s) > 0 && first(s).Null })...),
		fn("upper_inf", "Whether it has no upper bound.", "upper_inf(int4range(NULL, 1))", "f", property(func(s set) bool { return len(s) > 0 && last(s).Null })...),
		fn("multirange", "The multirange of one range.", "multirange("+oneToFive+")", "{[1,5)}", kernel.F2("anyrange -> anymultirange", gather, infallible)),
		fn("unnest", "The ranges of a multirange.", "unnest("+twoParts+")", "[1,3); [5,7)", kernel.F1("anymultirange -> anyrange", unnest)),
	)
	for _, t := range types.RangeTypes {
		multirange := types.T{Def: t.Multirange, Mod: types.NoMod}
		kernel.Register(topic,
			fn(t.Name, "The range between two bounds, by default with only the lower. NULL is no bound.", t.Name+"(NULL, NULL, '[]')", "(,)", Constructors(t)...),
			fn(multirange.Name, "The union of any number of ranges.", multirange.Name+"('(,)', 'empty')", "{(,)}", Constructors(multirange)...))
	}
}

func algebraOf(r *kernel.Row, arg int) algebra { return algebra{r.Args[arg].Def} }

func setOf(r *kernel.Row, arg int) set { return r.Args[arg].Ranges(nil, r.Bytes(arg)) }

// appendSet appends a multirange, or a range if the set has at most one.
func appendSet(dst []byte, t types.T, s set) []byte {
	if t.IsRange() && len(s) == 0 {
		return t.AppendRange(dst, types.Range{Empty: true})
	}
	return t.AppendRanges(dst, s)
}

// operand keeps a decoded argument of a call, so that a row needs no allocation, and a long multirange that stays the same is decoded once.
type operand struct {
	encoded []byte
	ranges  set
}

// operandOf is setOf for one of two arguments. The caller must not change the result.
func operandOf(r *kernel.Row, arg int) set {
	o := &function.StateOf[[2]operand](r.Call)[arg]
	if encoded := r.Bytes(arg); !bytes.Equal(encoded, o.encoded) {
		o.encoded = append(o.encoded[:0], encoded...)
		o.ranges = r.Args[arg].Ranges(o.ranges[:0], o.encoded)
	}
	return o.ranges
}

func tests(holds func(t algebra, a, b set) bool) (overloads []function.Overload) {
	test := func(r *kernel.Row) bool { return holds(algebraOf(r, 0), operandOf(r, 0), operandOf(r, 1)) }
	lift := func(signature string) function.Overload { return kernel.F1(signature, test, infallible) }
	return append(kernel.ForTypes(both, "anyrange, T -> bool", lift), kernel.ForTypes(both, "anymultirange, T -> bool", lift)...)
}

func holdsElement(r *kernel.Row, container, element int) bool {
	at := types.Bound{Value: r.Value(element), Inclusive: true}
	return algebraOf(r, container).contains(operandOf(r, container), set{{Lower: at, Upper: at}})
}

func operations(name string, compute func(t algebra, a, b set) set) []function.Overload {
	return kernel.ForTypes(both, "T, T -> T", func(signature string) function.Overload {
		return kernel.F2(signature, func(dst kernel.Buf, r *kernel.Row) kernel.Buf {
			s := compute(algebraOf(r, 0), setOf(r, 0), setOf(r, 1))
			if r.Result.IsRange() && len(s) > 1 {
				panic(pgerr.New(pgerr.DataException, "result of range %s would not be contiguous", name))
			}
			return appendSet(dst, r.Result, s)
		})
	})
}

func property(holds func(set) bool) []function.Overload {
	return kernel.ForTypes(both, "T -> bool", func(signature string) function.Overload {
		return kernel.F1(signature, func(r *kernel.Row) bool { return holds(setOf(r, 0)) }, infallible)
	})
}

func boundValue(of func(set) types.Bound) []function.Overload {
	return kernel.ForTypes(both, "T -> anyelement", func(signature string) function.Overload {
		return kernel.F1(signature, func(r *kernel.Row) types.Value {
			if s := setOf(r, 0); len(s) > 0 {
				return of(s).Value
			}
			return types.Null
		}, infallible)
	})
}

func unnest(r *kernel.Row) kernel.Set {
	var rows []types.Value
	for _, part := range setOf(r, 0) {
		rows = append(rows, types.Value{Bytes: r.Result.AppendRange(nil, part)})
	}
	return kernel.SetOf(rows)
}

// Constructors returns the overloads of the function that has the name of a range or a multirange.
func Constructors(t types.T) []function.Overload {
	declare := func(o function.Overload, args ...types.T) function.Overload {
		o.Name, o.Args, o.ArgNames, o.Result = t.Name, args, nil, t
		return o
	}
	if t.IsRange() {
		between := kernel.F2("-> anyrange", construct, kernel.CalledOnNull)
		return []function.Overload{declare(between, t.Subtype, t.Subtype), declare(between, t.Subtype, t.Subtype, types.Text)}
	}
	member := types.T{Def: t.Range, Mod: types.NoMod}
	few := kernel.F2("-> anymultirange", gather, infallible)
	return []function.Overload{declare(few), declare(few, member), declare(kernel.F2("anyrange... -> anymultirange", gather, kernel.CalledOnNull), member)}
}

func construct(dst kernel.Buf, r *kernel.Row) kernel.Buf {
	brackets := "[)"
	if len(r.Args) > 2 {
		if r.IsNull(2) {
			panic(pgerr.New(pgerr.DataException, "range constructor flags argument must not be null"))
		}
		brackets = r.Text(2)
	}
	if brackets != "[)" && brackets != "[]" && brackets != "(]" && brackets != "()" {
		panic(pgerr.New(pgerr.SyntaxError, "invalid range bound flags").Hint(`Valid values are "[]", "[)", "(]", and "()".`))
	}
	lower := types.Bound{Value: r.Value(0), Inclusive: brackets[0] == '['}
	upper := types.Bound{Value: r.Value(1), Inclusive: brackets[1] == ']'}
	return r.Result.AppendRange(dst, r.Result.MakeRange(lower, upper))
}

// gather makes a multirange of all the arguments.
func gather(dst kernel.Buf, r *kernel.Row) kernel.Buf {
	var all set
	for arg := range r.Args {
		if r.IsNull(arg) {
			panic(pgerr.New(pgerr.NullValueNotAllowed, "multirange values cannot contain null members"))
		}
		all = r.Result.Ranges(all, r.Bytes(arg))
	}
	return r.Result.AppendRanges(dst, r.Result.MergeRanges(all))
}
