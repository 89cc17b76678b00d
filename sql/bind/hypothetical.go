package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// hypotheticalCall binds rank(x) WITHIN GROUP (ORDER BY y) and its kin as counts of
// the rows that sort before x, which need no sort. It returns nil for any other call.
func (b *binder) hypotheticalCall(name string, n *pg.FuncCall) logical.Expr {
	if !n.AggWithinGroup || n.Over != nil || !slices.Contains([]string{"rank", "dense_rank", "percent_rank", "cume_dist"}, name) {
		return nil
	}
	if len(n.Args) != len(n.AggOrder) {
		panic(pgerr.New(pgerr.UndefinedFunction, "function %s needs as many arguments as ordering columns", name).At(n.Location))
	}
	and := func(args ...*pg.Node) *pg.Node {
		return pg.MakeBoolExprNode(pg.BoolExprType_AND_EXPR, args, n.Location)
	}
	truth := func(value bool) *pg.Node {
		return &pg.Node{Node: &pg.Node_AConst{AConst: &pg.A_Const{Val: &pg.A_Const_Boolval{Boolval: &pg.Boolean{Boolval: value}}}}}
	}
	nullTest := func(arg *pg.Node, test pg.NullTestType) *pg.Node {
		return &pg.Node{Node: &pg.Node_NullTest{NullTest: &pg.NullTest{Arg: arg, Nulltesttype: test}}}
	}

	before, keys := truth(name == "cume_dist"), []*pg.Node{}
	for i, item := range slices.Backward(n.AggOrder) {
		key, value, order := item.GetSortBy().Node, n.Args[i], direction(item.GetSortBy())
		direct := b.Expr(value)
		b.coerce.CommonType("WITHIN GROUP", []logical.Expr{b.Expr(key), direct})
		b.Level.Hypothetical = append(b.Level.Hypothetical, direct)
		less, present, absent := "<", key, value
		if order.Desc {
			less = ">"
		}
		if order.NullsFirst {
			present, absent = value, key
		}
		keys, before = append(keys, key), pg.MakeBoolExprNode(pg.BoolExprType_OR_EXPR, []*pg.Node{
			pg.MakeAExprNode(pg.A_Expr_Kind_AEXPR_OP, syntax.NameNodes(less), key, value, n.Location),
			and(nullTest(present, pg.NullTestType_IS_NOT_NULL), nullTest(absent, pg.NullTestType_IS_NULL)),
			and(syntax.NotDistinctNode(key, value, n.Location), before),
		}, n.Location)
	}
	count := func(of *pg.Node) logical.Expr {
		call := &pg.FuncCall{Funcname: syntax.SystemName("count"), AggStar: name != "dense_rank", AggFilter: of, Location: n.Location}
		if n.AggFilter != nil {
			call.AggFilter = and(n.AggFilter, of)
		}
		if !call.AggStar {
			call.Args, call.AggDistinct = []*pg.Node{{Node: &pg.Node_RowExpr{RowExpr: &pg.RowExpr{Args: keys}}}}, true
		}
		return b.functionCall(call)
	}
	next := func(e logical.Expr) logical.Expr { return b.overloads.Builtin("+", n.Location, e, logical.Int8(1)) }
	share := func(part, whole logical.Expr) logical.Expr {
		return b.overloads.Builtin("/", n.Location, b.coerce.To(part, types.Float8), whole)
	}
	switch name {
	case "percent_rank":
		return share(count(before), b.overloads.Builtin("greatest", n.Location, count(truth(true)), logical.Int8(1)))
	case "cume_dist":
		return share(next(count(before)), next(count(truth(true))))
	}
	return next(count(before))
}
