package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

func operatorSymbol(name []*pg.Node, location int32) string {
	qualified := must(catalog.Qualify(parse.Strings(name)))(location)
	if !isSystem(qualified) {
		panic(pgerr.New(pgerr.UndefinedFunction, "operator does not exist: %s", qualified).At(location))
	}
	return qualified.Name
}

func (b *binder) operation(n *pg.A_Expr) logical.Expr {
	symbol, at := operatorSymbol(n.Name, n.Location), n.Location
	if n.Lexpr == nil {
		arg := b.expr(n.Rexpr)
		return b.apply(must(function.ResolveOperator(symbol, arg.Type()))(at), []logical.Expr{arg})
	}
	left := b.expr(n.Lexpr)
	switch n.Kind {
	case pg.A_Expr_Kind_AEXPR_OP_ANY, pg.A_Expr_Kind_AEXPR_OP_ALL:
		return b.quantified(symbol, left, b.expr(n.Rexpr), n.Kind == pg.A_Expr_Kind_AEXPR_OP_ALL, at)
	case pg.A_Expr_Kind_AEXPR_DISTINCT:
		return b.distinctFrom(function.Distinct, left, b.expr(n.Rexpr), at)
	case pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		return b.distinctFrom(function.NotDistinct, left, b.expr(n.Rexpr), at)
	case pg.A_Expr_Kind_AEXPR_NULLIF:
		return b.nullIf(left, b.expr(n.Rexpr), at)
	case pg.A_Expr_Kind_AEXPR_IN:
		return b.inList(left, b.exprs(n.Rexpr.GetList().Items), symbol == "<>", at)
	case pg.A_Expr_Kind_AEXPR_BETWEEN, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN, pg.A_Expr_Kind_AEXPR_BETWEEN_SYM, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM:
		return b.between(n.Kind, left, b.exprs(n.Rexpr.GetList().Items), at)
	}
	if link := n.Rexpr.GetSubLink(); link != nil && n.Lexpr.GetRowExpr() != nil && link.SubLinkType == pg.SubLinkType_EXPR_SUBLINK {
		return b.compareWithSubquery(symbol, left, link, at)
	}
	return b.operator(symbol, left, b.expr(n.Rexpr), at)
}

// operator applies a binary operator. Two row constructors compare item by item.
func (b *binder) operator(symbol string, left, right logical.Expr, location int32) logical.Expr {
	if l, r, ok := rowPair(left, right, location); ok {
		return b.compareRows(symbol, l, r, location)
	}
	return b.apply(must(function.ResolveOperator(symbol, left.Type(), right.Type()))(location), []logical.Expr{left, right})
}

func rowPair(left, right logical.Expr, location int32) (l, r []logical.Expr, ok bool) {
	l, leftIsRow := rowItems(left)
	r, rightIsRow := rowItems(right)
	if ok = leftIsRow && rightIsRow && left.Type().Is(types.Record) && right.Type().Is(types.Record); ok && len(l) != len(r) {
		panic(pgerr.New(pgerr.SyntaxError, "unequal number of entries in row expressions").At(location))
	}
	return l, r, ok
}

func (b *binder) compareRows(symbol string, left, right []logical.Expr, location int32) logical.Expr {
	left, right = b.untypedAgain(left), b.untypedAgain(right)
	pairs := func(symbol string) []logical.Expr {
		tests := make([]logical.Expr, len(left))
		for i := range left {
			if tests[i] = b.operator(symbol, left[i], right[i], location); !tests[i].Type().Is(types.Bool) {
				panic(pgerr.New(pgerr.DatatypeMismatch, "row comparison operator must yield type boolean, not type %s", tests[i].Type()).At(location))
			}
		}
		return tests
	}
	switch {
	case len(left) == 0:
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot compare rows of zero length").At(location))
	case symbol == "=" || len(left) == 1:
		return and(pairs(symbol)...)
	case symbol == "<>":
		return or(pairs(symbol)...)
	case !slices.Contains([]string{"<", "<=", ">", ">="}, symbol):
		pairs(symbol)
		panic(pgerr.New(pgerr.FeatureNotSupported, "could not determine interpretation of row comparison operator %s", symbol).
			Hint("Row comparison operators must be associated with btree operator families.").At(location))
	}
	return b.letAll(slices.Concat(left, right), func(all []logical.Expr) logical.Expr {
		left, right := all[:len(left)], all[len(left):]
		last := len(left) - 1
		test := b.operator(symbol, left[last], right[last], location)
		for i := last - 1; i >= 0; i-- {
			test = or(b.operator(symbol[:1], left[i], right[i], location), and(b.operator("=", left[i], right[i], location), test))
		}
		return test
	})
}

func (b *binder) distinctFrom(op function.Comparison, left, right logical.Expr, location int32) logical.Expr {
	for range 2 {
		if c, ok := right.(*logical.Const); ok && c.Value.Null && isUntyped(c) {
			return &logical.IsNull{Arg: b.typed(left), Negated: op == function.Distinct}
		}
		left, right = right, left
	}
	if l, r, ok := rowPair(left, right, location); ok {
		l, r = b.untypedAgain(l), b.untypedAgain(r)
		tests := make([]logical.Expr, len(l))
		for i := range l {
			tests[i] = b.distinctFrom(op, l[i], r[i], location)
		}
		if op == function.Distinct {
			return or(tests...)
		}
		return and(tests...)
	}
	r := must(function.ResolveOperator("=", left.Type(), right.Type()))(location)
	return &logical.Compare{Op: op, Left: b.coerce(left, r.Args[0]), Right: b.coerce(right, r.Args[1])}
}

