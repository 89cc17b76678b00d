package optimizer

import (
	"math"
	"slices"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// topN is a sort with a limit, right above a scan and its conditions.
type topN struct {
	scan  *logical.Scan
	limit *logical.Limit
	keys  []logical.SortKey
	// exprs compute the keys from the scan's columns.
	exprs []logical.Expr
}

// topNOf returns nil unless a sort reads a table's rows one for one.
func (p *planner) topNOf(sort *logical.Sort, limit *logical.Limit) *topN {
	if limit == nil || logical.HasSubquery(limit.Count) || limit.Offset != nil && logical.HasSubquery(limit.Offset) {
		return nil
	}
	top := &topN{limit: limit, keys: sort.Keys, exprs: sliceutil.Map(plan.SortColumns(sort.Keys), p.ref)}
	below := sort.Input
	for {
		compute, ok := below.(*logical.Compute)
		if !ok || slices.ContainsFunc(compute.Exprs, logical.IsVolatile) {
			break
		}
		top.exprs = substituted(top.exprs, compute.Columns, compute.Exprs)
		below = compute.Input
	}
	if filter, ok := below.(*logical.Filter); ok {
		below = filter.Input
	}
	top.scan, _ = below.(*logical.Scan)
	if top.scan == nil {
		return nil
	}
	return top
}

func (p *planner) ref(id logical.ColumnID) logical.Expr { return p.columns.Ref(id) }

// cheapestIndexScan returns an index scan that costs less than the scan, or nil.
func (p *planner) cheapestIndexScan(scan *plan.Scan, tableRows float64) (best *plan.IndexScan) {
	top := p.top
	var sorted []logical.Expr
	if top != nil && top.scan == scan.From {
		sorted = top.exprs
	}
	if len(scan.Conditions) == 0 && sorted == nil {
		return nil
	}
	scanCost := scan.Cost / float64(p.plan.Gang(scan))
	if p.AvoidScans {
		scanCost = math.Inf(1)
	}
	consider := func(n *plan.IndexScan) {
		limit := scanCost
		if n.IsLookup() {
			limit += costLookup + costGang // a scan pays for starting its goroutines as well
		}
		if n.Cost < limit && (best == nil || n.Cost < best.Cost) {
			best = n
		}
	}
	indexes := p.usableIndexes(scan)
	if byID := p.rowIDLookup(scan, tableRows); byID != nil {
		best, indexes = byID, nil
	}
	for _, x := range indexes {
		n := restrictedScan(scan, x)
		if n.Used == nil && !x.isPartial() && sorted == nil {
			continue
		}
		if !n.IsLookup() && costLookup >= scanCost {
			continue // without troubling the index for a count
		}
		p.costIndexScan(n, x, tableRows)
		if n.Used != nil || x.isPartial() {
			consider(n)
		}
		if sorted == nil {
			continue
		}
		if ordered := p.orderedScan(n, x, top, tableRows); ordered != nil {
			consider(ordered)
		}
	}
	if best != nil {
		p.finishIndexScan(best)
	}
	return best
}

// finishIndexScan gives the chosen scan its filter, and narrows the estimates by all its conditions.
func (p *planner) finishIndexScan(n *plan.IndexScan) {
	n.Filter = slices.DeleteFunc(slices.Clone(n.Conditions), func(c logical.Expr) bool { return needsNoRecheck(n, c) })
	p.restrict(n.Used)
	share := p.restrict(unusedConditions(n))
	if n.Top == nil { // orderedScan has allowed for them already
		n.Rows = max(n.Rows*share, 1)
	}
}

// unusedConditions returns those of a scan that do not narrow what it reads of its index.
func unusedConditions(n *plan.IndexScan) []logical.Expr {
	_, unused := sliceutil.Partition(n.Conditions, func(c logical.Expr) bool { return slices.Contains(n.Used, c) })
	return unused
}

// rowIDLookup returns the lookup of the rows that a scan's conditions name by their ids, or nil. It needs no index.
func (p *planner) rowIDLookup(scan *plan.Scan, tableRows float64) *plan.IndexScan {
	from := scan.From
	if !slices.Contains(from.Stored, catalog.RowID) || !p.mayUseIndexes(scan) {
		return nil
	}
	columns := []catalog.ColumnID{catalog.RowID}
	index := &catalog.Index{Header: catalog.Header{Name: "ctid"}, Unique: true, Keys: []catalog.IndexKey{{Column: catalog.RowID}}}
	x := p.columnIndex(scan, index, columns)
	n := restrictedScan(scan, x)
	if !n.IsLookup() {
		return nil
	}
	p.costIndexScan(n, x, tableRows)
	return n
}

// needsNoRecheck reports whether a scan finds only rows that pass a condition. A range may be too
// wide. So may a numeric key, which is compared at the column's scale.
func needsNoRecheck(n *plan.IndexScan, condition logical.Expr) bool {
	i := slices.Index(n.Used, condition)
	return n.IsLookup() && i >= 0 && n.Values[i][0].Type().Rep != types.RepDecimal
}

// restrictedScan returns the scan of an index that uses the most conditions: equalities on its
// first keys, one of which may be a list, and then bounds on the next.
func restrictedScan(scan *plan.Scan, x *usableIndex) *plan.IndexScan {
	n := &plan.IndexScan{Header: leafHeader(scan.Columns, distribution.Single, 1), IndexUse: x.IndexUse, Conditions: scan.Conditions}
	n.Locus.OnSegment = true
	for _, key := range x.keys {
		condition, values := lookupValues(key, scan.Conditions)
		isSecondList := len(values) > 1 && lookupCount(n) > 1
		if values == nil || isSecondList {
			break
		}
		n.Used = append(n.Used, condition)
		n.Values = append(n.Values, values)
	}
	if len(n.Values) == len(x.keys) || lookupCount(n) > 1 {
		return n
	}
	for _, condition := range scan.Conditions {
		if bound, ok := boundOf(x.keys[len(n.Values)], condition); ok {
			n.Used = append(n.Used, condition)
			n.Bounds = append(n.Bounds, bound)
		}
	}
	return n
}

// lookupCount returns how many keys a scan seeks: the length of its list of values, if it has one.
func lookupCount(n *plan.IndexScan) (count int) {
	for _, values := range n.Values {
		count = max(count, len(values))
	}
	return max(count, 1)
}

// lookupValues returns a condition that limits a key to some fixed values.
func lookupValues(key logical.Expr, conditions []logical.Expr) (condition logical.Expr, values []logical.Expr) {
	for _, c := range conditions {
		if equality, ok := fixedComparison(key, c); ok && equality.Op == function.Equal {
			return c, []logical.Expr{equality.Right}
		}
		in, ok := scalar.Untried(c).(*logical.In)
		if ok && isKey(key)(in.Arg) && canSeek(key, in.List[0]) && scalar.IsFixed(&logical.And{Args: in.List}) {
			condition, values = c, in.List // unless an equality follows
		}
	}
	return condition, values
}

var (
	comparisonBounds = map[function.Comparison]plan.BoundKind{
		function.Greater: plan.Above, function.GreaterEqual: plan.AtLeast, function.Less: plan.Below, function.LessEqual: plan.AtMost,
	}
	prefixBounds = map[string]plan.BoundKind{"~~": plan.Like, "like": plan.Like, "starts_with": plan.StartsWith, "^@": plan.StartsWith}
)

// boundOf returns the bound that a condition puts on a key.
func boundOf(key, condition logical.Expr) (_ plan.IndexBound, ok bool) {
	if c, ok := fixedComparison(key, condition); ok {
		kind, ok := comparisonBounds[c.Op]
		return plan.IndexBound{Kind: kind, Value: c.Right}, ok
	}
	switch c := scalar.Untried(condition).(type) {
	case *logical.IsNull:
		// A row whose fields are all NULL is NULL too, and has a key like any other.
		return plan.IndexBound{Kind: plan.IsNull}, !c.Negated && isKey(key)(c.Arg) && key.Type().Category != types.CategoryComposite
	case *logical.Call:
		kind, ok := prefixBounds[c.Fn.Name]
		isPrefixTest := ok && c.Fn.Schema == 0 && !c.Fn.UserCode
		// Values with one prefix lie together only in an index that orders them by their own bytes.
		ordersByBytes := vector.IsOwnKey(key.Type().Underlying())
		if isPrefixTest && ordersByBytes && isKey(key)(c.Args[0]) && scalar.IsFixed(c.Args[1]) {
			return plan.IndexBound{Kind: kind, Value: c.Args[1]}, true
		}
	}
	return plan.IndexBound{}, false
}

// costIndexScan sets the rows that a scan finds in its index, and its cost.
func (p *planner) costIndexScan(n *plan.IndexScan, x *usableIndex, tableRows float64) {
	rows := tableRows * p.selectivity(&logical.And{Args: n.Used})
	// Statistics say little of ranges, and nothing of expressions and predicates.
	isGuess := n.Bounds != nil || x.Target != nil
	switch {
	case x.isUniqueBy(len(n.Values)):
		rows = min(rows, float64(lookupCount(n)))
	case isGuess && !p.hidden:
		if counted, known := p.Indexes.Count(n); known {
			rows = counted
		}
	}
	n.Rows = max(rows, 1)
	n.Cost = float64(lookupCount(n))*leavesRead(n.Pruning)*costLookup + rows*costFetch
	if !n.IsLookup() {
		n.Cost += tableRows * costRange
	}
}

// orderedScan returns a scan that stops early, if the index has the rows of a restricted scan in a top-N's order.
func (p *planner) orderedScan(restricted *plan.IndexScan, x *usableIndex, top *topN, tableRows float64) *plan.IndexScan {
	if lookupCount(restricted) > 1 || slices.ContainsFunc(restricted.Conditions, logical.IsVolatile) {
		return nil
	}
	order := indexOrder(x, len(restricted.Values), top)
	if order == nil {
		return nil
	}
	ties := restricted.Rows
	for _, key := range order.Keys {
		ties /= max(p.statsOf(key).distinct, 1)
	}
	if x.isUniqueBy(len(restricted.Values)+len(order.Keys)) || !scalar.IsColumn(order.Keys[0]) {
		ties = 1
	}
	passing := max(p.selectivity(&logical.And{Args: unusedConditions(restricted)}), 1/max(tableRows, 1))
	if x.isPartial() {
		passing = min(passing*tableRows/restricted.Rows, 1) // as some of them are its predicate
	}
	wanted := p.limitedRows(top.limit)
	entries := min(wanted/passing+ties, restricted.Rows)

	n := *restricted
	n.Top = order
	n.Rows = max(min(wanted+ties*passing, restricted.Rows), 1)
	n.Cost = leavesRead(n.Pruning)*costLookup + tableRows*costRange + entries*(costFetch+costMerge)
	// Estimates may be far out, so it gives up once it has spent about what a scan takes.
	order.MostEntries = int(max(tableRows/32, 4*entries, vector.BatchRows))
	return &n
}

// indexOrder returns the first keys of a top-N that follow some fixed ones in an index, or nil if none does.
func indexOrder(x *usableIndex, fixed int, top *topN) (order *plan.IndexTop) {
	next := x.keys[fixed:]
	for i, key := range top.keys {
		isFixed := slices.ContainsFunc(x.keys[:fixed], isKey(top.exprs[i]))
		switch {
		case isFixed:
			continue
		case len(next) == 0 || !isKey(next[0])(top.exprs[i]):
			return order
		case order == nil:
			order = &plan.IndexTop{Count: top.limit.Count, Offset: top.limit.Offset, Desc: key.Desc, NullsFirst: key.NullsFirst}
		case key.Desc != order.Desc || key.NullsFirst != key.Desc: // an index has NULL as its greatest value
			return order
		}
		order.Keys = append(order.Keys, next[0])
		next = next[1:]
	}
	return order
}
