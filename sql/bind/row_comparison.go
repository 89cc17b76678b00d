package bind

import (
	"slices"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// rowPair returns the items of two row constructors, if both operands are such.
func rowPair(left, right logical.Expr, location int32) (l, r []logical.Expr, ok bool) {
	l, leftIsRow := build.RowItems(left)
	r, rightIsRow := build.RowItems(right)
	ok = leftIsRow && rightIsRow && left.Type().Is(types.Record) && right.Type().Is(types.Record)
	if ok && len(l) != len(r) {
		panic(pgerr.New(pgerr.SyntaxError, "unequal number of entries in row expressions").At(location))
	}
	return l, r, ok
}

// compareRows compares row constructors item by item: (a, b) <= (x, y) is a < x OR a = x AND b <= y.
func (b *binder) compareRows(symbol string, left, right []logical.Expr, location int32) logical.Expr {
	left, right = b.coerce.UntypedAgain(left), b.coerce.UntypedAgain(right)
	pairs := func(symbol string) []logical.Expr {
		tests := make([]logical.Expr, len(left))
		for i := range left {
			tests[i] = b.operator(symbol, left[i], right[i], location)
			if !tests[i].Type().Is(types.Bool) {
				panic(pgerr.New(pgerr.DatatypeMismatch, "row comparison operator must yield type boolean, not type %s", tests[i].Type()).
					At(location))
			}
		}
		return tests
	}
	switch {
	case len(left) == 0:
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot compare rows of zero length").At(location))
	case symbol == "=" || len(left) == 1:
		return build.And(pairs(symbol)...)
	case symbol == "<>":
		return build.Or(pairs(symbol)...)
	case !slices.Contains([]string{"<", "<=", ">", ">="}, symbol):
		pairs(symbol) // an operator that does not exist is the better error
		panic(pgerr.New(pgerr.FeatureNotSupported, "could not determine interpretation of row comparison operator %s", symbol).
			Hint("Row comparison operators must be associated with btree operator families.").At(location))
	}
	defer b.Nest(2 * len(left))()
	return b.letAll(slices.Concat(left, right), func(all []logical.Expr) logical.Expr {
		left, right := all[:len(left)], all[len(left):]
		last := len(left) - 1
		test := b.operator(symbol, left[last], right[last], location)
		for i := last - 1; i >= 0; i-- {
			decided := b.operator(symbol[:1], left[i], right[i], location)
			tied := b.operator("=", left[i], right[i], location)
			test = build.Or(decided, build.And(tied, test))
		}
		return test
	})
}
