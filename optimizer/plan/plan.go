// Package plan is the physical plan: what the optimizer hands to the executor,
// with its checker and EXPLAIN.
//
// A finished plan is immutable and holds no running state, so many statements
// may run it at once. Every node has a locus. Motions cut the tree into slices,
// and whatever must be complete before a pipeline runs is marked as prefetched.
//
// This package is part of the engine's inside and has no stable API.
package plan

import (
	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/sql/logical"
)

// Plan is a whole statement.
type Plan struct {
	Root     Node
	Result   []logical.ColumnID
	Columns  *logical.Columns
	Segments int
	// Effects are the CTEs that change tables, and so run even if nothing reads them.
	Effects []*Materialize
	// SubPlans has the plan of each logical.Subquery left in an expression, by its Plan.
	SubPlans map[logical.Node]*SubPlan
	// Nodes is one more than the highest Header.ID.
	Nodes int
	// Volatile is set if any expression is volatile or runs a user's code.
	Volatile bool
}

// Demand is how many of a node's rows will be read.
type Demand uint8

// The demands.
const (
	AllRows Demand = iota
	// FetchedRows go straight to the client, who may fetch only some.
	FetchedRows
	// FirstRows go to a Limit, or to a subquery that stops once it has its answer.
	FirstRows
)

// Header is what every node has.
type Header struct {
	ID int
	// Columns is the layout of the node's batches.
	Columns []logical.ColumnID
	Locus   distribution.Locus
	// Rows is estimated over all segments, and Cost includes the inputs.
	Rows, Cost float64
	Demand     Demand
}

// Head returns the header itself.
func (h *Header) Head() *Header { return h }

// Node is a physical operator.
type Node interface {
	Head() *Header
	Inputs() []Node
	// Reads returns the expressions that the node evaluates, and the other
	// columns of its inputs that it looks at.
	Reads() ([]logical.Expr, []logical.ColumnID)
	describe(*explainer) *entry
}

type leaf struct{}

func (leaf) Inputs() []Node                              { return nil }
func (leaf) Reads() ([]logical.Expr, []logical.ColumnID) { return nil, nil }

// Unary is embedded by nodes with one input.
type Unary struct {
	Header
	Input Node
}

func (n *Unary) Inputs() []Node                              { return []Node{n.Input} }
func (n *Unary) Reads() ([]logical.Expr, []logical.ColumnID) { return nil, nil }

// Gang returns on how many segments a node runs.
func (p *Plan) Gang(n Node) int {
	if n.Head().Locus.Distributed() {
		return p.Segments
	}
	return 1
}

// Subqueries returns the subqueries in a node's expressions, wherever they stand.
func Subqueries(n Node) (found []*logical.Subquery) {
	exprs, _ := n.Reads()
	for _, e := range exprs {
		logical.Contains(e, func(e logical.Expr) bool {
			if sub, ok := e.(*logical.Subquery); ok {
				found = append(found, sub)
			}
			return false
		})
	}
	return found
}

// Walk calls f once on every node of the plan, parents first, through SubPlans
// and shared inputs too.
func (p *Plan) Walk(f func(Node)) {
	seen := map[Node]bool{}
	var walk func(Node)
	walk = func(n Node) {
		if seen[n] {
			return
		}
		seen[n] = true
		f(n)
		for _, child := range p.children(n) {
			walk(child)
		}
	}
	for _, root := range p.Roots() {
		walk(root)
	}
}

// Roots returns Root and the Effects.
func (p *Plan) Roots() []Node {
	roots := []Node{p.Root}
	for _, effect := range p.Effects {
		roots = append(roots, effect)
	}
	return roots
}

// children returns all the nodes that n gets rows from.
func (p *Plan) children(n Node) []Node {
	children := n.Inputs()
	if scan, ok := n.(*SharedScan); ok {
		children = append(children, scan.Source)
	}
	for _, sub := range Subqueries(n) {
		children = append(children, p.SubPlans[sub.Plan].Root)
	}
	return children
}

func optional(exprs ...logical.Expr) (present []logical.Expr) {
	for _, e := range exprs {
		if e != nil {
			present = append(present, e)
		}
	}
	return present
}

// SortColumns returns the columns of sort keys.
func SortColumns(keys []logical.SortKey) []logical.ColumnID {
	ids := make([]logical.ColumnID, len(keys))
	for i, key := range keys {
		ids[i] = key.Column
	}
	return ids
}
