package bind

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// expr binds an expression. A string literal, a NULL or a parameter may come back untyped.
func (b *binder) expr(n *pg.Node) logical.Expr {
	b.descend()
	e := b.dispatch(n)
	b.ascend()
	b.sources[e] = n
	if b.nodeTypes != nil {
		b.nodeTypes[n] = e.Type()
	}
	return e
}

func (b *binder) exprs(list []*pg.Node) []logical.Expr {
	exprs := make([]logical.Expr, len(list))
	for i, n := range list {
		exprs[i] = b.expr(n)
	}
	return exprs
}

func (b *binder) dispatch(node *pg.Node) logical.Expr {
	switch n := node.Node.(type) {
	case *pg.Node_AConst:
		return b.literal(n.AConst)
	case *pg.Node_ParamRef:
		return b.param(n.ParamRef)
	case *pg.Node_ColumnRef:
		return b.columnRef(n.ColumnRef)
	case *pg.Node_TypeCast:
		return b.typeCast(n.TypeCast)
	case *pg.Node_AExpr:
		return b.operation(n.AExpr)
	case *pg.Node_BoolExpr:
		return b.boolExpr(n.BoolExpr)
	case *pg.Node_NullTest:
		return b.nullTest(b.typed(b.expr(n.NullTest.Arg)), n.NullTest.Nulltesttype == pg.NullTestType_IS_NOT_NULL)
	case *pg.Node_BooleanTest:
		return b.booleanTest(n.BooleanTest)
	case *pg.Node_CaseExpr:
		return b.caseExpr(n.CaseExpr)
	case *pg.Node_CoalesceExpr:
		args, t := b.unify("COALESCE", b.exprs(n.CoalesceExpr.Args))
		b.forbidSetCalls("COALESCE", args)
		return &logical.Coalesce{Args: args, T: t}
	case *pg.Node_MinMaxExpr:
		name := minMaxName(n.MinMaxExpr)
		args, _ := b.unify(strings.ToUpper(name), b.exprs(n.MinMaxExpr.Args))
		return b.callNamed(name, n.MinMaxExpr.Location, args...)
	case *pg.Node_SqlvalueFunction:
		return b.valueFunction(n.SqlvalueFunction)
	case *pg.Node_FuncCall:
		return b.functionCall(n.FuncCall)
	case *pg.Node_GroupingFunc:
		return b.groupingCall(n.GroupingFunc)
	case *pg.Node_SubLink:
		return b.subquery(n.SubLink)
	case *pg.Node_RowExpr:
		return b.rowExpr(n.RowExpr)
	case *pg.Node_AArrayExpr:
		return b.arrayExpr(n.AArrayExpr, types.T{})
	case *pg.Node_AIndirection:
		return b.indirection(b.expr(n.AIndirection.Arg), n.AIndirection.Indirection, node)
	case *pg.Node_CollateClause:
		return b.collate(n.CollateClause)
	case *pg.Node_MergeSupportFunc:
		return b.mergeActionCall(n.MergeSupportFunc)
	case *pg.Node_SetToDefault:
		panic(pgerr.New(pgerr.SyntaxError, "DEFAULT is not allowed in this context").At(n.SetToDefault.Location))
	}
	return b.jsonSyntax(node)
}

// unsupportedSyntax refuses a part of a query by its SQL name.
func unsupportedSyntax(n *pg.Node) *pgerr.Error {
	name := parse.Kind(n)
	switch {
	case strings.HasPrefix(name, "Xml"), name == "RangeTableFunc":
		name = "XML"
	case name == "CurrentOfExpr":
		name = "WHERE CURRENT OF"
	}
	return pgerr.Unsupported("%s", name).At(parse.Location(n))
}

func int4(i int64) *logical.Const { return &logical.Const{Value: types.IntValue(i), T: types.Int4} }

func text(s string) *logical.Const { return &logical.Const{Value: types.TextValue(s), T: types.Text} }

func (b *binder) boolExpr(n *pg.BoolExpr) logical.Expr {
	construct := strings.TrimSuffix(n.Boolop.String(), "_EXPR")
	args := make([]logical.Expr, len(n.Args))
	for i, arg := range n.Args {
		args[i] = b.boolean(b.expr(arg), construct)
	}
	switch n.Boolop {
	case pg.BoolExprType_AND_EXPR:
		return and(args...)
	case pg.BoolExprType_OR_EXPR:
		return or(args...)
	}
	return not(args[0])
}

