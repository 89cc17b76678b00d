package bind

import (
	"math"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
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
		return b.functionCall(n.FuncCall, false)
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

func (b *binder) literal(n *pg.A_Const) logical.Expr {
	switch v := n.Val.(type) {
	case *pg.A_Const_Ival:
		return int4(int64(v.Ival.Ival))
	case *pg.A_Const_Boolval:
		return &logical.Const{Value: types.BoolValue(v.Boolval.Boolval), T: types.Bool}
	case *pg.A_Const_Sval:
		return &logical.Const{Value: types.TextValue(v.Sval.Sval), T: types.Unknown}
	case *pg.A_Const_Fval:
		digits, base := v.Fval.Fval, 0
		if !strings.ContainsAny(digits, "xXoObB") {
			digits, base = strings.ReplaceAll(digits, "_", ""), 10
		}
		if i, err := strconv.ParseInt(digits, base, 64); err == nil {
			if math.MinInt32 <= i && i <= math.MaxInt32 {
				return int4(i)
			}
			return logical.Int8(i)
		}
		return &logical.Const{Value: must(types.Numeric.Parse(nil, []byte(digits), b.env.Format()))(n.Location), T: types.Numeric}
	case *pg.A_Const_Bsval:
		return &logical.Const{Value: must(types.Bit.Parse(nil, []byte(v.Bsval.Bsval), nil))(n.Location), T: types.Bit}
	}
	return logical.Null(types.Unknown)
}

func (b *binder) columnRef(ref *pg.ColumnRef) logical.Expr {
	if b.level.clause == &Default.clause {
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot use column reference in DEFAULT expression").At(ref.Location))
	}
	if e := b.argumentRef(ref); e != nil {
		return e
	}
	c, whole := b.resolveColumn(ref)
	if whole != nil {
		return b.wholeRow(whole)
	}
	b.respellColumn(ref, c)
	if b.level.clause == &Generated.clause {
		if table, ok := b.level.items[0].object.(*catalog.Table); ok && table.Column(c.number).Generated {
			panic(pgerr.New(pgerr.InvalidObjectDefinition, `cannot use generated column "%s" in column generation expression`, c.name).
				Detail("A generated column cannot reference another generated column.").At(ref.Location))
		}
	}
	return b.read(c)
}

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
	switch len(args) {
	case 0:
		return logical.True
	case 1:
		return args[0]
	}
	return &logical.And{Args: args}
}

func or(args ...logical.Expr) logical.Expr {
	switch len(args) {
	case 0:
		return logical.False
	case 1:
		return args[0]
	}
	return &logical.Or{Args: args}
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

// maxRepeated is the size, in nodes, of the largest expression that is written twice rather than named.
const maxRepeated = 12

func hasSubquery(e logical.Expr) bool {
	return logical.Contains(e, func(e logical.Expr) bool { _, ok := e.(*logical.Subquery); return ok })
}

// isRepeatable reports whether e may stand in several places.
func isRepeatable(e logical.Expr) bool {
	size := 0
	large := logical.Contains(e, func(logical.Expr) bool { size++; return size > maxRepeated })
	return !large && !hasSubquery(e) && !logical.IsVolatile(e)
}

// let gives body an expression for value that it may use many times.
func (b *binder) let(value logical.Expr, body func(logical.Expr) logical.Expr) logical.Expr {
	if isRepeatable(value) {
		return body(value)
	}
	// Equal values share a name, so that GROUP BY recognises the whole when it is written again.
	let := &logical.Let{Value: value}
	recent := b.lets[max(len(b.lets)-maxTargets, 0):]
	if at := slices.IndexFunc(recent, func(other *logical.Let) bool { return other.Body != nil && logical.Same(other.Value, value) }); at >= 0 {
		let.ID = recent[at].ID
	} else {
		let.ID = b.columns.New("", "", value.Type())
	}
	b.lets = append(b.lets, let)
	ref := b.columns.Ref(let.ID)
	b.sources[ref] = b.sources[value]
	let.Body = body(ref)
	return let
}

// letAll is let for a list of values.
func (b *binder) letAll(values []logical.Expr, body func([]logical.Expr) logical.Expr) logical.Expr {
	named := slices.Clone(values)
	var from func(i int) logical.Expr
	from = func(i int) logical.Expr {
		if i == len(values) {
			return body(named)
		}
		return b.let(values[i], func(e logical.Expr) logical.Expr { named[i] = e; return from(i + 1) })
	}
	return from(0)
}

// byteCollations are the names under which text sorts as gpgo sorts it.
var byteCollations = []string{"default", "C", "POSIX", "ucs_basic", "pg_c_utf8", "C.utf8", "C.UTF-8"}

// CheckCollation refuses a collation that does not sort by bytes.
func CheckCollation(name []*pg.Node, location int32) error {
	if last := name[len(name)-1].GetString_().Sval; !slices.Contains(byteCollations, last) {
		return pgerr.Unsupported(`collation "%s"`, last).Detail("Text sorts by bytes, as under the C collation.").At(location)
	}
	return nil
}

func (b *binder) collate(n *pg.CollateClause) logical.Expr {
	e := b.expr(n.Arg)
	t := e.Type().Underlying()
	if t.IsArray() {
		t = t.Element()
	}
	if t.Category != types.CategoryString && !t.Is(types.Unknown) {
		panic(pgerr.New(pgerr.DatatypeMismatch, "collations are not supported by type %s", e.Type().Plain()).At(n.Location))
	}
	return must(e, CheckCollation(n.Collname, n.Location))(n.Location)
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
