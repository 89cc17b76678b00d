package incremental

import (
	"slices"

	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
)

func weighted(b *vector.Batch, weight int64) change {
	return change{b, slices.Repeat([]int64{weight}, b.Rows)}
}

// gather returns the given rows of c.
func (c change) gather(rows []int32) change {
	out := change{vector.NewBatch(len(c.Columns)), make([]int64, len(rows))}
	out.Gather(c.Batch, rows)
	for i, row := range rows {
		out.weights[i] = c.weights[row]
	}
	return out
}

func evalAll(exprs []*eval.Expr, b *vector.Batch) (values []*vector.Vector, err error) {
	values = make([]*vector.Vector, len(exprs))
	for i, e := range exprs {
		if values[i], err = e.Eval(b); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// scan yields what the transaction has done to a table, or all its rows while the view is built.
type scan struct{ *logical.Scan }

func (s scan) run(r *run, _ *node, emit sink) error {
	if !r.state.Fresh() {
		return r.Txn.WrittenRows(s.Table, s.Stored, func(b *vector.Batch, weight int64) error { return emit(weighted(b, weight)) })
	}
	ones := slices.Repeat([]int64{1}, vector.BatchRows)
	visit := func(b *vector.Batch) error { return emit(change{b, ones[:b.Rows]}) }
	if r.shared != nil {
		return r.shared.Each(visit)
	}
	latest := r.Txn.Latest()
	defer latest.Close()
	return latest.Scan(s.Table, s.Stored, visit)
}

// values yields constant rows, which come once and never go.
type values struct{ *logical.Values }

func (v values) run(r *run, _ *node, emit sink) error {
	for i := 0; r.state.Fresh() && i < len(v.Rows); i++ {
		columns, err := evalAll(eval.CompileAll(r.Eval, v.Rows[i], nil), &vector.Batch{Rows: 1})
		if err == nil {
			err = emit(weighted(&vector.Batch{Rows: 1, Columns: columns}, 1))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type filter struct{ condition logical.Expr }

func (f filter) run(r *run, n *node, emit sink) error {
	condition := eval.Compile(r.Eval, f.condition, n.inputs[0].columns)
	return r.pull(n.inputs[0], func(c change) error {
		rows, err := condition.Select(c.Batch)
		if err != nil {
			return err
		}
		return emit(c.gather(rows))
	})
}

type compute struct{ exprs []logical.Expr }

func (p compute) run(r *run, n *node, emit sink) error {
	exprs := eval.CompileAll(r.Eval, p.exprs, n.inputs[0].columns)
	return r.pull(n.inputs[0], func(c change) error {
		added, err := evalAll(exprs, c.Batch)
		if err != nil {
			return err
		}
		return emit(change{&vector.Batch{Rows: c.Rows, Columns: slices.Concat(c.Columns, added)}, c.weights})
	})
}

type union struct{ armColumns [][]logical.ColumnID }

func (u union) run(r *run, n *node, emit sink) error {
	for i, arm := range n.inputs {
		err := r.pull(arm, func(c change) error {
			return emit(change{&vector.Batch{Rows: c.Rows, Columns: columnsOf(c.Batch, arm.columns, u.armColumns[i])}, c.weights})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// expand repeats each row for the rows of a set-returning function, such as hop.
type expand struct {
	logical.SetCall
	numbered bool
}

func (e expand) run(r *run, n *node, emit sink) error {
	call := e.Call.(*logical.Call)
	exprs := eval.CompileAll(r.Eval, call.Args, n.inputs[0].columns)
	generator := call.Fn.Rows(r.Eval.NewCall(call.Args, call.T))
	out := newRowBuffer(r.typesOf(e.Columns), nil)
	var sources []int32
	var numbers vector.Vector
	return r.pull(n.inputs[0], func(c change) error {
		flush := func() error {
			repeated := c.gather(sources)
			repeated.Columns = append(repeated.Columns, out.Columns...)
			if e.numbered {
				repeated.Columns = append(repeated.Columns, &numbers)
			}
			err := emit(repeated)
			out.clear()
			sources = sources[:0]
			numbers.Words = numbers.Words[:0]
			return err
		}
		args, err := evalAll(exprs, c.Batch)
		for row := 0; row < c.Rows && err == nil; row++ {
			if !call.Fn.CalledOnNull && slices.ContainsFunc(args, func(v *vector.Vector) bool { return v.IsNull(row) }) {
				continue
			}
			err = generator.Start(args, row)
			for number, more := int64(0), true; more && err == nil; {
				var made int
				room := vector.BatchRows - len(sources)
				made, err = generator.Next(out.Columns, room)
				for range made {
					number++
					sources = append(sources, int32(row))
					numbers.Words = append(numbers.Words, number)
				}
				more = made == room
				if more && err == nil {
					err = flush()
				}
			}
		}
		if err != nil {
			return err
		}
		return flush()
	})
}
