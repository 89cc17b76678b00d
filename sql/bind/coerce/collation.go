package coerce

import (
	"github.com/gpgo/gpgo/sql/collate"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// DatabaseCollation returns the default collation, which is nil for C.
func (c *Coercer) DatabaseCollation() *collate.Collation { return c.Env.Scope().Database.Collation() }

// collatingOf returns what a value of type t passes on. That a name's collation is C shows only if the database's is not.
func (c *Coercer) collatingOf(t types.T) types.Collating {
	if t.Collating.Collation == nil && t.IsName() && c.DatabaseCollation() != nil {
		return types.Collating{Collation: collate.C}
	}
	collating := t.Collating
	collating.Ordered = false
	return collating
}

// Derive returns the collation of an operation on some values. An explicit one wins over
// implicit ones, and any over the default. Two implicit ones leave it with none.
func (c *Coercer) Derive(exprs ...logical.Expr) (derived types.Collating) {
	for _, e := range exprs {
		switch next := c.collatingOf(e.Type()); {
		case next.Collation == nil:
		case derived.Collation == nil, next.Explicit && !derived.Explicit:
			derived = next
		case next.Explicit && next.Collation.OID != derived.Collation.OID:
			panic(pgerr.New(pgerr.CollationMismatch, `collation mismatch between explicit collations "%s" and "%s"`,
				derived.Collation.Name, next.Collation.Name).At(c.LocationOf(e)))
		case derived.Explicit, derived.Rival != nil:
		case next.Rival != nil:
			derived = next
		case next.Collation.OID != derived.Collation.OID:
			derived.Rival = next.Collation
		}
	}
	return derived
}

// Collate gives a value of a type of text another collation.
func (c *Coercer) Collate(e logical.Expr, collating types.Collating) logical.Expr {
	return c.relabel(e, e.Type().Collated(collating))
}

// relabel converts between two variants of a type.
func (c *Coercer) relabel(e logical.Expr, to types.T) logical.Expr {
	from := e.Type()
	if from.Def == to.Def {
		return e
	}
	var relabelled logical.Expr
	switch constant, isConst := e.(*logical.Const); {
	case isConst:
		relabelled = &logical.Const{Value: constant.Value, T: to}
	case from.IsCollatable() && from.KeyCollation() == to.KeyCollation():
		relabelled = &logical.Cast{Arg: e, T: to}
	default:
		relabelled = &logical.Cast{Arg: e, Fn: function.Relabel, T: to}
	}
	c.Sources[relabelled] = c.Sources[e]
	return relabelled
}

// Align is Collate, for a value that needs only to be equal and ordered as others with that collation are.
func (c *Coercer) Align(e logical.Expr, collating types.Collating) logical.Expr {
	t := e.Type()
	if to := t.Collated(collating); to.KeyCollation() != t.KeyCollation() {
		return c.relabel(e, to)
	}
	return e
}

// AlignAll derives the collation of some values, and aligns each with it in place.
func (c *Coercer) AlignAll(exprs []logical.Expr) types.Collating {
	derived := c.Derive(exprs...)
	if derived.Collation != nil {
		for i, e := range exprs {
			exprs[i] = c.Align(e, derived)
		}
	}
	return derived
}

// RequireCollation refuses an operation that needs a collation if none was derived.
func RequireCollation(derived types.Collating, operation string) {
	if derived.Rival != nil {
		panic(pgerr.New(pgerr.IndeterminateCollation, "could not determine which collation to use for %s", operation).
			Hint("Use the COLLATE clause to set the collation explicitly."))
	}
}

// CheckNoRival refuses a key of a sort or a grouping that has no collation.
func CheckNoRival(t types.T, location func() int32) {
	if c := t.Collating; c.Rival != nil {
		panic(pgerr.New(pgerr.CollationMismatch, `collation mismatch between implicit collations "%s" and "%s"`, c.Collation.Name, c.Rival.Name).
			Hint("You can choose the collation by applying the COLLATE clause to one or both expressions.").At(location()))
	}
}

// OrderedType returns the variant of t whose key has the order of a derived collation, if t's own has not.
func (c *Coercer) OrderedType(t types.T, derived types.Collating) (_ types.T, differs bool) {
	ordered, differs := t.Collated(derived).InOrder(c.DatabaseCollation())
	if !differs {
		return t, false
	}
	return ordered, true
}

// InOrder returns e as a value whose type orders it as a derived collation does.
func (c *Coercer) InOrder(e logical.Expr, derived types.Collating) logical.Expr {
	ordered, _ := c.OrderedType(e.Type(), derived)
	return c.relabel(e, ordered)
}

// OutOfOrder undoes InOrder, given the type that the value had.
func (c *Coercer) OutOfOrder(e logical.Expr, t types.T) logical.Expr { return c.relabel(e, t) }

// SortKey returns what to sort or compare in place of e under a derived collation: e itself, or its key as a bytea.
func (c *Coercer) SortKey(e logical.Expr, derived types.Collating) logical.Expr {
	ordered, differs := c.OrderedType(e.Type(), derived)
	if !differs {
		return e
	}
	type key struct {
		t         types.OID
		collation types.OID
		row       *types.Def
	}
	same := key{t: ordered.OID, collation: ordered.KeyCollation()}
	if !ordered.IsCollatable() {
		same.row = e.Type().Def
	}
	fn := c.OverloadFor(same, func() *function.Overload { return function.SortKey(ordered) })
	return &logical.Call{Fn: fn, Args: []logical.Expr{e}, T: types.Bytea}
}

// inherit returns the type that a value of type from has once it is converted: it keeps
// its collation, unless it goes into a domain that has its own.
func (c *Coercer) inherit(from, to types.T) types.T {
	to = to.Declared()
	if to.Collating.Collation != nil || !to.IsCollatable() {
		return to
	}
	return to.Collated(c.collatingOf(from))
}
