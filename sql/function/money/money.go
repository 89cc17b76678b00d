// Package money registers the functions, operators and casts of type money.
//
// This package is part of the engine's inside and has no stable API.
package money

import (
	"math"
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

const centsPerUnit = 100

func init() {
	const integers, floats = "int2 int4 int8", "float4 float8"
	fromInteger := func(n int64) int64 { return multiply(n, centsPerUnit) }
	function.RegisterCast(function.Assignment,
		kernel.F1("int4 -> money", fromInteger, kernel.Stable), kernel.F1("int8 -> money", fromInteger, kernel.Stable),
		kernel.F1("numeric -> money", fromNumeric, kernel.Stable),
		kernel.F1("money -> numeric", func(cents int64) decimal.Number { return decimal.New(cents, types.MoneyScale) }, kernel.Stable, kernel.Infallible))

	fn := kernel.Describe
	kernel.Register("Money",
		fn("+", "Addition.", "money '1.25' + '2'", "$3.25", kernel.Words2("money, money -> money", add)),
		fn("-", "Subtraction.", "money '1.25' - '2'", "-$0.75", kernel.Words2("money, money -> money", subtract)),
		fn("*", "A multiple, to the nearest cent.", "money '1.25' * 1000", "$1,250.00", slices.Concat(
			each(integers, "money, T -> money", multiply),
			each(integers, "T, money -> money", multiply),
			each(floats, "money, T -> money", func(cents int64, by float64) int64 { return round(float64(cents) * by) }),
			each(floats, "T, money -> money", func(by float64, cents int64) int64 { return round(float64(cents) * by) }))...),
		fn("/", "A share, which an integer truncates, or the ratio of two amounts.", "money '2' / 3", "$0.66", slices.Concat(
			each(integers, "money, T -> money", divide),
			each(floats, "money, T -> money", func(cents int64, by float64) int64 { return round(ratio(float64(cents), by)) }),
			each("money", "T, T -> float8", func(a, b int64) float64 { return ratio(float64(a), float64(b)) }))...),
		fn("cashlarger", "The larger amount.", "cashlarger('1', '2')", "$2.00", kernel.Words2("money, money -> money", func(a, b int64) int64 { return max(a, b) })),
		fn("cashsmaller", "The smaller amount.", "cashsmaller('1', '2')", "$1.00", kernel.Words2("money, money -> money", func(a, b int64) int64 { return min(a, b) })),
		fn("cash_words", "An amount in English words.", "cash_words('21.01')", "Twenty one dollars and one cent", kernel.F1("money -> text", inWords, kernel.Infallible)),
	)
	kernel.Register("Aggregates", fn("sum", "The sum of amounts.", "sum(x::money) FROM generate_series(1, 4) x", "$10.00", sumOverload()))
}

func each[A, B, R any](names, signature string, f func(A, B) R) []function.Overload {
	return kernel.ForTypes(names, signature, func(signature string) function.Overload { return kernel.F2(signature, f) })
}

// checked returns cents unless they have overflowed.
func checked(cents int64, overflows bool) int64 {
	if overflows {
		panic(kernel.OutOfRange(types.Money))
	}
	return cents
}

func add(a, b int64) int64      { return checked(a+b, (a+b > a) != (b > 0)) }
func subtract(a, b int64) int64 { return checked(a-b, (a-b < a) != (b > 0)) }

func multiply(a, b int64) int64 {
	return checked(a*b, b != 0 && a*b/b != a || a == math.MinInt64 && b == -1)
}

func divide(cents, by int64) int64 {
	if by == 0 {
		panic(decimal.DivisionByZero())
	}
	return checked(cents/by, cents == math.MinInt64 && by == -1)
}

func ratio(a, b float64) float64 {
	if b == 0 {
		panic(decimal.DivisionByZero())
	}
	return a / b
}

func round(cents float64) int64 {
	cents = math.RoundToEven(cents)
	return checked(int64(cents), math.IsNaN(cents) || cents < math.MinInt64 || cents >= -math.MinInt64)
}

func fromNumeric(n decimal.Number) int64 {
	if !n.IsFinite() {
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot convert %s to money", n))
	}
	cents, ok := n.Mul(decimal.New(centsPerUnit, 0)).Round(0).Int64()
	return checked(cents, !ok)
}

// total is exact, so that whether a sum overflows does not depend on the order of its rows.
type total struct {
	cents decimal.Number
	seen  bool
}

func (t *total) add(cents decimal.Number) {
	t.cents = t.cents.Add(cents)
	t.seen = true
}

// sumOverload leaves incremental views to the sum of integers, which is exact for any words and gives one.
func sumOverload() function.Overload {
	o := sum.Overload("money -> money")
	o.Aggregate.NewRetractor = func() function.Retractor {
		return function.Builtin("sum", types.Int4).Overload.Aggregate.NewRetractor()
	}
	return o
}

var sum = kernel.Fold[total]{
	Add: func(t *total, r *kernel.Row) { t.add(decimal.New(r.Int(0), 0)) },
	Final: func(t *total, _ *function.Call) types.Value {
		cents, ok := t.cents.Int64()
		return types.Value{Word: checked(cents, !ok), Null: !t.seen}
	},
	Save: func(dst []byte, t *total) []byte {
		if !t.seen {
			return dst
		}
		return t.cents.Append(dst)
	},
	Merge: func(t *total, saved []byte, _ *function.Call) {
		if len(saved) > 0 {
			t.add(decimal.Decode(saved))
		}
	},
}
