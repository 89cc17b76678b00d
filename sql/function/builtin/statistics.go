package builtin

import (
	"math"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() {
	regression := func(name, description, want string, compute func(m *moments) (float64, bool)) function.Function {
		return fn(name, description, name+"(2 * x + 1, x)"+oneToFour, want, floatStatistic(addPairs, compute).Overload("float8, float8 -> float8"))
	}
	register("Aggregates",
		fn("var_samp variance", "The variance of a sample.", "var_samp(x)"+oneToFour, "1.6666666666666667", spread(1, false)...),
		fn("var_pop", "The variance of a population.", "var_pop(x)"+oneToFour, "1.2500000000000000", spread(0, false)...),
		fn("stddev_samp stddev", "The standard deviation of a sample.", "stddev_samp(x)"+oneToFour, "1.2909944487358056", spread(1, true)...),
		fn("stddev_pop", "The standard deviation of a population.", "stddev_pop(x)"+oneToFour, "1.1180339887498948", spread(0, true)...),
		fn("regr_count", "The number of rows where neither is NULL.", "regr_count(x, x)"+oneToFour, "4", exactCount("float8, float8 -> int8")),
		regression("covar_samp", "The covariance of a sample.", "3.3333333333333335", func(m *moments) (float64, bool) { return m.xy / (m.n - 1), m.n > 1 }),
		regression("covar_pop", "The covariance of a population.", "2.5", func(m *moments) (float64, bool) { return m.xy / m.n, true }),
		regression("corr", "The correlation coefficient.", "1", func(m *moments) (float64, bool) { return m.xy / math.Sqrt(m.xx*m.yy), m.xx != 0 && m.yy != 0 }),
		regression("regr_avgx", "The mean of x, the second argument.", "2.5", func(m *moments) (float64, bool) { return m.x / m.n, true }),
		regression("regr_avgy", "The mean of y, the first argument.", "6", func(m *moments) (float64, bool) { return m.y / m.n, true }),
		regression("regr_sxx", "The sum of squared deviations of x.", "5", func(m *moments) (float64, bool) { return m.xx, true }),
		regression("regr_syy", "The sum of squared deviations of y.", "20", func(m *moments) (float64, bool) { return m.yy, true }),
		regression("regr_sxy", "The sum of products of deviations.", "10", func(m *moments) (float64, bool) { return m.xy, true }),
		regression("regr_slope", "The slope of the least-squares line.", "2", func(m *moments) (float64, bool) { return m.xy / m.xx, m.xx != 0 }),
		regression("regr_intercept", "Where the least-squares line meets the y axis.", "1", func(m *moments) (float64, bool) {
			return (m.y - m.x*m.xy/m.xx) / m.n, m.xx != 0
		}),
		regression("regr_r2", "The square of the correlation coefficient.", "1", func(m *moments) (float64, bool) {
			if m.yy == 0 {
				return 1, m.xx != 0
			}
			return m.xy * m.xy / (m.xx * m.yy), m.xx != 0
		}),
	)
}

// spread is the variance, or its root, with some degrees of freedom lost.
func spread(lost int64, root bool) []overload {
	approximate := floatStatistic(addValues, func(m *moments) (float64, bool) {
		variance := m.xx / (m.n - float64(lost))
		if root {
			variance = math.Sqrt(variance)
		}
		return variance, m.n > float64(lost)
	})
	return append(
		forTypes(floats, "T -> float8", func(signature string) overload {
			return retractingFloats(approximate.Overload(signature), exactFloatSpread(lost, root))
		}),
		exactSpread(lost, root)...)
}

// moments are a count, sums, and sums of products of deviations from the mean,
// updated by Youngs and Cramer's method, which does not cancel as sums of squares do.
type moments struct{ n, x, y, xx, yy, xy float64 }

// sums is the moments of one variable.
type sums struct{ n, sum, squares float64 }

// with returns the sums with one more value, to whose squares deviation * deviation / divisor is still to be added.
// PostgreSQL rounds that one way for a value and another for a pair.
func (s sums) with(x float64) (_ sums, deviation, divisor float64) {
	n, sum := s.n+1, s.sum+x
	return sums{n, sum, s.squares}, float64(x*n) - sum, n * (s.n + float64(vector.Bit(s.n == 0)))
}

// check fails if adding x has overflowed.
func (s sums) check(x float64, after sums) {
	addFloat(s.sum, x)
	checkFloat(after.squares, false, true)
}

func addValues(states []moments, groups []int32, args []*vector.Vector, from int) {
	for i, x := range args[0].Floats()[from:][:len(groups)] {
		m := &states[groupAt(groups[i], len(states))]
		before := sums{m.n, m.x, m.xx}
		after, deviation, divisor := before.with(x)
		after.squares += deviation * deviation / divisor
		if !isFinite(after.squares) {
			before.check(x, after)
		}
		m.n, m.x, m.xx = after.n, after.sum, after.squares
	}
}

func addPairs(states []moments, groups []int32, args []*vector.Vector, from int) {
	ys, xs := args[0].Floats()[from:][:len(groups)], args[1].Floats()[from:][:len(groups)]
	for i, g := range groups {
		m := &states[groupAt(g, len(states))]
		beforeX, beforeY := sums{m.n, m.x, m.xx}, sums{m.n, m.y, m.yy}
		x, dx, divisor := beforeX.with(xs[i])
		y, dy, _ := beforeY.with(ys[i])
		scale := 1 / divisor
		x.squares += float64(dx * dx * scale)
		y.squares += float64(dy * dy * scale)
		if !isFinite(x.squares + y.squares) {
			beforeX.check(xs[i], x)
			beforeY.check(ys[i], y)
		}
		m.n, m.x, m.xx = x.n, x.sum, x.squares
		m.y, m.yy = y.sum, y.squares
		m.xy += float64(dx * dy * scale)
	}
}

func (m *moments) merge(o moments) {
	if m.n == 0 {
		*m = o
	} else if o.n > 0 {
		dx, dy, weight, n := m.x/m.n-o.x/o.n, m.y/m.n-o.y/o.n, m.n*o.n, m.n+o.n
		*m = moments{n, m.x + o.x, m.y + o.y, m.xx + o.xx + weight*dx*dx/n, m.yy + o.yy + weight*dy*dy/n, m.xy + o.xy + weight*dx*dy/n}
	}
}

func floatStatistic(add func([]moments, []int32, []*vector.Vector, int), compute func(*moments) (float64, bool)) kernel.Fold[moments] {
	return kernel.Fold[moments]{
		AddRows: add,
		Save:    savePlain[moments],
		Merge:   func(m *moments, saved []byte, _ *function.Call) { m.merge(loadPlain[moments](saved)) },
		Final: func(m *moments, _ *function.Call) value {
			if result, defined := compute(m); defined && m.n > 0 {
				return types.FloatValue(result)
			}
			return types.Null
		},
	}
}
