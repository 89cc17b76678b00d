package bind

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

func (b *binder) makeRow(items []logical.Expr, t types.T) logical.Expr {
	return &logical.Call{Fn: function.MakeRow, Args: items, T: t}
}

// rowItems returns the items of a row constructor.
func rowItems(e logical.Expr) ([]logical.Expr, bool) {
	if call, ok := e.(*logical.Call); ok && call.Fn == function.MakeRow {
		return call.Args, true
	}
	return nil, false
}

func (b *binder) rowExpr(n *pg.RowExpr) logical.Expr { return b.anonymousRow(b.exprList(n.Args)) }

// anonymousRow makes a record. Its untyped items are text unless a comparison or a cast asks for them again.
func (b *binder) anonymousRow(items []logical.Expr) logical.Expr {
	fields := make([]types.Field, len(items))
	for i, item := range items {
		if isUntyped(item) {
			switch untyped := item.(type) {
			case *logical.Param:
				p := &logical.Param{Index: untyped.Index, T: types.Text}
				items[i], b.rowParams = p, append(b.rowParams, p)
			default:
				items[i] = b.typed(item)
			}
			b.literals[items[i]] = item
		}
		fields[i] = types.Field{Name: fmt.Sprint("f", i+1), Type: items[i].Type()}
	}
	return b.makeRow(items, types.RecordOf(fields))
}

// untypedAgain returns the items of a row constructor as they were written.
func (b *binder) untypedAgain(items []logical.Expr) []logical.Expr {
	items = slices.Clone(items)
	for i, item := range items {
		if original, ok := b.literals[item]; ok {
			items[i] = original
			b.rowParams = slices.DeleteFunc(b.rowParams, func(p *logical.Param) bool { return p == item })
		}
	}
	return items
}

func (b *binder) castRow(items []logical.Expr, to types.T, context function.CastContext) logical.Expr {
	refusal := func() *pgerr.Error {
		return pgerr.New(pgerr.CannotCoerce, "cannot cast type record to %s", to)
	}
	if len(items) > len(to.Fields) {
		panic(refusal().Detail("Input has too many columns."))
	}
	if len(items) < len(to.Fields) {
		panic(refusal().Detail("Input has too few columns."))
	}
	items = b.untypedAgain(items)
	for i, f := range to.Fields {
		converted, ok := b.tryCast(items[i], f.Type, max(context, function.Assignment))
		if !ok {
			panic(refusal().Detail("Cannot cast type %s to %s in column %d.", items[i].Type().Plain(), f.Type.Plain(), i+1))
		}
		items[i] = converted
	}
	return b.makeRow(items, to)
}

// wholeRow returns a FROM item as one value.
func (b *binder) wholeRow(it *item) logical.Expr {
	if it.scalar {
		return b.read(it.columns[0])
	}
	items, fields := make([]logical.Expr, len(it.columns)), make([]types.Field, len(it.columns))
	for i, c := range it.columns {
		items[i] = b.read(c)
		fields[i] = types.Field{Name: c.name, Type: items[i].Type()}
	}
	row := b.makeRow(items, rowType(it, fields))
	// The cast keeps it from comparing as a constructor does.
	return b.unlessPadded(it, &logical.Cast{Arg: row, T: row.Type()})
}

// unlessPadded is NULL where an outer join has padded the item, and value elsewhere.
func (b *binder) unlessPadded(it *item, value logical.Expr) logical.Expr {
	if !it.padded {
		return value
	}
	if it.present == 0 {
		it.present = b.newColumn(it.name, "present", types.Bool)
		b.owners[it.present] = it.level
		*it.place = &logical.Compute{Input: *it.place, Columns: []logical.ColumnID{it.present}, Exprs: []logical.Expr{logical.True}}
	}
	return unless(&logical.IsNull{Arg: b.columns.Ref(it.present)}, value)
}

// rowType returns the named type of an item's rows if it has one, and otherwise a record.
func rowType(it *item, fields []types.Field) types.T {
	if t, ok := catalog.TypeOf(it.object); ok && slices.Equal(t.Fields, fields) {
		return t
	}
	return types.RecordOf(fields)
}

// field returns the field of a row at a position.
func (b *binder) field(row logical.Expr, i int) logical.Expr {
	inner := row
	if cast, ok := row.(*logical.Cast); ok && cast.Fn == nil {
		inner = cast.Arg
	}
	if items, ok := rowItems(inner); ok {
		return items[i]
	}
	return &logical.Call{Fn: function.RowField, Args: []logical.Expr{row, int4(int64(i))}, T: row.Type().Underlying().Fields[i].Type}
}

func fieldIndex(t types.T, name string) int {
	return slices.IndexFunc(t.Underlying().Fields, func(f types.Field) bool { return f.Name == name })
}

func fieldPosition(t types.T, name string, source *pg.Node) int {
	switch at := fieldIndex(t, name); {
	case at >= 0:
		return at
	case t.Is(types.Record):
		panic(pgerr.New(pgerr.UndefinedColumn, `could not identify column "%s" in record data type`, name).At(parse.Location(source)))
	case t.Underlying().IsRow():
		panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" not found in data type %s`, name, t).At(parse.Location(source)))
	}
	panic(pgerr.New(pgerr.WrongObjectType, "column notation .%s applied to type %s, which is not a composite type", name, t.Plain()).At(parse.Location(source)))
}

// expandFields binds (x).*, which evaluates x once for each field.
func (b *binder) expandFields(source *pg.Node, path *pg.A_Indirection) (targets []target) {
	bindRow := func() logical.Expr {
		return b.indirection(b.expr(path.Arg), path.Indirection[:len(path.Indirection)-1], source)
	}
	row := bindRow()
	t := row.Type().Underlying()
	if !t.IsRow() {
		panic(pgerr.New(pgerr.WrongObjectType, "type %s is not composite", t.Plain()))
	}
	for i, f := range t.Fields {
		if i > 0 && hasSubquery(row) {
			row = bindRow()
		}
		targets = append(targets, target{column{name: f.Name, source: source}, b.field(row, i)})
	}
	return targets
}

// attribute binds (e).name: a field or else a function of e.
func (b *binder) attribute(e logical.Expr, name string, source *pg.Node) logical.Expr {
	if fieldIndex(e.Type(), name) < 0 {
		if call := b.attributeCall(e, name, parse.Location(source)); call != nil {
			return call
		}
	}
	return b.field(e, fieldPosition(e.Type(), name, source))
}
