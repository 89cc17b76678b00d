package executor

import (
	"slices"

	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// prefetching completes the jobs of an operator's SubPlans before it reads any
// input. A job that fails keeps its error until a row reads its result, so a
// branch that is not taken raises nothing.
func (w *worker) prefetching(op operator, subqueries []*logical.Subquery) operator {
	var jobs []func() error
	for _, subquery := range subqueries {
		jobs = w.subPlanJobs(jobs, w.run.plan.SubPlans[subquery.Plan])
	}
	return deferred(func() (operator, error) {
		for _, await := range jobs {
			if err := await(); err != nil {
				return nil, err
			}
		}
		return op, nil
	}, op.close)
}

// subPlanJobs appends a function that awaits each job that a SubPlan needs.
func (w *worker) subPlanJobs(jobs []func() error, sub *plan.SubPlan) []func() error {
	switch {
	case sub.Mode == plan.PerRow:
		return w.treeJobs(jobs, sub.Root)
	case sub.Volatile:
		return jobs // its effects must wait for a row that asks
	}
	j := shared[subPlanJob](w.run, sub)
	return append(jobs, func() error { return j.await(w, j.spec(w.run, sub)) })
}

// treeJobs finds the jobs of a tree that is rerun.
func (w *worker) treeJobs(jobs []func() error, n plan.Node) []func() error {
	for _, subquery := range plan.Subqueries(n) {
		jobs = w.subPlanJobs(jobs, w.run.plan.SubPlans[subquery.Plan])
	}
	inputs := n.Inputs()
	switch n := n.(type) {
	case *plan.SharedScan:
		if !n.Source.Prefetched {
			w.privateRows(n.Source)
			break
		}
		j := shared[materializeJob](w.run, n.Source)
		jobs = append(jobs, func() error { return j.await(w, j.spec(w.run, n.Source)) })
	case *plan.Join:
		if n.Prefetched {
			j := shared[joinJob](w.run, n)
			jobs = append(jobs, func() error { return j.await(w, func() jobSpec { return j.spec(w.run, n) }) })
			inputs = inputs[:1] // the inner side belongs to the job
		}
	}
	for _, input := range inputs {
		jobs = w.treeJobs(jobs, input)
	}
	return jobs
}

// subPlanJob computes an uncorrelated subquery.
type subPlanJob struct {
	job
	// value is an InitPlan's.
	value types.Value
	// The rest is a Collected SubPlan's. Its rows are in table if they fit in memory, and else in stores.
	rows        int
	table       *joinTable
	reservation *reservation
	stores      []*rowStore
	// keys finds the rows of stores, as table's index does its own.
	keys *keyFile
	// partlyNull has the rows with a NULL key.
	partlyNull *rowStore
}

func (j *subPlanJob) spec(r *Run, sub *plan.SubPlan) func() jobSpec {
	return func() jobSpec {
		spec := jobSpec{name: "a SubPlan", input: sub.Root}
		if sub.Mode == plan.InitPlan {
			spec.consume = func(_ *worker, input operator) (err error) {
				j.value, err = subqueryValue(sub, input)
				return err
			}
			return spec
		}
		spec.prepare = func(workers int) {
			j.stores = make([]*rowStore, workers)
			r.onClose(j.close)
		}
		spec.consume = func(w *worker, input operator) error {
			j.stores[w.segment] = w.newRowStore(sub.Root)
			return j.stores[w.segment].fill(input)
		}
		spec.conclude = func(w *worker) error {
			if err := j.load(w, sub); err != nil || len(sub.Keys) == 0 {
				return err
			}
			return j.index(w, sub)
		}
		return spec
	}
}

func (j *subPlanJob) close() {
	closeStores(j.stores)
	j.keys.close()
	j.partlyNull.close()
	if j.reservation != nil {
		j.reservation.close()
	}
}

// load turns the stores into a table if that fits, and else moves them to disk.
func (j *subPlanJob) load(w *worker, sub *plan.SubPlan) error {
	var batches []*vector.Batch
	var bytes int64
	inMemory := true
	for _, store := range j.stores {
		batches = append(batches, store.batches...)
		bytes += store.bytes
		j.rows += store.rows
		inMemory = inMemory && !store.onDisk
	}
	j.reservation = w.spillable(sub.Root)
	// One table takes the rows of all these workers, so it gets all their memory.
	j.reservation.limit *= int64(len(j.stores))
	if inMemory && j.reservation.tryResize(tableBytes(j.rows, bytes)) {
		j.table = &joinTable{rows: concatenate(batches, len(sub.Root.Head().Columns))}
		closeStores(j.stores)
		j.stores = nil
		return nil
	}
	for _, store := range j.stores {
		if err := store.spill(); err != nil {
			return err
		}
	}
	return nil
}

// reader yields a Collected SubPlan's rows.
func (j *subPlanJob) reader(w *worker) operator {
	if j.table != nil {
		return slicing(j.table.rows)
	}
	return readAll(w, j.stores)
}

// index makes the rows searchable by key, and sets aside those with a NULL in one.
func (j *subPlanJob) index(w *worker, sub *plan.SubPlan) (err error) {
	columns := sub.Root.Head().Columns
	_, keyIDs, keyTypes := keyColumns(sub.Keys)
	keys := newPicker(columns, keyIDs)
	j.partlyNull = w.newRowStore(sub.Root)
	var mask vector.RowMask
	complete := vector.NewBatch(len(keyIDs))
	completeKeys := &mapped{j.reader(w), func(b *vector.Batch) (*vector.Batch, error) {
		picked := keys.pick(b)
		if !slices.ContainsFunc(picked.Columns, (*vector.Vector).HasNulls) {
			return picked, nil
		}
		complete.Gather(picked, mask.NotNull(picked.Columns, b.Rows))
		mask.Invert(b.Rows)
		if err := j.partlyNull.add(b, mask.Rows(0)); err != nil || complete.Rows == 0 {
			return nil, err
		}
		return complete, nil
	}}
	if j.table != nil {
		j.table.indexBy(columns, sub.Keys, hashtable.BytesPerRow, hashtable.NewSet)
		err = drain(completeKeys, func(*vector.Batch) error { return w.interrupted() })
	} else {
		j.keys, err = w.newKeyFile(sub.Root, completeKeys, keyTypes)
	}
	if err != nil {
		return err
	}
	return j.partlyNull.seal()
}
