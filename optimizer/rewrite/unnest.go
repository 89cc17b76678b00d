package rewrite

import (
	"slices"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// unnest turns correlated subqueries and LATERAL into ordinary joins.
//
// The filters and computed columns on top of a subquery become the join's
// conditions and expressions above it. If what is left is still correlated,
// decorrelate makes it yield its rows for all outer values at once.
//
// A subquery stays a SubPlan where that is as good, as when it is uncorrelated,
// or where a join would change its meaning: when it is volatile, or could raise
// an error on a row for which a CASE or OR would not have asked.
func (r *rewriter) unnest() {
	r.rewriteNodes(func(n logical.Node) logical.Node {
		switch n := n.(type) {
		case *logical.Filter:
			return r.unnestFilter(n)
		case *logical.Join:
			return r.unnestLateral(n)
		case *logical.Compute:
			mapExprs(n, func(e logical.Expr) logical.Expr { return r.unnestValues(&n.Input, e, false) })
		case *logical.Aggregate:
			for _, call := range n.Calls {
				for i, arg := range call.Args {
					call.Args[i] = r.unnestValues(&n.Input, arg, call.Filter != nil)
				}
			}
		}
		return n
	})
}

func (r *rewriter) unnestFilter(n *logical.Filter) logical.Node {
	input := logical.Outputs(n.Input)
	// Correlated conditions stay on top, for the unnesting of the enclosing subquery.
	own, correlated := sliceutil.Partition(n.Conditions, scalar.Within(input))
	nested, plain := sliceutil.Partition(own, logical.HasSubquery)
	// What cannot fail goes first, so that no error comes from a row that it drops.
	riskyPlain, safePlain := sliceutil.Partition(plain, func(e logical.Expr) bool { return scalar.MayFail(e) || logical.IsVolatile(e) })
	riskyNested, safeNested := sliceutil.Partition(nested, nestedMayFail)
	result := r.unnestConditions(scalar.Filtered(n.Input, safePlain), safeNested)
	result = r.unnestConditions(scalar.MergeFilter(result, riskyPlain), riskyNested)
	return scalar.MergeFilter(result, correlated)
}

// nestedMayFail is mayFail for a condition whose subqueries will become joins.
func nestedMayFail(e logical.Expr) bool {
	if sub, ok := e.(*logical.Subquery); ok {
		return subqueryRisk(sub) != scalar.NoRisk
	}
	if fn := logical.Overload(e); fn != nil && !fn.Infallible && scalar.MayFail(e) {
		return true
	}
	return slices.ContainsFunc(e.Operands(), nestedMayFail)
}

func (r *rewriter) unnestConditions(input logical.Node, conditions []logical.Expr) logical.Node {
	for _, condition := range conditions {
		if !r.unnestAsSemiJoin(&input, condition) {
			condition = r.unnestValues(&input, condition, false)
			input = scalar.Filtered(input, scalar.Conjuncts(condition))
		}
	}
	return input
}

// unnestAsSemiJoin handles a condition that is just EXISTS, NOT EXISTS or ANY.
func (r *rewriter) unnestAsSemiJoin(input *logical.Node, condition logical.Expr) bool {
	kind := logical.SemiJoin
	if not, ok := condition.(*logical.Not); ok {
		kind, condition = logical.AntiJoin, not.Arg
	}
	sub, ok := condition.(*logical.Subquery)
	if !ok || sub.Kind == logical.Scalar || sub.Kind == logical.Any && kind == logical.AntiJoin {
		return false
	}
	// A subquery with one answer for all rows is better run once.
	uncorrelatedExists := sub.Kind == logical.Exists && logical.Free(sub.Plan).Empty()
	readsInput := logical.Reads(sub).Meets(logical.Outputs(*input))
	if !r.joinsAnyway(sub) && (uncorrelatedExists || !readsInput) {
		return false
	}
	body, ok := r.open(input, sub.Plan, sub.Kind == logical.Exists)
	if !ok {
		return false
	}
	on := scalar.Conjuncts(slices.Concat(body.conditions, body.definitions.applyAll(sub.Operands()))...)
	switch {
	case !body.oneRow:
		*input = &logical.Join{Kind: kind, Left: *input, Right: body.core, On: on}
	case kind == logical.SemiJoin:
		*input = scalar.Filtered(*input, on)
	default:
		*input = scalar.Filtered(*input, []logical.Expr{negate(isTrue(scalar.AllOf(on)))})
	}
	return true
}

func (r *rewriter) joinsAnyway(sub *logical.Subquery) bool {
	return r.forView && logical.Free(sub.Plan).Empty()
}

func isTrue(e logical.Expr) logical.Expr {
	return &logical.Compare{Op: function.NotDistinct, Left: e, Right: logical.True}
}

// unnestValues joins the subqueries of e to the input, and returns e over the
// join's columns. A guarded expression is not evaluated for every row.
func (r *rewriter) unnestValues(input *logical.Node, e logical.Expr, guarded bool) logical.Expr {
	guards := false
	switch e := e.(type) {
	case *logical.Subquery:
		return r.unnestValue(input, e, guarded)
	case *logical.Case, *logical.Coalesce, *logical.And, *logical.Or:
		guards = true
	}
	return logical.MapOperands(e, func(operand logical.Expr) logical.Expr {
		unnested := r.unnestValues(input, operand, guarded)
		guarded = guarded || guards
		return unnested
	})
}

func (r *rewriter) unnestValue(input *logical.Node, sub *logical.Subquery, guarded bool) logical.Expr {
	available := logical.Outputs(*input)
	wanted := logical.Free(sub.Plan).Meets(available) || r.joinsAnyway(sub)
	if !wanted || !logical.Reads(sub).Within(available) || guarded && subqueryRisk(sub) > r.toleratedRisk() {
		return sub
	}
	body, ok := r.open(input, sub.Plan, sub.Kind == logical.Exists)
	if !ok {
		return sub
	}
	if sub.Kind == logical.Scalar {
		result := body.definitions.apply(r.columns.Ref(sub.Result))
		return r.joinPadded(input, logical.SingleJoin, body, []logical.Expr{result})[0]
	}
	var test logical.Expr
	if sub.Kind == logical.Any {
		test = body.definitions.apply(sub.Test)
	}
	if body.oneRow {
		found := isTrue(scalar.AllOf(body.conditions))
		if test == nil {
			return found
		}
		return &logical.And{Args: []logical.Expr{found, test}}
	}
	mark := r.columns.New("", "found", types.Bool)
	*input = &logical.Join{Kind: logical.MarkJoin, Left: *input, Right: body.core, On: body.conditions, Mark: mark, Test: test}
	return r.columns.Ref(mark)
}

// toleratedRisk is how much a guarded subquery may risk and still become a join.
// A view has no SubPlan to fall back on, so there an overflow fails the write instead.
func (r *rewriter) toleratedRisk() scalar.Risk {
	if r.forView {
		return scalar.OverflowRisk
	}
	return scalar.NoRisk
}

func subqueryRisk(sub *logical.Subquery) scalar.Risk {
	if sub.Kind == logical.Scalar && !hasAtMostOneRow(sub.Plan) {
		return scalar.AnyRisk
	}
	worst := scalar.TreeRisk(sub.Plan)
	if sub.Kind == logical.Any {
		worst = max(worst, scalar.RiskOf(sub.Test, nil))
	}
	return worst
}

func hasAtMostOneRow(n logical.Node) bool {
	switch n := n.(type) {
	case *logical.Compute:
		return hasAtMostOneRow(n.Input)
	case *logical.Aggregate:
		return len(n.Keys) == 0
	case *logical.Limit:
		return n.Ties == nil && n.Count != nil && logical.Same(n.Count, logical.Int8(1))
	}
	return false
}

func (r *rewriter) unnestLateral(n *logical.Join) logical.Node {
	if !logical.Free(n.Right).Meets(logical.Outputs(n.Left)) {
		return n
	}
	if expand, ok := n.Right.(*logical.Expand); ok && n.Kind == logical.InnerJoin {
		n.Right = expand.Input
		on := n.On
		n.On, expand.Input = nil, n
		expand.Input = r.unnestLateral(n)
		if isOneRow(n.Right) {
			expand.Input = n.Left
		}
		return scalar.Filtered(expand, on)
	}
	body, ok := r.open(&n.Left, n.Right, false)
	if !ok {
		return n
	}
	body.conditions = append(body.conditions, body.definitions.applyAll(n.On)...)
	result := &logical.Compute{Input: n.Left}
	for id := range logical.SetOf(body.defined...).All() {
		result.Columns = append(result.Columns, id)
		result.Exprs = append(result.Exprs, body.definitions[id])
	}
	switch {
	case n.Kind != logical.InnerJoin:
		result.Exprs = r.joinPadded(&result.Input, logical.LeftJoin, body, result.Exprs)
	case body.oneRow:
		result.Input = scalar.Filtered(n.Left, body.conditions)
	default:
		result.Input = &logical.Join{Left: n.Left, Right: body.core, On: body.conditions}
	}
	return result
}

func isOneRow(n logical.Node) bool {
	values, ok := n.(*logical.Values)
	return ok && len(values.Rows) == 1 && len(values.Columns) == 0
}

// joinPadded joins a body so that every input row stays, and returns the
// expressions changed to be NULL for a row without a match.
func (r *rewriter) joinPadded(input *logical.Node, kind logical.JoinKind, body *body, exprs []logical.Expr) []logical.Expr {
	if body.oneRow {
		return sliceutil.Map(exprs, func(e logical.Expr) logical.Expr { return scalar.OnlyIf(scalar.AllOf(body.conditions), e) })
	}
	core, marker := r.computing(body.core, "matched", logical.True)
	*input = &logical.Join{Kind: kind, Left: *input, Right: core, On: body.conditions}
	return sliceutil.Map(exprs, func(e logical.Expr) logical.Expr {
		if isNullWhenPadded(e, logical.Outputs(core)) {
			return e
		}
		return scalar.OnlyIf(r.columns.Ref(marker), e)
	})
}

// isNullWhenPadded reports whether e gives NULL, and no error, on the rows where an outer join pads some columns.
func isNullWhenPadded(e logical.Expr, padded logical.Set) bool {
	return scalar.IsNullWith(e, padded) && scalar.RiskOf(e, padded) == scalar.NoRisk
}

// body is a subquery taken apart: for an outer row, it yields the rows of core
// that pass the conditions, with some columns replaced by their definitions.
type body struct {
	core        logical.Node
	conditions  []logical.Expr
	definitions substitution
	defined     []logical.ColumnID
	// oneRow says that core had exactly one row for each outer row, and that its
	// columns have been added to the outer input already.
	oneRow bool
}

// open takes a subquery apart so that its core does not depend on the input. It
// changes nothing if it cannot.
func (r *rewriter) open(input *logical.Node, root logical.Node, existenceOnly bool) (*body, bool) {
	available := logical.Outputs(*input)
	isCorrelated := func(n logical.Node) bool { return logical.Free(n).Meets(available) }
	if isCorrelated(root) && logical.TreeIsVolatile(root) {
		return nil, false
	}
	var peeled []logical.Node
	core := root
	anyRowWillDo := existenceOnly
	for isCorrelated(core) && canPeel(core, existenceOnly, anyRowWillDo) {
		peeled = append(peeled, core)
		if _, ok := core.(*logical.Filter); ok {
			anyRowWillDo = false // it matters which rows a Limit below lets through
		}
		core = *core.Inputs()[0]
	}
	d := &decorrelator{rewriter: r, input: input, outer: logical.Free(core).Intersect(available).List()}
	if len(d.outer) > 0 && !d.prepare(core) {
		return nil, false
	}

	b := &body{core: core, definitions: substitution{}}
	if agg, ok := core.(*logical.Aggregate); ok && len(agg.Keys) == 0 && len(d.outer) > 0 {
		b.oneRow = true
		b.define(d.joinAggregate(agg))
	} else if len(d.outer) > 0 {
		var copies []logical.ColumnID
		b.core, copies = d.decorrelate(core)
		b.conditions = d.matching(copies)
	} else {
		b.oneRow = isOneRow(core)
	}
	for _, n := range slices.Backward(peeled) {
		switch n := n.(type) {
		case *logical.Filter:
			b.conditions = append(b.conditions, b.definitions.applyAll(n.Conditions)...)
		case *logical.Compute:
			b.define(n.Columns, b.definitions.applyAll(n.Exprs))
		}
	}
	return b, true
}

func (b *body) define(ids []logical.ColumnID, exprs []logical.Expr) {
	b.defined = append(b.defined, ids...)
	for i, id := range ids {
		b.definitions[id] = exprs[i]
	}
}

func canPeel(n logical.Node, existenceOnly, anyRowWillDo bool) bool {
	switch n := n.(type) {
	case *logical.Filter:
		return !slices.ContainsFunc(n.Conditions, logical.HasSubquery)
	case *logical.Compute:
		return !slices.ContainsFunc(n.Exprs, logical.HasSubquery)
	case *logical.Limit:
		count, ok := n.Count.(*logical.Const)
		return anyRowWillDo && n.Offset == nil && ok && count.Value.Word > 0
	case *logical.Sort:
		return existenceOnly
	}
	return false
}
