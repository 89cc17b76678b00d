package executor

import (
	"slices"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// mapped yields what f makes of each input batch, unless that is nil.
type mapped struct {
	operator
	f func(*vector.Batch) (*vector.Batch, error)
}

func (m *mapped) next() (*vector.Batch, error) {
	for {
		b, err := m.operator.next()
		if b == nil {
			return nil, err
		}
		if b, err = m.f(b); b != nil || err != nil {
			return unlessFailed(b, err)
		}
	}
}

func (w *worker) compileConditions(conditions []logical.Expr, columns layout) *eval.Expr {
	return eval.Compile(w.eval, &logical.And{Args: conditions}, columns)
}

func (w *worker) newFilter(n *plan.Filter) (operator, layout) {
	input := n.Input.Head().Columns
	condition, kept, out := w.compileConditions(n.Conditions, input), newPicker(input, n.Columns), vector.NewBatch(len(n.Columns))
	return &mapped{w.open(n.Input), func(b *vector.Batch) (*vector.Batch, error) {
		rows, err := condition.Select(b)
		switch {
		case len(rows) == 0 || err != nil:
			return nil, err
		case len(rows) == b.Rows:
			return kept.pick(b), nil
		}
		out.Gather(kept.pick(b), rows)
		return out, nil
	}}, n.Columns
}

func (w *worker) newCompute(n *plan.Compute) (operator, layout) {
	input := n.Input.Head().Columns
	exprs, out := eval.CompileAll(w.eval, n.Exprs, input), &vector.Batch{}
	return &mapped{w.open(n.Input), func(b *vector.Batch) (*vector.Batch, error) {
		out.Rows, out.Columns = b.Rows, append(out.Columns[:0], b.Columns...)
		for _, e := range exprs {
			v, err := e.Eval(b)
			if err != nil {
				return nil, err
			}
			out.Columns = append(out.Columns, v)
		}
		return out, nil
	}}, slices.Concat(input, n.Defines)
}

func (w *worker) newValues(n *plan.Values) (operator, layout) {
	rows, out := n.Exprs, vector.NewBatch(len(n.Defines))
	return generator(func() (*vector.Batch, error) {
		if out.Rows = min(len(rows), vector.BatchRows); out.Rows == 0 {
			return nil, nil
		}
		for i, t := range w.typesOf(n.Defines) {
			out.Columns[i].Reset(vector.KindOf(t), 0)
		}
		for _, row := range rows[:out.Rows] {
			for i, e := range row {
				value, err := eval.Value(w.eval, e)
				if err != nil {
					return nil, err
				}
				out.Columns[i].AppendValue(value)
			}
		}
		rows = rows[out.Rows:]
		return out, nil
	}), n.Defines
}

func (w *worker) newSourceScan(n *plan.SourceScan) (operator, layout) {
	columns := &picker{positions: n.From.Positions, batch: *vector.NewBatch(len(n.From.Positions))}
	return deferred(func() (operator, error) {
		next, err := n.From.Source.Open(w.ctx, w.run.options.Env)
		return &mapped{generator(next), func(b *vector.Batch) (*vector.Batch, error) {
			if err := w.interrupted(); err != nil || b.Rows == 0 {
				return nil, err
			}
			return columns.pick(b), nil
		}}, err
	}, nil), n.From.Columns
}

func (w *worker) newAppend(n *plan.Append) (operator, layout) {
	var arms []operator
	for i, arm := range n.Arms {
		if arm.Head().Locus.Distributed() || w.leads(n) {
			arms = append(arms, w.openAs(arm, n.ArmColumns[i]))
		}
	}
	return concatenated(arms), n.Defines
}

// newRepeat yields each batch once for every grouping set.
func (w *worker) newRepeat(n *plan.Repeat) (operator, layout) {
	columns := n.Input.Head().Columns
	all := slices.Concat(columns, n.From.Columns, layout{n.From.SetIndex, n.Real})
	allTypes, keys := w.typesOf(all), newPicker(columns, n.From.Keys)
	constants, out := vector.NewBatch(len(all)), &vector.Batch{Columns: make([]*vector.Vector, len(all))}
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

// flatMapped yields the batches of the operator that f makes of each input batch.
func flatMapped(input operator, f func(*vector.Batch) operator) operator {
	return &sequence{cleanup: input.close, more: func() (operator, error) {
		b, err := input.next()
		if b == nil {
			return nil, err
		}
		return f(b), nil
	}}
}
