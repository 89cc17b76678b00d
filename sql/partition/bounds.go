package partition

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// arrange puts a node's Children in order, and works out which takes what.
func (n *Node) arrange(c *catalog.Catalog) {
	n.cutAxes(c)
	slices.SortStableFunc(n.Children, compareBounds)
	if last := len(n.Children) - 1; last >= 0 && n.Children[last].Bound().Default {
		n.Default = n.Children[last]
	}
	switch {
	case n.Table.Partitioning.Strategy == catalog.ByHash:
		n.shareRemainders()
	case len(n.Axes) == 1:
		n.shareRegions()
	default:
		n.byValues = map[string]*Node{}
		for _, child := range n.Children {
			for _, regions := range child.listed {
				n.byValues[fmt.Sprint(regions)] = child
			}
		}
	}
}

// cutAxes makes a node's Axes, and gives its Children their bounds as regions.
func (n *Node) cutAxes(c *catalog.Catalog) {
	collation := catalog.Get[*catalog.Database](c, n.Table.Database).Collation()
	for k, t := range n.Table.Partitioning.KeyTypes(n.Table) {
		if n.Table.Partitioning.Strategy != catalog.ByHash {
			t, _ = t.Underlying().InOrder(collation)
		}
		var points []types.Value
		for _, child := range n.Children {
			points = appendPoints(points, child.Bound(), k)
		}
		n.Axes = append(n.Axes, newAxis(t, points))
	}
	for _, child := range n.Children {
		bound := child.Bound()
		child.from, child.to = n.regionsOfLimits(bound.From), n.regionsOfLimits(bound.To)
		for _, values := range bound.Values {
			child.listed = append(child.listed, n.RegionsOf(values))
		}
		slices.SortFunc(child.listed, slices.Compare)
	}
}

func appendPoints(points []types.Value, bound *catalog.Bound, key int) []types.Value {
	for _, values := range bound.Values {
		if !values[key].Null {
			points = append(points, values[key])
		}
	}
	for _, limits := range [][]catalog.Limit{bound.From, bound.To} {
		if limits != nil && limits[key].Infinite == 0 {
			points = append(points, limits[key].Value)
		}
	}
	return points
}

// RegionsOf returns the region of a value of each of the node's keys.
func (n *Node) RegionsOf(values []types.Value) []Region {
	regions := make([]Region, len(values))
	for k, v := range values {
		regions[k] = n.Axes[k].RegionOf(v)
	}
	return regions
}

func (n *Node) regionsOfLimits(limits []catalog.Limit) (regions []Region) {
	for k, limit := range limits {
		switch limit.Infinite {
		case catalog.MinValue:
			regions = append(regions, belowAll)
		case catalog.MaxValue:
			regions = append(regions, n.Axes[k].Null())
		default:
			regions = append(regions, n.Axes[k].RegionOf(limit.Value))
		}
	}
	return regions
}

func compareBounds(a, b *Node) int {
	x, y := a.Bound(), b.Bound()
	switch {
	case x.Default || y.Default:
		return vector.Bit(x.Default) - vector.Bit(y.Default)
	case x.Values != nil:
		return slices.Compare(a.listed[0], b.listed[0])
	case x.From != nil:
		return cmp.Or(slices.Compare(a.from, b.from), vector.Bit(x.FromExclusive)-vector.Bit(y.FromExclusive))
	}
	return cmp.Or(cmp.Compare(x.Modulus, y.Modulus), cmp.Compare(x.Remainder, y.Remainder))
}

// shareRegions fills in the owners of a single key's regions.
func (n *Node) shareRegions() {
	axis := n.Axes[0]
	n.owners = slices.Repeat([]*Node{n.Default}, int(axis.Null())+1)
	for _, child := range n.Children {
		for _, regions := range child.listed {
			n.owners[regions[0]] = child
		}
		if child.from == nil {
			continue
		}
		first := child.from[0] + Region(vector.Bit(child.Bound().FromExclusive))
		last := child.to[0] - Region(vector.Bit(!child.Bound().ToInclusive))
		for r := max(first, 0); r <= min(last, axis.Null()-1); r++ {
			n.owners[r] = child
		}
	}
	for r := range axis.Null() {
		if axis.IsEmpty(r) {
			n.owners[r] = nil
		}
	}
}

