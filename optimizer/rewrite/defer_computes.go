package rewrite

import "github.com/gpgo/gpgo/sql/logical"

// deferComputes evaluates the expressions that a top-N does not sort by on its few rows alone.
//
//	Limit(Sort(k, Compute(e, x))) => Compute(e, Limit(Sort(k, x)))
func (r *rewriter) deferComputes() {
	const fewRows = 100_000 // for one goroutine
	r.rewriteNodes(func(n logical.Node) logical.Node {
		limit, ok := n.(*logical.Limit)
		if !ok || limit.Count == nil {
			return n
		}
		sort, ok := limit.Input.(*logical.Sort)
		if !ok {
			return n
		}
		if _, last, known := limit.ConstantBounds(); known && last > fewRows {
			return n
		}
		needed := logical.NodeReads(sort).Union(logical.NodeReads(limit))
		return liftFrom(&sort.Input, needed, n)
	})
}
