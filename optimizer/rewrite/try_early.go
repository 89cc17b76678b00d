package rewrite

import (
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// tryEarly gives back the speed that pushFilters gave up by holding back the
// conditions which may fail. A copy of each goes down under a Try, which lets a
// failing row pass, and the condition itself stays behind as a Recheck.
//
//	Filter(c, a JOIN b) => Filter(Recheck(c), Filter(Try(c), a) JOIN b)
//
// So a row raises an error only if it passes every other condition. The two copies
// share their subqueries, so no later rule may rewrite those.
func (r *rewriter) tryEarly() {
	p := r.newPusher(isCorrelatedSubquery)
	r.rewriteNodes(func(n logical.Node) logical.Node {
		switch n := n.(type) {
		case *logical.Filter:
			if tries := p.takeTries(n.Conditions, logical.Outputs(n.Input)); tries != nil {
				return scalar.MergeFilter(p.push(n.Input, tries), n.Conditions)
			}
		case *logical.Join:
			if n.Kind == logical.FullJoin {
				break
			}
			if tries := p.takeTries(n.On, logical.Outputs(n.Right)); tries != nil {
				n.Right = p.push(n.Right, tries)
			}
		}
		return n
	})
}

// takeTries turns the conditions that can be tried on the available columns into Rechecks, and returns their Trys.
func (p pusher) takeTries(conditions []logical.Expr, available logical.Set) (tries []logical.Expr) {
	for i, c := range conditions {
		if p.mustWait(c) && !scalar.IsRecheck(c) && logical.CanRetry(c) && p.movable(available)(c) {
			tries = append(tries, &logical.Try{Arg: c, Otherwise: types.BoolValue(true)})
			conditions[i] = &logical.Recheck{Arg: c}
		}
	}
	return tries
}
