package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/coerce"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// arrayExpr binds ARRAY[...]. If a cast follows, to is its type, which the elements take directly.
func (b *binder) arrayExpr(n *pg.A_ArrayExpr, to types.T) logical.Expr {
	items, nested := make([]logical.Expr, len(n.Elements)), false
	for i, element := range n.Elements {
		if inner := element.GetAArrayExpr(); inner != nil {
			items[i] = b.arrayExpr(inner, to)
		} else {
			items[i] = b.Expr(element)
		}
		t := items[i].Type()
		nested = nested || t.IsArray() && t.Elem.Array == t.Def
	}
	switch {
	case to.Def != nil:
		each := to
		if !nested {
			each = to.Element()
		}
		for i, item := range items {
			items[i] = b.coerce.Explicit(item, each, n.Location)
		}
		to = b.coerce.CommonCollation(to, items)
	case len(items) == 0:
		panic(pgerr.New(pgerr.IndeterminateDatatype, "cannot determine type of empty array").
			Hint("Explicitly cast to the desired type, for example ARRAY[]::integer[].").At(n.Location))
	default:
		items, to = b.coerce.Unify("ARRAY", items)
		if !nested {
			to = pgerr.MustAt(types.ArrayOf(to))(n.Location)
		}
	}
	return &logical.Call{Fn: function.MakeArray, Args: items, T: to}
}

// quantified is x op ANY (array), or ALL.
func (b *binder) quantified(symbol string, left, array logical.Expr, all bool, location int32) logical.Expr {
	element := types.Unknown
	if t := array.Type().Underlying(); t.IsArray() {
		element = t.Element()
	} else if !build.IsUntyped(array) {
		panic(pgerr.New(pgerr.WrongObjectType, "op ANY/ALL (array) requires array on right side").At(location))
	}
	r := b.overloads.Operator(symbol, location, left.Type(), element)
	if !r.Result.Is(types.Bool) {
		panic(pgerr.New(pgerr.WrongObjectType, "op ANY/ALL (array) requires operator to yield boolean").At(location))
	}
	left = b.coerce.To(left, r.Args[0])
	if r.Overload.Comparison == function.Equal && !all || r.Overload.Comparison == function.NotEqual && all {
		if items := b.arrayItems(array, r.Args[1]); len(items) > 0 {
			if all {
				return build.Not(b.in(left, items))
			}
			return b.in(left, items)
		}
	}
	array = b.coerce.To(array, pgerr.MustAt(types.ArrayOf(r.Args[1].Plain()))(location))
	args := []logical.Expr{left, array}
	derived := b.coerce.AlignAll(args)
	if op := r.Overload.Comparison; op != 0 && !r.Overload.Bytewise {
		coerce.RequireCollation(derived, "string comparison")
		if op != function.Equal && op != function.NotEqual {
			args[0], args[1] = b.coerce.InOrder(args[0], derived), b.coerce.InOrder(args[1], derived)
		}
	}
	quantifier := function.Quantifier{Operator: b.overloads.Under(r.Overload, derived, args), All: all}
	return &logical.Call{Fn: b.OverloadFor(quantifier, quantifier.Overload), Args: args, T: types.Bool}
}

// arrayItems returns the elements of a literal array or of a constructor as values of type t, or nil.
func (b *binder) arrayItems(array logical.Expr, t types.T) (items []logical.Expr) {
	if _, literal := array.(*logical.Const); literal && build.IsUntyped(array) {
		array = b.coerce.To(array, build.ArrayOf(t.Plain()))
	}
	switch e := array.(type) {
	case *logical.Const:
		if !e.Value.Null {
			for _, v := range types.DecodeArray(e.Value.Bytes, e.T.Underlying().Elem).Elems {
				items = append(items, b.coerce.To(&logical.Const{Value: v, T: e.T.Underlying().Element()}, t))
			}
		}
	case *logical.Cast:
		if e.Fn == nil && e.T.Collating == e.Arg.Type().Collating {
			return b.arrayItems(e.Arg, t)
		}
	case *logical.Call:
		if e.Fn == function.MakeArray && len(e.Args) > 0 && !e.Args[0].Type().IsArray() {
			for _, arg := range e.Args {
				items = append(items, b.coerce.To(arg, t))
			}
		}
	}
	return items
}
