package incremental

import (
	"fmt"
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

var joinTitles = map[logical.JoinKind]string{
	logical.InnerJoin: "Keyed Join", logical.LeftJoin: "Keyed Left Join", logical.FullJoin: "Keyed Full Join",
	logical.SemiJoin: "Keyed Semi Join", logical.AntiJoin: "Keyed Anti Join",
}

func outputs(n logical.Node) logical.Set { return logical.SetOf(n.Output()...) }

const otherSubquery = "It has a subquery that is not a condition of WHERE with EXISTS, NOT EXISTS, IN or NOT IN."

// joinSubqueries turns the conditions with uncorrelated subqueries into joins.
// The optimizer leaves them, since a query runs them best on their own.
func (c compiler) joinSubqueries(f *logical.Filter) logical.Node {
	// The other conditions stay right above the input, where one may bound a top-N.
	rest := &logical.Filter{Input: f.Input}
	var tree logical.Node = rest
	for _, condition := range f.Conditions {
		kind, e := logical.SemiJoin, condition
		if not, ok := e.(*logical.Not); ok {
			kind, e = logical.AntiJoin, not.Arg
		}
		switch sub, ok := e.(*logical.Subquery); {
		case !ok || sub.Kind == logical.Scalar || !logical.Free(sub.Plan).Empty():
			rest.Conditions = append(rest.Conditions, condition)
		case sub.Kind == logical.Any && kind == logical.AntiJoin:
			tree = c.notAny(tree, sub)
		default:
			tree = &logical.Join{Kind: kind, Left: tree, Right: sub.Plan, On: sub.Operands()}
		}
	}
	return tree
}

// notAny keeps the rows for which a subquery's test is false of all its rows. For
// NOT IN that is three joins with keys, as a NULL on either side makes the test unknown.
func (c compiler) notAny(input logical.Node, sub *logical.Subquery) logical.Node {
	without := func(input, right logical.Node, on ...logical.Expr) logical.Node {
		return &logical.Join{Kind: logical.AntiJoin, Left: input, Right: right, On: on}
	}
	sides, nullsMatch, ok := keyPair(sub.Test, outputs(input), outputs(sub.Plan))
	if !ok || nullsMatch {
		return without(input, sub.Plan, &logical.Compare{Op: function.Distinct, Left: sub.Test, Right: logical.False})
	}
	yes := c.columns.New("", "", types.Bool)
	input = without(input, sub.Plan, sub.Test)
	input = without(input, &logical.Filter{Input: sub.Plan, Conditions: []logical.Expr{&logical.IsNull{Arg: sides[right]}}})
	return without(input, &logical.Compute{Input: sub.Plan, Columns: []logical.ColumnID{yes}, Exprs: []logical.Expr{logical.True}},
		&logical.Compare{Op: function.Equal, Left: &logical.IsNull{Arg: sides[left]}, Right: c.columns.Ref(yes)})
}

// joins compiles a join. Inner joins go in the order written, except that a
// table waits until an equality ties it to the others. The order must not depend
// on statistics, since the state's layout follows from it.
func (c compiler) joins(n *logical.Join, needed logical.Set) *node {
	if n.Kind != logical.InnerJoin {
		return c.join(n, needed)
	}
	inputs, conditions := flatten(n)
	tree := inputs[0]
	for inputs = inputs[1:]; len(inputs) > 0; {
		next := max(0, slices.IndexFunc(inputs, func(input logical.Node) bool {
			return slices.ContainsFunc(conditions, func(e logical.Expr) bool {
				_, _, ok := keyPair(e, outputs(tree), outputs(input))
				return ok
			})
		}))
		j := &logical.Join{Left: tree, Right: inputs[next]}
		conditions = slices.DeleteFunc(conditions, func(e logical.Expr) bool {
			ready := logical.Reads(e).Within(outputs(j)) || len(inputs) == 1
			if ready {
				j.On = append(j.On, e)
			}
			return ready
		})
		tree, inputs = ordered{j}, slices.Delete(inputs, next, next+1)
	}
	return c.join(tree.(ordered).Join, needed)
}

// ordered is an inner join whose place has been chosen.
type ordered struct{ *logical.Join }

func flatten(n logical.Node) (inputs []logical.Node, conditions []logical.Expr) {
	j, ok := n.(*logical.Join)
	if !ok || j.Kind != logical.InnerJoin {
		return []logical.Node{n}, nil
	}
	leftInputs, leftConditions := flatten(j.Left)
	rightInputs, rightConditions := flatten(j.Right)
	return append(leftInputs, rightInputs...), slices.Concat(leftConditions, rightConditions, j.On)
}

// keyPair returns the sides of an equality between two inputs.
func keyPair(e logical.Expr, leftColumns, rightColumns logical.Set) (sides [2]logical.Expr, nullsMatch, ok bool) {
	compare, ok := e.(*logical.Compare)
	if !ok || compare.Op != function.Equal && compare.Op != function.NotDistinct {
		return sides, false, false
	}
	for _, sides := range [][2]logical.Expr{{compare.Left, compare.Right}, {compare.Right, compare.Left}} {
		l, r := logical.Reads(sides[left]), logical.Reads(sides[right])
		if !l.Empty() && !r.Empty() && l.Within(leftColumns) && r.Within(rightColumns) {
			return sides, compare.Op == function.NotDistinct, true
		}
	}
	return sides, false, false
}

func (c compiler) join(n *logical.Join, needed logical.Set) *node {
	title, known := joinTitles[n.Kind]
	if !known || len(logical.Subqueries(n)) > 0 || !logical.Free(n.Right).Empty() {
		c.refuse(otherSubquery)
	}
	j := &join{kind: n.Kind}
	var residual []logical.Expr
	for _, e := range n.On {
		if sides, nullsMatch, ok := keyPair(e, outputs(n.Left), outputs(n.Right)); ok {
			j.keys[left], j.keys[right], j.nullsMatch = append(j.keys[left], sides[left]), append(j.keys[right], sides[right]), append(j.nullsMatch, nullsMatch)
		} else {
			residual = append(residual, e)
		}
	}
	j.residual = allOf(residual)
	kept := needed.Intersect(outputs(n)).Union(logical.Reads(residual...))
	compiled := &node{operator: j, layout: fmt.Sprint(title, j.nullsMatch, len(residual))}
	for side, input := range []logical.Node{n.Left, n.Right} {
		below := kept.Union(logical.Reads(j.keys[side]...))
		if inner, ok := input.(ordered); ok {
			compiled.inputs = append(compiled.inputs, c.join(inner.Join, below))
		} else {
			compiled.inputs = append(compiled.inputs, c.compile(input, below))
		}
		j.kept[side] = among(compiled.inputs[side].columns, kept)
		compiled.layout += fmt.Sprint(c.signature(j.kept[side]))
		if side == left || n.Kind.KeepsRight() {
			compiled.columns = append(compiled.columns, j.kept[side]...)
		}
	}
	var names []string
	for i, key := range j.keys[left] {
		names, j.isWindow = append(names, c.name(key)), append(j.isWindow, c.isWindow(key) || c.isWindow(j.keys[right][i]))
	}
	compiled.title, compiled.layout = keyTitle(title, names, j.isWindow), fmt.Sprint(compiled.layout, j.isWindow)
	return compiled
}
