package builtin

import (
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() {
	register("Comparison",
		fn("=", "Equal.", "1 = 1.0", "t", comparisons(function.Equal)...),
		fn("<>", "Not equal.", "'a' <> 'b'", "t", comparisons(function.NotEqual)...),
		fn("<", "Less than. Text compares by its collation.", "'Z' < 'a'", "t", comparisons(function.Less)...),
		fn("<=", "Less than or equal.", "interval '1 day' <= '24 hours'", "t", comparisons(function.LessEqual)...),
		fn(">", "Greater than.", "'NaN'::float8 > 'Infinity'", "t", comparisons(function.Greater)...),
		fn(">=", "Greater than or equal.", "ARRAY[1, 2] >= ARRAY[1]", "t", comparisons(function.GreaterEqual)...),
		fn("~<~", "Less than, by bytes.", "'Z' ~<~ 'a'", "t", bytewise(function.Less)...),
		fn("~<=~", "Less than or equal, by bytes.", "'a' ~<=~ 'a'", "t", bytewise(function.LessEqual)...),
		fn("~>~", "Greater than, by bytes.", "'Z' ~>~ 'a'", "f", bytewise(function.Greater)...),
		fn("~>=~", "Greater than or equal, by bytes.", "'a' ~>=~ 'a'", "t", bytewise(function.GreaterEqual)...),
		fn("greatest", "The largest argument that is not NULL.", "greatest(1, NULL, 2.5)", "2.5", ordering(pickExtreme(1))),
		fn("least", "The smallest argument that is not NULL.", "least(1, NULL, 2.5)", "1", ordering(pickExtreme(-1))),
		fn("num_nulls", "How many arguments are NULL.", "num_nulls(1, NULL, 2)", "1",
			kernel.F1("any... -> int4", countNulls, calledOnNull, infallible)),
		fn("num_nonnulls", "How many arguments are not NULL.", "num_nonnulls(1, NULL, 2)", "2",
			kernel.F1("any... -> int4", func(r *row) int { return len(r.Args) - countNulls(r) }, calledOnNull, infallible)),
	)
}

// comparisons declares an operator for every type that has an order. The mixed
// pairs of floats make real and integer meet in double precision, not in real.
func comparisons(c function.Comparison) []overload {
	declare := func(signature string) overload {
		o := kernel.Declare(signature, infallible)
		o.Comparison = c
		return o
	}
	var all []overload
	for _, t := range types.Builtins() {
		if hasOwnOrder(t) {
			all = append(all, declare(t.Name+", "+t.Name+" -> bool"))
		}
	}
	return append(all, declare("float4, float8 -> bool"), declare("float8, float4 -> bool"))
}

func bytewise(c function.Comparison) []overload {
	return forTypes("text bpchar", "T, T -> bool", func(signature string) overload {
		o := kernel.Declare(signature, infallible)
		o.Comparison, o.Bytewise = c, true
		return o
	})
}

// hasOwnOrder is false for the types that compare as another does: varchar as text, an array as anyarray.
func hasOwnOrder(t types.T) bool {
	if t.Class == types.ClassPseudo || t.IsArray() || t.Category == types.CategoryRange {
		return slices.ContainsFunc([]types.T{types.AnyArray, types.AnyEnum, types.AnyRange, types.AnyMultirange, types.Record, types.OidVector}, t.Is)
	}
	return t.Extension == "" && !t.Incomparable && !t.IsObjectName() && !t.Is(types.Varchar) && !t.Is(types.Cidr) && !t.Is(types.NodeTree)
}

func countNulls(r *row) (nulls int) {
	for k := range r.Args {
		nulls += vector.Bit(r.IsNull(k))
	}
	return nulls
}

func pickExtreme(sign int) overload {
	words := func(c *function.Call, out *vector.Vector, args []*vector.Vector) bool {
		differs := func(v *vector.Vector) bool {
			return v.Nulls != nil || v.Kind == vector.Bytes || v.Scale != args[0].Scale
		}
		if c.Result.Rep == types.RepFloat || slices.ContainsFunc(args, differs) {
			return false
		}
		out.Slice(args[0], 0, c.Rows)
		flip := int64(sign >> 1) // complementing both sides turns max into min
		for _, v := range args[1:] {
			for i, w := range v.Words {
				out.Words[i] = max(out.Words[i]^flip, w^flip) ^ flip
			}
		}
		return true
	}
	return kernel.Quick(words, kernel.F1("anycompatible... -> anycompatible", func(r *row) value {
		best := types.Null
		for k := range r.Args {
			if v := r.Value(k); !v.Null && (best.Null || r.Result.Compare(v, best)*sign > 0) {
				best = v
			}
		}
		return best
	}, calledOnNull, infallible))
}
