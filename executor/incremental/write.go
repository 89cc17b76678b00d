package incremental

import (
	"bytes"
	"encoding/binary"

	"github.com/gpgo/gpgo/executor/modify"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
)

// viewWriter applies the changes of a view's query to its table. Its state has
// the ids of the rows with each value, so that a row is deleted without a search.
type viewWriter struct {
	table *modify.Writer
	ids   *handle

	adding   *rowBuffer
	added    [][]byte // the rows in adding
	deleting []int64
}

var present = []byte{1}

func (r *run) writeView(view *logical.Target) error {
	ctx := r.Eval.Ctx
	w := &viewWriter{table: modify.NewWriter(r.Txn, r.Eval, view), ids: r.newHandle()}
	defer w.table.Close()
	w.adding = newRowBuffer(r.typesOf(r.result), w.insert)
	if r.state.Fresh() {
		if err := r.Txn.DeleteAll(ctx, view.Table); err != nil {
			return err
		}
	}
	records := r.newShuffle()
	defer records.close()
	var row []byte
	err := r.pull(r.root, func(c change) (err error) {
		columns := columnsOf(c.Batch, r.root.columns, r.result)
		for i := 0; i < c.Rows && err == nil; i++ {
			row = appendExact(row[:0], columns, i)
			err = records.add(nil, row, c.weights[i])
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := records.each(w.change); err != nil {
		return err
	}
	if err := w.adding.flush(); err != nil {
		return err
	}
	if err := w.table.Delete(w.deleting); err != nil {
		return err
	}
	return w.table.Finish()
}

func (w *viewWriter) change(_, row []byte, weight int64) (err error) {
	if weight < 0 {
		return w.remove(row, -weight)
	}
	for row = bytes.Clone(row); weight > 0 && err == nil; weight-- {
		w.added = append(w.added, row)
		err = w.adding.add(1, row)
	}
	return err
}

func (w *viewWriter) insert(c change) error {
	ids, err := w.table.Insert(c.Batch)
	var element []byte
	for i := 0; i < len(ids) && err == nil; i++ {
		element = binary.BigEndian.AppendUint64(element[:0], uint64(ids[i]))
		err = w.ids.replace(w.added[i], element, nil, present)
	}
	w.added = w.added[:0]
	return err
}

func (w *viewWriter) remove(row []byte, copies int64) error {
	err := w.ids.eachPage(row, int(min(copies, vector.BatchRows)), func(page []storage.StateEntry) (more bool, err error) {
		for i := 0; i < len(page) && copies > 0 && err == nil; i, copies = i+1, copies-1 {
			w.deleting = append(w.deleting, int64(binary.BigEndian.Uint64(page[i].Key)))
			err = w.ids.replace(row, page[i].Key, present, nil)
		}
		if err == nil && len(w.deleting) >= vector.BatchRows {
			err, w.deleting = w.table.Delete(w.deleting), w.deleting[:0]
		}
		return copies > 0, err
	})
	if err == nil && copies > 0 {
		return errOutOfStep()
	}
	return err
}
