package bind

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Expr binds an expression. A string literal, a NULL or a parameter may come back untyped.
func (b *binder) Expr(n *pg.Node) logical.Expr {
	b.Descend()
	e := b.dispatch(n)
	b.Ascend()
	b.Sources[e] = n
	if b.nodeTypes != nil {
		b.nodeTypes[n] = e.Type()
	}
	return e
}

func (b *binder) exprs(list []*pg.Node) []logical.Expr {
	exprs := make([]logical.Expr, len(list))
	for i, n := range list {
		exprs[i] = b.Expr(n)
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
		if e := b.outputRef(node); e != nil {
			return e
		}
		return b.columnRef(n.ColumnRef)
	case *pg.Node_TypeCast:
		return b.typeCast(n.TypeCast)
	case *pg.Node_AExpr:
		return b.operation(n.AExpr)
	case *pg.Node_BoolExpr:
		return b.boolExpr(n.BoolExpr)
	case *pg.Node_NullTest:
		return b.nullTest(b.coerce.Typed(b.Expr(n.NullTest.Arg)), n.NullTest.Nulltesttype == pg.NullTestType_IS_NOT_NULL)
	case *pg.Node_BooleanTest:
		return b.booleanTest(n.BooleanTest)
	case *pg.Node_CaseExpr:
		return b.caseExpr(n.CaseExpr)
	case *pg.Node_CoalesceExpr:
		args, t := b.coerce.Unify("COALESCE", b.exprs(n.CoalesceExpr.Args))
		b.forbidSetCalls("COALESCE", args)
		return &logical.Coalesce{Args: args, T: t}
	case *pg.Node_MinMaxExpr:
		name := syntax.MinMaxName(n.MinMaxExpr)
		args, _ := b.coerce.Unify(strings.ToUpper(name), b.exprs(n.MinMaxExpr.Args))
		return b.overloads.Builtin(name, n.MinMaxExpr.Location, args...)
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
		return b.indirection(b.Expr(n.AIndirection.Arg), n.AIndirection.Indirection, node)
	case *pg.Node_CollateClause:
		return b.collate(n.CollateClause)
	case *pg.Node_MergeSupportFunc:
		return b.mergeActionCall(n.MergeSupportFunc)
	case *pg.Node_XmlExpr:
		return b.xml.Expr(n.XmlExpr)
	case *pg.Node_XmlSerialize:
		return b.xml.Serialize(n.XmlSerialize)
	case *pg.Node_SetToDefault:
		panic(pgerr.New(pgerr.SyntaxError, "DEFAULT is not allowed in this context").At(n.SetToDefault.Location))
	}
	if e := b.json.Expr(node); e != nil {
		return e
	}
	panic(unsupportedSyntax(node))
}

// unsupportedSyntax refuses a part of a query by the name of its node.
func unsupportedSyntax(n *pg.Node) *pgerr.Error {
	return pgerr.Unsupported("%s", parse.Kind(n)).At(parse.Location(n))
}

func (b *binder) boolExpr(n *pg.BoolExpr) logical.Expr {
	construct := strings.TrimSuffix(n.Boolop.String(), "_EXPR")
	args := make([]logical.Expr, len(n.Args))
	for i, arg := range n.Args {
		args[i] = b.coerce.Boolean(b.Expr(arg), construct)
	}
	switch n.Boolop {
	case pg.BoolExprType_AND_EXPR:
		return build.And(args...)
	case pg.BoolExprType_OR_EXPR:
		return build.Or(args...)
	}
	return build.Not(args[0])
}

// nullTest is IS [NOT] NULL, which for a row speaks of all its fields.
func (b *binder) nullTest(e logical.Expr, negated bool) logical.Expr {
	if t := e.Type().Underlying(); !t.IsRow() || build.IsShapeless(t) {
		return &logical.IsNull{Arg: e, Negated: negated}
	}
	test := func(row logical.Expr) logical.Expr {
		var tests []logical.Expr
		for i := range row.Type().Underlying().Fields {
			tests = append(tests, &logical.IsNull{Arg: build.Field(row, i), Negated: negated})
		}
		return build.And(tests...)
	}
	if _, ok := build.RowItems(e); ok {
		return test(e)
	}
	return b.let(e, test)
}

