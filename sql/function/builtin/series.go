package builtin

import (
	"cmp"
	"math"
	"time"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() {
	register("Series",
		fn("generate_series", "The values from a start to a stop, inclusive, by a step.", "generate_series(5, 1, -2)", "5; 3; 1",
			intSeriesOf("int4, int4 -> int4"), intSeriesOf("int4, int4, int4 -> int4"),
			intSeriesOf("int8, int8 -> int8"), intSeriesOf("int8, int8, int8 -> int8"),
			kernel.F2(binaryNumeric, func(start, stop number) kernel.Set { return numberSeries(start, stop, decimal.New(1, 0)) }),
			kernel.F3("numeric, numeric, numeric -> numeric", numberSeries),
			kernel.F3("timestamp, timestamp, interval -> timestamp", func(start, stop int64, step interval) kernel.Set {
				return timestampSeries(start, stop, step, time.UTC)
			}),
			kernel.F4("timestamptz, timestamptz, interval -> timestamptz", func(r *row, start, stop int64, step interval) kernel.Set {
				return timestampSeries(start, stop, step, r.Format().TimeZone)
			}, stable),
			kernel.F5("timestamptz, timestamptz, interval, text -> timestamptz", func(r *row, start, stop int64, step interval, zone string) kernel.Set {
				return timestampSeries(start, stop, step, zoneNamed(r, zone))
			})),
	)
}

const zeroStep = "step size cannot equal zero"

// intSeries writes whole runs of words, since it is how large tables are made.
type intSeries struct {
	next, step int64
	left       uint64
}

func intSeriesOf(signature string) overload {
	o := kernel.Declare(signature)
	o.Rows = func(*function.Call) function.RowGenerator { return new(intSeries) }
	return o
}

func (s *intSeries) Start(args []*vector.Vector, row int) error {
	start, stop := args[0].Words[row], args[1].Words[row]
	if *s = (intSeries{next: start, step: 1}); len(args) > 2 {
		s.step = args[2].Words[row]
	}
	switch {
	case s.step == 0:
		return invalidParameter(zeroStep)
	case s.step > 0 && start <= stop:
		s.left = min(uint64(stop-start)/uint64(s.step), math.MaxUint64-1) + 1
	case s.step < 0 && start >= stop:
		s.left = min(uint64(start-stop)/uint64(-s.step), math.MaxUint64-1) + 1
	}
	return nil
}

func (s *intSeries) Next(out []*vector.Vector, limit int) (rows int, err error) {
	rows = int(min(s.left, uint64(limit)))
	v, next := out[0], s.next
	for range rows {
		v.Words = append(v.Words, next)
		next += s.step
	}
	if v.Nulls != nil {
		v.Nulls = append(v.Nulls, make([]bool, rows)...)
	}
	v.Const, s.next, s.left = false, next, s.left-uint64(rows)
	return rows, nil
}

func numberSeries(next, stop, step number) kernel.Set {
	for i, n := range []number{next, stop, step} {
		what := []string{"start value", "stop value", "step size"}[i]
		if n.IsNaN() {
			panic(invalidParameter("%s cannot be NaN", what))
		} else if n.IsInf() {
			panic(invalidParameter("%s cannot be infinity", what))
		}
	}
	if step.Sign() == 0 {
		panic(invalidParameter(zeroStep))
	}
	return kernel.Stream(func() (value, bool) {
		current := next
		next = next.Add(step)
		return types.NumericValue(current), current.Cmp(stop) != step.Sign()
	})
}

func timestampSeries(next, stop int64, step interval, zone *time.Location) kernel.Set {
	if step.Sign() == 0 {
		panic(invalidParameter(zeroStep))
	} else if step.IsInf() {
		panic(invalidParameter("step size cannot be infinite"))
	}
	return kernel.Stream(func() (value, bool) {
		current := next
		if cmp.Compare(current, stop) == step.Sign() {
			return types.Null, false
		}
		next = step.AddTo(next, zone)
		return types.IntValue(current), true
	})
}
