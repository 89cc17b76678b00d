package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

const rewriteHint = "You will need to rewrite or cast the expression."

func isUntyped(e logical.Expr) bool { return e.Type().Is(types.Unknown) }

func typesOf(exprs []logical.Expr) []types.T {
	ts := make([]types.T, len(exprs))
	for i, e := range exprs {
		ts[i] = e.Type()
	}
	return ts
}

// typed makes text of an expression that nothing has given a type.
func (b *binder) typed(e logical.Expr) logical.Expr {
	if !isUntyped(e) {
		return e
	}
	if p, ok := e.(*logical.Param); ok && !b.params.Types[p.Index].Is(types.Unknown) {
		return b.coerce(e, b.params.Types[p.Index])
	}
	return b.coerce(e, types.Text)
}

// coerce converts e to a type that resolution has chosen for it.
func (b *binder) coerce(e logical.Expr, to types.T) logical.Expr {
	if to.Is(types.Unknown) {
		return b.typed(e)
	}
	converted, ok := b.tryCast(e, to, function.Assignment)
	if !ok {
		panic(pgerr.New(pgerr.CannotCoerce, "cannot cast type %s to %s", e.Type().Plain(), to.Plain()).At(b.at(e)))
	}
	return converted
}

// tryCast converts e to a type, with its modifier and its domains' checks, if the context allows.
func (b *binder) tryCast(e logical.Expr, to types.T, context function.CastContext) (_ logical.Expr, ok bool) {
	from, explicit := e.Type(), context == function.Explicit
	if from.Same(to) && (from.Mod == to.Mod || to.Mod == types.NoMod && !explicit) {
		return e, true
	}
	if isShapeless(to) && from.IsRow() {
		return e, true
	}
	original := e
	base := to.Underlying()
	if items, isRow := rowItems(e); isRow && base.Fields != nil && from.Is(types.Record) {
		e = b.castRow(items, base, context)
	} else if isUntyped(e) {
		e = b.checkMembers(b.giveType(e, to))
	}
	if from = e.Type(); !from.Same(to) || from.Mod != to.Mod {
		steps, ok := b.castSteps(from, base, context)
		if !ok {
			return nil, false
		}
		if base.Is(types.Bit) && from.Category == types.CategoryNumeric { // the length says which of the bits
			e = &logical.Cast{Arg: e, Fn: steps.convert, T: base, Explicit: explicit}
		} else if steps.convert != nil || steps.fit == nil && !from.Same(base) || base.Mod == types.NoMod && from.Mod != types.NoMod {
			e = &logical.Cast{Arg: e, Fn: steps.convert, T: base.Plain(), Explicit: explicit}
		}
		if steps.fit != nil {
			e = &logical.Cast{Arg: e, Fn: steps.fit, T: base, Explicit: explicit}
		}
		if !from.Underlying().Same(base) {
			e = b.checkMembers(e)
		}
		e = b.enterDomain(e, to, to.Name, explicit)
	}
	b.sources[e] = b.sources[original]
	return e, true
}

type castKey struct {
	from, to types.T
	context  function.CastContext
}

type castSteps struct{ convert, fit *function.Overload }

// castSteps returns the same functions each time, so that equal casts compare as equal.
func (b *binder) castSteps(from, to types.T, context function.CastContext) (steps castSteps, ok bool) {
	key := castKey{from, to, context}
	if steps, ok = b.casts[key]; ok {
		return steps, true
	}
	if steps.convert, ok = function.FindCast(from, to, context); !ok {
		return steps, false
	}
	if base := from.Underlying(); !base.Is(to) || base.Mod != to.Mod {
		steps.fit = function.FitCast(to, context == function.Explicit)
	}
	if b.casts == nil {
		b.casts = map[castKey]castSteps{}
	}
	b.casts[key] = steps
	return steps, true
}

