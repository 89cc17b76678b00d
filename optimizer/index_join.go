package optimizer

import (
	"slices"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// indexJoin is a way to run a join by looking one side's rows up in an index of the other.
type indexJoin struct {
	index *usableIndex
	scan  *plan.Scan
	// intoLeft says that the index is the left side's.
	intoLeft bool
	// values are sought in the index's first keys, as the conditions that are used say.
	values, used []logical.Expr
	cost         float64
	locus        distribution.Locus
}

// cheapestIndexJoin returns nil if no index can serve a join, or each costs more than a scan of its table.
func (p *planner) cheapestIndexJoin(spec *joinSpec, left, right side) *indexJoin {
	if p.Indexes == nil || len(spec.keys) == 0 || spec.risky != nil || p.Motion != MotionAuto || !p.uses(indexJoins) {
		return nil
	}
	var best *indexJoin
	switch spec.kind {
	case logical.InnerJoin, logical.LeftJoin, logical.SemiJoin, logical.AntiJoin, logical.SingleJoin:
		best = p.indexJoinInto(spec, right.scan, left, false)
	default:
	}
	// A semi join can go the other way if all it asks of its right side is the distinct keys.
	if spec.kind == logical.InnerJoin || spec.kind == logical.SemiJoin && len(spec.bounds)+len(spec.others) == 0 {
		other := p.indexJoinInto(spec, left.scan, right, true)
		if other != nil && (best == nil || other.cost < best.cost) {
			best = other
		}
	}
	return best
}

// indexJoinInto returns the cheapest way to look the outer side's rows up in an index of a scan's table, or nil.
// The scan is nil if that side is more than a table.
func (p *planner) indexJoinInto(spec *joinSpec, scan *plan.Scan, outer side, intoLeft bool) (best *indexJoin) {
	if scan == nil {
		return nil
	}
	lookups := outer.rows
	locus := outer.locus
	if !locus.Distributed() {
		lookups *= float64(p.plan.Gang(scan)) // they fall to one goroutine, where a scan has many
		locus = distribution.Locus{Kind: distribution.Single, OnSegment: true}
	}
	scanCost := scan.Cost * filteredScanShare
	if lookups*costLookup >= scanCost && !p.AvoidScans {
		return nil
	}
	if intoLeft && spec.kind == logical.SemiJoin && locus.Distributed() {
		locus = distribution.Locus{Kind: distribution.Single, OnSegment: true}
	}
	indexes, known := p.joinIndexes[scan]
	if !known {
		indexes = p.usableIndexes(scan)
		p.joinIndexes[scan] = indexes
	}
	for _, x := range indexes {
		j := &indexJoin{index: x, scan: scan, intoLeft: intoLeft, locus: locus}
		if !j.matchKeys(spec) {
			continue
		}
		isUnique := x.isUniqueBy(len(j.values))
		if spec.kind == logical.SingleJoin && !isUnique {
			continue // it runs as a left join, which would not refuse a second row
		}
		found := 1.0
		if !isUnique {
			found = p.rowsPerKey(x, len(j.values))
		}
		perLookup := costLookup*leavesRead(scan.Pruning) + p.statsOfScan(scan.From, scan.Pruning).Rows*costFilters
		work := lookups * (perLookup + found*costFetch)
		j.cost = outer.cost + work
		if (work < scanCost || p.AvoidScans) && (best == nil || j.cost < best.cost) {
			best = j
		}
	}
	return best
}

// matchKeys gives the index's first keys values, from the join's keys or the scan's conditions. It
// reports whether any is the join's.
func (j *indexJoin) matchKeys(spec *joinSpec) (isJoined bool) {
	for _, key := range j.index.keys {
		if condition, value := joinedValue(key, spec.keys); value != nil {
			isJoined = true
			j.used = append(j.used, condition)
			j.values = append(j.values, value)
			continue
		}
		condition, values := lookupValues(key, j.scan.Conditions)
		if len(values) != 1 || scalar.MayFail(values[0]) {
			break
		}
		j.used = append(j.used, condition)
		j.values = append(j.values, values[0])
	}
	return isJoined
}

// joinedValue returns one of a join's keys that equates an index's key with a value of the other side.
func joinedValue(key logical.Expr, keys []*logical.Compare) (condition, value logical.Expr) {
	for _, written := range keys {
		if c, ok := scalar.ComparisonOf(written, isKey(key)); ok && c.Op == function.Equal && canSeek(key, c.Right) {
			return written, c.Right
		}
	}
	return nil, nil
}

// rowsPerKey estimates how many rows of a table share some number of an index's first values.
func (p *planner) rowsPerKey(x *usableIndex, values int) float64 {
	const perExpression = 10 // a guess
	stats := p.statsOfScan(x.From, x.Pruning)
	rows := stats.Rows
	for _, key := range x.keys[:values] {
		if column, ok := key.(*logical.Column); ok {
			rows /= max(stats.Column(x.From.Stored[slices.Index(x.From.Columns, column.ID)]).Distinct, 1)
		} else {
			rows = min(rows, perExpression)
		}
	}
	return max(rows, 1)
}

// indexJoin builds the node that cheapestIndexJoin costed.
func (p *planner) indexJoin(spec *joinSpec, left, right plan.Node, choice joinChoice) plan.Node {
	j := choice.byIndex
	n := &plan.IndexJoin{IndexUse: j.index.IndexUse, Kind: spec.kind, Values: j.values, Used: j.used}
	n.Header = plan.Header{Columns: left.Head().Columns, Rows: choice.rows, Cost: choice.cost, Locus: choice.locus}
	if spec.kind.KeepsRight() {
		n.Columns = slices.Concat(n.Columns, right.Head().Columns)
	}
	n.Input = left
	if j.intoLeft {
		n.Input = right
	}
	keys := sliceutil.Map(spec.keys, func(c *logical.Compare) logical.Expr { return c })
	switch {
	case spec.kind == logical.SingleJoin:
		n.Kind = logical.LeftJoin
	case spec.kind == logical.SemiJoin && j.intoLeft:
		n.Kind = logical.InnerJoin
		p.probeByDistinctKeys(n, spec, keys)
	}
	// A numeric key is sought at its column's scale, and so may find a row that is not equal.
	needsNoRecheck := func(c logical.Expr) bool {
		i := slices.Index(n.Used, c)
		return i >= 0 && n.Values[i].Type().Rep != types.RepDecimal
	}
	// The scan's conditions go first, as they would have without the index.
	conditions := slices.Concat(j.scan.Conditions, keys, p.cheapestFirst(spec.conditionsBesides(nil)))
	n.Filter = slices.DeleteFunc(conditions, needsNoRecheck)
	return n
}

// probeByDistinctKeys makes a join's input the distinct values of its keys' right sides, and has the keys read those.
func (p *planner) probeByDistinctKeys(n *plan.IndexJoin, spec *joinSpec, keys []logical.Expr) {
	n.Values = slices.Clone(n.Values)
	n.Used = slices.Clone(n.Used)
	var columns logical.Set
	for i, c := range spec.keys {
		id := p.asColumn(&n.Input, c.Right)
		columns.Add(id)
		keys[i] = &logical.Compare{Op: c.Op, Left: c.Left, Right: p.ref(id)}
		if at := slices.Index(n.Used, logical.Expr(c)); at >= 0 {
			n.Used[at] = keys[i]
			n.Values[at] = p.ref(id)
		}
	}
	n.Input = p.aggregate(p.gathered(n.Input), columns.List(), nil)
}
