package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

func (b *binder) rowExpr(n *pg.RowExpr) logical.Expr {
	return b.coerce.AnonymousRow(b.ExprList(n.Args))
}

// wholeRow returns a FROM item as one value.
func (b *binder) wholeRow(it *scope.Item) logical.Expr {
	if it.WholeRow != nil {
		return it.WholeRow
	}
	if it.Scalar {
		return b.Read(it.Columns[0])
	}
	items, fields := make([]logical.Expr, len(it.Columns)), make([]types.Field, len(it.Columns))
	for i, c := range it.Columns {
		items[i] = b.Read(c)
		fields[i] = types.Field{Name: c.Name, Type: items[i].Type()}
	}
	row := build.Row(items, rowType(it, fields))
	// The cast keeps it from comparing as a constructor does.
	return b.UnlessPadded(it, &logical.Cast{Arg: row, T: row.Type()})
}

// rowType returns the named type of an item's rows if it has one, and otherwise a record.
func rowType(it *scope.Item, fields []types.Field) types.T {
	if t, ok := catalog.TypeOf(it.Object); ok && slices.Equal(t.Fields, fields) {
		return t
	}
	return types.RecordOf(fields)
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
	panic(pgerr.New(pgerr.WrongObjectType, "column notation .%s applied to type %s, which is not a composite type", name, t.Plain()).
		At(parse.Location(source)))
}

// expandFields binds (x).*, which evaluates x once for each field.
func (b *binder) expandFields(source *pg.Node, path *pg.A_Indirection) (targets []scope.Target) {
	bindRow := func() logical.Expr {
		return b.indirection(b.Expr(path.Arg), path.Indirection[:len(path.Indirection)-1], source)
	}
	row := bindRow()
	t := row.Type().Underlying()
	if !t.IsRow() {
		panic(pgerr.New(pgerr.WrongObjectType, "type %s is not composite", t.Plain()))
	}
	for i, f := range t.Fields {
		if i > 0 && logical.HasSubquery(row) {
			row = bindRow()
		}
		targets = append(targets, scope.Target{Column: scope.Column{Name: f.Name, Source: source}, Expr: build.Field(row, i)})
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
	return build.Field(e, fieldPosition(e.Type(), name, source))
}
