package optimizer

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/storage"
)

// What is assumed when nothing is known.
const (
	unknownRows        = 1000
	unknownDistinct    = 1e9 // as many as there are rows
	unknownEquality    = 0.05
	unknownSelectivity = 0.3
)

// estimator guesses row counts from what is known of each column where it is defined.
type estimator struct {
	stats map[logical.ColumnID]columnStats
}

type columnStats struct {
	known bool
	// distinct shrinks with the rows. domain is how many values the column could
	// take, and shrinks only by conditions on the column itself.
	distinct, domain float64
	nulls            float64
	min, max         float64 // both zero if unknown
	source           *sourceStats
}

// sourceStats is shared by columns from the same rows, which cannot have more
// combinations than that.
type sourceStats struct{ rows float64 }

func (p *planner) storedStats(table storage.TableStats, id catalog.ColumnID, t types.T, source *sourceStats) columnStats {
	s := columnStats{known: true, distinct: source.rows, source: source}
	switch {
	case id == catalog.SegmentID:
		s.distinct = float64(p.Segments)
	case id >= 0 && table.Column != nil:
		stored := table.Column(id)
		s.distinct, s.nulls = min(max(stored.Distinct, 1), source.rows), stored.NullFraction
		lo, loOK := magnitude(t, stored.Min)
		if hi, hiOK := magnitude(t, stored.Max); loOK && hiOK {
			s.min, s.max = lo, hi
		}
	}
	s.domain = s.distinct
	return s
}

// magnitude places a value on a line, for interpolating between bounds.
func magnitude(t types.T, v types.Value) (_ float64, ok bool) {
	switch {
	case v.Null:
		return 0, false
	case t.Rep == types.RepInt:
		return float64(v.Word), true
	case t.Rep == types.RepFloat:
		return v.Float(), !math.IsNaN(v.Float()) && !math.IsInf(v.Float(), 0)
	case t.Rep == types.RepDecimal:
		coef, scale, ok := decimal.Scaled(v.Bytes)
		return float64(coef) / math.Pow10(scale), ok
	}
	return 0, false
}

func (e *estimator) column(id logical.ColumnID) columnStats {
	if s := e.stats[id]; s.distinct > 0 {
		return s
	}
	return columnStats{distinct: unknownDistinct, domain: 1}
}

// among returns the statistics of the column within some number of rows.
func (s columnStats) among(rows float64) columnStats {
	s.distinct = max(min(s.distinct, rows), 1)
	return s
}

// merged returns the statistics of two columns' rows together.
func (s columnStats) merged(t columnStats) columnStats {
	if t.distinct == 0 {
		return s
	}
	distinct := max(s.distinct, t.distinct)
	if distinct == 1 {
		distinct++ // usually a constant that tells the arms apart
	}
	return columnStats{known: s.known && t.known, distinct: distinct, domain: max(s.domain, t.domain), nulls: max(s.nulls, t.nulls), min: min(s.min, t.min), max: max(s.max, t.max)}
}

func (e *estimator) statsOf(expr logical.Expr) columnStats {
	switch expr := expr.(type) {
	case *logical.Column:
		return e.column(expr.ID)
	case *logical.Cast:
		if expr.Fn == nil || expr.T.Category == types.CategoryNumeric {
			return e.statsOf(expr.Arg)
		}
	case *logical.Case:
		s := columnStats{distinct: e.statsOf(expr.Else).distinct, domain: 1}
		for _, result := range expr.Then {
			s.distinct += e.statsOf(result).distinct
		}
		return s
	}
	s := columnStats{distinct: 1, domain: 1}
	for id := range logical.Reads(expr).All() {
		operand := e.column(id)
		s.distinct, s.source = s.distinct*operand.distinct, operand.source
	}
	if logical.IsVolatile(expr) {
		s.distinct = unknownDistinct
	}
	if expr.Type().Is(types.Bool) {
		s.distinct = min(s.distinct, 2)
	}
	return s
}

// groups estimates the distinct combinations of keys among some rows.
func (e *estimator) groups(keys []logical.ColumnID, rows float64) float64 {
	bySource, combinations := map[*sourceStats]float64{}, 1.0
	for id := range logical.SetOf(keys...).All() {
		s := e.column(id)
		if s.source == nil {
			combinations *= s.distinct
			continue
		}
		before := max(bySource[s.source], 1)
		bySource[s.source] = max(min(before*s.distinct, s.source.rows), before)
		combinations *= bySource[s.source] / before
	}
	return max(min(combinations, rows), 1)
}

// restrict returns the selectivity of conditions, and narrows the columns that they bound.
func (e *estimator) restrict(conditions []logical.Expr) float64 {
	selectivity := 1.0
	for _, condition := range conditions {
		share := e.selectivity(condition)
		selectivity *= share
		column, bound := e.bound(condition)
		if column == nil {
			continue
		}
		s := e.column(column.ID)
		s.distinct, s.domain, s.nulls = max(s.distinct*share, 1), max(s.domain*share, 1), 0
		if s.min < s.max && bound != nil {
			s.min, s.max = bound(s.min, s.max)
		}
		e.stats[column.ID] = s
	}
	return selectivity
}