func (b *binder) nullIf(left, right logical.Expr, location int32) logical.Expr {
	r := must(function.ResolveOperator("=", left.Type(), right.Type()))(location)
	// PostgreSQL compares integers, floats and points in time across their types, so those keep theirs.
	if t := left.Type(); t.Rep != r.Args[0].Rep || t.Rep == types.RepBytes || t.Class == types.ClassDomain {
		left = b.coerce(left, r.Args[0])
	}
	return b.let(left, func(value logical.Expr) logical.Expr { return unless(b.apply(r, []logical.Expr{value, right}), value) })
}

// letRow is let, except that it keeps a row constructor one.
func (b *binder) letRow(e logical.Expr, body func(logical.Expr) logical.Expr) logical.Expr {
	if items, ok := rowItems(e); ok {
		return b.letAll(items, func(items []logical.Expr) logical.Expr { return body(e.With(items)) })
	}
	return b.let(e, body)
}

func (b *binder) between(kind pg.A_Expr_Kind, subject logical.Expr, bounds []logical.Expr, location int32) logical.Expr {
	negated := kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN || kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM
	return b.letRow(subject, func(x logical.Expr) logical.Expr {
		within := func(low, high logical.Expr) logical.Expr {
			if negated {
				return or(b.operator("<", x, low, location), b.operator(">", x, high, location))
			}
			return and(b.operator(">=", x, low, location), b.operator("<=", x, high, location))
		}
		if kind == pg.A_Expr_Kind_AEXPR_BETWEEN || kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN {
			return within(bounds[0], bounds[1])
		}
		return b.letAll(bounds, func(bounds []logical.Expr) logical.Expr {
			if negated {
				return and(within(bounds[0], bounds[1]), within(bounds[1], bounds[0]))
			}
			return or(within(bounds[0], bounds[1]), within(bounds[1], bounds[0]))
		})
	})
}

func (b *binder) inList(subject logical.Expr, items []logical.Expr, negated bool, location int32) logical.Expr {
	if in := b.inCommonType(subject, items); in != nil {
		if negated {
			return not(in)
		}
		return in
	}
	symbol, combine := "=", or
	if negated {
		symbol, combine = "<>", and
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
	ts := append([]types.T{subject.Type()}, typesOf(items)...)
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
	in := &logical.In{Arg: b.coerce(subject, r.Args[0]), List: make([]logical.Expr, len(items))}
	for i, item := range items {
		if !isUntyped(item) || common.Rep != types.RepBytes {
			item = b.coerce(item, common.Plain())
		}
		in.List[i] = b.coerce(item, r.Args[1])
	}
	return in
}

// quantified is x op ANY (array), or ALL.
func (b *binder) quantified(symbol string, left, array logical.Expr, all bool, location int32) logical.Expr {
	element := types.Unknown
	if t := array.Type().Underlying(); t.IsArray() {
		element = t.Element()
	} else if !isUntyped(array) {
		panic(pgerr.New(pgerr.WrongObjectType, "op ANY/ALL (array) requires array on right side").At(location))
	}
	r := must(function.ResolveOperator(symbol, left.Type(), element))(location)
	if !r.Result.Is(types.Bool) {
		panic(pgerr.New(pgerr.WrongObjectType, "op ANY/ALL (array) requires operator to yield boolean").At(location))
	}
	left = b.coerce(left, r.Args[0])
	if r.Overload.Comparison == function.Equal && !all || r.Overload.Comparison == function.NotEqual && all {
		if items := b.arrayItems(array, r.Args[1]); len(items) > 0 {
			if all {
				return not(&logical.In{Arg: left, List: items})
			}
			return &logical.In{Arg: left, List: items}
		}
	}
	quantifier := function.Quantifier{Operator: r.Overload, All: all}
	array = b.coerce(array, must(types.ArrayOf(r.Args[1].Plain()))(location))
	return &logical.Call{Fn: b.overloadFor(quantifier, quantifier.Overload), Args: []logical.Expr{left, array}, T: types.Bool}
}

// arrayItems returns the elements of a literal array or of a constructor as values of type t, or nil.
func (b *binder) arrayItems(array logical.Expr, t types.T) (items []logical.Expr) {
	if _, literal := array.(*logical.Const); literal && isUntyped(array) {
		array = b.coerce(array, must(types.ArrayOf(t.Plain()))(-1))
	}
	switch e := array.(type) {
	case *logical.Const:
		if !e.Value.Null {
			for _, v := range types.DecodeArray(e.Value.Bytes, e.T.Underlying().Elem).Elems {
				items = append(items, b.coerce(&logical.Const{Value: v, T: e.T.Underlying().Element()}, t))
			}
		}
	case *logical.Cast:
		if e.Fn == nil {
			return b.arrayItems(e.Arg, t)
		}
	case *logical.Call:
		if e.Fn == function.MakeArray && len(e.Args) > 0 && !e.Args[0].Type().IsArray() {
			for _, arg := range e.Args {
				items = append(items, b.coerce(arg, t))
			}
		}
	}
	return items
}
