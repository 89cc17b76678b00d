package rewrite

import (
	"slices"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
)

// dropDependentKeys computes once for each group the keys that follow from the other keys.
//
//	Aggregate(a, e, Compute(e = a + 1, x)) => Compute(e = a + 1, Aggregate(a, x))
//
// That would be wrong for a key whose equal values an expression can tell apart, as a cast to text tells 1.0 from 1.00.
func (r *rewriter) dropDependentKeys() {
	r.rewriteNodes(func(n logical.Node) logical.Node {
		aggregate, ok := n.(*logical.Aggregate)
		if !ok {
			return n
		}
		compute, ok := aggregate.Input.(*logical.Compute)
		if !ok {
			return n
		}
		basis, _ := sliceutil.Partition(aggregate.Keys, func(id logical.ColumnID) bool {
			return !slices.Contains(compute.Columns, id) && vector.HasOneSpelling(r.columns.Type(id))
		})
		callsRead := logical.NodeReads(&logical.Aggregate{Calls: aggregate.Calls})
		kept := &logical.Compute{Input: compute.Input}
		lifted := &logical.Compute{Input: aggregate}
		for i, id := range compute.Columns {
			e := compute.Exprs[i]
			reads := logical.Reads(e)
			follows := !reads.Empty() && reads.Within(logical.SetOf(basis...)) && scalar.CanRepeat(e)
			if follows && slices.Contains(aggregate.Keys, id) && !callsRead.Has(id) {
				lifted.Add(id, e)
			} else {
				kept.Add(id, e)
			}
		}
		if len(lifted.Columns) == 0 {
			return n
		}
		aggregate.Keys, _ = sliceutil.Partition(aggregate.Keys, func(id logical.ColumnID) bool { return !slices.Contains(lifted.Columns, id) })
		aggregate.Input = kept
		if len(kept.Columns) == 0 {
			aggregate.Input = kept.Input
		}
		return r.evaluatedAlways(lifted)
	})
}

// evaluatedAlways keeps the errors of former keys: it adds the filter e IS NOT DISTINCT FROM e for each
// that may fail. That drops no row, but has e evaluated even if nothing else reads it.
func (r *rewriter) evaluatedAlways(compute *logical.Compute) logical.Node {
	var conditions []logical.Expr
	for i, id := range compute.Columns {
		if scalar.MayFail(compute.Exprs[i]) {
			conditions = append(conditions, &logical.Compare{Op: function.NotDistinct, Left: r.columns.Ref(id), Right: r.columns.Ref(id)})
		}
	}
	return scalar.Filtered(compute, conditions)
}