// shareRemainders fills in the owners of the remainders by the greatest modulus, which every other divides.
func (n *Node) shareRemainders() {
	if len(n.Children) == 0 {
		return
	}
	n.owners = make([]*Node, n.Children[len(n.Children)-1].Bound().Modulus)
	for _, child := range n.Children {
		for r := child.Bound().Remainder; r < len(n.owners); r += child.Bound().Modulus {
			n.owners[r] = child
		}
	}
}

// ChildFor returns the partition that takes some values of the node's keys, or nil.
func (n *Node) ChildFor(values []types.Value) *Node {
	strategy := n.Table.Partitioning.Strategy
	switch {
	case len(n.Children) == 0:
		return nil
	case strategy == catalog.ByHash:
		return n.owners[n.hash(values)%uint64(len(n.owners))]
	case len(values) == 1:
		return n.OwnerOf(n.Axes[0].RegionOf(values[0]))
	case strategy == catalog.ByList:
		return cmp.Or(n.byValues[fmt.Sprint(n.RegionsOf(values))], n.Default)
	case slices.ContainsFunc(values, func(v types.Value) bool { return v.Null }):
		return n.Default
	}
	ranges := n.Children[:len(n.Children)-vector.Bit(n.Default != nil)]
	if at, found := slices.BinarySearchFunc(ranges, n.RegionsOf(values), (*Node).compareRange); found {
		return ranges[at]
	}
	return n.Default
}

// OwnerOf returns the partition that takes a region of a range's or a list's only key, or nil.
func (n *Node) OwnerOf(r Region) *Node { return n.owners[r] }

// compareRange is zero if a node's range has some regions, and otherwise says on which side of them it lies.
func (n *Node) compareRange(regions []Region) int {
	if order := slices.Compare(n.to, regions); order < 0 || order == 0 && !n.Bound().ToInclusive {
		return -1
	}
	if order := slices.Compare(n.from, regions); order > 0 || order == 0 && n.Bound().FromExclusive {
		return 1
	}
	return 0
}

// MayHold reports whether a partition of a range or a list takes any values that pass a test for each key.
// The test says whether any of a key's regions from first to last passes.
func (n *Node) MayHold(passes func(key int, first, last Region) bool) bool {
	if n.from != nil {
		return n.rangeMayHold(passes, 0, true, true)
	}
	return n.Bound().Default || slices.ContainsFunc(n.listed, func(regions []Region) bool {
		for key, r := range regions {
			if !passes(key, r, r) {
				return false
			}
		}
		return true
	})
}

// rangeMayHold goes on from a key. The keys before it are at the range's lower end, at its upper end, or at both.
func (n *Node) rangeMayHold(passes func(key int, first, last Region) bool, key int, atFrom, atTo bool) bool {
	if key == len(n.from) {
		return (!atFrom || !n.Bound().FromExclusive) && (!atTo || n.Bound().ToInclusive)
	}
	aboveAll := n.Parent.Axes[key].Null()
	from, to := belowAll, aboveAll
	if atFrom {
		from = n.from[key]
	}
	if atTo {
		to = n.to[key]
	}
	passesAt := func(r Region) bool { return r != belowAll && r != aboveAll && passes(key, r, r) }
	if from == to {
		return passesAt(from) && n.rangeMayHold(passes, key+1, atFrom, atTo)
	}
	return passes(key, from+1, to-1) ||
		passesAt(from) && n.rangeMayHold(passes, key+1, true, false) ||
		passesAt(to) && n.rangeMayHold(passes, key+1, false, true)
}
