package analytics

import (
	"encoding/binary"
	"math"

	"github.com/gpgo/gpgo/internal/sketch"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

func init() {
	register("approx_percentile", "An estimate of percentile_cont.", kernel.Fold[percentile]{
		Add: func(p *percentile, r *kernel.Row) {
			p.setFraction(r.Float(1))
			p.values.Add(r.Float(0))
		},
		Save: func(dst []byte, p *percentile) []byte {
			if p.values.IsEmpty() {
				return dst
			}
			return p.values.Append(binary.LittleEndian.AppendUint64(dst, math.Float64bits(p.fraction)))
		},
		Merge: func(p *percentile, saved []byte, _ *function.Call) {
			if len(saved) > 0 {
				p.setFraction(math.Float64frombits(binary.LittleEndian.Uint64(saved)))
				p.values.Merge(saved[8:])
			}
		},
		Final: func(p *percentile, _ *function.Call) types.Value {
			if p.values.IsEmpty() {
				return types.Null
			}
			return types.FloatValue(p.values.Percentile(p.fraction))
		},
		Size: func(p *percentile) int { return p.values.Size() },
	}.Overload("float8, float8 -> float8"))
}

type percentile struct {
	fraction float64
	values   sketch.Histogram
}

func (p *percentile) setFraction(fraction float64) {
	switch {
	case fraction < 0 || fraction > 1 || math.IsNaN(fraction):
		panic(pgerr.New(pgerr.NumericValueOutOfRange, "percentile value %g is not between 0 and 1", fraction))
	case fraction != p.fraction && !p.values.IsEmpty():
		panic(pgerr.New(pgerr.InvalidParameterValue, "the fraction of approx_percentile must be the same for all rows of a group"))
	}
	p.fraction = fraction
}
