package builtin

import (
	"unsafe"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// oneToFour is the rows of the aggregates' examples.
const oneToFour = " FROM generate_series(1, 4) x"

func init() {
	const ordered = "int2 int4 int8 float4 float8 numeric text bpchar bytea oid tid xid8 pg_lsn date time timetz timestamp timestamptz interval money inet anyarray anyenum record"
	register("Aggregates",
		fn("count", "The number of rows, or of values that are not NULL.", "count(*)"+oneToFour, "4", exactCount("-> int8"), exactCount("any -> int8")),
		fn("sum", "The sum. It is exact for integers and numeric.", "sum(x)"+oneToFour, "10",
			exactSum("int2 -> int8"), exactSum("int4 -> int8"), exactSum("int8 -> numeric"), exactSum("numeric -> numeric"),
			retractingFloats(reduce((*row).Float, func(a, b float64) float64 { return toFloat4(addFloat(a, b)) }, finalFloat).Overload("float4 -> float4"), exactFloat4Sum),
			retractingFloats(floatSum(), exactFloatSum),
			intervalSum(func(sum interval, _ int64) value { return value{Bytes: sum.Append(nil)} })),
		fn("avg", "The arithmetic mean.", "avg(x)"+oneToFour, "2.5000000000000000", append(
			exactAverage(),
			retractingFloats(floatAverage("float4 -> float8"), exactFloatMean),
			retractingFloats(floatAverage("float8 -> float8"), exactFloatMean),
			intervalSum(func(sum interval, count int64) value {
				return value{Bytes: divideInterval(sum, float64(count)).Append(nil)}
			}))...),
		fn("min", "The least value.", "min(x)"+oneToFour, "1", forTypes(ordered, "T -> T", extremeOf(-1))...),
		fn("max", "The greatest value.", "max(x)"+oneToFour, "4", forTypes(ordered, "T -> T", extremeOf(1))...),
		fn("bool_and every", "Whether all values are true.", "bool_and(x > 1)"+oneToFour, "f", extremeOf(-1)("bool -> bool")),
		fn("bool_or", "Whether any value is true.", "bool_or(x > 1)"+oneToFour, "t", extremeOf(1)("bool -> bool")),
		fn("bit_and", "Bitwise AND of all values.", "bit_and(x)"+oneToFour, "0", bitwise(func(a, b int64) int64 { return a & b })...),
		fn("bit_or", "Bitwise OR of all values.", "bit_or(x)"+oneToFour, "7", bitwise(func(a, b int64) int64 { return a | b })...),
		fn("bit_xor", "Bitwise exclusive OR of all values.", "bit_xor(x)"+oneToFour, "4", bitwise(func(a, b int64) int64 { return a ^ b })...),
		fn("any_value", "One of the values that are not NULL.", "any_value(x / x)"+oneToFour, "1", anyValue.Overload("anyelement -> anyelement", infallible)),
	)
}

// reduction is the result so far of an operator on count values.
type reduction[T any] struct {
	result T
	count  int64
}

// reduce folds values with an associative operator. T must hold no pointers.
func reduce[T any](read func(*row, int) T, op func(a, b T) T, final func(result T, count int64) value) kernel.Fold[reduction[T]] {
	combine := func(s *reduction[T], other reduction[T]) {
		if s.count == 0 {
			*s = other
		} else if other.count > 0 {
			*s = reduction[T]{op(s.result, other.result), s.count + other.count}
		}
	}
	return kernel.Fold[reduction[T]]{
		Add:   func(s *reduction[T], r *row) { combine(s, reduction[T]{read(r, 0), 1}) },
		Save:  savePlain[reduction[T]],
		Merge: func(s *reduction[T], saved []byte, _ *function.Call) { combine(s, loadPlain[reduction[T]](saved)) },
		Final: func(s *reduction[T], _ *function.Call) value {
			if s.count == 0 {
				return types.Null
			}
			return final(s.result, s.count)
		},
	}
}

// plainBytes is the memory of a state without pointers. Partial states never
// outlive the process, so their layout is free.
func plainBytes[S any](s *S) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(s)), unsafe.Sizeof(*s))
}

func savePlain[S any](dst []byte, s *S) []byte { return append(dst, plainBytes(s)...) }

func loadPlain[S any](saved []byte) (s S) {
	copy(plainBytes(&s), saved)
	return s
}

func finalFloat(sum float64, _ int64) value { return types.FloatValue(sum) }

func intervalSum(final func(sum interval, count int64) value) overload {
	return retractingIntervals(reduce((*row).Interval, interval.Add, final).Overload("interval -> interval"), final)
}

func bitwise(op func(a, b int64) int64) []overload {
	fold := reduce((*row).Int, op, func(result, _ int64) value { return types.IntValue(result) })
	return forTypes(integers, "T -> T", func(signature string) overload { return fold.Overload(signature, infallible) })
}

var anyValue = kernel.Fold[[]byte]{
	Add: func(s *[]byte, r *row) {
		if *s == nil {
			*s = types.AppendMember(nil, r.Result.Def, r.Value(0))
		}
	},
	Save: func(dst []byte, s *[]byte) []byte { return append(dst, *s...) },
	Merge: func(s *[]byte, saved []byte, _ *function.Call) {
		if *s == nil {
			*s = append(*s, saved...)
		}
	},
	Final: func(s *[]byte, c *function.Call) value {
		v, _ := types.NextMember(*s, c.Result.Def)
		return v
	},
	Size:              func(s *[]byte) int { return cap(*s) },
	IgnoresDuplicates: true,
}

// twoStage declares an aggregate whose partial state has the given type, or its
// first argument's if that is AnyElement.
func twoStage(signature string, state types.T, create func(*function.Call) function.Accumulator) overload {
	o := kernel.Declare(signature)
	o.Aggregate = &function.Aggregate{New: create, State: func(args []types.T) types.T {
		if state.Is(types.AnyElement) {
			return args[0]
		}
		return state
	}}
	return o
}

// liftValues is the Lift of an aggregate whose state of one value is that value.
func liftValues(c *function.Call, out *vector.Vector, args []*vector.Vector) {
	out.Slice(args[0], 0, c.Rows)
	if out.Kind == vector.Word {
		out.Kind = vector.KindOf(c.Result) // bigint is summed as numeric
	}
}

// groupAt allows for the arbitrary numbers that a lone group may be given.
func groupAt(g int32, groups int) int { return min(int(uint32(g)), groups-1) }
