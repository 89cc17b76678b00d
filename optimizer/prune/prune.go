// Package prune finds the leaves of a partitioned table that can hold the rows which some conditions keep.
//
// The planner asks it for estimates, and the executor asks again, when it has the parameters and the
// joins' keys. It may choose a leaf needlessly, but never leaves out one that has such a row. What it
// does not understand, or fails to evaluate, keeps every leaf.
//
// This package is part of the engine's inside and has no stable API.
package prune

import (
	"cmp"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/partition"
	"github.com/gpgo/gpgo/sql/types"
)

// Request is one scan's question.
type Request struct {
	Node *partition.Node
	// Keys has each of the tree's keys as the conditions would have it, or nil where they cannot.
	Keys       []logical.Expr
	Conditions []logical.Expr
	// Sets are further limits, such as the keys of a join.
	Sets []Set
	// Eval evaluates what a key is compared with, if CanEvaluate allows it.
	Eval        *eval.Context
	CanEvaluate func(logical.Expr) bool
}

// Set is the values that a column must have.
type Set struct {
	Column  logical.ColumnID
	MayHave func(types.Value) bool
	// MayHaveBetween takes two words of a discrete type, and includes them.
	MayHaveBetween func(least, greatest int64) bool
}

// Leaves returns the leaves that can hold a wanted row, in order.
func Leaves(r Request) []*partition.Node {
	if len(r.Conditions)+len(r.Sets) == 0 {
		return r.Node.Leaves
	}
	p := &pruner{Request: r, values: map[logical.Expr]fixedValue{}}
	return p.appendLeaves(nil, r.Node)
}

type pruner struct {
	Request
	values map[logical.Expr]fixedValue
}

type fixedValue struct {
	types.Value
	known bool
}

// valueOf evaluates an expression that is the same for all rows.
func (p *pruner) valueOf(e logical.Expr) (_ types.Value, known bool) {
	if constant, ok := e.(*logical.Const); ok {
		return constant.Value, true
	}
	v, seen := p.values[e]
	if !seen && logical.Reads(e).Empty() && logical.CanRetry(e) && p.CanEvaluate(e) {
		value, err := eval.Value(p.Eval, e)
		v = fixedValue{value.Clone(), err == nil}
	}
	p.values[e] = v
	return v.Value, v.known
}

func (p *pruner) appendLeaves(leaves []*partition.Node, n *partition.Node) []*partition.Node {
	if n.IsLeaf() {
		return append(leaves, n)
	}
	for _, child := range p.children(n) {
		leaves = p.appendLeaves(leaves, child)
	}
	return leaves
}

func (p *pruner) children(n *partition.Node) (chosen []*partition.Node) {
	if n.Table.Partitioning.Strategy == catalog.ByHash {
		return p.hashedChildren(n)
	}
	wanted := make([]regions, len(n.Axes))
	for i, axis := range n.Axes {
		k := key{pruner: p, axis: axis, expr: p.Keys[n.Keys[i]]}
		wanted[i] = k.wanted()
		if len(wanted[i]) == 0 {
			return nil
		}
	}
	if len(wanted) > 1 {
		passes := func(key int, first, last partition.Region) bool { return wanted[key].meets(first, last) }
		return slices.DeleteFunc(slices.Clone(n.Children), func(child *partition.Node) bool { return !child.MayHold(passes) })
	}
	for _, s := range wanted[0] {
		if s == (span{0, n.Axes[0].Null()}) {
			return n.Children
		}
		for r := s.first; r <= s.last; r++ {
			chosen = append(chosen, n.OwnerOf(r))
		}
	}
	return inOrder(chosen)
}

// inOrder returns siblings once each, without any nil.
func inOrder(nodes []*partition.Node) []*partition.Node {
	nodes = slices.DeleteFunc(nodes, func(n *partition.Node) bool { return n == nil || len(n.Leaves) == 0 })
	slices.SortFunc(nodes, func(a, b *partition.Node) int { return cmp.Compare(a.Number, b.Number) })
	return slices.Compact(nodes)
}

// hashedChildren hashes each combination of the values that the conditions allow the keys, unless they are many.
func (p *pruner) hashedChildren(n *partition.Node) (chosen []*partition.Node) {
	const mostCombinations = 1024
	combinations := [][]types.Value{nil}
	for i, axis := range n.Axes {
		k := key{pruner: p, axis: axis, expr: p.Keys[n.Keys[i]]}
		values, known := k.listedBy(&logical.And{Args: p.Conditions})
		if !known || len(values)*len(combinations) > mostCombinations {
			return n.Children
		}
		var longer [][]types.Value
		for _, first := range combinations {
			for _, v := range values {
				longer = append(longer, append(slices.Clip(first), v))
			}
		}
		combinations = longer
	}
	for _, values := range combinations {
		chosen = append(chosen, n.ChildFor(values))
	}
	return inOrder(chosen)
}
