package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

var hypotheticalNames = []string{"rank", "dense_rank", "percent_rank", "cume_dist"}

// hypotheticalCall binds rank(x) WITHIN GROUP (ORDER BY y) and its kin as counts of the
// rows that sort before x, which need no sort. NULLs aside, that one is
//
//	count(*) FILTER (WHERE y < x) + 1
//
// It returns nil for any other call.
func (b *binder) hypotheticalCall(name string, n *pg.FuncCall) logical.Expr {
	if !n.AggWithinGroup || n.Over != nil || !slices.Contains(hypotheticalNames, name) {
		return nil
	}
	if len(n.Args) != len(n.AggOrder) {
		panic(pgerr.New(pgerr.UndefinedFunction, "function %s needs as many arguments as ordering columns", name).At(n.Location))
	}
	// Built from the last key up. A row that ties on all of them counts only for cume_dist.
	before := boolNode(name == "cume_dist")
	var keys []*pg.Node
	for i, item := range slices.Backward(n.AggOrder) {
		key, value := item.GetSortBy().Node, n.Args[i]
		order := direction(item.GetSortBy())
		direct := b.Expr(value)
		b.coerce.CommonType("WITHIN GROUP", []logical.Expr{b.Expr(key), direct})
		b.Level.Hypothetical = append(b.Level.Hypothetical, direct)
		keys = append(keys, key)
		before = sortsBefore(key, value, order, before, n.Location)
	}

	count := func(where *pg.Node) logical.Expr {
		call := &pg.FuncCall{Funcname: syntax.SystemName("count"), AggStar: true, AggFilter: where, Location: n.Location}
		if n.AggFilter != nil {
			call.AggFilter = andNode(n.AggFilter, where, n.Location)
		}
		if name == "dense_rank" {
			call.AggStar = false
			call.AggDistinct = true
			call.Args = []*pg.Node{{Node: &pg.Node_RowExpr{RowExpr: &pg.RowExpr{Args: keys}}}}
		}
		return b.functionCall(call)
	}
	plusOne := func(e logical.Expr) logical.Expr { return b.overloads.Builtin("+", n.Location, e, logical.Int8(1)) }
	divide := func(part, whole logical.Expr) logical.Expr {
		return b.overloads.Builtin("/", n.Location, b.coerce.To(part, types.Float8), whole)
	}
	switch name {
	case "percent_rank":
		return divide(count(before), b.overloads.Builtin("greatest", n.Location, count(boolNode(true)), logical.Int8(1)))
	case "cume_dist":
		return divide(plusOne(count(before)), plusOne(count(boolNode(true))))
	}
	return plusOne(count(before))
}

// sortsBefore returns the condition that key sorts before value, or ties with it while onTie holds.
func sortsBefore(key, value *pg.Node, order logical.SortKey, onTie *pg.Node, location int32) *pg.Node {
	less := "<"
	if order.Desc {
		less = ">"
	}
	present, absent := key, value
	if order.NullsFirst {
		present, absent = value, key
	}
	byValue := pg.MakeAExprNode(pg.A_Expr_Kind_AEXPR_OP, syntax.NameNodes(less), key, value, location)
	byNull := andNode(nullTestNode(present, pg.NullTestType_IS_NOT_NULL), nullTestNode(absent, pg.NullTestType_IS_NULL), location)
	byTie := andNode(syntax.NotDistinctNode(key, value, location), onTie, location)
	return pg.MakeBoolExprNode(pg.BoolExprType_OR_EXPR, []*pg.Node{byValue, byNull, byTie}, location)
}

func andNode(left, right *pg.Node, location int32) *pg.Node {
	return pg.MakeBoolExprNode(pg.BoolExprType_AND_EXPR, []*pg.Node{left, right}, location)
}

func boolNode(value bool) *pg.Node {
	constant := &pg.A_Const{Val: &pg.A_Const_Boolval{Boolval: &pg.Boolean{Boolval: value}}}
	return &pg.Node{Node: &pg.Node_AConst{AConst: constant}}
}

func nullTestNode(arg *pg.Node, test pg.NullTestType) *pg.Node {
	return &pg.Node{Node: &pg.Node_NullTest{NullTest: &pg.NullTest{Arg: arg, Nulltesttype: test}}}
}
