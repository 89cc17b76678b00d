package executor

import (
	"slices"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() {
	register((*worker).newFilter)
	register((*worker).newCompute)
	register((*worker).newValues)
	register((*worker).newAppend)
	register((*worker).newRowByRow)
	register((*worker).newBarrier)
}

func (w *worker) compileConditions(conditions []logical.Expr, columns outputColumns) *eval.Expr {
	return eval.Compile(w.eval, &logical.And{Args: conditions}, columns)
}

func (w *worker) newFilter(n *plan.Filter) (operator, outputColumns) {
	return w.filtering(n, w.open(n.Input), n.Input.Head().Columns, n.Conditions), n.Columns
}

// filtering yields n's columns of an input's rows that pass some conditions.
func (w *worker) filtering(n plan.Node, input operator, columns outputColumns, conditions []logical.Expr) operator {
	return w.evaluating(n, input, w.newRowFilter(n, columns, conditions))
}

// newRowFilter returns what filtering does to each batch.
func (w *worker) newRowFilter(n plan.Node, columns outputColumns, conditions []logical.Expr) func(*vector.Batch) (*vector.Batch, error) {
	condition := w.compileConditions(conditions, columns)
	kept := newPicker(columns, n.Head().Columns)
	out := vector.NewBatch(len(n.Head().Columns))
	return func(b *vector.Batch) (*vector.Batch, error) {
		rows, err := condition.Select(b)
		switch {
		case len(rows) == 0 || err != nil:
			return nil, err
		case len(rows) == b.Rows:
			return kept.pick(b), nil
		}
		out.Gather(kept.pick(b), rows)
		return out, nil
	}
}

func (w *worker) newCompute(n *plan.Compute) (operator, outputColumns) {
	input := n.Input.Head().Columns
	exprs := eval.CompileAll(w.eval, n.Exprs, input)
	evaluate := (*eval.Expr).Eval
	if isRepeatable(n) {
		evaluate = (*eval.Expr).EvalWhole
	}
	out := &vector.Batch{}
	return w.evaluating(n, w.open(n.Input), func(b *vector.Batch) (*vector.Batch, error) {
		out.Rows = b.Rows
		out.Columns = append(out.Columns[:0], b.Columns...)
		for _, e := range exprs {
			v, err := evaluate(e, b)
			if err != nil {
				return nil, err
			}
			out.Columns = append(out.Columns, v)
		}
		return out, nil
	}), slices.Concat(input, n.Defines)
}

func (w *worker) newValues(n *plan.Values) (operator, outputColumns) {
	var rows [][]logical.Expr
	columnTypes := w.typesOf(n.Defines)
	out := vector.NewBatch(len(n.Defines))
	batchRows := vector.BatchRows
	if n.RowByRow {
		batchRows = 1
	}
	batches := generator(func() (*vector.Batch, error) {
		if out.Rows = min(len(rows), batchRows); out.Rows == 0 {
			return nil, nil
		}
		for i, t := range columnTypes {
			out.Columns[i].Reset(vector.KindOf(t), 0)
		}
		for _, row := range rows[:out.Rows] {
			for i, e := range row {
				value, err := w.values.Value(w.eval, e)
				if err != nil {
					return nil, err
				}
				out.Columns[i].AppendValue(value)
			}
		}
		rows = rows[out.Rows:]
		return out, nil
	})
	return w.rewinding(func() (operator, error) {
		rows = n.Exprs
		return batches, nil
	}, nil), n.Defines
}

func (w *worker) newAppend(n *plan.Append) (operator, outputColumns) {
	var arms []operator
	for i, arm := range n.Arms {
		if arm.Head().Locus.Distributed() || w.leads(n) {
			arms = append(arms, w.openAs(arm, n.ArmColumns[i]))
		}
	}
	return concatenated(arms), n.Defines
}

func (w *worker) newRowByRow(n *plan.RowByRow) (operator, outputColumns) {
	columns := n.Input.Head().Columns
	var batch *vector.Batch
	input := w.open(n.Input)
	row := 0
	out := vector.NewBatch(len(columns))
	rows := generator(func() (_ *vector.Batch, err error) {
		if batch == nil || row == batch.Rows {
			if batch, err = input.next(); batch == nil {
				return nil, err
			}
			row = 0
		}
		out.Slice(batch, row, row+1)
		row++
		return out, w.interrupted()
	})
	return deferred(func() (operator, error) { return rows, nil }, input.close), columns
}

func (w *worker) newBarrier(n *plan.Barrier) (operator, outputColumns) {
	return w.open(n.Input), n.Input.Head().Columns
}
