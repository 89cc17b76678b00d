package coerce

import (
	"slices"

	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/logical"
)

// Settle makes text of the columns that are still untyped.
func (c *Coercer) Settle(rel scope.Relation) scope.Relation {
	if !slices.ContainsFunc(rel.Columns, func(col scope.Column) bool { return col.Untyped != nil }) {
		return rel
	}
	return c.Convert(rel, func(_ int, e logical.Expr) logical.Expr { return c.Typed(e) })
}

// Convert returns rel with f applied to each column.
func (c *Coercer) Convert(rel scope.Relation, f func(i int, e logical.Expr) logical.Expr) scope.Relation {
	p := c.Projection(rel.Node)
	columns := slices.Clone(rel.Columns)
	for i, col := range columns {
		e := c.Read(col)
		c.Sources[e] = col.Source
		if id := p.Add(col.Name, f(i, e)); id != col.ID {
			columns[i] = scope.Column{Name: col.Name, ID: id, Source: col.Source}
		}
	}
	return scope.Relation{Node: p.Node(), Columns: columns}
}
