package executor

import (
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// lentStore lends a rowStore or a sort to a set-returning function. It implements function.RowStore.
type lentStore struct {
	w    *worker
	add  func(*vector.Batch) error
	rows operator
}

func (w *worker) lendStore(n plan.Node) *lentStore {
	store := w.newRowStore(n)
	read := func() (operator, error) {
		if err := store.seal(); err != nil {
			return nil, err
		}
		return store.reader(w), nil
	}
	return &lentStore{w: w, add: func(b *vector.Batch) error { return store.add(b, nil) }, rows: deferred(read, store.close)}
}

func (w *worker) lendSorter(n plan.Node, columns, keys int) *lentStore {
	o := orderingByPosition(columns)
	for key := range keys {
		o.thenBy(key, types.Int8, ascending)
	}
	sort := w.newSorter(n, o)
	return &lentStore{w: w, add: sort.add, rows: deferred(sort.finish, sort.close)}
}

func (s *lentStore) Add(b *vector.Batch) error {
	if err := s.w.interrupted(); err != nil {
		return err
	}
	return s.add(b)
}

func (s *lentStore) Next() (*vector.Batch, error) { return s.rows.next() }