// bound returns the column that a condition compares with fixed values and, for
// an inequality, how it changes the column's range.
func (e *estimator) bound(condition logical.Expr) (*logical.Column, func(lo, hi float64) (float64, float64)) {
	if in, ok := condition.(*logical.In); ok && isColumn(in.Arg) {
		return in.Arg.(*logical.Column), nil
	}
	if or, ok := condition.(*logical.Or); ok {
		first, _ := e.bound(or.Args[0])
		if first == nil || !logical.Reads(or).Within(logical.SetOf(first.ID)) {
			return nil, nil
		}
		return first, nil
	}
	c, ok := comparisonOf(condition, isColumn)
	if !ok || !isFixed(c.Right) {
		return nil, nil
	}
	column := c.Left.(*logical.Column)
	limit, ok := constantMagnitude(c.Right)
	switch {
	case !ok:
		return column, nil
	case c.Op == function.Less || c.Op == function.LessEqual:
		return column, func(lo, hi float64) (float64, float64) { return lo, max(min(hi, limit), lo) }
	case c.Op == function.Greater || c.Op == function.GreaterEqual:
		return column, func(lo, hi float64) (float64, float64) { return min(max(lo, limit), hi), hi }
	}
	return column, nil
}

func constantMagnitude(expr logical.Expr) (float64, bool) {
	if c, ok := expr.(*logical.Const); ok {
		return magnitude(c.T, c.Value)
	}
	return 0, false
}

func (e *estimator) selectivity(condition logical.Expr) float64 {
	switch c := condition.(type) {
	case *logical.And:
		// Narrowing as restrict does keeps the two ends of a range from counting as independent.
		narrowed := estimator{stats: map[logical.ColumnID]columnStats{}}
		for id := range logical.Reads(c).All() {
			narrowed.stats[id] = e.column(id)
		}
		return narrowed.restrict(c.Args)
	case *logical.Or:
		none := 1.0
		for _, arg := range c.Args {
			none *= 1 - e.selectivity(arg)
		}
		return 1 - none
	case *logical.Not:
		return 1 - e.selectivity(c.Arg)
	case *logical.IsNull:
		nulls := max(e.statsOf(c.Arg).nulls, 0.01)
		if c.Negated {
			return 1 - nulls
		}
		return nulls
	case *logical.In:
		return min(float64(len(c.List))*e.equality(c.Arg, c.List[0]), 1)
	case *logical.Compare:
		return e.comparison(c)
	case *logical.Call:
		// Mostly pattern matches, of which few rows pass.
		if c.Fn.Name[0] == '!' {
			return 1 - unknownEquality
		}
		return unknownEquality
	}
	return 0.5
}

func (e *estimator) equality(a, b logical.Expr) float64 {
	x, y := e.statsOf(a), e.statsOf(b)
	if !x.known && !y.known {
		return max(unknownEquality, 1/max(x.distinct, y.distinct, 2))
	}
	distinct := 1.0
	for _, s := range []columnStats{x, y} {
		if s.known {
			distinct = max(distinct, s.distinct)
		}
	}
	return (1 - x.nulls) * (1 - y.nulls) / distinct
}

func (e *estimator) comparison(c *logical.Compare) float64 {
	switch c.Op {
	case function.Equal, function.NotDistinct:
		return e.equality(c.Left, c.Right)
	case function.NotEqual, function.Distinct:
		return max(1-e.equality(c.Left, c.Right), unknownEquality)
	default:
	}
	column, bound := e.bound(c)
	if bound == nil {
		return unknownSelectivity
	}
	s := e.column(column.ID)
	if s.min >= s.max {
		return unknownSelectivity
	}
	lo, hi := bound(s.min, s.max)
	return (1 - s.nulls) * min((hi-lo)/(s.max-s.min)+1/s.distinct, 1)
}

// cheapestFirst orders conditions so that the quick ones go first. Those that
// may fail keep their order, after the rest, since earlier ones may guard them.
func (e *estimator) cheapestFirst(conditions []logical.Expr) []logical.Expr {
	rank := func(condition logical.Expr) float64 {
		if mayFail(condition) || logical.IsVolatile(condition) {
			return math.Inf(1)
		}
		work := 0.0
		logical.Contains(condition, func(e logical.Expr) bool {
			if work++; e.Type().Rep == types.RepBytes {
				work += 2
			}
			return false
		})
		return work / max(1-e.selectivity(condition), 0.01)
	}
	ranks := map[logical.Expr]float64{}
	for _, condition := range conditions {
		ranks[condition] = rank(condition)
	}
	return slices.SortedStableFunc(slices.Values(conditions), func(a, b logical.Expr) int { return cmp.Compare(ranks[a], ranks[b]) })
}

// limitedRows estimates the rows that a Limit reads.
func (e *estimator) limitedRows(n *logical.Limit) float64 {
	if _, last, ok := constantLimits(n); ok {
		return max(float64(last), 1)
	}
	return unknownRows
}

// expandedRows estimates the rows that set-returning calls give for one input
// row. Two constant numbers are taken as the ends of a series.
func (e *estimator) expandedRows(calls []logical.SetCall) float64 {
	rows := 1.0
	for _, call := range calls {
		estimate := 10.0
		if args := call.Call.Operands(); len(args) == 2 {
			first, firstOK := constantMagnitude(args[0])
			if last, lastOK := constantMagnitude(args[1]); firstOK && lastOK {
				estimate = last - first + 1
			}
		}
		rows = max(rows, estimate)
	}
	return rows
}
