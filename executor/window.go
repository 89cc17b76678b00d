package executor

import (
	"slices"

	"github.com/gpgo/gpgo/executor/window"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() { register((*worker).newWindow) }

// windowing collects sorted input up to the last partition boundary in sight,
// and has the calls computed for those partitions together.
type windowing struct {
	w                 *worker
	node              *plan.Window
	input             operator
	computer          *window.Computer
	partitions, peers *changes
	reservation       *reservation
	// large takes over from rows when a partition outgrows the reservation.
	large *largePartition

	rows                         *vector.Batch
	growth                       growth
	startsPartition, startsPeers []bool
	// batch is the input's last, and its rows from taken on belong to a partition that goes on.
	batch     *vector.Batch
	taken     int
	piece     *vector.Batch
	exhausted bool
}

func (w *worker) newWindow(n *plan.Window) (operator, outputColumns) {
	columns := n.Input.Head().Columns
	o := &windowing{
		w:           w,
		node:        n,
		input:       w.open(n.Input),
		computer:    window.New(w.eval, n.From, columns, w.run.plan.Columns),
		reservation: w.spillable(n),
		partitions:  w.newChanges(columns, n.From.PartitionBy),
		peers:       w.newChanges(columns, plan.SortColumns(n.From.OrderBy)),
		rows:        vector.NewBatch(len(columns)),
		piece:       vector.NewBatch(len(columns)),
	}
	if len(n.From.PartitionBy) == 0 {
		o.growth = w.newGrowth(n)
	}
	return &sequence{more: o.more, cleanup: o.close}, slices.Concat(columns, logical.Defined(n.From))
}

func (o *windowing) close() {
	o.input.close()
	o.reservation.close()
	if o.large != nil {
		o.large.close()
	}
}

func (o *windowing) clear() {
	o.rows.Clear()
	o.startsPartition = o.startsPartition[:0]
	o.startsPeers = o.startsPeers[:0]
}

func (o *windowing) more() (operator, error) {
	o.clear()
	o.large = nil
	switch err := o.collect(); {
	case err == nil && o.large != nil:
		return o.large.results()
	case err != nil || o.rows.Rows == 0:
		return nil, err
	}
	results, err := o.computer.Compute(o.rows, o.startsPartition, o.startsPeers, window.Excerpt{})
	if err != nil {
		return nil, err
	}
	return slicing(&vector.Batch{Rows: o.rows.Rows, Columns: slices.Concat(o.rows.Columns, results)}), nil
}

func (o *windowing) collect() (err error) {
	for !o.exhausted {
		if o.batch == nil || o.taken == o.batch.Rows {
			if o.batch, err = o.input.next(); o.batch == nil {
				o.exhausted = true
				return err
			}
			o.taken = 0
			o.peers.find(o.batch)
			o.partitions.find(o.batch)
		}
		if end := o.boundary(); end >= 0 {
			return o.take(end)
		}
		if err := o.take(o.batch.Rows); err != nil {
			return err
		}
		if err := o.spillIfFull(); err != nil {
			return err
		}
	}
	return nil
}

// boundary returns where to end the collected partitions within the batch, or -1:
// at the last start of one, or at the first after a large one.
func (o *windowing) boundary() int {
	starts := o.partitions.changed
	if o.large != nil {
		return slices.Index(starts, true)
	}
	for row := len(starts) - 1; row >= o.taken; row-- {
		if starts[row] && o.rows.Rows+row > o.taken {
			return row
		}
	}
	return -1
}

func (o *windowing) take(end int) error {
	o.piece.Slice(o.batch, o.taken, end)
	o.rows.Append(o.piece, nil)
	starts := o.partitions.changed[o.taken:end]
	peers := o.peers.changed[o.taken:end]
	for i, start := range starts {
		peers[i] = vector.Bit(peers[i])|vector.Bit(start) != 0
	}
	o.startsPartition = append(o.startsPartition, starts...)
	o.startsPeers = append(o.startsPeers, peers...)
	o.taken = end
	if o.large == nil {
		return nil
	}
	defer o.clear()
	return o.large.add(o.rows, o.startsPeers)
}

// rowBytes is the memory that computing takes for each of the collected rows.
func (o *windowing) rowBytes() int64 {
	return 2*o.rows.Size()/int64(max(o.rows.Rows, 1)) + int64(window.BytesPerRow+24*len(o.node.From.Calls))
}

func (o *windowing) spillIfFull() error {
	if o.large != nil {
		return nil
	}
	if o.growth.step(o.rows.Rows, int64(o.rows.Rows)*o.rowBytes(), o.reservation) {
		o.rows.GrowTo(o.growth.room)
	}
	if o.reservation.tryResize(int64(o.rows.Rows) * o.rowBytes()) {
		return nil
	}
	columns := len(o.rows.Columns)
	o.large = &largePartition{
		w:         o.w,
		computer:  o.computer,
		store:     o.w.newSpillFile(o.node),
		initial:   o.reservation,
		grown:     o.w.essential(o.node),
		rowBytes:  o.rowBytes(),
		columns:   columns,
		pieceRows: o.rows.Rows/(wantedPieces+2) + 1,
	}
	err := o.take(o.taken)
	o.rows = vector.NewBatch(columns)
	return err
}
