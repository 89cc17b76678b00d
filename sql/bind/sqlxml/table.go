package sqlxml

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/xml"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

const tableConstruct = "XMLTABLE"

// Table binds XMLTABLE as a set-returning call that gives an array with the text of each column.
func (b *Binder) Table(n *pg.RangeTableFunc) (logical.Node, *scope.Item) {
	defer b.Laterally()()
	checkColumns(n.Columns)
	var paths, kinds []logical.Expr
	for _, node := range n.Columns {
		if c := node.GetRangeTableFuncCol(); !c.ForOrdinality {
			paths = append(paths, b.path(c))
			kinds = append(kinds, build.Int4(int64(kindOf(b.operands.TypeName(c.TypeName)))))
		}
	}
	rowPath := &logical.Coalesce{T: types.Text, Args: []logical.Expr{
		b.require(n.Rowexpr, types.Text, tableConstruct), raise(types.Text, pgerr.NullValueNotAllowed, "row filter expression must not be null"),
	}}
	rows := b.call("XML rows", rowPath, b.require(n.Docexpr, types.XML, tableConstruct),
		array(types.Text, b.namespaces(n.Namespaces)), array(types.Text, paths), array(types.Int4, kinds))
	texts := b.NewColumn("", "texts", rows.Type())
	number := b.NewColumn("", "ordinality", types.Int8)
	call := logical.SetCall{Call: rows, Columns: []logical.ColumnID{texts}}
	p := b.Projection(&logical.Expand{Input: logical.OneRow(), Calls: []logical.SetCall{call}, Ordinality: number})
	var columns []scope.Column
	var position int64
	for _, node := range n.Columns {
		c := node.GetRangeTableFuncCol()
		value := b.Coerce.To(b.Columns.Ref(number), types.Int4)
		if !c.ForOrdinality {
			position++
			value = b.column(c, &logical.Call{Fn: function.ArrayElement, Args: []logical.Expr{b.Columns.Ref(texts), build.Int4(position)}, T: types.Text})
		}
		columns = append(columns, scope.Column{Name: c.Colname, ID: p.Add(c.Colname, value)})
	}
	return p.Node(), b.NewItem("xmltable", columns, n.Alias)
}

func checkColumns(columns []*pg.Node) {
	var names []string
	numbered := false
	for _, node := range columns {
		c := node.GetRangeTableFuncCol()
		switch {
		case slices.Contains(names, c.Colname):
			panic(pgerr.New(pgerr.SyntaxError, `column name "%s" is not unique`, c.Colname).At(c.Location))
		case c.ForOrdinality && numbered:
			panic(pgerr.New(pgerr.SyntaxError, "only one FOR ORDINALITY column is allowed").At(c.Location))
		}
		names = append(names, c.Colname)
		numbered = numbered || c.ForOrdinality
	}
}

func array(element types.T, items []logical.Expr) logical.Expr {
	if len(items) == 0 {
		return &logical.Const{Value: types.ArrayValue(element), T: build.ArrayOf(element)}
	}
	return &logical.Call{Fn: function.MakeArray, Args: items, T: build.ArrayOf(element)}
}

func raise(t types.T, code pgerr.Code, format string, args ...any) logical.Expr {
	return &logical.Call{Fn: function.Raise, Args: []logical.Expr{build.Text(string(code) + fmt.Sprintf(format, args...))}, T: t}
}

// namespaces returns each prefix and then its URI.
func (b *Binder) namespaces(list []*pg.Node) (pairs []logical.Expr) {
	var prefixes []string
	for _, node := range list {
		n := node.GetResTarget()
		switch {
		case n.Name == "":
			panic(pgerr.Unsupported("DEFAULT namespace").At(n.Location))
		case slices.Contains(prefixes, n.Name):
			panic(pgerr.New(pgerr.SyntaxError, `namespace name "%s" is not unique`, n.Name).At(n.Location))
		}
		prefixes = append(prefixes, n.Name)
		pairs = append(pairs, build.Text(n.Name), b.require(n.Val, types.Text, tableConstruct))
	}
	return pairs
}

func (b *Binder) path(c *pg.RangeTableFuncCol) logical.Expr {
	if c.Colexpr == nil {
		return build.Text(c.Colname)
	}
	return b.require(c.Colexpr, types.Text, tableConstruct)
}

func kindOf(t types.T) xml.ColumnKind {
	switch {
	case t.Underlying().Is(types.XML):
		return xml.XMLColumn
	case t.Category == types.CategoryNumeric:
		return xml.NumberColumn
	}
	return xml.OtherColumn
}

// column reads a column's text as its type, and applies its default and NOT NULL.
func (b *Binder) column(c *pg.RangeTableFuncCol, text logical.Expr) logical.Expr {
	t := b.operands.TypeName(c.TypeName)
	base := t.Underlying().Plain()
	value := &logical.Coalesce{T: base, Args: []logical.Expr{&logical.Call{Fn: function.TextCast(types.Text, base), Args: []logical.Expr{text}, T: base}}}
	if c.Coldefexpr != nil {
		value.Args = append(value.Args, b.require(c.Coldefexpr, base, tableConstruct))
	}
	if c.IsNotNull {
		value.Args = append(value.Args, raise(base, pgerr.NullValueNotAllowed, `null is not allowed in column "%s"`, c.Colname))
	}
	return b.Coerce.Assign(value, t, c.Colname, "expression")
}
