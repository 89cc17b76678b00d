package modify

import (
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/usage"
)

// Writer changes a table that its transaction has locked against all other
// writers, such as an incremental view's. Unique keys are checked at Finish.
type Writer struct{ w *writer }

// NewWriter returns a Writer, which the caller must Close.
func NewWriter(txn *storage.Txn, c *eval.Context, target *logical.Target) *Writer {
	w := newWriters(Env{Statement: NewStatement(txn.Latest(), nil), Eval: c}).writerOf(target)
	w.lenient = true
	return &Writer{w}
}

// Insert adds rows, and returns their ids.
func (d *Writer) Insert(rows *vector.Batch) ([]int64, error) {
	return d.w.store(d.w.eval.Ctx, rows, nil, d.w.keys)
}

// Delete removes rows.
func (d *Writer) Delete(ids []int64) error {
	return d.w.txn.Delete(d.w.eval.Ctx, d.w.table, ids, usage.Deleted)
}

// Finish ends the changes.
func (d *Writer) Finish() error { return d.w.Finish(d.w.eval.Ctx) }

// Close frees the Writer.
func (d *Writer) Close() { d.w.snapshot.Close() }
