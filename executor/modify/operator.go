package modify

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
)

// Operator runs a Modify node: Push all its input, Finish, take what it yields
// from Next, and Close it. It belongs to one goroutine.
type Operator struct {
	ctx    context.Context
	node   *logical.Modify
	env    Env
	writer *writer

	// input has the input's columns. The next are the places of the node's among them, or -1.
	input                     []logical.ColumnID
	rowID, leaf, action, line int
	values, old, carry        []int

	// stepRows is how many rows may be changed together.
	stepRows int

	recheck, onConflict *assignment
	// targets is the input whose rows are yet to be locked.
	targets *vector.Batch
	locker  *locker
	// tombstones are those that an upsert has met. It must replay them if it inserted any row afterwards.
	tombstones                output
	hasTombstones, mustReplay bool

	// A partitioned table's operator has a fanOut, and is the root of its leaves'.
	fanOut
	root *Operator

	affected int64
	output   output
}

// New returns an operator for batches that hold the given columns, and fires the triggers that precede its statement.
func New(ctx context.Context, node *logical.Modify, input []logical.ColumnID, env Env) (_ *Operator, err error) {
	places := func(ids ...logical.ColumnID) (list []int) {
		for _, id := range ids {
			list = append(list, slices.Index(input, id))
		}
		return list
	}
	o := &Operator{
		ctx: ctx, node: node, env: env, input: input,
		rowID: slices.Index(input, node.RowID), leaf: slices.Index(input, node.Leaf),
		action: slices.Index(input, node.Action), line: slices.Index(input, node.Line),
		values: places(node.Values...), old: places(node.Old...), carry: places(node.Carry...),
	}
	o.output.init(env)
	o.tombstones.init(env)
	if node.Command == logical.Lock {
		o.locker, err = newLocker(node, input, env)
		return o, err
	}
	target := node.Target
	if target == nil {
		target = &logical.Target{Table: node.Table}
	}
	o.writer = newWriters(env).writerOf(target)
	o.writer.rights = newRights(env.Eval.Env, node)
	if node.OnConflict != nil && node.OnConflict.Update != nil {
		o.onConflict = compileAssignment(env.Eval, node.OnConflict.Update)
	}
	o.writer.policies = compilePolicies(env.Eval, node.Policies)
	o.writer.merges = node.Command == logical.Merge
	env.Statement.events.prepare(env)
	if target.HasTriggers() {
		o.writer.useTriggersOf(&cause{eval: env.Eval, events: node.Events, assigned: node.Assigned})
	}
	o.stepRows = o.rowsPerStep()
	return o, o.writer.triggers.beginStatement(ctx)
}

// Rewind is New for an operator whose Statement has been rewound.
func (o *Operator) Rewind() error {
	o.targets = nil
	o.hasTombstones, o.mustReplay = false, false
	o.affected = 0
	o.line = slices.Index(o.input, o.node.Line)
	if o.locker != nil {
		return o.locker.evaluateLimit(o.node, o.env)
	}
	return o.writer.triggers.beginStatement(o.ctx)
}

// Push takes a batch of input, and keeps no reference to it.
func (o *Operator) Push(input *vector.Batch) error {
	switch {
	case input.Rows == 0:
		return nil
	case o.node.Command == logical.Lock:
		rows, err := o.locker.lock(o.ctx, input)
		if err != nil || len(rows) == 0 {
			return err
		}
		return o.yield(nil, gather(input, rows))
	case o.writer.target.View != nil:
		return o.inSteps(input, o.changeView)
	case o.node.Command != logical.Insert:
		return o.collect(input)
	case o.writer.table.IsPartitioned():
		return o.routeInserts(input)
	}
	return o.pushInserts(input)
}

// pushInserts takes input for a table that has storage.
func (o *Operator) pushInserts(input *vector.Batch) error {
	if o.node.OnConflict != nil {
		return o.inSteps(input, func(step *vector.Batch) error { return o.insertRows(step, o.upsert) })
	}
	return o.inSteps(input, func(step *vector.Batch) error { return o.insertRows(step, o.insert) })
}

// inSteps gives change the rows of a batch, all together if triggers allow it.
func (o *Operator) inSteps(input *vector.Batch, change func(step *vector.Batch) error) error {
	if o.stepRows > 1 || input.Rows == 1 {
		return o.locate(change(input), input)
	}
	step := vector.NewBatch(len(input.Columns))
	for row := range input.Rows {
		if o.ctx.Err() != nil {
			return context.Cause(o.ctx)
		}
		step.Slice(input, row, row+1)
		if err := change(step); err != nil {
			return o.locate(err, step)
		}
	}
	return nil
}

// commandOf returns what is to be done with a row of input.
func (o *Operator) commandOf(input *vector.Batch, row int) logical.Command {
	if o.node.Command == logical.Merge {
		return logical.Command(input.Columns[o.action].Words[row])
	}
	return o.node.Command
}

// Satisfied reports that the operator would ignore any more input.
func (o *Operator) Satisfied() bool { return o.locker != nil && o.locker.wanted == 0 }

// insert adds the rows that have been made of some input.
func (o *Operator) insert(rows, input *vector.Batch) error {
	rows, err := o.writer.completeInserted(rows)
	if err != nil {
		return err
	}
	if marked := o.writer.tombstones(rows); marked != nil {
		return o.insertMarked(rows, input, marked)
	}
	if err := o.writer.insert(o.ctx, rows); err != nil {
		return err
	}
	return o.yield(rows, input)
}

// locate adds the line of COPY's input to an error about one row.
func (o *Operator) locate(err error, input *vector.Batch) error {
	if failure, ok := errors.AsType[*rowError](err); ok && o.line >= 0 {
		return failure.err.Within(fmt.Sprintf("COPY %s, line %d", o.node.Table.Name, input.Columns[o.line].Words[failure.row]))
	}
	return err
}

func (o *Operator) returns() bool { return len(o.node.Returning)+len(o.carry) > 0 || o.locker != nil }

// yield counts rows, and keeps them for Next with what they carry from the input.
func (o *Operator) yield(rows, input *vector.Batch) error {
	if o.root != nil {
		return o.yieldToRoot(rows, input)
	}
	o.affected += int64(input.Rows)
	if !o.returns() {
		return nil
	}
	out := project(input, o.carry)
	if len(o.node.Returning) > 0 {
		out = beside(rows, out)
	}
	return o.output.add(out)
}

// Finish completes the changes, and returns how many rows they affected.
func (o *Operator) Finish() (affected int64, err error) {
	if o.targets != nil {
		err = o.changeTargets()
	} else if o.mustReplay {
		err = o.replayTombstones()
	}
	if err == nil {
		err = o.insertWaiting()
	}
	if err == nil && o.writer != nil {
		err = o.writer.triggers.endStatement()
	}
	return o.affected, err
}

// Next returns a batch of the node's Output that lasts until the next call, or nil at the end.
func (o *Operator) Next() (*vector.Batch, error) { return o.output.next() }

// Close frees what the operator holds.
func (o *Operator) Close() error { return errors.Join(o.output.close(), o.tombstones.close()) }