func (b *binder) typeCast(n *pg.TypeCast) logical.Expr {
	to := b.typeName(n.TypeName)
	var e logical.Expr
	if array := n.Arg.GetAArrayExpr(); array != nil && to.Underlying().IsArray() {
		e = b.arrayExpr(array, to.Underlying())
	} else {
		e = b.expr(n.Arg)
	}
	if !isUntyped(e) && function.Admits(to, e.Type()) {
		return e
	}
	location := n.Location
	if location < 0 {
		location = n.TypeName.Location
	}
	return b.explicitCast(e, to, location)
}

func (b *binder) explicitCast(e logical.Expr, to types.T, location int32) logical.Expr {
	converted, ok := b.tryCast(e, to, function.Explicit)
	if !ok {
		panic(pgerr.New(pgerr.CannotCoerce, "cannot cast type %s to %s", e.Type().Plain(), to.Plain()).At(location))
	}
	return converted
}

// assign converts a value for storing in a column; what says what the value is.
func (b *binder) assign(e logical.Expr, to types.T, column, what string) logical.Expr {
	converted, ok := b.tryCast(e, to, function.Assignment)
	if !ok {
		panic(pgerr.New(pgerr.DatatypeMismatch, `column "%s" is of type %s but %s is of type %s`, column, to.Plain(), what, e.Type().Plain()).
			Hint(rewriteHint).At(b.at(e)))
	}
	return converted
}

// require converts the argument of a construct that takes one type.
func (b *binder) require(e logical.Expr, t types.T, construct string) logical.Expr {
	converted, ok := b.tryCast(e, t, function.Assignment)
	if !ok {
		panic(pgerr.New(pgerr.DatatypeMismatch, "argument of %s must be type %s, not type %s", construct, t, e.Type().Plain()).At(b.at(e)))
	}
	return converted
}

func (b *binder) boolean(e logical.Expr, construct string) logical.Expr {
	if b.readsSetCall(e) && construct != "CASE/WHEN" {
		panic(pgerr.New(pgerr.DatatypeMismatch, "argument of %s must not return a set", construct).At(b.at(e)))
	}
	return b.require(e, types.Bool, construct)
}

// commonType returns the type that a construct gives to several values.
func (b *binder) commonType(construct string, exprs []logical.Expr) types.T {
	ts := typesOf(exprs)
	t, err := function.CommonType(construct, ts)
	for n := 2; err != nil; n++ {
		// Blame the first value that does not fit.
		if _, early := function.CommonType(construct, ts[:min(n, len(ts))]); early != nil {
			panic(pgerr.From(early).At(b.at(exprs[min(n, len(ts))-1])))
		}
	}
	return t
}

func (b *binder) toCommon(e logical.Expr, t types.T, construct string) logical.Expr {
	converted, ok := b.tryCast(e, t, function.Implicit)
	if !ok {
		panic(pgerr.New(pgerr.CannotCoerce, "%s could not convert type %s to %s", construct, e.Type().Plain(), t.Plain()).At(b.at(e)))
	}
	return converted
}

// unify converts values to their common type.
func (b *binder) unify(construct string, exprs []logical.Expr) ([]logical.Expr, types.T) {
	t := b.commonType(construct, exprs)
	unified := make([]logical.Expr, len(exprs))
	for i, e := range exprs {
		unified[i] = b.toCommon(e, t, construct)
	}
	return unified, t
}

// comparable types a key, and checks that it has the needed operator: "equality" or "ordering".
func (b *binder) comparable(e logical.Expr, need string) logical.Expr {
	e = b.typed(e)
	checkComparable(e.Type(), need, func() int32 { return b.at(e) })
	return e
}

func checkComparable(t types.T, need string, location func() int32) {
	if t.Underlying().Incomparable {
		err := pgerr.New(pgerr.UndefinedFunction, "could not identify an %s operator for type %s", need, t.Plain()).At(location())
		if need == "ordering" {
			err = err.Hint("Use an explicit ordering operator or modify the query.")
		}
		panic(err)
	}
}
