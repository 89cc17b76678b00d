package incremental

import (
	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/executor/modify"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// viewWriter applies the changes of a view's query to its table. It lists the ids of
// the rows with each value, so that a row is deleted without a search. Its key is the
// row's exact encoding, since rows that look different must not stand for each other.
type viewWriter struct {
	table *modify.Writer
	ids   listState

	adding   *rowBuffer
	added    []address // of the rows in adding
	deleting []int64
}

func (r *run) writeView(view *logical.Target) error {
	w := &viewWriter{table: modify.NewWriter(r.Txn, r.Eval, view), ids: r.newListState()}
	defer w.table.Close()
	w.adding = newRowBuffer(r.typesOf(r.result), w.insert)
	if r.state.Fresh() {
		if err := r.Txn.DeleteAll(r.Eval.Ctx, view.Table); err != nil {
			return err
		}
	}
	records := r.newShuffle()
	defer records.close()
	if err := r.collectInto(records, r.root, (*run).collectResult); err != nil {
		return err
	}
	if err := records.eachBatch(0, w.change); err != nil {
		return err
	}
	if err := w.table.Delete(w.deleting); err != nil {
		return err
	}
	return w.table.Finish()
}

func (r *run) collectResult(records *shuffle) error {
	placer := distribution.NewPlacer([]types.T{types.Bytea})
	var rows vector.Vector
	var key []byte
	return r.pull(r.root, func(c change) (err error) {
		columns := columnsOf(c.Batch, r.root.columns, r.result)
		rows.Reset(vector.Bytes, c.Rows)
		for i := range c.Rows {
			rows.SetAppended(i, appendExact(rows.Heap(), columns, i))
		}
		groups := placer.Groups([]*vector.Vector{&rows})
		for i := 0; i < c.Rows && err == nil; i++ {
			key = append(appendKeyGroup(key[:0], groups[i]), rows.Bytes(i)...)
			err = records.add(address{key: key}, nil, c.weights[i])
		}
		return err
	})
}

func (w *viewWriter) change(b *keyedBatch) (err error) {
	var going []address
	var copies []int64
	for _, c := range b.changes {
		a := b.addresses[c.at]
		if c.count < 0 {
			going = append(going, a)
			copies = append(copies, -c.count)
		}
		for i := int64(0); i < c.count && err == nil; i++ {
			w.added = append(w.added, a)
			err = w.adding.add(1, a.key[keyGroupBytes:])
		}
	}
	if err == nil {
		err = w.adding.flush()
	}
	if err != nil {
		return err
	}
	return w.ids.take(going, copies, w.delete)
}

func (w *viewWriter) insert(c change) error {
	ids, err := w.table.Insert(c.Batch)
	if err == nil {
		err = w.ids.add(w.added, ids)
	}
	w.added = w.added[:0]
	return err
}

func (w *viewWriter) delete(id int64) (err error) {
	w.deleting = append(w.deleting, id)
	if len(w.deleting) == vector.BatchRows {
		err = w.table.Delete(w.deleting)
		w.deleting = w.deleting[:0]
	}
	return err
}
