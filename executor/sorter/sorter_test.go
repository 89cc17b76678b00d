package sorter

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

func TestOrderAgreesWithAComparisonSort(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	draws := map[types.T]func() types.Value{
		types.Int8: func() types.Value { return types.IntValue(r.Int64N(40)<<r.IntN(60) - 20) },
		types.Float8: func() types.Value {
			return types.FloatValue([]float64{math.NaN(), math.Inf(-1), math.Copysign(0, -1), 0, r.NormFloat64()}[r.IntN(5)])
		},
		types.Text: func() types.Value {
			return types.TextValue(strings.Repeat("a", r.IntN(17)) + []string{"", "\x00", "b", "é"}[r.IntN(4)])
		},
	}
	for range 60 {
		rows := r.IntN(1500)
		var columns []*vector.Vector
		var columnTypes []types.T
		var order []logical.SortKey
		for range 1 + r.IntN(3) {
			columnType := []types.T{types.Int8, types.Float8, types.Text}[r.IntN(3)]
			v := vector.New(columnType)
			for range rows {
				v.AppendValue([]types.Value{draws[columnType](), types.Null}[vector.Bit(r.IntN(8) == 0)])
			}
			columns, columnTypes = append(columns, v), append(columnTypes, columnType)
			order = append(order, logical.SortKey{Desc: r.IntN(2) == 0, NullsFirst: r.IntN(2) == 0})
		}
		want := vector.Sequence(nil, rows)
		slices.SortStableFunc(want, func(i, j int32) int {
			for k, v := range columns {
				a, b := v.Value(int(i), nil), v.Value(int(j), nil)
				c, reversed := vector.Bit(a.Null)-vector.Bit(b.Null), order[k].NullsFirst
				if !a.Null && !b.Null {
					c, reversed = columnTypes[k].Compare(a, b), order[k].Desc
				}
				if c != 0 {
					return c * (1 - 2*vector.Bit(reversed))
				}
			}
			return 0
		})
		if got, err := Order(t.Context(), columns, columnTypes, order); err != nil || !slices.Equal(got, want) {
			t.Fatalf("%d rows of %v by %v are out of order (error %v)", rows, columnTypes, order, err)
		}
	}
}
