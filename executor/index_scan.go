package executor

import (
	"slices"

	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/index"
)

func init() { register((*worker).newIndexScan) }

func (w *worker) newIndexScan(n *plan.IndexScan) (operator, outputColumns) {
	rows := w.newRowStore(n)
	return deferred(func() (operator, error) {
		probe, err := w.indexProbe(n)
		if err != nil {
			return nil, err
		}
		matches, err := w.run.options.Snapshot.Lookup(n.From.Table, probe)
		if err != nil {
			return nil, err
		}
		stored := make([]catalog.ColumnID, len(n.Columns))
		for i, id := range n.Columns {
			stored[i] = n.From.Stored[slices.Index(n.From.Columns, id)]
		}
		if err := matches.Each(stored, func(b *vector.Batch) error { return rows.add(b, nil) }); err != nil {
			return nil, err
		}
		err = rows.seal()
		return rows.reader(w), err
	}, rows.close), n.Columns
}

func (w *worker) indexProbe(n *plan.IndexScan) (*index.Probe, error) {
	count := 1
	for _, values := range n.Values {
		count = max(count, len(values))
	}
	var columns []catalog.ColumnID
	var keyTypes []types.T
	var keys []*vector.Vector
	for k, exprs := range n.Values {
		column := n.From.Table.Column(n.Index.Keys[k].Column)
		key := vector.New(column.Type)
		for i := range count {
			value, err := eval.Value(w.eval, exprs[i%len(exprs)])
			if err != nil {
				return nil, err
			}
			key.AppendValue(value)
		}
		columns = append(columns, column.ID)
		keyTypes = append(keyTypes, column.Type)
		keys = append(keys, key)
	}
	var distinct []int32
	if count > 1 {
		distinct = hashtable.NewGroups(keyTypes).Add(keys)
	}
	return index.NewProbe(index.ColumnKey(n.From.Table, columns...), keys, distinct), nil
}
