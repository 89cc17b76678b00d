package executor

import (
	"time"

	"github.com/gpgo/gpgo/optimizer/plan"
)

func init() { register((*worker).newSharedScan) }

// materializeJob keeps a Materialize's rows, in a store for each worker that produced them.
type materializeJob struct {
	job
	stores []*rowStore
}

func (j *materializeJob) spec(r *Run, n *plan.Materialize) func() jobSpec {
	return func() jobSpec {
		return jobSpec{
			name: "a Materialize", input: n.Input,
			prepare: func(workers int) {
				j.stores = make([]*rowStore, workers)
				r.onClose(func() { closeStores(j.stores) })
			},
			consume: func(w *worker, input operator) error {
				store := w.newRowStore(n)
				j.stores[w.segment] = store
				start := time.Now()
				err := store.fill(project(input, n.Input.Head().Columns, n.Columns))
				took := time.Since(start)
				w.record(n, plan.Usage{Rows: int64(store.rows), Loops: 1, Ends: 1, Startup: took, Time: took})
				return err
			},
		}
	}
}

// privateRows is a Materialize that is not prefetched: each worker fills its own
// from the motion below, when it first needs it.
type privateRows struct {
	input  operator
	store  *rowStore
	filled bool
}

func (w *worker) privateRows(n *plan.Materialize) *privateRows {
	if w.private[n] == nil {
		if w.private == nil {
			w.private = map[*plan.Materialize]*privateRows{}
		}
		w.private[n] = &privateRows{input: w.openAs(n.Input, n.Columns), store: w.newRowStore(n)}
	}
	return w.private[n]
}

func (p *privateRows) close() {
	p.input.close()
	p.store.close()
}

func (w *worker) newSharedScan(n *plan.SharedScan) (operator, outputColumns) {
	var from, defines outputColumns
	for i, id := range n.Defines {
		if len(among(n.Columns, outputColumns{id})) > 0 {
			from = append(from, n.From[i])
			defines = append(defines, id)
		}
	}
	return project(deferred(func() (operator, error) { return w.readMaterialized(n) }, nil), n.Source.Columns, from), defines
}

func (w *worker) readMaterialized(n *plan.SharedScan) (operator, error) {
	if !n.Source.Prefetched {
		rows := w.privateRows(n.Source)
		if !rows.filled {
			if err := rows.store.fill(rows.input); err != nil {
				return nil, err
			}
			rows.filled = true
		}
		return rows.store.reader(w), nil
	}
	j := shared[materializeJob](w.run, n.Source)
	if err := j.result(w, j.spec(w.run, n.Source)); err != nil {
		return nil, err
	}
	if n.Locus.Distributed() {
		return j.stores[w.segment].reader(w), nil
	}
	return readAll(w, j.stores), nil
}
