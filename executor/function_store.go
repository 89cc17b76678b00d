package executor

import (
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// functionStore lends a rowStore or a sort to a set-returning function. It implements function.RowStore.
type functionStore struct {
	w    *worker
	add  func(*vector.Batch) error
	rows operator
}

func (w *worker) newFunctionStore(n plan.Node) *functionStore {
	store := w.newRowStore(n)
	read := func() (operator, error) {
		if err := store.seal(); err != nil {
			return nil, err
		}
		return store.reader(w), nil
	}
	return &functionStore{w: w, add: func(b *vector.Batch) error { return store.add(b, nil) }, rows: deferred(read, store.close)}
}

func (w *worker) newFunctionSorter(n plan.Node, columns, keys int) *functionStore {
	o := orderingByPosition(columns)
	for key := range keys {
		o.thenBy(key, types.Int8, ascending)
	}
	sort := w.newSorter(n, o)
	return &functionStore{w: w, add: sort.add, rows: deferred(sort.finish, sort.close)}
}

func (s *functionStore) Add(b *vector.Batch) error {
	if err := s.w.interrupted(); err != nil {
		return err
	}
	return s.add(b)
}

func (s *functionStore) Next() (*vector.Batch, error) { return s.rows.next() }
