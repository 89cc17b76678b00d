package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/overload"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// operatorSymbol checks that an operator's schema, if it names one, is pg_catalog or that of an extension which has such an operator.
func (b *binder) operatorSymbol(name []*pg.Node, location int32) string {
	qualified := pgerr.MustAt(catalog.Qualify(parse.Strings(name)))(location)
	if !syntax.IsSystem(qualified) && !b.Names.IsReplaying() && b.overloads.Added(qualified, location) == nil {
		panic(pgerr.New(pgerr.UndefinedFunction, "operator does not exist: %s", qualified).At(location))
	}
	return qualified.Name
}

func (b *binder) operation(n *pg.A_Expr) logical.Expr {
	symbol := b.operatorSymbol(n.Name, n.Location)
	e := b.applyOperation(n, symbol)
	if b.Names.IsStored() {
		b.noteExtensionOperator(n, symbol, e)
	}
	return e
}

// noteExtensionOperator makes stored text depend on the extension whose operator it applies, if any, and name that one's schema.
func (b *binder) noteExtensionOperator(n *pg.A_Expr, symbol string, applied logical.Expr) {
	if not, ok := applied.(*logical.Not); ok {
		applied = not.Arg
	}
	var extension string
	switch e := applied.(type) {
	case *logical.Call:
		extension = e.Fn.Extension
	case *logical.Compare, *logical.In:
		operand := e.Operands()[0]
		if key, ok := operand.(*logical.Call); ok && key.Fn.Name == function.SortKeyName {
			operand = key.Args[0]
		}
		if t := operand.Type().Underlying(); !t.IsArray() {
			extension = t.Extension
		}
	}
	switch n.Kind {
	case pg.A_Expr_Kind_AEXPR_OP, pg.A_Expr_Kind_AEXPR_OP_ANY, pg.A_Expr_Kind_AEXPR_OP_ALL:
	case pg.A_Expr_Kind_AEXPR_LIKE, pg.A_Expr_Kind_AEXPR_ILIKE:
		if extension != "" {
			b.Deparser.Edit(func() { n.Kind = pg.A_Expr_Kind_AEXPR_OP })
		}
	default: // whose syntax has no room for a schema
		return
	}
	if extension != "" {
		b.UseMember(extension, catalog.QualifiedName{Name: symbol}, &n.Name)
	}
}

func (b *binder) applyOperation(n *pg.A_Expr, symbol string) logical.Expr {
	at := n.Location
	if n.Lexpr == nil {
		arg := b.Expr(n.Rexpr)
		return b.overloads.Apply(b.overloads.Operator(symbol, at, arg.Type()), []logical.Expr{arg})
	}
	left := b.Expr(n.Lexpr)
	switch n.Kind {
	case pg.A_Expr_Kind_AEXPR_OP_ANY, pg.A_Expr_Kind_AEXPR_OP_ALL:
		return b.quantified(symbol, left, b.Expr(n.Rexpr), n.Kind == pg.A_Expr_Kind_AEXPR_OP_ALL, at)
	case pg.A_Expr_Kind_AEXPR_DISTINCT:
		return b.distinctFrom(function.Distinct, left, b.Expr(n.Rexpr), at)
	case pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		return b.distinctFrom(function.NotDistinct, left, b.Expr(n.Rexpr), at)
	case pg.A_Expr_Kind_AEXPR_NULLIF:
		return b.nullIf(left, b.Expr(n.Rexpr), at)
	case pg.A_Expr_Kind_AEXPR_IN:
		return b.inList(left, b.exprs(n.Rexpr.GetList().Items), symbol == "<>", at)
	case pg.A_Expr_Kind_AEXPR_BETWEEN, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN, pg.A_Expr_Kind_AEXPR_BETWEEN_SYM, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM:
		return b.between(n.Kind, left, b.exprs(n.Rexpr.GetList().Items), at)
	}
	if link := n.Rexpr.GetSubLink(); link != nil && n.Lexpr.GetRowExpr() != nil && link.SubLinkType == pg.SubLinkType_EXPR_SUBLINK {
		return b.compareWithSubquery(symbol, left, link, at)
	}
	return b.operator(symbol, left, b.Expr(n.Rexpr), at)
}

// operator applies a binary operator. Two row constructors compare item by item.
func (b *binder) operator(symbol string, left, right logical.Expr, location int32) logical.Expr {
	if l, r, ok := rowPair(left, right, location); ok {
		return b.compareRows(symbol, l, r, location)
	}
	return b.overloads.Apply(b.overloads.Operator(symbol, location, left.Type(), right.Type()), []logical.Expr{left, right})
}

// Operator implements dml.Queries.
func (b *binder) Operator(symbol string, left, right logical.Expr) logical.Expr {
	return b.operator(symbol, left, right, syntax.Nowhere)
}

