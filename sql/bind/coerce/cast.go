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
	from := e.Type()
	to = c.inherit(from, to)
	keepsModifier := from.Mod == to.Mod || to.Mod == types.NoMod && context != function.Explicit
	if from.Same(to) && keepsModifier {
		return e, true
	}
	if build.IsShapeless(to) && from.IsRow() {
		return e, true
	}
	if to.IsRow() {
		RequireShape(e)
	}
	original := e
	base := to.Underlying()
	items, isRow := build.RowItems(e)
	switch {
	case isRow && base.Fields != nil && from.Is(types.Record):
		e = c.castRow(items, base, context)
	case build.IsUntyped(e):
		e = c.CheckMembers(c.giveType(e, to))
	}
	if now := e.Type(); !now.Same(to) || now.Mod != to.Mod {
		e, ok = c.castTyped(e, to, context)
		if !ok {
			return nil, false
		}
	}
	c.Sources[e] = c.Sources[original]
	return e, true
}

// castTyped converts in up to three steps: to the type beneath to's domains, to its modifier, and into each domain.
func (c *Coercer) castTyped(e logical.Expr, to types.T, context function.CastContext) (_ logical.Expr, ok bool) {
	from := e.Type()
	base := to.Underlying().Collated(c.collatingOf(from))
	explicit := context == function.Explicit
	steps, ok := c.castSteps(from, base, context)
	if !ok {
		return nil, false
	}
	// A cast without a function only changes the type that the value is said to have.
	relabels := steps.fit == nil && !from.Same(base) || base.Mod == types.NoMod && from.Mod != types.NoMod
	switch {
	case base.Is(types.Bit) && from.Category == types.CategoryNumeric: // the length says which of the bits
		e = &logical.Cast{Arg: e, Fn: steps.convert, T: base, Explicit: explicit}
	case steps.convert != nil || relabels:
		e = &logical.Cast{Arg: e, Fn: steps.convert, T: base.Plain(), Explicit: explicit}
	}
	if steps.fit != nil {
		e = &logical.Cast{Arg: e, Fn: steps.fit, T: base, Explicit: explicit}
	}
	if !from.Underlying().Same(base) {
		e = c.CheckMembers(e)
	}
	return c.EnterDomain(c.Align(e, to.Collating), to, to.Name, explicit), true
}

type castKey struct {
	from, to types.T
	context  function.CastContext
}

// castSteps change a value's type, and then fit it to a modifier such as a length. Each may be nil.
type castSteps struct{ convert, fit *function.Overload }

// castSteps returns the same functions each time, so that equal casts compare as equal.
func (c *Coercer) castSteps(from, to types.T, context function.CastContext) (steps castSteps, ok bool) {
	from, to = from.Declared(), to.Declared()
	key := castKey{from, to, context}
	if known, ok := c.casts[key]; ok {
		return known, true
	}
	steps.convert, ok = function.FindCast(from, to, context)
	if !ok {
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

// Explicit converts as CAST does.
func (c *Coercer) Explicit(e logical.Expr, to types.T, location int32) logical.Expr {
	converted, ok := c.Try(e, to, function.Explicit)
	if !ok {
		panic(pgerr.New(pgerr.CannotCoerce, "cannot cast type %s to %s", e.Type().Plain(), to.Plain()).At(location))
	}
	return converted
}

// Loosely converts a value for a variable of PL/pgSQL: as for a column if it can, and otherwise through its text.
func (c *Coercer) Loosely(e logical.Expr, to types.T) logical.Expr {
	if converted, ok := c.Try(e, to, function.Assignment); ok {
		return converted
	}
	base := to.Underlying().Plain()
	parsed := &logical.Cast{Arg: e, Fn: function.TextCast(e.Type().Underlying(), base), T: base}
	return c.To(c.CheckMembers(parsed), to)
}

// Assign converts a value for storing in a column; what says what the value is.
func (c *Coercer) Assign(e logical.Expr, to types.T, column, what string) logical.Expr {
	converted, ok := c.Try(e, to, function.Assignment)
	if !ok {
		panic(pgerr.New(pgerr.DatatypeMismatch, `column "%s" is of type %s but %s is of type %s`, column, to.Plain(), what, e.Type().Plain()).
			Hint(RewriteHint).At(c.LocationOf(e)))
	}
	return c.Align(converted, to.Collating)
}

// Require converts the argument of a construct that takes one type.
func (c *Coercer) Require(e logical.Expr, t types.T, construct string) logical.Expr {
	converted, ok := c.Try(e, t, function.Assignment)
	if !ok {
		panic(pgerr.New(pgerr.DatatypeMismatch, "argument of %s must be type %s, not type %s", construct, t, e.Type().Plain()).
			At(c.LocationOf(e)))
	}
	return converted
}

// Boolean converts a condition, which errors call the argument of construct.
func (c *Coercer) Boolean(e logical.Expr, construct string) logical.Expr {
	if c.ReadsSetCall(e) && construct != "CASE/WHEN" {
		panic(pgerr.New(pgerr.DatatypeMismatch, "argument of %s must not return a set", construct).At(c.LocationOf(e)))
	}
	return c.Require(e, types.Bool, construct)
}
