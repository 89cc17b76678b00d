package executor

import (
	"context"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
)

func (s *scan) findBlocks() ([]storage.Block, error) {
	snapshot := s.w.snapshotFor(s.node, s.node.Pruning, s.node.JoinFilters)
	var predicate *storage.Predicate
	if snapshot.NeedsPredicates() {
		predicate = s.predicate()
	}
	blocks, err := snapshot.BlocksFor(s.node.From.Table, s.groups, predicate)
	s.countScan(snapshot, blocks)
	if s.node.Cutoff != nil {
		blocks = s.bestFirst(blocks, s.node.Cutoff)
	}
	return blocks, err
}

// predicate says which rows the scan depends on, for SERIALIZABLE to check at
// commit. It leaves out the conditions that could not be evaluated then.
func (s *scan) predicate() *storage.Predicate {
	condition := &logical.And{}
	for _, c := range s.node.Conditions {
		if !logical.Contains(c, s.needsStatement) {
			condition.Args = append(condition.Args, c)
		}
	}
	if len(condition.Args) == 0 {
		return nil
	}
	reads := logical.Reads(condition).List()
	later := &eval.Context{Ctx: context.WithoutCancel(s.w.ctx), Env: s.w.eval.Env, Params: s.w.eval.Params}
	predicate := &storage.Predicate{Any: func(b *vector.Batch) (bool, error) {
		rows, err := eval.Compile(later, condition, reads).Select(b)
		return len(rows) > 0, err
	}}
	for _, id := range reads {
		predicate.Reads = append(predicate.Reads, s.storedAs(id))
	}
	return predicate
}

func (s *scan) needsStatement(e logical.Expr) bool {
	switch e := e.(type) {
	case *logical.Subquery, *logical.Let:
		return true
	case *logical.Column:
		return s.storedAs(e.ID) == catalog.SegmentID
	}
	fn := logical.Overload(e)
	return fn != nil && (fn.UserCode || fn.Volatility != function.Immutable)
}