func (b *binder) booleanTest(n *pg.BooleanTest) logical.Expr {
	construct := strings.ReplaceAll(n.Booltesttype.String(), "_", " ")
	arg := b.coerce.Boolean(b.Expr(n.Arg), construct)
	negated := strings.Contains(construct, "NOT")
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
			c.When = append(c.When, b.coerce.Boolean(condition, "CASE/WHEN"))
			results = append(results, b.Expr(when.Result))
		}
		if n.Defresult != nil {
			results[0] = b.Expr(n.Defresult)
		}
		results, c.T = b.coerce.Unify("CASE", results)
		c.Else, c.Then = results[0], results[1:]
		b.forbidSetCalls("CASE", c.Operands())
		return c
	}
	if n.Arg == nil {
		return build(nil)
	}
	return b.let(b.coerce.Typed(b.Expr(n.Arg)), build)
}

// caseTest binds the condition of a WHEN.
func (b *binder) caseTest(subject logical.Expr, when *pg.CaseWhen) logical.Expr {
	switch value := parse.DistinctWhenValue(when); {
	case subject == nil:
		return b.Expr(when.Expr)
	case value != nil:
		return b.distinctFrom(function.NotDistinct, subject, b.Expr(value), when.Location)
	}
	return b.operator("=", subject, b.Expr(when.Expr), when.Location)
}

func (b *binder) valueFunction(n *pg.SQLValueFunction) logical.Expr {
	name := syntax.ValueFunctionName(n)
	switch name {
	case "current_timestamp":
		name = "now"
	case "current_role", "user":
		name = "current_user"
	case "current_catalog":
		name = "current_database"
	}
	e := b.overloads.Builtin(name, n.Location)
	if t := e.Type(); strings.HasSuffix(n.Op.String(), "_N") {
		t.Mod = pgerr.MustAt(t.Modifier.Parse([]int32{n.Typmod}))(n.Location)
		return b.coerce.To(e, t)
	}
	return e
}

// ExprIn binds an expression of the given clause.
func (b *binder) ExprIn(c *scope.Clause, n *pg.Node) logical.Expr {
	defer b.Within(c)()
	return b.Expr(n)
}

func (b *binder) columnRef(ref *pg.ColumnRef) logical.Expr {
	if b.Level.Clause == Default.clause {
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot use column reference in DEFAULT expression").At(ref.Location))
	}
	if e := b.variableRef(ref); e != nil {
		return e
	}
	if it, name := b.MissingColumn(ref); it != nil {
		if call := b.attributeCall(b.wholeRow(it), name, ref.Location); call != nil {
			return call
		}
	}
	c, whole := b.ResolveColumn(ref)
	if whole != nil {
		return b.wholeRow(whole)
	}
	b.DeparseColumn(ref, c)
	if b.Level.Clause == Generated.clause {
		if table, ok := b.Level.Items[0].Object.(*catalog.Table); ok && table.Column(c.Number).Generated {
			panic(pgerr.New(pgerr.InvalidObjectDefinition, `cannot use generated column "%s" in column generation expression`, c.Name).
				Detail("A generated column cannot reference another generated column.").At(ref.Location))
		}
	}
	return b.Read(c)
}

func (b *binder) typeCast(n *pg.TypeCast) logical.Expr {
	to := b.TypeName(n.TypeName)
	var e logical.Expr
	if array := n.Arg.GetAArrayExpr(); array != nil && to.Underlying().IsArray() {
		e = b.arrayExpr(array, to.Underlying())
	} else {
		e = b.Expr(n.Arg)
	}
	if !build.IsUntyped(e) && function.Admits(to, e.Type()) {
		return e
	}
	location := n.Location
	if location < 0 {
		location = n.TypeName.Location
	}
	return b.coerce.Explicit(e, to, location)
}

func (b *binder) mergeActionCall(n *pg.MergeSupportFunc) logical.Expr {
	if b.MergeAction == nil {
		panic(pgerr.New(pgerr.SyntaxError, "MERGE_ACTION() can only be used in the RETURNING list of a MERGE command").At(n.Location))
	}
	return b.MergeAction
}
