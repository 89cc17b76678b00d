package executor

import (
	"slices"

	"github.com/gpgo/gpgo/executor/window"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
)

// windowing collects sorted input up to the last partition boundary in sight,
// and has the calls computed for those partitions together.
type windowing struct {
	input             operator
	computer          *window.Computer
	partitions, peers *changes
	grant             *grant
	calls             int

	rows                         *vector.Batch
	startsPartition, startsPeers []bool
	// batch is the input's last, and its rows from taken on belong to a partition that goes on.
	batch     *vector.Batch
	taken     int
	piece     *vector.Batch
	exhausted bool
}

func (w *worker) newWindow(n *plan.Window) (operator, layout) {
	columns := n.Input.Head().Columns
	o := &windowing{
		input: w.open(n.Input), computer: window.New(w.eval, n.From, columns, w.run.plan.Columns), grant: w.essential(n), calls: len(n.From.Calls),
		partitions: w.newChanges(columns, n.From.PartitionBy), peers: w.newChanges(columns, plan.SortColumns(n.From.OrderBy)),
		rows: vector.NewBatch(len(columns)), piece: vector.NewBatch(len(columns)),
	}
	return &sequence{more: o.more, cleanup: func() { o.input.close(); o.grant.release() }}, slices.Concat(columns, logical.Defined(n.From))
}

func (o *windowing) more() (operator, error) {
	o.rows.Clear()
	o.startsPartition, o.startsPeers = o.startsPartition[:0], o.startsPeers[:0]
	if err := o.collect(); err != nil || o.rows.Rows == 0 {
		return nil, err
	}
	results, err := o.computer.Compute(o.rows, o.startsPartition, o.startsPeers)
	if err != nil {
		return nil, err
	}
	return slicing(&vector.Batch{Rows: o.rows.Rows, Columns: slices.Concat(o.rows.Columns, results)}), nil
}

func (o *windowing) collect() (err error) {
	for !o.exhausted {
		if o.batch != nil {
			if err := o.take(o.batch.Rows); err != nil {
				return err
			}
		}
		if o.batch, err = o.input.next(); o.batch == nil {
			o.exhausted = true
			return err
		}
		o.taken = 0
		o.peers.find(o.batch)
		for row, starts := range slices.Backward(o.partitions.find(o.batch)) {
			if starts && o.rows.Rows+row > 0 {
				return o.take(row)
			}
		}
	}
	return nil
}

func (o *windowing) take(end int) error {
	o.piece.Slice(o.batch, o.taken, end)
	o.rows.Append(o.piece, nil)
	for ; o.taken < end; o.taken++ {
		starts := o.partitions.changed[o.taken]
		o.startsPartition, o.startsPeers = append(o.startsPartition, starts), append(o.startsPeers, starts || o.peers.changed[o.taken])
	}
	return o.grant.require(o.rows.Size()+int64(o.rows.Rows*(window.BytesPerRow+8*o.calls)), "a window's partition")
}