// OperatorResult returns the type of an operator between two values of type t.
func OperatorResult(env Env, symbol string, t types.T) (_ types.T, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{})
	operand := b.Columns.Ref(b.NewColumn("", "", t))
	return b.Operator(symbol, operand, operand).Type(), nil
}

func isBareNull(e logical.Expr) bool {
	c, ok := e.(*logical.Const)
	return ok && c.Value.Null && build.IsUntyped(c)
}

func (b *binder) distinctFrom(op function.Comparison, left, right logical.Expr, location int32) logical.Expr {
	if isBareNull(left) {
		left, right = right, left
	}
	if isBareNull(right) {
		return &logical.IsNull{Arg: b.coerce.Typed(left), Negated: op == function.Distinct}
	}
	if l, r, ok := rowPair(left, right, location); ok {
		l, r = b.coerce.UntypedAgain(l), b.coerce.UntypedAgain(r)
		tests := make([]logical.Expr, len(l))
		for i := range l {
			tests[i] = b.distinctFrom(op, l[i], r[i], location)
		}
		if op == function.Distinct {
			return build.Or(tests...)
		}
		return build.And(tests...)
	}
	r := pgerr.MustAt(function.ResolveOperator("=", left.Type(), right.Type()))(location)
	sides := b.equated(overload.Compared(b.coerce.To(left, r.Args[0])), overload.Compared(b.coerce.To(right, r.Args[1])))
	return &logical.Compare{Op: op, Left: sides[0], Right: sides[1]}
}

func (b *binder) nullIf(left, right logical.Expr, location int32) logical.Expr {
	r := pgerr.MustAt(function.ResolveOperator("=", left.Type(), right.Type()))(location)
	// PostgreSQL compares integers, floats and points in time across their types, so those keep theirs.
	if t := left.Type(); t.Rep != r.Args[0].Rep || t.Rep == types.RepBytes || t.Class == types.ClassDomain {
		left = b.coerce.To(left, r.Args[0])
	}
	return b.let(left, func(value logical.Expr) logical.Expr {
		return build.Unless(b.overloads.Apply(r, []logical.Expr{value, right}), value)
	})
}

func (b *binder) between(kind pg.A_Expr_Kind, subject logical.Expr, bounds []logical.Expr, location int32) logical.Expr {
	negated := kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN || kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM
	return b.letRow(subject, func(x logical.Expr) logical.Expr {
		within := func(low, high logical.Expr) logical.Expr {
			if negated {
				return build.Or(b.operator("<", x, low, location), b.operator(">", x, high, location))
			}
			return build.And(b.operator(">=", x, low, location), b.operator("<=", x, high, location))
		}
		if kind == pg.A_Expr_Kind_AEXPR_BETWEEN || kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN {
			return within(bounds[0], bounds[1])
		}
		return b.letAll(bounds, func(bounds []logical.Expr) logical.Expr {
			if negated {
				return build.And(within(bounds[0], bounds[1]), within(bounds[1], bounds[0]))
			}
			return build.Or(within(bounds[0], bounds[1]), within(bounds[1], bounds[0]))
		})
	})
}

func (b *binder) inList(subject logical.Expr, items []logical.Expr, negated bool, location int32) logical.Expr {
	if in := b.inCommonType(subject, items); in != nil {
		if negated {
			return build.Not(in)
		}
		return in
	}
	symbol, combine := "=", build.Or
	if negated {
		symbol, combine = "<>", build.And
	}
	return b.letRow(subject, func(x logical.Expr) logical.Expr {
		tests := make([]logical.Expr, len(items))
		for i, item := range items {
			tests[i] = b.operator(symbol, x, item, location)
		}
		return combine(tests...)
	})
}

// inCommonType returns an In if there are several items and one type serves them all, or else nil.
func (b *binder) inCommonType(subject logical.Expr, items []logical.Expr) logical.Expr {
	ts := append([]types.T{subject.Type()}, build.TypesOf(items)...)
	common, err := function.CommonType("IN", ts)
	if len(items) < 2 || err != nil || common.IsRow() {
		return nil
	}
	r, err := function.ResolveOperator("=", subject.Type(), common)
	if err != nil || r.Overload.Comparison != function.Equal || slices.ContainsFunc(ts, func(t types.T) bool {
		_, ok := function.FindCast(t, common, function.Implicit)
		return !ok
	}) {
		return nil
	}
	subject = overload.Compared(b.coerce.To(subject, r.Args[0]))
	list := make([]logical.Expr, len(items))
	for i, item := range items {
		if !build.IsUntyped(item) || common.Rep != types.RepBytes {
			item = b.coerce.To(item, common.Plain())
		}
		list[i] = b.coerce.To(item, r.Args[1])
	}
	return b.in(subject, list)
}
