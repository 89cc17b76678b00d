package optimizer

import (
	"cmp"
	"slices"

	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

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
		s.distinct = max(s.distinct*share, 1)
		s.domain = max(s.domain*share, 1)
		s.nulls = 0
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
	if in, ok := condition.(*logical.In); ok && scalar.IsColumn(in.Arg) {
		return in.Arg.(*logical.Column), nil
	}
	if or, ok := condition.(*logical.Or); ok {
		first, _ := e.bound(or.Args[0])
		if first == nil || !logical.Reads(or).Within(logical.SetOf(first.ID)) {
			return nil, nil
		}
		return first, nil
	}
	c, ok := scalar.ComparisonOf(condition, scalar.IsColumn)
	if !ok || !scalar.IsFixed(c.Right) {
		return nil, nil
	}
	column := c.Left.(*logical.Column)
	limit, ok := scalar.ConstantMagnitude(c.Right)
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

func (e *estimator) selectivity(condition logical.Expr) float64 {
	switch c := condition.(type) {
	case *logical.Try:
		return e.selectivity(c.Arg)
	case *logical.Recheck:
		return 1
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

// cheapestFirst orders conditions so that the quick ones go first. Those that may
// fail keep their order, since earlier ones may guard them. After them come
// those with subqueries, and last the volatile ones, which see the fewest rows.
func (e *estimator) cheapestFirst(conditions []logical.Expr) []logical.Expr {
	const tried, risky, nested, volatile = 1e100, 2e100, 3e100, 4e100
	rank := func(condition logical.Expr) float64 {
		switch {
		case logical.IsVolatile(condition):
			return volatile
		case scalar.MayFail(condition) && logical.HasSubquery(condition):
			return nested
		case scalar.MayFail(condition):
			return risky
		case scalar.Untried(condition) != condition || logical.HasSubquery(condition):
			return tried
		}
		work := 0.0
		logical.Contains(condition, func(e logical.Expr) bool {
			work++
			if e.Type().Rep == types.RepBytes {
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
