package executor

import (
	"slices"

	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/executor/sorter"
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
	spec        *plan.AggregateCall
	accumulator function.Accumulator
	partial     bool
	groups      int
	// state is the position of the states to merge, or -1.
	state  int
	filter *eval.Expr
	// exprs are the arguments, and then the sort keys.
	exprs []*eval.Expr

	// seen has the pairs of a group and arguments so far, for DISTINCT.
	seen *hashtable.Groups
	// waiting has the rows to be sorted, with their groups last, for ORDER BY.
	waiting *vector.Batch

	values   []*vector.Vector
	groupIDs vector.Vector
	notNull  vector.RowMask
	ids      []int32
	subsets  [2]*vector.Batch
}

func (w *worker) newAggregateCall(n *plan.Aggregate, spec *plan.AggregateCall) *aggregateCall {
	columns := n.Input.Head().Columns
	c := &aggregateCall{w: w, spec: spec, partial: n.Partial, state: -1}
	call := w.eval.NewCall(spec.Args, spec.Result)
	// An accumulator that can order its own values spares the sort.
	call.Unordered = spec.Fn.Aggregate.OrdersWords && !spec.OrderBy[0].Desc &&
		vector.KindOf(call.Args[len(call.Args)-1]) != vector.Bytes
	c.accumulator = spec.Fn.Aggregate.New(call)
	if spec.State != 0 {
		c.state = slices.Index(columns, spec.State)
		return c
	}
	if spec.Filter != nil {
		c.filter = eval.Compile(w.eval, spec.Filter, columns)
	}
	c.exprs = eval.CompileAll(w.eval, spec.Args, columns)
	for _, key := range spec.OrderBy {
		c.exprs = append(c.exprs, eval.Compile(w.eval, w.run.plan.Columns.Ref(key.Column), columns))
	}
	c.subsets = [2]*vector.Batch{vector.NewBatch(len(c.exprs)), vector.NewBatch(len(c.exprs))}
	if spec.Distinct && !spec.Fn.Aggregate.IgnoresDuplicates {
		c.seen = hashtable.NewGroups(append(c.argTypes(), types.Int8))
	}
	// As in PostgreSQL, DISTINCT alone also feeds values in order.
	if len(spec.OrderBy) > 0 && !call.Unordered || spec.Distinct && spec.Fn.Aggregate.OrderMatters {
		c.waiting = vector.NewBatch(len(c.exprs) + 1)
	}
	return c
}

func (c *aggregateCall) argTypes() (argTypes []types.T) {
	for _, arg := range c.spec.Args {
		argTypes = append(argTypes, arg.Type())
	}
	return argTypes
}

func (c *aggregateCall) close() { c.seen, c.waiting = nil, nil }

func (c *aggregateCall) reset(groups int) {
	c.accumulator.Resize(0)
	c.accumulator.Resize(groups)
	c.groups = groups
}

func (c *aggregateCall) size() int64 {
	size := c.accumulator.Size()
	if c.seen != nil {
		size += c.seen.Size()
	}
	if c.waiting != nil {
		size += c.waiting.Size() + int64(c.waiting.Rows)*sorter.BytesPerRow
	}
	return size
}

// add feeds a batch to the accumulator. ids has each row's group, and groups is how many exist.
func (c *aggregateCall) add(b *vector.Batch, ids []int32, groups int) (err error) {
	if groups != c.groups {
		c.accumulator.Resize(groups)
		c.groups = groups
	}
	if c.state >= 0 {
		return c.accumulator.(function.Merger).Merge(ids, b.Columns[c.state])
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
		ids = c.keep(ids, c.notNull.NotNull(args, len(ids)), c.subsets[0])
	}
	if c.seen != nil && len(ids) > 0 {
		ids = c.keep(ids, c.unseen(ids), c.subsets[1])
	}
	switch {
	case len(ids) == 0:
		return nil
	case c.waiting != nil:
		c.waiting.Append(&vector.Batch{Rows: len(ids), Columns: append(c.values, c.asVector(ids))}, nil)
		return nil
	}
	return c.accumulator.Add(ids, args)
}

// idsOf returns the groups of some rows.
func (c *aggregateCall) idsOf(ids, rows []int32) []int32 {
	c.ids = vector.Resize(c.ids, len(ids))
	for i, row := range rows {
		c.ids[i] = ids[row]
	}
	return c.ids[:len(rows)]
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

// unseen returns the rows whose arguments are new to their group.
func (c *aggregateCall) unseen(ids []int32) []int32 {
	return c.seen.Add(append(slices.Clip(c.values[:len(c.spec.Args)]), c.asVector(ids)))
}

// finish feeds the rows that were waiting for their order.
func (c *aggregateCall) finish() error {
	if c.waiting == nil || c.waiting.Rows == 0 {
		return nil
	}
	args := len(c.spec.Args)
	keys := c.waiting.Columns[args:len(c.exprs)]
	keyTypes := c.w.typesOf(plan.SortColumns(c.spec.OrderBy))
	order := c.spec.OrderBy
	if len(order) == 0 {
		keys = c.waiting.Columns[:args]
		keyTypes = c.argTypes()
		order = make([]logical.SortKey, args)
	}
	sorted, err := sorter.Order(c.w.ctx, keys, keyTypes, order)
	if err != nil {
		return err
	}
	batch := vector.NewBatch(len(c.waiting.Columns))
	for rows := range slices.Chunk(sorted, vector.BatchRows) {
		batch.Gather(c.waiting, rows)
		c.ids = vector.Resize(c.ids, len(rows))
		for i, id := range batch.Columns[len(c.exprs)].Words {
			c.ids[i] = int32(id)
		}
		if err := c.accumulator.Add(c.ids, batch.Columns[:args]); err != nil {
			return err
		}
	}
	return nil
}

func (c *aggregateCall) results(from, to int, out *vector.Vector) error {
	if c.partial {
		return c.accumulator.(function.Merger).Partial(from, to, out)
	}
	return c.accumulator.Final(from, to, out)
}
