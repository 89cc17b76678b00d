package bind

import (
	"slices"

	"github.com/gpgo/gpgo/sql/logical"
)

// projection gives expressions columns of their own, above an input.
type projection struct {
	b       *binder
	has     logical.Set
	compute logical.Compute
}

func (b *binder) projection(input logical.Node) *projection {
	return &projection{b, logical.SetOf(input.Output()...), logical.Compute{Input: input}}
}

// add returns the column that holds e. A column of an outer query is copied, so
// that an outer join can make it NULL.
func (p *projection) add(name string, e logical.Expr) logical.ColumnID {
	if c, ok := e.(*logical.Column); ok && p.has.Has(c.ID) {
		return c.ID
	}
	id := p.b.newColumn("", name, e.Type())
	p.compute.Columns, p.compute.Exprs = append(p.compute.Columns, id), append(p.compute.Exprs, e)
	return id
}

func (p *projection) node() logical.Node {
	if len(p.compute.Columns) == 0 {
		return p.compute.Input
	}
	return &p.compute
}

// settle makes text of the columns that are still untyped.
func (b *binder) settle(rel relation) relation {
	if !slices.ContainsFunc(rel.columns, func(c column) bool { return c.untyped != nil }) {
		return rel
	}
	return b.convert(rel, func(_ int, e logical.Expr) logical.Expr { return b.typed(e) })
}

// convert returns rel with f applied to each column.
func (b *binder) convert(rel relation, f func(i int, e logical.Expr) logical.Expr) relation {
	p := b.projection(rel.node)
	columns := slices.Clone(rel.columns)
	for i, c := range columns {
		e := b.read(c)
		b.sources[e] = c.source
		if id := p.add(c.name, f(i, e)); id != c.id {
			columns[i] = column{name: c.name, id: id, source: c.source}
		}
	}
	return relation{p.node(), columns}
}
