package build

import (
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Row returns a row constructor of type t.
func Row(items []logical.Expr, t types.T) logical.Expr {
	return &logical.Call{Fn: function.MakeRow, Args: items, T: t}
}

// RowItems returns the items of a row constructor.
func RowItems(e logical.Expr) ([]logical.Expr, bool) {
	if call, ok := e.(*logical.Call); ok && call.Fn == function.MakeRow {
		return call.Args, true
	}
	return nil, false
}

// Field returns the field of a row at a position.
func Field(row logical.Expr, i int) logical.Expr {
	inner := row
	if cast, ok := row.(*logical.Cast); ok && cast.Fn == nil {
		inner = cast.Arg
	}
	if items, ok := RowItems(inner); ok {
		return items[i]
	}
	return &logical.Call{Fn: function.RowField, Args: []logical.Expr{row, Int4(int64(i))}, T: row.Type().Underlying().Fields[i].Type}
}

// IsShapeless reports whether t is a record whose fields are not known.
func IsShapeless(t types.T) bool { return t.Is(types.Record) && t.Fields == nil }

func ArrayOf(element types.T) types.T { return pgerr.MustAt(types.ArrayOf(element))(syntax.Nowhere) }
