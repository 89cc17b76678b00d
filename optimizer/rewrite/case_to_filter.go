package rewrite

import (
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/logical"
)

// casesToFilters spares a pivot the NULLs that its aggregates would only skip.
//
//	sum(CASE WHEN c THEN x END) => sum(x) FILTER (WHERE c)
func (r *rewriter) casesToFilters() {
	r.rewriteNodes(func(n logical.Node) logical.Node {
		agg, ok := n.(*logical.Aggregate)
		if !ok {
			return n
		}
		for i, call := range agg.Calls {
			if len(call.Args) != 1 || call.Fn.CalledOnNull || call.Filter != nil {
				continue
			}
			if c, ok := call.Args[0].(*logical.Case); ok && len(c.When) == 1 && scalar.IsNullConst(c.Else) && !logical.HasSubquery(c) {
				agg.Calls[i].Args = []logical.Expr{&logical.Cast{Arg: c.Then[0], T: c.T}}
				agg.Calls[i].Filter = c.When[0]
			}
		}
		return n
	})
}
