package optimizer

import (
	"slices"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/logical"
)

// shareArguments computes once what several of an aggregate's calls would each
// compute for every row.
//
//	Aggregate(sum(a*b), sum(a*b*c), x) => Aggregate(sum(p), sum(p*c), Compute(p = a*b, x))
func (p *planner) shareArguments(input plan.Node, calls []plan.AggregateCall) (plan.Node, []plan.AggregateCall) {
	const maxCompared = 256 // since each is compared with all
	var seen, repeated []logical.Expr
	var collect func(logical.Expr)
	collect = func(e logical.Expr) {
		switch {
		case logical.Overload(e) == nil || len(seen) == maxCompared: // any other kind may skip rows of its operands
		case !scalar.Contains(seen, e):
			seen = append(seen, e)
			for _, operand := range e.Operands() {
				collect(operand)
			}
		case !scalar.Contains(repeated, e) && scalar.CanRepeat(e):
			repeated = append(repeated, e)
		}
	}
	sharing := func(c plan.AggregateCall) bool { return c.State == 0 && c.Filter == nil }
	for _, call := range calls {
		for _, arg := range call.Args {
			if sharing(call) {
				collect(arg)
			}
		}
	}
	if len(repeated) == 0 {
		return input, calls
	}
	columns := sliceutil.Map(repeated, func(e logical.Expr) logical.ColumnID { return p.columns.New("", "argument", e.Type()) })
	var replace func(logical.Expr) logical.Expr
	replace = func(e logical.Expr) logical.Expr {
		if i := slices.IndexFunc(repeated, func(shared logical.Expr) bool { return logical.Same(e, shared) }); i >= 0 {
			return p.columns.Ref(columns[i])
		}
		return logical.MapOperands(e, replace)
	}
	return p.compute(input, columns, repeated), sliceutil.Map(calls, func(c plan.AggregateCall) plan.AggregateCall {
		if sharing(c) {
			c.Args = sliceutil.Map(c.Args, replace)
		}
		return c
	})
}
