package executor

import (
	"sync/atomic"

	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/optimizer/prune"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
)

// snapshotFor returns what a node reads: the statement's snapshot or, of a partitioned table, the leaves that it needs.
func (w *worker) snapshotFor(n plan.Node, pruning *plan.Pruning, joinFilters []plan.AppliedFilter) *storage.Snapshot {
	snapshot := w.run.options.Snapshot
	if pruning == nil {
		return snapshot
	}
	request := prune.Request{
		Node:        pruning.Node,
		Keys:        pruning.Keys,
		Conditions:  pruning.Conditions,
		Eval:        w.eval,
		CanEvaluate: func(logical.Expr) bool { return true },
	}
	for _, applied := range joinFilters {
		if filter := shared[atomic.Pointer[hashtable.Filter]](w.run, applied.JoinFilter).Load(); filter != nil {
			request.Sets = append(request.Sets, joinedKeys(applied, filter))
		}
	}
	leaves := prune.Leaves(request)
	w.record(n, plan.Usage{Partitions: int64(len(leaves))})
	return snapshot.OfLeaves(leaves)
}

// joinedKeys returns the values that a join's inner side may have.
func joinedKeys(applied plan.AppliedFilter, filter *hashtable.Filter) prune.Set {
	tester, keyer := hashtable.Tester{Filter: filter}, vector.Keyer{Type: applied.Type}
	var value vector.Vector
	return prune.Set{
		Column: applied.Column,
		MayHave: func(v types.Value) bool {
			value.Fill(applied.Type, v, 1)
			return !filter.Empty && len(tester.Keep([]int32{0}, keyer.Keys(&value))) > 0
		},
		MayHaveBetween: filter.MayHaveBetween,
	}
}
