package rewrite

import (
	"cmp"
	"slices"

	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
)

// block is a tree of scans, inner joins, filters and computed columns, with all its expressions put over the scans' columns.
type block struct {
	// scans are in the order of their tables' OIDs.
	scans []*logical.Scan
	// conditions each come after those that were below them.
	conditions []logical.Expr
	computed   substitution
}

// blockOf returns nil if a tree has another kind of node, or an expression that cannot be moved at will.
func blockOf(root logical.Node) *block {
	b := &block{computed: substitution{}}
	if !b.add(root) {
		return nil
	}
	slices.SortStableFunc(b.scans, func(x, y *logical.Scan) int { return cmp.Compare(x.Table.OID, y.Table.OID) })
	return b
}

// add takes in a node and all below it, and reports whether they fit a block.
func (b *block) add(n logical.Node) bool {
	if !hasPlainExprs(n) {
		return false
	}
	for _, input := range n.Inputs() {
		if !b.add(*input) {
			return false
		}
	}
	switch n := n.(type) {
	case *logical.Scan:
		b.scans = append(b.scans, n)
		return n.Partitions == nil || !n.Partitions.Only
	case *logical.Filter:
		b.conditions = append(b.conditions, scalar.Conjuncts(b.computed.applyAll(n.Conditions)...)...)
		return true
	case *logical.Join:
		b.conditions = append(b.conditions, scalar.Conjuncts(b.computed.applyAll(n.On)...)...)
		return n.Kind == logical.InnerJoin
	case *logical.Compute:
		// Columns that each use the one before twice would grow without bound.
		const maxSize = 500
		for i, id := range n.Columns {
			b.computed[id] = b.computed.apply(n.Exprs[i])
			if isLargerThan(b.computed[id], maxSize) {
				return false
			}
		}
		return true
	}
	return false
}

// isLargerThan counts an expression's nodes, up to the limit.
func isLargerThan(e logical.Expr, limit int) bool {
	size := 0
	return logical.Contains(e, func(logical.Expr) bool {
		size++
		return size > limit
	})
}

// hasPlainExprs reports whether a node's own expressions hold no subquery, and can be evaluated any number of times.
func hasPlainExprs(n logical.Node) bool {
	isPlain := true
	n.Visit(logical.Visitor{Expr: func(e *logical.Expr) { isPlain = isPlain && !logical.HasSubquery(*e) && logical.CanRetry(*e) }})
	return isPlain
}

// scanned returns the columns of all scans.
func (b *block) scanned() (ids logical.Set) {
	for _, scan := range b.scans {
		ids = ids.Union(logical.SetOf(scan.Columns...))
	}
	return ids
}

// stored returns the table and the column that an expression merely reads, or nils.
func (b *block) stored(e logical.Expr) (*catalog.Table, *catalog.Column) {
	if read, ok := e.(*logical.Column); ok {
		for _, scan := range b.scans {
			if at := slices.Index(scan.Columns, read.ID); at >= 0 {
				return scan.Table, scan.Table.Column(scan.Stored[at])
			}
		}
	}
	return nil, nil
}

// hasCondition reports whether a condition is among some, either way round.
func hasCondition(conditions []logical.Expr, e logical.Expr) bool {
	c, isComparison := e.(*logical.Compare)
	return scalar.Contains(conditions, e) ||
		isComparison && scalar.Contains(conditions, &logical.Compare{Op: c.Op.Commute(), Left: c.Right, Right: c.Left})
}
