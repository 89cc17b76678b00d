package build

import (
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

func Int4(i int64) *logical.Const { return &logical.Const{Value: types.IntValue(i), T: types.Int4} }

func Text(s string) *logical.Const { return &logical.Const{Value: types.TextValue(s), T: types.Text} }

func Bool(set bool) *logical.Const { return &logical.Const{Value: types.BoolValue(set), T: types.Bool} }

// And returns the conjunction of its arguments, which is true if there are none.
func And(args ...logical.Expr) logical.Expr {
	return connect(args, logical.True, &logical.And{Args: args})
}

// Or returns the disjunction of its arguments, which is false if there are none.
func Or(args ...logical.Expr) logical.Expr {
	return connect(args, logical.False, &logical.Or{Args: args})
}

// connect returns what AND or OR makes of no arguments, of one, or of several.
func connect(args []logical.Expr, none, several logical.Expr) logical.Expr {
	switch len(args) {
	case 0:
		return none
	case 1:
		return args[0]
	}
	return several
}

func Not(e logical.Expr) logical.Expr { return &logical.Not{Arg: e} }

// Unless is NULL where a condition holds, and value elsewhere.
func Unless(condition, value logical.Expr) logical.Expr {
	return If(condition, logical.Null(value.Type()), value)
}

// Conjuncts splits e at its ANDs, however nested.
func Conjuncts(e logical.Expr) []logical.Expr {
	all, ok := e.(*logical.And)
	if !ok {
		return []logical.Expr{e}
	}
	var list []logical.Expr
	for _, arg := range all.Args {
		list = append(list, Conjuncts(arg)...)
	}
	return list
}

// IsUntyped reports whether e is a literal or a parameter that nothing has given a type yet.
func IsUntyped(e logical.Expr) bool { return e.Type().Is(types.Unknown) }

func TypesOf(exprs []logical.Expr) []types.T {
	ts := make([]types.T, len(exprs))
	for i, e := range exprs {
		ts[i] = e.Type()
	}
	return ts
}

// If is then where a condition holds, and otherwise elsewhere. It has the type of otherwise.
func If(condition, then, otherwise logical.Expr) logical.Expr {
	return &logical.Case{When: []logical.Expr{condition}, Then: []logical.Expr{then}, Else: otherwise, T: otherwise.Type()}
}
