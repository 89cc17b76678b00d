package executor

import (
	"slices"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() { register((*worker).newRepeat) }

// newRepeat yields each batch once for every grouping set.
func (w *worker) newRepeat(n *plan.Repeat) (operator, outputColumns) {
	columns := n.Input.Head().Columns
	all := slices.Concat(columns, n.From.Columns, outputColumns{n.From.SetIndex, n.Real})
	allTypes := w.typesOf(all)
	keys := newPicker(columns, n.From.Keys)
	constants := vector.NewBatch(len(all))
	out := &vector.Batch{Columns: make([]*vector.Vector, len(all))}
	// forSet returns b's rows for one set or, if b is nil, the set's filler row.
	forSet := func(b *vector.Batch, set int) *vector.Batch {
		clear(out.Columns)
		if out.Rows = 1; b != nil {
			out.Rows = b.Rows
			copy(out.Columns, b.Columns)
			for _, position := range n.From.Sets[set] {
				out.Columns[len(columns)+position] = keys.pick(b).Columns[position]
			}
		}
		for i, v := range out.Columns {
			if v != nil {
				continue
			}
			value := types.Null
			switch all[i] {
			case n.From.SetIndex:
				value = types.IntValue(int64(set))
			case n.Real:
				value = types.BoolValue(b != nil)
			}
			out.Columns[i] = constants.Columns[i]
			out.Columns[i].Fill(allTypes[i], value, out.Rows)
		}
		return out
	}
	sets := func(b *vector.Batch) operator {
		set := -1
		return generator(func() (*vector.Batch, error) {
			for set++; set < len(n.From.Sets); set++ {
				if b != nil || len(n.From.Sets[set]) == 0 && w.leads(n) {
					return forSet(b, set), nil
				}
			}
			return nil, nil
		})
	}
	return concatenated([]operator{flatMapped(w.open(n.Input), sets), sets(nil)}), all
}
