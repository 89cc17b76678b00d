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
	// The rest is a Collected SubPlan's. partlyNull has the rows with a NULL key.
	batches    [][]*vector.Batch
	table      joinTable
	partlyNull *vector.Batch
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
		spec.prepare = func(workers int) { j.batches = make([][]*vector.Batch, workers) }
		spec.consume = func(w *worker, input operator) error {
			reservation := w.essential(sub.Root)
			var bytes int64
			r.onClose(reservation.close)
			return drain(input, func(b *vector.Batch) error {
				b = b.Clone()
				j.batches[w.segment] = append(j.batches[w.segment], b)
				bytes += tableBytes(b.Rows, 2*b.Size())
				return reservation.require(bytes, "the rows of a SubPlan")
			})
		}
		spec.conclude = func(*worker) error { j.index(sub); return nil }
		return spec
	}
}

func (j *subPlanJob) index(sub *plan.SubPlan) {
	columns := sub.Root.Head().Columns
	j.table.rows = concatenate(slices.Concat(j.batches...), len(columns))
	j.batches = nil
	if len(sub.Keys) == 0 {
		return
	}
	j.table.indexBy(columns, sub.Keys, hashtable.BytesPerRow)
	var mask vector.RowMask
	mask.NotNull(j.table.keys, j.table.rows.Rows)
	mask.Invert(j.table.rows.Rows)
	j.partlyNull = vector.NewBatch(len(columns))
	j.partlyNull.Gather(j.table.rows, mask.Rows(0))
}
