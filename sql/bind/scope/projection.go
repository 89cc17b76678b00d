package scope

import "github.com/gpgo/gpgo/sql/logical"

// Projection gives expressions columns of their own, above an input.
type Projection struct {
	state   *State
	Has     logical.Set
	compute logical.Compute
}

// Projection starts one above an input.
func (s *State) Projection(input logical.Node) *Projection {
	return &Projection{s, logical.SetOf(input.Output()...), logical.Compute{Input: input}}
}

// Add returns the column that holds e. A column of an outer query is copied, so
// that an outer join can make it NULL.
func (p *Projection) Add(name string, e logical.Expr) logical.ColumnID {
	if c, ok := e.(*logical.Column); ok && p.Has.Has(c.ID) {
		return c.ID
	}
	id := p.state.NewColumn("", name, e.Type())
	p.compute.Add(id, e)
	return id
}

// Over is Node for another input, which has the same columns.
func (p *Projection) Over(input logical.Node) logical.Node {
	p.compute.Input = input
	return p.Node()
}

// Node returns the input itself if nothing had to be computed.
func (p *Projection) Node() logical.Node {
	if len(p.compute.Columns) == 0 {
		return p.compute.Input
	}
	return &p.compute
}
