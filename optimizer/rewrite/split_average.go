package rewrite

import (
	"slices"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// splitAverages computes a mean as PostgreSQL does, but from plain calls. Their
// states are words, other calls may share them, and a Limit may spare the division.
//
//	Aggregate(avg(a), x) => Compute(s / n, Aggregate(s = sum(a), n = count(a), x))
func (r *rewriter) splitAverages() {
	r.rewriteNodes(func(n logical.Node) logical.Node {
		var calls *[]logical.AggregateCall
		switch n := n.(type) {
		case *logical.Aggregate:
			calls = &n.Calls
		case *logical.GroupingSets:
			calls = &n.Calls
		default:
			return n
		}
		var averages []logical.AggregateCall
		averages, *calls = sliceutil.Partition(*calls, isPlainAverage)
		if len(averages) == 0 {
			return n
		}
		means := &logical.Compute{Input: n}
		for _, average := range averages {
			t := r.columns.Type(average.Column)
			operands := []logical.Expr{r.plainCall(calls, "sum", average.Args[0], t), r.plainCall(calls, "count", average.Args[0], t)}
			means.Columns = append(means.Columns, average.Column)
			means.Exprs = append(means.Exprs, &logical.Call{Fn: function.Builtin("/", t, t).Overload, Args: operands, T: t})
		}
		return means
	})
}

func isPlain(c logical.AggregateCall) bool {
	return c.Filter == nil && !c.Distinct && len(c.OrderBy) == 0
}

func isPlainAverage(c logical.AggregateCall) bool {
	return isBuiltin(c, "avg") && isPlain(c) && scalar.CanRepeat(c.Args[0]) && dividesExactly(c)
}

// dividesExactly reports whether the quotient of sum and count equals an avg to the last digit.
func dividesExactly(c logical.AggregateCall) bool {
	return c.Fn.Result.Is(types.Numeric) || c.Fn.Args[0].Is(types.Float8)
}

// plainCall returns an aggregate's result as type t, and adds the call unless it is there.
func (r *rewriter) plainCall(calls *[]logical.AggregateCall, name string, arg logical.Expr, t types.T) logical.Expr {
	fn := function.Builtin(name, arg.Type())
	i := slices.IndexFunc(*calls, func(c logical.AggregateCall) bool {
		return c.Fn == fn.Overload && isPlain(c) && logical.Same(c.Args[0], arg)
	})
	if i < 0 {
		i = len(*calls)
		*calls = append(*calls, logical.AggregateCall{
			Column: r.columns.New("", name, fn.Result),
			Fn:     fn.Overload,
			Args:   []logical.Expr{arg},
		})
	}
	return castTo(r.columns.Ref((*calls)[i].Column), t)
}

// castTo converts between numbers.
func castTo(e logical.Expr, t types.T) logical.Expr {
	if e.Type().Is(t) {
		return e
	}
	cast, _ := function.FindCast(e.Type(), t, function.Explicit)
	return &logical.Cast{Arg: e, Fn: cast, T: t}
}
