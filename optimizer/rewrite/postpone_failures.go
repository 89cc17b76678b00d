package rewrite

import (
	"slices"

	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/logical"
)

// postponeFailures evaluates a subquery's expressions that may fail only where
// their values are used, as PostgreSQL does by merging the subquery into its parent.
//
//	Compute(n = raw::int, a) JOIN b ON n > b.x => Compute(n = raw::int, a JOIN b ON raw::int > b.x)
//	CASE WHEN ok THEN n END over Compute(n = raw::int, a) => CASE WHEN ok THEN raw::int END
//
// A volatile expression stays, and so does one that a subquery above reads.
func (r *rewriter) postponeFailures() {
	r.rewriteNodes(func(n logical.Node) logical.Node {
		switch n := n.(type) {
		case *logical.Filter:
			return stacked(r.takeRisky(n, &n.Input, nil), n)
		case *logical.Join:
			return r.postponePastJoin(n)
		case *logical.Compute, *logical.Aggregate, *logical.GroupingSets, *logical.Window:
			r.inlineIntoBranches(n)
		}
		return n
	})
}

func (r *rewriter) postponePastJoin(n *logical.Join) logical.Node {
	var pinned logical.Set
	if n.Kind == logical.AsOfJoin {
		pinned = logical.NodeReads(n)
	}
	lifted := r.takeRisky(n, &n.Left, pinned.Union(logical.Free(n.Right)))
	if n.Kind == logical.FullJoin {
		r.nullWhenPadded(lifted, &n.Left)
	}
	if !n.Kind.KeepsRight() {
		return stacked(lifted, n)
	}
	fromRight := r.takeRisky(n, &n.Right, pinned)
	if n.Kind != logical.InnerJoin {
		r.nullWhenPadded(fromRight, &n.Right)
	}
	return stacked(slices.Concat(lifted, fromRight), n)
}

// computeLayers returns the Computes on top of a tree, the highest first.
func computeLayers(n logical.Node) (layers []*logical.Compute) {
	for layer, ok := n.(*logical.Compute); ok; layer, ok = layer.Input.(*logical.Compute) {
		layers = append(layers, layer)
	}
	return layers
}

// stacked puts layers, the highest first, on top of a tree.
func stacked(layers []*logical.Compute, n logical.Node) logical.Node {
	for _, layer := range slices.Backward(layers) {
		if len(layer.Columns) > 0 {
			layer.Input, n = n, layer
		}
	}
	return n
}

// riskyColumns returns the computed columns that may fail, or that need one which may.
func (r *rewriter) riskyColumns(layers []*logical.Compute) (risky logical.Set) {
	for _, layer := range slices.Backward(layers) {
		for i, e := range layer.Exprs {
			// Above a correlated filter a subquery could not become the join that a view needs.
			stays := logical.IsVolatile(e) || r.forView && logical.HasSubquery(e)
			if !stays && (nestedMayFail(e) || logical.Reads(e).Meets(risky)) {
				risky.Add(layer.Columns[i])
			}
		}
	}
	return risky
}

// takeRisky removes the risky columns from the top of one of n's inputs, and
// returns them. Where n reads one, it gets the expression instead. The pinned columns stay.
func (r *rewriter) takeRisky(n logical.Node, input *logical.Node, pinned logical.Set) (taken []*logical.Compute) {
	layers := computeLayers(*input)
	risky := r.riskyColumns(layers)
	if risky.Empty() {
		return nil
	}
	pinned = pinned.Union(readBySubqueries(n))
	bottom := layers[len(layers)-1].Input
	var left []*logical.Compute
	for _, layer := range layers {
		read := logical.NodeReads(n)
		stays := &logical.Compute{}
		moves := &logical.Compute{}
		for i, id := range layer.Columns {
			e := layer.Exprs[i]
			if risky.Has(id) && !pinned.Has(id) && (!read.Has(id) || scalar.CanRepeat(e)) {
				moves.Add(id, e)
			} else {
				stays.Add(id, e)
			}
		}
		mapExprs(n, substituting(moves.Columns, moves.Exprs).apply)
		pinned = pinned.Union(logical.Reads(stays.Exprs...))
		left = append(left, stays)
		taken = append(taken, moves)
	}
	*input = stacked(left, bottom)
	return taken
}

func readBySubqueries(n logical.Node) (read logical.Set) {
	for _, sub := range logical.Subqueries(n) {
		read = read.Union(logical.Reads(sub))
	}
	return read
}

// nullWhenPadded makes columns that were taken from a side of an outer join NULL where that side is padded.
func (r *rewriter) nullWhenPadded(layers []*logical.Compute, side *logical.Node) {
	padded := logical.Outputs(*side)
	var marker logical.ColumnID
	for _, layer := range slices.Backward(layers) {
		for i, e := range layer.Exprs {
			if isNullWhenPadded(e, padded) {
				continue
			}
			if marker == 0 {
				*side, marker = r.computing(*side, "matched", logical.True)
			}
			layer.Exprs[i] = scalar.OnlyIf(r.columns.Ref(marker), e)
		}
		padded.Add(layer.Columns...)
	}
}

// inlineIntoBranches gives n the expressions of the risky columns that it reads only for some rows.
func (r *rewriter) inlineIntoBranches(n logical.Node) {
	layers := computeLayers(*n.Inputs()[0])
	risky := r.riskyColumns(layers)
	if risky.Empty() {
		return
	}
	for _, layer := range layers {
		wanted := risky.Minus(alwaysRead(n)).Minus(readBySubqueries(n))
		definitions := substitution{}
		for i, id := range layer.Columns {
			if wanted.Has(id) && scalar.CanRepeat(layer.Exprs[i]) {
				definitions[id] = layer.Exprs[i]
			}
		}
		mapExprs(n, definitions.apply)
	}
}

// alwaysRead returns the columns that n reads for every row of its input.
func alwaysRead(n logical.Node) (read logical.Set) {
	var exprs []logical.Expr
	addCall := func(args []logical.Expr, filter logical.Expr) {
		if filter != nil {
			exprs = append(exprs, filter)
		} else {
			exprs = append(exprs, args...)
		}
	}
	var aggregates []logical.AggregateCall
	switch n := n.(type) {
	case *logical.Compute:
		exprs = n.Exprs
	case *logical.Aggregate:
		aggregates = n.Calls
	case *logical.GroupingSets:
		aggregates = n.Calls
	case *logical.Window:
		for _, call := range n.Calls {
			if call.Fn.Aggregate != nil {
				addCall(call.Args, call.Filter)
			}
		}
	}
	for _, call := range aggregates {
		addCall(call.Args, call.Filter)
	}
	n.Visit(logical.Visitor{Use: func(id *logical.ColumnID) { read.Add(*id) }})
	for _, e := range exprs {
		addAlwaysRead(&read, e)
	}
	return read
}

func addAlwaysRead(read *logical.Set, e logical.Expr) {
	operands := e.Operands()
	switch e := e.(type) {
	case *logical.Column:
		read.Add(e.ID)
	case *logical.Case, *logical.Coalesce, *logical.And, *logical.Or:
		operands = operands[:min(len(operands), 1)]
	}
	for _, operand := range operands {
		addAlwaysRead(read, operand)
	}
}
