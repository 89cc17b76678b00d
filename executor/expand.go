package executor

import (
	"slices"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() { register((*worker).newExpand) }

// expand repeats each input row for the rows of its set-returning calls.
type expand struct {
	operator
	w     *worker
	node  *plan.Expand
	calls []*setCall
	kept  *picker

	input *vector.Batch
	row   int
	// produced counts the current row's results.
	produced   int64
	sources    []int32
	repeated   *vector.Batch
	ordinality vector.Vector
	out        vector.Batch
	// failure is the error of the row at which the results end.
	failure error
}

type setCall struct {
	generator function.RowGenerator
	strict    bool
	exprs     []*eval.Expr
	args      []*vector.Vector
	types     []types.T
	results   []*vector.Vector
	running   bool
	// stores are those that the generator has asked for since it was last started.
	stores []*functionStore
}

func (w *worker) newExpand(n *plan.Expand) (operator, outputColumns) {
	input := n.Input.Head().Columns
	columns := among(input, n.Columns)
	e := &expand{w: w, node: n, kept: newPicker(input, columns), repeated: vector.NewBatch(len(columns))}
	e.operator = w.evaluating(n, w.open(n.Input), e.evalArguments)
	e.out.Columns = slices.Clone(e.repeated.Columns)
	for _, c := range n.Calls {
		call := c.Call.(*logical.Call)
		running := &setCall{
			strict: !call.Fn.CalledOnNull,
			exprs:  eval.CompileAll(w.eval, call.Args, input), args: make([]*vector.Vector, len(call.Args)),
			types: w.typesOf(c.Columns), results: vector.NewBatch(len(c.Columns)).Columns,
		}
		state := w.eval.NewCall(call.Args, call.T)
		state.NewStore = func() function.RowStore { return running.borrow(w.newFunctionStore(n)) }
		state.NewSorter = func(columns, keys int) function.RowStore {
			return running.borrow(w.newFunctionSorter(n, columns, keys))
		}
		running.generator = call.Fn.Rows(state)
		e.calls = append(e.calls, running)
		e.out.Columns = append(e.out.Columns, running.results...)
		columns = append(columns, c.Columns...)
	}
	e.out.Columns = append(e.out.Columns, &e.ordinality)
	return e, append(columns, n.Ordinality)
}

func (e *expand) close() {
	e.operator.close()
	for _, call := range e.calls {
		call.closeStores()
	}
}

func (c *setCall) borrow(s *functionStore) *functionStore {
	c.stores = append(c.stores, s)
	return s
}

func (c *setCall) closeStores() {
	for _, s := range c.stores {
		s.rows.close()
	}
	c.stores = nil
}

func (e *expand) next() (*vector.Batch, error) {
	if e.failure != nil {
		return nil, e.failure
	}
	e.sources = e.sources[:0]
	e.ordinality.Reset(vector.Word, 0)
	for _, call := range e.calls {
		for i, v := range call.results {
			v.Reset(vector.KindOf(call.types[i]), 0)
		}
	}
	for len(e.sources) == 0 {
		if err := e.w.interrupted(); err != nil {
			return nil, err
		}
		if e.input == nil || e.row == e.input.Rows {
			var err error
			if e.input, err = e.operator.next(); e.input == nil {
				return nil, err
			}
			e.row = 0
		}
		for e.row < e.input.Rows && len(e.sources) < vector.BatchRows && !e.isWide() {
			if err := e.expandRow(vector.BatchRows - len(e.sources)); err != nil {
				return e.resultsBefore(err)
			}
		}
	}
	e.repeated.Gather(e.kept.pick(e.input), e.sources)
	e.out.Rows = len(e.sources)
	return &e.out, nil
}

// isWide reports whether the results so far are all that a batch should hold.
func (e *expand) isWide() bool {
	bytes := 0
	for _, call := range e.calls {
		for _, v := range call.results {
			bytes += len(v.Heap())
		}
	}
	return len(e.sources) > 0 && bytes > vector.BatchBytes
}

// resultsBefore returns the results that came before an error, which the next call raises.
func (e *expand) resultsBefore(err error) (*vector.Batch, error) {
	e.failure = e.w.postponed(e.node, err)
	if len(e.sources) == 0 || !pgerr.IsRowError(err) {
		return nil, e.failure
	}
	e.repeated.Gather(e.kept.pick(e.input), e.sources)
	complete := vector.NewBatch(len(e.out.Columns))
	complete.Slice(&e.out, 0, len(e.sources))
	return complete, nil
}

func (e *expand) evalArguments(b *vector.Batch) (_ *vector.Batch, err error) {
	for _, call := range e.calls {
		for i, expr := range call.exprs {
			if call.args[i], err = expr.Eval(b); err != nil {
				return nil, err
			}
		}
	}
	return b, nil
}

// expandRow adds up to limit results of the current row, and moves on after its last.
func (e *expand) expandRow(limit int) error {
	longest := 0
	for _, call := range e.calls {
		rows, err := call.produce(e.row, e.produced == 0, limit)
		if err != nil {
			return err
		}
		longest = max(longest, rows)
	}
	for range longest {
		e.produced++
		e.sources = append(e.sources, int32(e.row))
		e.ordinality.Words = append(e.ordinality.Words, e.produced)
	}
	for _, call := range e.calls {
		for _, v := range call.results {
			for v.Len() < len(e.sources) {
				v.AppendValue(types.Null)
			}
		}
	}
	if longest < limit {
		e.row, e.produced = e.row+1, 0
	}
	return nil
}

func (c *setCall) produce(row int, first bool, limit int) (rows int, err error) {
	if first {
		c.closeStores()
		if c.running = !c.strict || !slices.ContainsFunc(c.args, func(v *vector.Vector) bool { return v.IsNull(row) }); c.running {
			err = c.generator.Start(c.args, row)
		}
	}
	if !c.running || err != nil {
		return 0, err
	}
	rows, err = c.generator.Next(c.results, limit)
	c.running = rows == limit
	return rows, err
}
