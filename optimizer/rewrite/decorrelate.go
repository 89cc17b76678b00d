package rewrite

import (
	"slices"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// decorrelator rewrites a tree that reads outer columns into one that yields its
// rows for all their values at once, with a copy of those columns to join on.
//
// The copies come from the domain, the distinct outer values, which is joined in
// below the lowest correlated node; operators above then work for each copy, as
// an aggregate does by grouping on it. Where a filter equates each outer column
// with an inner expression, that expression is the copy, and no domain is needed.
//
// For example, with a.k as the outer column,
//
//	SELECT max(v) FROM b WHERE b.k < a.k
//
// becomes a tree that reads no outer column, and is joined to a on copy = a.k:
//
//	SELECT copy, max(v) FROM b, (SELECT DISTINCT k AS copy FROM a) domain WHERE b.k < copy GROUP BY copy
//
// The method is that of Neumann and Kemper, "Unnesting Arbitrary Queries" (2015).
type decorrelator struct {
	*rewriter
	input *logical.Node
	outer []logical.ColumnID

	// exact forbids computing rows for values that no outer row has, since that could fail.
	exact bool
	// shared is the input, once a domain needs it too.
	shared *logical.CTEScan
}

func (d *decorrelator) isCorrelated(n logical.Node) bool {
	return logical.Free(n).Meets(logical.SetOf(d.outer...))
}

// prepare reports whether root can be decorrelated, and changes nothing if not.
func (d *decorrelator) prepare(root logical.Node) bool {
	incomparable := func(id logical.ColumnID) bool { return d.columns.Type(id).Incomparable }
	// A shared input is computed once for the statement, so it cannot be correlated itself.
	if slices.ContainsFunc(d.outer, incomparable) || !logical.Free(*d.input).Empty() || !d.supports(root) {
		return false
	}
	logical.Walk(root, func(n logical.Node) {
		d.exact = d.exact || scalar.NodeRisk(n) != scalar.NoRisk && d.isCorrelated(n)
	})
	// One copy stands for all equal outer values. Where the tree can tell those
	// apart, their spelling becomes one more outer column.
	for id := range scalar.SpelledInTree(root).Intersect(logical.SetOf(d.outer...)).All() {
		spelling := &logical.Call{Fn: function.Spelling, Args: []logical.Expr{d.columns.Ref(id)}, T: types.Bytea}
		var column logical.ColumnID
		*d.input, column = d.computing(*d.input, "spelling", spelling)
		d.outer = append(d.outer, column)
	}
	return true
}

func (d *decorrelator) supports(n logical.Node) bool {
	if !d.isCorrelated(n) {
		return true
	}
	switch n := n.(type) {
	case *logical.Filter, *logical.Compute, *logical.Expand, *logical.Sort, *logical.Aggregate, *logical.SetOp:
	case *logical.Window:
		for _, call := range n.Calls {
			if call.Frame.Start.Offset != nil || call.Frame.End.Offset != nil {
				return false
			}
		}
	case *logical.Join:
		if n.Kind == logical.FullJoin || logical.Free(n.Right).Meets(logical.Outputs(n.Left)) {
			return false
		}
	case *logical.Limit:
		if _, _, ok := n.ConstantBounds(); !ok {
			return false
		}
	default:
		return false
	}
	return !slices.ContainsFunc(n.Inputs(), func(input *logical.Node) bool { return !d.supports(*input) })
}

// matching returns the conditions that pair outer rows with their copies.
func (d *decorrelator) matching(copies []logical.ColumnID) []logical.Expr {
	if d.shared == nil {
		return d.pairwise(d.outer, function.Equal, copies)
	}
	return d.pairwise(d.outer, function.NotDistinct, copies)
}

// domain returns the distinct values of the outer columns.
func (d *decorrelator) domain() (logical.Node, []logical.ColumnID) {
	if d.shared == nil {
		d.shared = d.share(*d.input, "outer_rows")
		*d.input = d.shared
	}
	scan := &logical.CTEScan{Leaf: logical.Leaf{Columns: sliceutil.Map(d.shared.Columns, d.columns.Like)}, CTE: d.shared.CTE}
	copies := sliceutil.Map(d.outer, func(id logical.ColumnID) logical.ColumnID {
		return scan.Columns[slices.Index(d.shared.Columns, id)]
	})
	return distinct(scan, copies), copies
}

func (d *decorrelator) readCopies(n logical.Node, copies []logical.ColumnID) {
	mapExprs(n, substituting(d.outer, d.refs(copies)).apply)
}

func (d *decorrelator) decorrelate(n logical.Node) (_ logical.Node, copies []logical.ColumnID) {
	if !d.isCorrelated(n) {
		domain, copies := d.domain()
		return &logical.Join{Left: n, Right: domain}, copies
	}
	switch n := n.(type) {
	case *logical.Filter:
		if copies, ok := d.copiesFromEqualities(n); ok {
			return n, copies
		}
	case *logical.Join:
		return d.decorrelateJoin(n)
	case *logical.Limit:
		return d.decorrelateLimit(n)
	case *logical.SetOp:
		for i := range n.Arms {
			n.Arms[i], copies = d.decorrelate(n.Arms[i])
			n.ArmColumns[i] = slices.Concat(n.ArmColumns[i], copies)
		}
		copies = sliceutil.Map(d.outer, d.columns.Like)
		n.Columns = slices.Concat(n.Columns, copies)
		return n, copies
	case *logical.Aggregate:
		if len(n.Keys) == 0 {
			domain, copies := d.domain()
			ids, values, groups := d.groupAggregate(n)
			join := &logical.Join{Kind: logical.LeftJoin, Left: domain, Right: n, On: d.pairwise(copies, function.NotDistinct, groups)}
			return &logical.Compute{Input: join, Columns: ids, Exprs: values}, copies
		}
	}
	return n, d.decorrelateInput(n)
}

// decorrelateInput makes a node with one input work for each copy.
func (d *decorrelator) decorrelateInput(n logical.Node) (copies []logical.ColumnID) {
	input := n.Inputs()[0]
	*input, copies = d.decorrelate(*input)
	d.readCopies(n, copies)
	switch n := n.(type) {
	case *logical.Aggregate:
		n.Keys = slices.Concat(n.Keys, copies)
	case *logical.Window:
		n.PartitionBy = slices.Concat(n.PartitionBy, copies)
	}
	return copies
}

func (d *decorrelator) copiesFromEqualities(n *logical.Filter) (copies []logical.ColumnID, ok bool) {
	if d.exact || d.isCorrelated(n.Input) {
		return nil, false
	}
	compute := &logical.Compute{Input: n.Input}
	rest := slices.Clone(n.Conditions)
	for _, id := range d.outer {
		at := slices.IndexFunc(rest, func(c logical.Expr) bool {
			equality, ok := scalar.ComparisonOf(c, scalar.ReadsOnly(logical.Outputs(n.Input)))
			equatesOuter := ok && equality.Op == function.Equal && logical.Same(equality.Right, d.columns.Ref(id))
			if !equatesOuter || logical.HasSubquery(equality.Left) {
				return false
			}
			compute.Exprs = append(compute.Exprs, equality.Left)
			compute.Columns = append(compute.Columns, d.columns.New("", d.columns.Info(id).Name, equality.Left.Type()))
			return true
		})
		if at < 0 {
			return nil, false
		}
		rest[at] = &logical.IsNull{Arg: d.columns.Ref(id), Negated: true}
	}
	n.Input, n.Conditions = compute, rest
	d.readCopies(n, compute.Columns)
	return compute.Columns, true
}

func (d *decorrelator) decorrelateJoin(n *logical.Join) (_ logical.Node, copies []logical.ColumnID) {
	switch left, right := d.isCorrelated(n.Left), d.isCorrelated(n.Right); {
	case !right:
		n.Left, copies = d.decorrelate(n.Left)
	case !left && n.Kind == logical.InnerJoin:
		n.Right, copies = d.decorrelate(n.Right)
	default:
		var rightCopies []logical.ColumnID
		n.Left, copies = d.decorrelate(n.Left)
		n.Right, rightCopies = d.decorrelate(n.Right)
		n.On = append(n.On, d.pairwise(copies, function.NotDistinct, rightCopies)...)
	}
	d.readCopies(n, copies)
	return n, copies
}

func (d *decorrelator) decorrelateLimit(n *logical.Limit) (logical.Node, []logical.ColumnID) {
	input, copies := d.decorrelate(n.Input)
	order := takeOrder(&input)
	input, number := d.numbered(input, copies, order)
	skipped, last, _ := n.ConstantBounds()
	input = scalar.Filtered(input, []logical.Expr{
		&logical.Compare{Op: function.Greater, Left: d.columns.Ref(number), Right: logical.Int8(skipped)},
		&logical.Compare{Op: function.LessEqual, Left: d.columns.Ref(number), Right: logical.Int8(last)},
	})
	if len(order) > 0 && last-skipped > 1 {
		input = &logical.Sort{Input: input, Keys: slices.Clone(order)}
	}
	return input, copies
}

// takeOrder removes the Sort that gives a tree's rows their order, and returns its keys.
func takeOrder(place *logical.Node) []logical.SortKey {
	switch n := (*place).(type) {
	case *logical.Sort:
		*place = n.Input
		return n.Keys
	case *logical.Compute, *logical.Filter, *logical.Expand:
		return takeOrder(n.Inputs()[0])
	}
	return nil
}

// joinAggregate adds an ungrouped aggregate's one row to each row of the input.
// It returns the aggregate's columns with their definitions.
func (d *decorrelator) joinAggregate(n *logical.Aggregate) ([]logical.ColumnID, []logical.Expr) {
	ids, values, copies := d.groupAggregate(n)
	*d.input = &logical.Join{Kind: logical.LeftJoin, Left: *d.input, Right: n, On: d.matching(copies)}
	return ids, values
}

// groupAggregate groups an ungrouped aggregate by the copies. An outer value with
// no rows then has no group, so the caller must pad it in; values[i] is what the
// original column ids[i] is after that, with count's 0 put back.
func (d *decorrelator) groupAggregate(n *logical.Aggregate) (ids []logical.ColumnID, values []logical.Expr, copies []logical.ColumnID) {
	copies = d.decorrelateInput(n)
	for i := range n.Calls {
		call := &n.Calls[i]
		ids = append(ids, call.Column)
		call.Column = d.columns.Like(call.Column)
		var value logical.Expr = d.columns.Ref(call.Column)
		if empty := d.resultOfNoRows(call); !empty.Value.Null {
			value = &logical.Coalesce{Args: []logical.Expr{value, empty}, T: empty.T}
		}
		values = append(values, value)
	}
	return ids, values, copies
}

func (r *rewriter) resultOfNoRows(call *logical.AggregateCall) *logical.Const {
	t := r.columns.Type(call.Column)
	accumulator := call.Fn.Aggregate.New(r.eval.NewCall(call.Args, t))
	accumulator.Resize(1)
	var result vector.Vector
	if err := accumulator.Final(0, 1, &result); err != nil {
		panic(pgerr.From(err))
	}
	return &logical.Const{Value: result.Value(0, nil), T: t}
}