func and(args ...logical.Expr) logical.Expr {
	return connect(args, logical.True, &logical.And{Args: args})
}

func or(args ...logical.Expr) logical.Expr {
	return connect(args, logical.False, &logical.Or{Args: args})
}

// connect returns what AND or OR makes of no arguments, of one, or of several.
func connect(args []logical.Expr, none, several logical.Expr) logical.Expr {
	switch len(args) {
	case 0:
		return none
	case 1:
		return args[0]
	}
	return several
}

func not(e logical.Expr) logical.Expr { return &logical.Not{Arg: e} }

// unless is NULL where a condition holds, and value elsewhere.
func unless(condition, value logical.Expr) logical.Expr {
	t := value.Type()
	return &logical.Case{When: []logical.Expr{condition}, Then: []logical.Expr{logical.Null(t)}, Else: value, T: t}
}

// nullTest is IS [NOT] NULL, which for a row speaks of all its fields.
func (b *binder) nullTest(e logical.Expr, negated bool) logical.Expr {
	if !e.Type().Underlying().IsRow() {
		return &logical.IsNull{Arg: e, Negated: negated}
	}
	test := func(row logical.Expr) logical.Expr {
		var tests []logical.Expr
		for i := range row.Type().Underlying().Fields {
			tests = append(tests, &logical.IsNull{Arg: b.field(row, i), Negated: negated})
		}
		return and(tests...)
	}
	if _, ok := rowItems(e); ok {
		return test(e)
	}
	return b.let(e, test)
}

func (b *binder) booleanTest(n *pg.BooleanTest) logical.Expr {
	construct := strings.ReplaceAll(n.Booltesttype.String(), "_", " ")
	arg, negated := b.boolean(b.expr(n.Arg), construct), strings.Contains(construct, "NOT")
	if strings.HasSuffix(construct, "UNKNOWN") {
		return &logical.IsNull{Arg: arg, Negated: negated}
	}
	test := &logical.Compare{Op: function.NotDistinct, Left: arg, Right: logical.False}
	if strings.HasSuffix(construct, "TRUE") {
		test.Right = logical.True
	}
	if negated {
		test.Op = function.Distinct
	}
	return test
}

func (b *binder) caseExpr(n *pg.CaseExpr) logical.Expr {
	build := func(subject logical.Expr) logical.Expr {
		c := &logical.Case{}
		// ELSE comes first, as it has the first say in the result's type.
		results := []logical.Expr{logical.Null(types.Unknown)}
		for _, arm := range n.Args {
			when := arm.GetCaseWhen()
			condition := b.caseTest(subject, when)
			c.When, results = append(c.When, b.boolean(condition, "CASE/WHEN")), append(results, b.expr(when.Result))
		}
		if n.Defresult != nil {
			results[0] = b.expr(n.Defresult)
		}
		results, c.T = b.unify("CASE", results)
		c.Else, c.Then = results[0], results[1:]
		b.forbidSetCalls("CASE", c.Operands())
		return c
	}
	if n.Arg == nil {
		return build(nil)
	}
	return b.let(b.typed(b.expr(n.Arg)), build)
}

// caseTest binds the condition of a WHEN. In Greenplum's decode, it is an IS NOT DISTINCT FROM that lacks the subject.
func (b *binder) caseTest(subject logical.Expr, when *pg.CaseWhen) logical.Expr {
	switch test := when.Expr.GetAExpr(); {
	case subject == nil:
		return b.expr(when.Expr)
	case test.GetKind() == pg.A_Expr_Kind_AEXPR_NOT_DISTINCT && test.Lexpr == nil:
		return b.distinctFrom(function.NotDistinct, subject, b.expr(test.Rexpr), when.Location)
	}
	return b.operator("=", subject, b.expr(when.Expr), when.Location)
}

func (b *binder) valueFunction(n *pg.SQLValueFunction) logical.Expr {
	name := valueFunctionName(n)
	switch name {
	case "current_timestamp":
		name = "now"
	case "current_role", "user":
		name = "current_user"
	case "current_catalog":
		name = "current_database"
	}
	e := b.callNamed(name, n.Location)
	if t := e.Type(); strings.HasSuffix(n.Op.String(), "_N") {
		t.Mod = must(t.Modifier.Parse([]int32{n.Typmod}))(n.Location)
		return b.coerce(e, t)
	}
	return e
}

func flag(set bool) *logical.Const { return &logical.Const{Value: types.BoolValue(set), T: types.Bool} }
