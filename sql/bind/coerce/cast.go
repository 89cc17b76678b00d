package coerce

import (
	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

const RewriteHint = "You will need to rewrite or cast the expression."

// Typed makes text of an expression that nothing has given a type.
func (c *Coercer) Typed(e logical.Expr) logical.Expr {
	if !build.IsUntyped(e) {
		return e
	}
	if p, ok := e.(*logical.Param); ok && !c.params.Types[p.Index].Is(types.Unknown) {
		return c.To(e, c.params.Types[p.Index])
	}
	return c.To(e, types.Text)
}

// To converts e to a type that resolution has chosen for it.
func (c *Coercer) To(e logical.Expr, to types.T) logical.Expr {
	if to.Is(types.Unknown) {
		return c.Typed(e)
	}
	converted, ok := c.Try(e, to, function.Assignment)
	if !ok {
		panic(pgerr.New(pgerr.CannotCoerce, "cannot cast type %s to %s", e.Type().Plain(), to.Plain()).At(c.LocationOf(e)))
	}
	return converted
}

// Try converts e to a type, with its modifier and its domains' checks, if the context allows.
func (c *Coercer) Try(e logical.Expr, to types.T, context function.CastContext) (_ logical.Expr, ok bool) {
	from, explicit := e.Type(), context == function.Explicit
	if from.Same(to) && (from.Mod == to.Mod || to.Mod == types.NoMod && !explicit) {
		return e, true
	}
	if build.IsShapeless(to) && from.IsRow() {
		return e, true
	}
	original := e
	base := to.Underlying()
	if items, isRow := build.RowItems(e); isRow && base.Fields != nil && from.Is(types.Record) {
		e = c.castRow(items, base, context)
	} else if build.IsUntyped(e) {
		e = c.CheckMembers(c.giveType(e, to))
	}
	if from = e.Type(); !from.Same(to) || from.Mod != to.Mod {
		steps, ok := c.castSteps(from, base, context)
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
			e = c.CheckMembers(e)
		}
		e = c.EnterDomain(e, to, to.Name, explicit)
	}
	c.Sources[e] = c.Sources[original]
	return e, true
}

type castKey struct {
	from, to types.T
	context  function.CastContext
}

type castSteps struct{ convert, fit *function.Overload }

// castSteps returns the same functions each time, so that equal casts compare as equal.
func (c *Coercer) castSteps(from, to types.T, context function.CastContext) (steps castSteps, ok bool) {
	key := castKey{from, to, context}
	if steps, ok = c.casts[key]; ok {
		return steps, true
	}
	if steps.convert, ok = function.FindCast(from, to, context); !ok {
		return steps, false
	}
	if base := from.Underlying(); !base.Is(to) || base.Mod != to.Mod {
		steps.fit = function.FitCast(to, context == function.Explicit)
	}
	if c.casts == nil {
		c.casts = map[castKey]castSteps{}
	}
	c.casts[key] = steps
	return steps, true
}

func (c *Coercer) Explicit(e logical.Expr, to types.T, location int32) logical.Expr {
	converted, ok := c.Try(e, to, function.Explicit)
	if !ok {
		panic(pgerr.New(pgerr.CannotCoerce, "cannot cast type %s to %s", e.Type().Plain(), to.Plain()).At(location))
	}
	return converted
}

// Assign converts a value for storing in a column; what says what the value is.
func (c *Coercer) Assign(e logical.Expr, to types.T, column, what string) logical.Expr {
	converted, ok := c.Try(e, to, function.Assignment)
	if !ok {
		panic(pgerr.New(pgerr.DatatypeMismatch, `column "%s" is of type %s but %s is of type %s`, column, to.Plain(), what, e.Type().Plain()).
			Hint(RewriteHint).At(c.LocationOf(e)))
	}
	return converted
}

// Require converts the argument of a construct that takes one type.
func (c *Coercer) Require(e logical.Expr, t types.T, construct string) logical.Expr {
	converted, ok := c.Try(e, t, function.Assignment)
	if !ok {
		panic(pgerr.New(pgerr.DatatypeMismatch, "argument of %s must be type %s, not type %s", construct, t, e.Type().Plain()).At(c.LocationOf(e)))
	}
	return converted
}

func (c *Coercer) Boolean(e logical.Expr, construct string) logical.Expr {
	if c.ReadsSetCall(e) && construct != "CASE/WHEN" {
		panic(pgerr.New(pgerr.DatatypeMismatch, "argument of %s must not return a set", construct).At(c.LocationOf(e)))
	}
	return c.Require(e, types.Bool, construct)
}
