package executor

import (
	"slices"

	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// aggregateCall feeds one accumulator, applying FILTER, DISTINCT and ORDER BY.
type aggregateCall struct {
	w           *worker
	node        *plan.Aggregate
	spec        *plan.AggregateCall
	call        *function.Call
	accumulator function.Accumulator
	groups      int
	// state is the position of the states to merge, or -1.
	state  int
	filter *eval.Expr
	// exprs are the arguments, and then the sort keys.
	exprs []*eval.Expr

	// seen has the pairs of a group and arguments so far, for DISTINCT.
	seen *hashtable.Groups
	// waiting, if set, takes the rows in the accumulator's place, for ORDER BY or for lack of memory.
	waiting *waitingRows

	values   []*vector.Vector
	groupIDs vector.Vector
	notNull  vector.RowMask
	ids      []int32
	absent   []int32
	subsets  [2]*vector.Batch
}

func (w *worker) newAggregateCall(n *plan.Aggregate, spec *plan.AggregateCall) *aggregateCall {
	columns := n.Input.Head().Columns
	fn := spec.Fn.Aggregate
	call := w.eval.NewCall(spec.Args, spec.Result)
	// An accumulator that can order its own values spares the sort.
	call.Unordered = fn.OrdersWords && !spec.OrderBy[0].Desc && vector.KindOf(call.Args[len(call.Args)-1]) != vector.Bytes
	c := &aggregateCall{w: w, node: n, spec: spec, call: call, accumulator: fn.New(call), state: -1}
	if spec.State != 0 {
		c.state = slices.Index(columns, spec.State)
		return c
	}
	if spec.Filter != nil {
		c.filter = eval.Compile(w.eval, spec.Filter, columns)
	}
	c.exprs = eval.CompileAll(w.eval, spec.Args, columns)
	for _, key := range c.sortKeys() {
		c.exprs = append(c.exprs, eval.Compile(w.eval, w.run.plan.Columns.Ref(key.Column), columns))
	}
	c.subsets = [2]*vector.Batch{vector.NewBatch(len(c.exprs)), vector.NewBatch(len(c.exprs))}
	if spec.Distinct && !fn.IgnoresDuplicates {
		c.seen = hashtable.NewGroups(append(slices.Clip(call.Args), types.Int8))
	}
	// As in PostgreSQL, DISTINCT alone also feeds values in order.
	if len(c.sortKeys()) > 0 || spec.Distinct && fn.OrderMatters {
		c.startWaiting()
	}
	return c
}

func (c *aggregateCall) sortKeys() []logical.SortKey {
	if c.call.Unordered {
		return nil
	}
	return c.spec.OrderBy
}

func (c *aggregateCall) close() {
	c.seen = nil
	c.waiting.close()
}

func (c *aggregateCall) reset(groups int) {
	c.accumulator.Resize(0)
	c.accumulator.Resize(groups)
	c.groups = groups
}

// growTo makes sure that the accumulator has at least so many groups.
func (c *aggregateCall) growTo(groups int) {
	if groups > c.groups {
		c.accumulator.Resize(groups)
		c.groups = groups
	}
}

// statesOfRows sets out to the partial state that each row would give alone. ids numbers the rows.
func (c *aggregateCall) statesOfRows(b *vector.Batch, ids []int32, out *vector.Vector) (err error) {
	if !c.spec.LiftsRows() {
		c.reset(b.Rows)
		if err := c.add(b, ids, b.Rows); err != nil {
			return err
		}
		return c.results(0, b.Rows, out)
	}
	c.values = vector.Resize(c.values, len(c.exprs))
	for i, e := range c.exprs {
		if c.values[i], err = e.Eval(b); err != nil {
			return err
		}
	}
	c.call.Rows = b.Rows
	c.spec.Fn.Aggregate.Lift(c.call, out, c.values)
	return nil
}

// size leaves out the waiting rows, which have a reservation of their own.
func (c *aggregateCall) size() int64 {
	size := c.accumulator.Size()
	if c.seen != nil {
		size += c.seen.Size()
	}
	if c.waiting != nil {
		size += 8 * int64(cap(c.waiting.counts))
	}
	return size
}

// add feeds a batch to the accumulator. ids has each row's group, and groups is how many exist.
func (c *aggregateCall) add(b *vector.Batch, ids []int32, groups int) (err error) {
	c.growTo(groups)
	if c.state >= 0 {
		return c.take(ids, b.Columns[c.state:c.state+1])
	}
	var rows []int32
	if c.filter != nil {
		if rows, err = c.filter.Select(b); err != nil || len(rows) == 0 {
			return err
		}
		ids = c.idsOf(ids, rows)
	}
	c.values = c.values[:0]
	for _, e := range c.exprs {
		v, err := e.EvalRows(b, rows)
		if err != nil {
			return err
		}
		c.values = append(c.values, v)
	}
	args := c.values[:len(c.spec.Args)]
	if !c.spec.Fn.CalledOnNull && slices.ContainsFunc(args, (*vector.Vector).HasNulls) {
		ids = c.keepNotNull(ids)
	}
	if c.seen != nil && len(ids) > 0 {
		ids = c.keep(ids, c.unseen(ids), c.subsets[1])
	}
	if len(ids) == 0 {
		return nil
	}
	return c.take(ids, c.values)
}

// take folds rows, or lets them wait.
func (c *aggregateCall) take(ids []int32, values []*vector.Vector) error {
	if c.waiting != nil {
		return c.waiting.add(c.asVector(ids), values, c.groups)
	}
	return c.fold(ids, values)
}

// fold gives the accumulator rows whose values may go on past its arguments.
func (c *aggregateCall) fold(ids []int32, values []*vector.Vector) error {
	if c.state >= 0 {
		return c.accumulator.(function.Merger).Merge(ids, values[0])
	}
	args := values[:len(c.spec.Args)]
	if c.spec.Fn.Aggregate.WithinGroup && c.waiting != nil {
		args = append(slices.Clip(args), c.waiting.countsOf(ids))
	}
	return c.accumulator.Add(ids, args)
}

// idsOf returns the groups of some rows.
func (c *aggregateCall) idsOf(ids, rows []int32) []int32 {
	c.ids = vector.Resize(c.ids, len(ids))
	picked := c.ids[:len(rows)]
	for i, row := range rows {
		picked[i] = ids[row]
	}
	return picked
}

// keepNotNull narrows the values to the rows with no NULL argument, and returns their groups.
func (c *aggregateCall) keepNotNull(ids []int32) []int32 {
	arguments := len(c.spec.Args)
	rows := c.notNull.NotNull(c.values[:arguments], len(ids))
	for i, v := range c.values {
		c.values[i] = c.subsets[0].Columns[i]
		if i < arguments {
			c.values[i].GatherNotNull(v, rows)
		} else {
			c.values[i].Gather(v, rows)
		}
	}
	return c.idsOf(ids, rows)
}

// keep narrows the values to some rows, and returns their groups.
func (c *aggregateCall) keep(ids, rows []int32, subset *vector.Batch) []int32 {
	subset.Gather(&vector.Batch{Columns: c.values}, rows)
	copy(c.values, subset.Columns)
	return c.idsOf(ids, rows)
}

func (c *aggregateCall) asVector(ids []int32) *vector.Vector {
	c.groupIDs.Reset(vector.Word, len(ids))
	for i, id := range ids {
		c.groupIDs.Words[i] = int64(id)
	}
	return &c.groupIDs
}

// unseen returns the rows whose arguments are new to their group. Once seen is
// frozen they may repeat each other, which the waiting rows see to.
func (c *aggregateCall) unseen(ids []int32) []int32 {
	pairs := append(slices.Clip(c.values[:len(c.spec.Args)]), c.asVector(ids))
	if !c.seen.Frozen {
		return c.seen.Add(pairs)
	}
	c.absent = c.absent[:0]
	for row, id := range c.seen.Find(pairs) {
		if id == hashtable.Absent {
			c.absent = append(c.absent, int32(row))
		}
	}
	return c.absent
}

// results takes the results of groups that are complete, and frees their states.
func (c *aggregateCall) results(from, to int, out *vector.Vector) (err error) {
	if c.node.Partial {
		err = c.accumulator.(function.Merger).Partial(from, to, out)
	} else {
		err = c.accumulator.Final(from, to, out)
	}
	if releaser, ok := c.accumulator.(function.Releaser); ok && c.waiting != nil {
		releaser.Release(from, to)
	}
	return err
}
