package partition

import (
	"fmt"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
)

// Arrange returns a node of a table with the given partitions, which need not be in any catalog and may overlap.
// It has only Children and Axes, in order.
func Arrange(c *catalog.Catalog, parent *catalog.Table, partitions []*catalog.Table) *Node {
	n := &Node{Table: parent}
	for _, table := range partitions {
		n.Children = append(n.Children, &Node{Table: table, Parent: n})
	}
	n.cutAxes(c)
	slices.SortStableFunc(n.Children, compareBounds)
	return n
}

// HasEmptyRange reports whether a partition's range ends before it starts.
func (n *Node) HasEmptyRange() bool {
	return n.from != nil && !reaches(n.to, n.Bound().ToInclusive, n.from, !n.Bound().FromExclusive)
}

// reaches reports whether an upper end leaves room for a value at or above a lower one.
func reaches(upper []Region, upperInclusive bool, lower []Region, lowerInclusive bool) bool {
	order := slices.Compare(upper, lower)
	return order > 0 || order == 0 && upperInclusive && lowerInclusive
}

// Overlap returns two Children that would take the same row, or nils.
func (n *Node) Overlap() (a, b *Node) {
	listedBy := map[string]*Node{}
	type share struct{ modulus, remainder int }
	sharedBy := map[share]*Node{}
	var moduli []int
	var previous *Node
	for _, child := range n.Children {
		bound := child.Bound()
		switch {
		case previous == nil:
		case bound.Default && previous.Bound().Default:
			return previous, child
		case bound.From != nil && reaches(previous.to, previous.Bound().ToInclusive, child.from, !bound.FromExclusive):
			return previous, child
		}
		previous = child

		for _, regions := range child.listed {
			value := fmt.Sprint(regions)
			if other := listedBy[value]; other != nil && other != child {
				return other, child
			}
			listedBy[value] = child
		}

		if bound.Modulus == 0 {
			continue
		}
		for _, modulus := range moduli {
			if other := sharedBy[share{modulus, bound.Remainder % modulus}]; other != nil {
				return other, child
			}
		}
		sharedBy[share{bound.Modulus, bound.Remainder}] = child
		moduli = slices.Compact(append(moduli, bound.Modulus))
	}
	return nil, nil
}
