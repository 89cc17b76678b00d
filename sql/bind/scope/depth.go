package scope

import (
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// MaxDepth bounds how deep a query's trees can become, so that recursing over them takes
// a small part of a goroutine's stack. The calls that are under way share it.
const MaxDepth = 100_000

// ErrTooDeep returns the error for a statement past a limit on nesting.
func ErrTooDeep() *pgerr.Error {
	return pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded")
}

// depthGauge measures how deep the planner could make a query. Flat syntax makes deep trees:
// a long FROM list is a chain of joins, and a rule may put an expression in place of the
// column that it defines, or a CTE in place of its name.
type depthGauge struct {
	columns map[logical.ColumnID]int
	ctes    map[*logical.CTE]int
	// exprs spares the subexpressions that are shared from being measured again.
	exprs map[logical.Expr]int
	// stack is the depth of the gauge's own recursion.
	stack int
}

// Depth returns a bound on the depth of a query's trees, and fails if that is past MaxDepth.
// A function's body counts at each call, so it asks for a close bound.
func (s *State) Depth(q *logical.Query, mustBeClose bool) int {
	// No tree is deeper than a few nodes for each step of binding.
	const nodesPerStep, fewSteps = 4, 2000
	if s.steps <= fewSteps && !mustBeClose {
		return nodesPerStep * s.steps
	}
	g := depthGauge{columns: map[logical.ColumnID]int{}, ctes: map[*logical.CTE]int{}, exprs: map[logical.Expr]int{}}
	depth := g.node(q.Root)
	for _, effect := range q.Effects {
		depth = max(depth, g.cte(effect))
	}
	return depth
}

func withinMaxDepth(depth int) int {
	if depth > MaxDepth {
		panic(ErrTooDeep())
	}
	return depth
}

func (g *depthGauge) cte(c *logical.CTE) int {
	if _, measured := g.ctes[c]; !measured {
		g.ctes[c] = g.node(c.Plan)
	}
	return g.ctes[c]
}

// node returns the depth of a tree, or of an expression in it, and notes that as the depth of the columns that it defines.
func (g *depthGauge) node(n logical.Node) (depth int) {
	g.stack = withinMaxDepth(g.stack + 1)
	for _, input := range n.Inputs() {
		depth = max(depth, g.node(*input))
	}
	if scan, ok := n.(*logical.CTEScan); ok {
		depth = g.cte(scan.CTE)
	}
	n.Visit(logical.Visitor{Expr: func(e *logical.Expr) { depth = max(depth, g.expr(*e)) }})
	depth = withinMaxDepth(depth + 1)
	for _, id := range logical.Defined(n) {
		g.columns[id] = depth
	}
	g.stack--
	return depth
}

func (g *depthGauge) expr(e logical.Expr) (depth int) {
	switch e := e.(type) {
	case *logical.Const, *logical.Param:
		return 1
	case *logical.Column:
		return max(g.columns[e.ID], 1)
	}
	if known, measured := g.exprs[e]; measured {
		return known
	}
	g.stack = withinMaxDepth(g.stack + 1)
	switch e := e.(type) {
	case *logical.Let:
		g.columns[e.ID] = g.expr(e.Value)
	case *logical.Subquery:
		depth = g.node(e.Plan)
	}
	for _, operand := range e.Operands() {
		depth = max(depth, g.expr(operand))
	}
	g.exprs[e] = withinMaxDepth(depth + 1)
	g.stack--
	return depth + 1
}

// maxNesting bounds recursion through views, which the parser cannot see.
const maxNesting = 12_000

// Nest counts levels that a flat list turns into, such as the joins of a FROM list, until undo is called.
func (s *State) Nest(levels int) (undo func()) {
	if s.nesting+levels > maxNesting {
		panic(ErrTooDeep())
	}
	s.steps += levels
	s.nesting += levels
	return func() { s.nesting -= levels }
}

// step counts some work, and stops a statement that has been cancelled.
func (s *State) step() {
	s.steps++
	pgerr.CheckInterrupt(s.Env.Context())
}

// Descend counts one step of recursion; ascend undoes it.
func (s *State) Descend() {
	s.step()
	s.nesting++
	if s.nesting > maxNesting {
		panic(ErrTooDeep())
	}
}

func (s *State) Ascend() { s.nesting-- }
