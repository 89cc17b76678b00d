package executor

import (
	"slices"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// A scan, a join or a sort yields references to strings that it holds anyway, so its
// batch costs nothing however wide its rows are. Whoever copies it pays. So every
// operator's batches are cut to about vector.BatchBytes before the next sees them.

// cutter yields a batch in pieces.
type cutter struct {
	whole *vector.Batch
	from  int
	piece *vector.Batch
}

func (c *cutter) start(b *vector.Batch) { c.whole, c.from = b, 0 }

func (c *cutter) isDone() bool { return c.whole == nil || c.from == c.whole.Rows }

// take returns up to the given number of the next rows.
func (c *cutter) take(rows int) *vector.Batch {
	from := c.from
	c.from = min(from+rows, c.whole.Rows)
	if from == 0 && c.from == c.whole.Rows {
		whole := c.whole
		c.whole = nil // its owner may change it
		return whole
	}
	if c.piece == nil {
		c.piece = vector.NewBatch(len(c.whole.Columns))
	}
	c.piece.Slice(c.whole, from, c.from)
	return c.piece
}

// inPiecesOf calls f on pieces of b whose copies take about the given bytes.
func (c *cutter) inPiecesOf(b *vector.Batch, bytes int, f func(*vector.Batch) error) error {
	rows := max(bytes/b.RowBytes(), 1)
	for c.start(b); !c.isDone(); {
		if err := f(c.take(rows)); err != nil {
			return err
		}
	}
	return nil
}

// narrowed cuts an operator's wide batches.
type narrowed struct {
	operator
	cutter
}

// narrow bounds the bytes of op's batches, if its columns can be wide.
func (w *worker) narrow(op operator, columns outputColumns) operator {
	canBeWide := func(id logical.ColumnID) bool { return w.run.plan.Columns.Type(id).Rep == types.RepBytes }
	if !slices.ContainsFunc(columns, canBeWide) {
		return op
	}
	return &narrowed{operator: op}
}

func (n *narrowed) next() (*vector.Batch, error) {
	if n.isDone() {
		n.whole = nil
		b, err := n.operator.next()
		if b == nil || b.StringBytes() <= 2*vector.BatchBytes {
			return b, err
		}
		n.start(b)
	}
	return n.take(n.whole.RowsWithin(n.from, vector.BatchBytes)), nil
}

func (n *narrowed) close() {
	n.operator.close()
	n.start(nil)
}
