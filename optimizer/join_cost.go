package optimizer

import (
	"math"
	"slices"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/logical"
)

// side is what costing needs to know of a join's input or result.
type side struct {
	rows, cost float64
	columns    int
	locus      distribution.Locus
	// kept marks rows that are the same in every run of a rerun tree.
	kept bool
	// scan is set if the side is just that.
	scan *plan.Scan
}

func sideOf(n plan.Node) side {
	h := n.Head()
	scan, _ := n.(*plan.Scan)
	return side{scan: scan, rows: h.Rows, cost: h.Cost, columns: len(h.Columns), locus: h.Locus, kept: keptInput(n) != nil}
}

// joinChoice is how to run a join.
type joinChoice struct {
	side
	buildLeft bool
	placement placement
	search    rangeSearch
	// byIndex, if set, replaces those.
	byIndex *indexJoin
}

// chooseJoin picks the side to collect and the motions. With keepSides it collects the right.
func (p *planner) chooseJoin(spec *joinSpec, left, right side, keepSides bool) joinChoice {
	pairs := p.matchingPairs(spec, left, right)
	best := p.costJoin(spec, left, right, pairs, false)
	if !keepSides && spec.test == nil && spec.nearest == nil {
		if flipped := p.costJoin(spec, left, right, pairs, true); flipped.cost < best.cost {
			best = flipped
		}
	}
	if j := p.cheapestIndexJoin(spec, left, right); j != nil && (j.cost < best.cost || p.AvoidScans) {
		best = joinChoice{side: side{cost: j.cost, locus: j.locus}, byIndex: j}
	}
	best.rows = max(p.joinedRows(spec, left, right, pairs), 1)
	best.columns = left.columns
	if spec.kind.KeepsRight() {
		best.columns += right.columns - len(spec.keys)
	}
	best.cost += best.rows * costColumn * float64(best.columns)
	return best
}

// matchingPairs estimates the pairs of rows with equal keys.
func (p *planner) matchingPairs(spec *joinSpec, left, right side) float64 {
	widest, product := 1.0, 1.0
	for _, key := range spec.keys {
		l := p.statsOf(key.Left).among(left.rows)
		r := p.statsOf(key.Right).among(right.rows)
		values := max(l.distinct, r.distinct, min(l.domain, r.domain))
		widest = max(widest, values)
		product *= values
	}
	// The parts of a compound key are seldom independent.
	if len(spec.keys) > 1 {
		onLeft, oneOnLeft := p.largestSource(sliceutil.Map(spec.keys, func(c *logical.Compare) logical.Expr { return c.Left }))
		onRight, oneOnRight := p.largestSource(sliceutil.Map(spec.keys, func(c *logical.Compare) logical.Expr { return c.Right }))
		if oneOnLeft || oneOnRight {
			product = max(widest, min(product, onLeft, onRight))
		}
	}
	return left.rows * right.rows / product
}

// largestSource returns the most rows that any of the expressions comes from, and whether all come from the same.
func (p *planner) largestSource(exprs []logical.Expr) (rows float64, same bool) {
	same = true
	for _, e := range exprs {
		source := p.statsOf(e).source
		if source == nil {
			return math.Inf(1), false
		}
		rows = max(rows, source.rows)
		same = same && source == p.statsOf(exprs[0]).source
	}
	return rows, same
}

func (p *planner) joinedRows(spec *joinSpec, left, right side, pairs float64) float64 {
	passing := math.Pow(unknownSelectivity, float64(len(spec.bounds)))
	for _, condition := range spec.others {
		passing *= p.selectivity(condition)
	}
	matches := pairs * passing
	switch spec.kind {
	case logical.InnerJoin:
		return matches
	case logical.LeftJoin:
		return max(matches, left.rows)
	case logical.FullJoin:
		return max(matches, left.rows, right.rows)
	case logical.SemiJoin:
		return min(matches, left.rows*p.matchedShare(spec.keys, left, right, false))
	case logical.AntiJoin:
		return max(left.rows-min(matches, left.rows*p.matchedShare(spec.keys, left, right, false)), left.rows/4)
	default:
		return left.rows
	}
}

