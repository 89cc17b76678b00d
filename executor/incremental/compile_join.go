package incremental

import (
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

var joinTitles = map[logical.JoinKind]string{
	logical.InnerJoin: "Keyed Join", logical.LeftJoin: "Keyed Left Join", logical.FullJoin: "Keyed Full Join",
	logical.SemiJoin: "Keyed Semi Join", logical.AntiJoin: "Keyed Anti Join",
	logical.SingleJoin: "Keyed Single Join", logical.MarkJoin: "Keyed Mark Join",
}

func outputs(n logical.Node) logical.Set { return logical.SetOf(n.Output()...) }

const otherSubquery = "It has a subquery that cannot become a join, such as one in ON, or one that may fail under CASE or OR."

// withoutTest turns the three-valued mark of IN or ANY into marks that only say whether a row
// exists: one that passes the test, and one for which it is unknown. For an equality that is
// so if either side is NULL, which keeps all the joins keyed.
func (c compiler) withoutTest(n *logical.Join) logical.Node {
	tree := n.Left
	exists := func(among logical.Node, on ...logical.Expr) logical.Expr {
		mark := c.columns.New("", "found", types.Bool)
		tree = &logical.Join{Kind: logical.MarkJoin, Left: tree, Right: among, On: slices.Concat(n.On, on), Mark: mark}
		return c.columns.Ref(mark)
	}
	passes := exists(n.Right, n.Test)
	var unknown []logical.Expr
	if sides, nullsMatch, ok := keyPair(n.Test, outputs(n.Left), outputs(n.Right)); ok && !nullsMatch {
		yes := c.columns.New("", "", types.Bool)
		unknown = []logical.Expr{
			exists(&logical.Filter{Input: n.Right, Conditions: []logical.Expr{&logical.IsNull{Arg: sides[right]}}}),
			exists(&logical.Compute{Input: n.Right, Columns: []logical.ColumnID{yes}, Exprs: []logical.Expr{logical.True}},
				&logical.Compare{Op: function.Equal, Left: &logical.IsNull{Arg: sides[left]}, Right: c.columns.Ref(yes)}),
		}
	} else {
		unknown = []logical.Expr{exists(n.Right, &logical.IsNull{Arg: n.Test})}
	}
	mark := &logical.Case{When: []logical.Expr{passes}, Then: []logical.Expr{logical.True}, Else: logical.False, T: types.Bool}
	for _, e := range unknown {
		mark.When = append(mark.When, e)
		mark.Then = append(mark.Then, logical.Null(types.Bool))
	}
	return &logical.Compute{Input: tree, Columns: []logical.ColumnID{n.Mark}, Exprs: []logical.Expr{mark}}
}

// joins compiles a join. Inner joins go in the order written, except that a
// table waits until an equality ties it to the others. The order must not depend
// on statistics, since the state's layout follows from it.
func (c compiler) joins(n *logical.Join, needed logical.Set) *node {
	if n.Kind == logical.AsOfJoin {
		c.refuse("It has an ASOF JOIN.")
	}
	if n.Test != nil {
		return c.compile(c.withoutTest(n), needed)
	}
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
		tree = ordered{j}
		inputs = slices.Delete(inputs, next, next+1)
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
		l := logical.Reads(sides[left])
		r := logical.Reads(sides[right])
		if !l.Empty() && !r.Empty() && l.Within(leftColumns) && r.Within(rightColumns) {
			return sides, compare.Op == function.NotDistinct, true
		}
	}
	return sides, false, false
}

func (c compiler) join(n *logical.Join, needed logical.Set) *node {
	if len(logical.Subqueries(n)) > 0 || !logical.Free(n.Right).Empty() {
		c.refuse(otherSubquery)
	}
	j := &join{kind: n.Kind}
	var residual []logical.Expr
	for _, e := range n.On {
		if sides, nullsMatch, ok := keyPair(e, outputs(n.Left), outputs(n.Right)); ok {
			j.keys[left] = append(j.keys[left], sides[left])
			j.keys[right] = append(j.keys[right], sides[right])
			j.nullsMatch = append(j.nullsMatch, nullsMatch)
		} else {
			residual = append(residual, e)
		}
	}
	j.residual = allOf(residual)
	kept := needed.Intersect(outputs(n)).Union(logical.Reads(residual...))
	compiled := &node{operator: j}
	for side, input := range []logical.Node{n.Left, n.Right} {
		below := kept.Union(logical.Reads(j.keys[side]...))
		if inner, ok := input.(ordered); ok {
			compiled.inputs = append(compiled.inputs, c.join(inner.Join, below))
		} else {
			compiled.inputs = append(compiled.inputs, c.compile(input, below))
		}
		j.kept[side] = among(compiled.inputs[side].columns, kept)
		if side == left || n.Kind.KeepsRight() {
			compiled.columns = append(compiled.columns, j.kept[side]...)
		}
	}
	if n.Kind == logical.MarkJoin {
		compiled.columns = append(compiled.columns, n.Mark)
	}
	var names []string
	for i, key := range j.keys[left] {
		names = append(names, c.name(key))
		j.isWindow = append(j.isWindow, c.isWindow(key) || c.isWindow(j.keys[right][i]))
	}
	compiled.title = keyTitle(joinTitles[n.Kind], names, j.isWindow)
	return compiled
}
