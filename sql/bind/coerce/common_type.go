package coerce

import (
	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// CommonType returns the type that a construct gives to several values.
func (c *Coercer) CommonType(construct string, exprs []logical.Expr) types.T {
	ts := build.TypesOf(exprs)
	t, err := function.CommonType(construct, ts)
	for n := 2; err != nil; n++ {
		// Blame the first value that does not fit.
		if _, early := function.CommonType(construct, ts[:min(n, len(ts))]); early != nil {
			panic(pgerr.From(early).At(c.LocationOf(exprs[min(n, len(ts))-1])))
		}
	}
	return t
}

// ToCommon converts one of a construct's values to the type that CommonType chose.
func (c *Coercer) ToCommon(e logical.Expr, t types.T, construct string) logical.Expr {
	converted, ok := c.Try(e, t, function.Implicit)
	if !ok {
		panic(pgerr.New(pgerr.CannotCoerce, "%s could not convert type %s to %s", construct, e.Type().Plain(), t.Plain()).At(c.LocationOf(e)))
	}
	return converted
}

// Unify converts values to their common type.
func (c *Coercer) Unify(construct string, exprs []logical.Expr) ([]logical.Expr, types.T) {
	t := c.CommonType(construct, exprs)
	unified := make([]logical.Expr, len(exprs))
	for i, e := range exprs {
		unified[i] = c.ToCommon(e, t, construct)
	}
	return unified, c.CommonCollation(t, unified)
}

// CommonCollation returns t with the collation that some values of it have together, and aligns them in place.
func (c *Coercer) CommonCollation(t types.T, exprs []logical.Expr) types.T {
	if !t.IsCollatable() {
		return t
	}
	return t.Collated(c.AlignAll(exprs))
}

// Comparable types a key, and checks that it has the needed operator: "equality" or "ordering".
func (c *Coercer) Comparable(e logical.Expr, need string) logical.Expr {
	e = c.Typed(e)
	CheckComparable(e.Type(), need, func() int32 { return c.LocationOf(e) })
	return e
}

// CheckComparable is Comparable for a type. It looks for the location only if it fails.
func CheckComparable(t types.T, need string, location func() int32) {
	CheckNoRival(t, location)
	if t.Underlying().Incomparable {
		err := pgerr.New(pgerr.UndefinedFunction, "could not identify an %s operator for type %s", need, t.Plain()).At(location())
		if need == "ordering" {
			err = err.Hint("Use an explicit ordering operator or modify the query.")
		}
		panic(err)
	}
}