// matchedShare estimates the share of one side's rows whose key the other side has.
func (p *planner) matchedShare(keys []*logical.Compare, left, right side, ofRight bool) float64 {
	share := 1.0
	for _, key := range keys {
		own := p.statsOf(key.Left).among(left.rows)
		other := p.statsOf(key.Right).among(right.rows)
		if ofRight {
			own, other = other, own
		}
		share = min(share, other.distinct/max(own.distinct, min(own.domain, other.domain)))
	}
	return share
}

func (p *planner) costJoin(spec *joinSpec, left, right side, pairs float64, buildLeft bool) joinChoice {
	outer, inner := left, right
	if buildLeft {
		outer, inner = right, left
	}
	shape := plan.Join{Kind: spec.kind, Flipped: buildLeft && spec.kind != logical.InnerJoin && spec.kind != logical.FullJoin}
	cost := left.cost + right.cost
	if !shape.KeepsOuter() && len(spec.keys) > 0 && p.uses(joinFilters) {
		cost += outer.rows * costExpr
		outer.rows *= p.matchedShare(spec.keys, left, right, buildLeft)
	}
	work := outer.rows * costProbe
	if !inner.kept {
		work += inner.rows * (costBuild + 3*costColumn*float64(inner.columns))
	}
	if inner.rows > cachedRows {
		work += outer.rows * costMiss
	}
	var search rangeSearch
	if spec.nearest != nil {
		pairs = outer.rows
	} else if len(spec.bounds) > 0 {
		var searching float64
		search, searching, pairs = costRangeSearch(spec, buildLeft, outer, inner, pairs)
		work += searching
	}
	if len(spec.keys) == 0 || len(spec.others)+len(spec.bounds) > 0 {
		work += pairs * costPair
	}
	if len(spec.keys) > 0 && !slices.ContainsFunc(spec.keys, func(c *logical.Compare) bool { return !spec.isTried(c) }) {
		// Each row whose key fails would be paired with all of the other side.
		const failingShare = 0.001
		work += failingShare * left.rows * right.rows * costPair
	}
	placed := p.place(&shape, keyColumns(spec, buildLeft), outer, inner, work)
	return joinChoice{side: side{cost: cost + placed.cost, locus: placed.locus}, buildLeft: buildLeft, placement: placed, search: search}
}

// costRangeSearch returns a search of the inner rows if it pays, its cost, and how many of some pairs are left to test.
func costRangeSearch(spec *joinSpec, buildLeft bool, outer, inner side, pairs float64) (_ rangeSearch, cost, left float64) {
	search := spec.rangeSearch(buildLeft)
	limits := float64(search.limits())
	cost = inner.rows*costSort*math.Log2(inner.rows+1) + outer.rows*limits*costProbe
	left = pairs * math.Pow(0.1, limits)
	// One limit alone leaves about half of a key's rows.
	if limits == 0 || len(spec.keys) > 0 && (limits < 2 || cost > (pairs-left)*costPair) {
		return rangeSearch{}, 0, pairs
	}
	return search, cost, left
}

// keyColumns returns the keys for placement, with 0 for an operand that is not yet a column.
func keyColumns(spec *joinSpec, buildLeft bool) []placedKey {
	return sliceutil.Map(spec.keys, func(c *logical.Compare) placedKey {
		// A row whose key fails must meet the rows with any value of it.
		key := placedKey{alike: !spec.isTried(c) && distribution.Family(c.Left.Type()) == distribution.Family(c.Right.Type())}
		key.outer, _ = sameGroupColumn(c.Left)
		key.inner, _ = sameGroupColumn(c.Right)
		if buildLeft {
			key.outer, key.inner = key.inner, key.outer
		}
		return key
	})
}
