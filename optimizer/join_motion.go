package optimizer

import (
	"math"
	"slices"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/logical"
)

// Motion placement. A segment joins only the rows that it holds, so rows that
// match must first meet on one. With orders hashed on id, customers hashed on id,
// and the condition orders.customer = customers.id, there are these ways:
//
//	outer (orders)  inner (customers)
//	redistribute    stay               orders go to where their customer lies
//	redistribute    redistribute       serves whatever the sides are hashed on
//	stay            broadcast          every segment gets all customers
//	gather          gather             one goroutine joins; the last resort
//
// Had the condition been on both ids, both sides would stay. The join order asks
// for the cheapest way for each pair that it considers, and adds that to its cost.

// placedKey is a join key as placement sees it.
type placedKey struct {
	outer, inner logical.ColumnID
	// alike says that equal values of the two sides land in the same key group.
	alike bool
}

// move is what happens to one side of a join.
type move uint8

const (
	stay move = iota
	redistribute
	broadcast
	gather
)

// placement is how a join's sides meet.
type placement struct {
	outer, inner move
	// keys are the positions of the join keys that both sides are then hashed on, if any.
	keys  []int
	cost  float64
	locus distribution.Locus
}

// place finds the cheapest legal way to bring matching rows together. work is
// the cost of the join itself.
func (p *planner) place(shape *plan.Join, keys []placedKey, outer, inner side, work float64) placement {
	best := placement{cost: math.Inf(1)}
	consider := func(outerMove, innerMove move, positions []int) {
		c := placement{outer: outerMove, inner: innerMove, keys: positions}
		c.cost = work + p.moveCost(outerMove, outer) + p.moveCost(innerMove, inner)
		// A join in one place does the work that the segments would have shared.
		if outerMove == gather || outerMove == stay && !outer.locus.Distributed() {
			c.cost += work * float64(p.Segments-1)
		}
		if c.cost < best.cost {
			best = c
		}
	}
	outerKeys := hashedKeys(outer.locus, keys, func(k placedKey) logical.ColumnID { return k.outer })
	innerKeys := hashedKeys(inner.locus, keys, func(k placedKey) logical.ColumnID { return k.inner })
	// An inner side that every segment sees whole will not do for a join that
	// yields its unmatched rows, since each segment would yield them.
	innerMayBeWhole := !shape.TracksInner()
	switch {
	case !outer.locus.Distributed() && !inner.locus.Distributed():
		consider(stay, stay, nil)
	case outerKeys != nil && coLocated(outer.locus, inner.locus, keys):
		consider(stay, stay, outerKeys)
	case inner.locus.Kind <= distribution.Replicated && innerMayBeWhole:
		consider(stay, stay, nil)
	default:
		if outerKeys != nil {
			consider(stay, redistribute, outerKeys)
		}
		if innerKeys != nil {
			consider(redistribute, stay, innerKeys)
		}
		if all := alikeKeys(keys); all != nil {
			consider(redistribute, redistribute, all)
		}
		if outer.locus.Distributed() && innerMayBeWhole {
			consider(stay, broadcast, nil)
		}
		if !outer.locus.Distributed() || math.IsInf(best.cost, 1) {
			consider(gather, gather, nil)
		}
	}
	best.locus = joinedLocus(shape, keys, best, outer.locus, inner.locus)
	return best
}

func (p *planner) moveCost(m move, s side) float64 {
	const unwanted = 1e15 // against gpgo.motion, but still better than illegal
	cost := moveCost(s.rows, s.columns)
	switch {
	case m == stay || m == gather && !s.locus.Distributed():
		return 0
	case p.Motion == MotionRedistribute && m != redistribute, p.Motion == MotionBroadcast && m != broadcast:
		return unwanted + cost
	case m == broadcast:
		return broadcastFactor * cost
	}
	return costGang + cost
}

func alikeKeys(keys []placedKey) (positions []int) {
	for i, key := range keys {
		if key.alike {
			positions = append(positions, i)
		}
	}
	return positions
}

// hashedKeys returns the join key for each part of a locus's key, or nil if one has none.
func hashedKeys(locus distribution.Locus, keys []placedKey, column func(placedKey) logical.ColumnID) (positions []int) {
	for _, part := range locus.Keys {
		i := slices.IndexFunc(keys, func(k placedKey) bool { return k.alike && part.Has(column(k)) })
		if i < 0 {
			return nil
		}
		positions = append(positions, i)
	}
	return positions
}

func coLocated(outer, inner distribution.Locus, keys []placedKey) bool {
	return slices.EqualFunc(outer.Keys, inner.Keys, func(o, i logical.Set) bool {
		return slices.ContainsFunc(keys, func(k placedKey) bool { return k.alike && o.Has(k.outer) && i.Has(k.inner) })
	})
}

// joinedLocus returns where a join's rows are. The NULLs that an outer join pads
// in lie anywhere, so only the side that is never padded keeps its keys.
func joinedLocus(shape *plan.Join, keys []placedKey, c placement, outer, inner distribution.Locus) distribution.Locus {
	moved := func(locus distribution.Locus, m move, column func(placedKey) logical.ColumnID) distribution.Locus {
		switch m {
		case redistribute:
			return distribution.HashedOn(sliceutil.Map(c.keys, func(i int) logical.ColumnID { return column(keys[i]) }))
		case gather:
			return distribution.Locus{Kind: distribution.Single}
		default:
			return locus
		}
	}
	outer = moved(outer, c.outer, func(k placedKey) logical.ColumnID { return k.outer })
	inner = moved(inner, c.inner, func(k placedKey) logical.ColumnID { return k.inner })
	locus := outer
	switch {
	case !outer.Distributed():
		return commonLocus(outer, inner)
	case shape.Kind == logical.FullJoin:
		locus = distribution.Locus{Kind: distribution.Scattered}
	case shape.Flipped:
		locus = inner
	}
	// Column 0 stands for a computed key, which nothing above can name.
	if slices.ContainsFunc(locus.Keys, func(part logical.Set) bool { return part.Has(0) }) {
		return distribution.Locus{Kind: distribution.Scattered}
	}
	for _, key := range keys {
		if shape.Kind == logical.InnerJoin && key.alike && key.inner != 0 {
			locus = locus.WithEqual(key.outer, key.inner)
		}
	}
	return locus
}

func (p *planner) addMotions(n *plan.Join, c placement) {
	moved := func(input plan.Node, m move, column func(plan.JoinKey) logical.ColumnID) plan.Node {
		switch m {
		case redistribute:
			return p.motion(plan.Redistribute, input, sliceutil.Map(c.keys, func(i int) logical.ColumnID { return column(n.Keys[i]) }))
		case broadcast:
			return p.everywhere(input)
		case gather:
			return p.gathered(input)
		default:
			return input
		}
	}
	n.Outer = moved(n.Outer, c.outer, func(k plan.JoinKey) logical.ColumnID { return k.Outer })
	n.Inner = moved(n.Inner, c.inner, func(k plan.JoinKey) logical.ColumnID { return k.Inner })
	n.Shared = c.keys == nil
}
