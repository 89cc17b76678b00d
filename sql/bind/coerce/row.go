package coerce

import (
	"fmt"
	"slices"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// AnonymousRow makes a record. Its untyped items are text unless a comparison or a cast asks for them again.
func (c *Coercer) AnonymousRow(items []logical.Expr) logical.Expr {
	fields := make([]types.Field, len(items))
	for i, item := range items {
		if build.IsUntyped(item) {
			switch untyped := item.(type) {
			case *logical.Param:
				p := &logical.Param{Index: untyped.Index, T: types.Text}
				items[i] = p
				c.rowParams = append(c.rowParams, p)
			default:
				items[i] = c.Typed(item)
			}
			c.literals[items[i]] = item
		}
		fields[i] = types.Field{Name: fmt.Sprint("f", i+1), Type: items[i].Type()}
	}
	return build.Row(items, types.RecordOf(fields))
}

// UntypedAgain returns the items of a row constructor as they were written.
func (c *Coercer) UntypedAgain(items []logical.Expr) []logical.Expr {
	items = slices.Clone(items)
	for i, item := range items {
		if original, ok := c.literals[item]; ok {
			items[i] = original
			c.rowParams = slices.DeleteFunc(c.rowParams, func(p *logical.Param) bool { return p == item })
		}
	}
	return items
}

func (c *Coercer) castRow(items []logical.Expr, to types.T, context function.CastContext) logical.Expr {
	refusal := func() *pgerr.Error {
		return pgerr.New(pgerr.CannotCoerce, "cannot cast type record to %s", to)
	}
	if len(items) > len(to.Fields) {
		panic(refusal().Detail("Input has too many columns."))
	}
	if len(items) < len(to.Fields) {
		panic(refusal().Detail("Input has too few columns."))
	}
	items = c.UntypedAgain(items)
	for i, f := range to.Fields {
		converted, ok := c.Try(items[i], f.Type, max(context, function.Assignment))
		if !ok {
			panic(refusal().Detail("Cannot cast type %s to %s in column %d.", items[i].Type().Plain(), f.Type.Plain(), i+1))
		}
		items[i] = converted
	}
	return build.Row(items, to)
}

// RequireShape refuses to look into the result of a function that returns record, whose fields only its call will show.
func RequireShape(e logical.Expr) {
	switch e.(type) {
	case *logical.Const, *logical.Param: // which are NULL
		return
	}
	if build.IsShapeless(e.Type()) {
		panic(pgerr.Unsupported("using a record whose fields are not declared").
			Hint("Call its function in FROM, with a column definition list."))
	}
}
