package executor

import (
	"context"
	"slices"

	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/executor/modify"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/index"
)

// keyOf returns the key of an index.
func keyOf(c *eval.Context, snapshot *storage.Snapshot, use *plan.IndexUse) *index.Key {
	if use.Target == nil {
		return index.ColumnKey(use.From.Table, use.Key.Index.Columns()...)
	}
	if snapshot.NeedsPredicates() {
		// The commit computes it again, when the statement has ended.
		c = &eval.Context{Ctx: context.WithoutCancel(c.Ctx), Env: c.Env}
	}
	return modify.KeyOf(c, use.Target, use.Key)
}

// soughtKeys is what an index scan's Values and Bounds come to.
type soughtKeys struct {
	key *index.Key
	// values has a row for each item of the scan's list, of which rows are the distinct ones. That is nil for one.
	values []*vector.Vector
	rows   []int32
	// within is the keys for the first row, unless the scan is a lookup.
	within index.Range
}

func newSoughtKeys(c *eval.Context, snapshot *storage.Snapshot, n *plan.IndexScan) *soughtKeys {
	return &soughtKeys{key: keyOf(c, snapshot, &n.IndexUse), values: vector.NewBatch(len(n.Values)).Columns}
}

func (s *soughtKeys) evaluate(c *eval.Context, cache *eval.ValueCache, n *plan.IndexScan) error {
	count := 1
	for _, exprs := range n.Values {
		count = max(count, len(exprs))
	}
	for k, exprs := range n.Values {
		values := s.values[k]
		values.Reset(vector.KindOf(s.key.Types[k]), 0)
		for i := range count {
			value, err := cache.Value(c, exprs[i%len(exprs)])
			if err != nil {
				return err
			}
			values.AppendValue(value)
		}
	}
	if count > 1 {
		plain := sliceutil.Map(s.key.Types[:len(s.values)], func(t types.T) types.T { return t.Underlying().Plain() })
		s.rows = hashtable.NewGroups(plain).Add(s.values)
	}
	if n.IsLookup() {
		return nil
	}
	s.within = s.key.Range(s.values, 0)
	for _, bound := range n.Bounds {
		if err := applyBound(c, &s.within, bound); err != nil {
			return err
		}
	}
	return nil
}

func (s *soughtKeys) lookUp(snapshot *storage.Snapshot, table *catalog.Table) (*index.Matches, error) {
	if !slices.Equal(s.key.Reads, index.RowIDKey.Reads) {
		return snapshot.Lookup(table, index.NewProbe(s.key, s.values, s.rows))
	}
	var ids []int64
	for row, id := range s.values[0].Words {
		if !s.values[0].IsNull(row) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return snapshot.Find(table, slices.Compact(ids))
}

// applyBound narrows a range of keys by one of a scan's conditions. A NULL value leaves it empty.
func applyBound(c *eval.Context, within *index.Range, bound plan.IndexBound) error {
	if bound.Kind == plan.IsNull {
		within.Null()
		return nil
	}
	value, err := eval.Value(c, bound.Value)
	if err != nil {
		return err
	}
	limit := vector.New(bound.Value.Type())
	limit.AppendValue(value)
	switch {
	case bound.Kind == plan.Above, bound.Kind == plan.AtLeast, value.Null:
		within.Above(limit, bound.Kind == plan.AtLeast)
	case bound.Kind == plan.Below, bound.Kind == plan.AtMost:
		within.Below(limit, bound.Kind == plan.AtMost)
	case bound.Kind == plan.Like:
		within.StartingWith(likePrefix(value.Bytes))
	default:
		within.StartingWith(value.Bytes)
	}
	return nil
}

// likePrefix returns what all that match a pattern begin with.
func likePrefix(pattern []byte) (prefix []byte) {
	for i := 0; i < len(pattern) && pattern[i] != '%' && pattern[i] != '_'; i++ {
		if pattern[i] == '\\' {
			i++
		}
		if i < len(pattern) {
			prefix = append(prefix, pattern[i])
		}
	}
	return prefix
}

// CountIndexScan estimates, from the index itself, the rows within a scan's Values and Bounds. That is
// unknown if evaluating those would run a subquery or a user's code, or fails.
func CountIndexScan(c *eval.Context, snapshot *storage.Snapshot, n *plan.IndexScan) (rows float64, known bool) {
	const sampled = 8 // of the items of an IN list
	operands := &logical.And{Args: n.Operands()}
	if logical.HasSubquery(operands) || !logical.CanRetry(operands) {
		return 0, false
	}
	s := newSoughtKeys(c, snapshot, n)
	if s.evaluate(c, nil, n) != nil {
		return 0, false
	}
	if n.Pruning != nil {
		snapshot = snapshot.OfLeaves(n.Pruning.Expected)
	}
	items := max(len(s.rows), 1)
	for i := range min(items, sampled) {
		within := s.within
		if s.rows != nil {
			within = s.key.Range(s.values, int(s.rows[i]))
		} else if n.IsLookup() {
			within = s.key.Range(s.values, 0)
		}
		found, err := snapshot.EstimateRange(n.From.Table, within)
		if err != nil {
			return 0, false
		}
		rows += float64(max(found, 1))
	}
	return rows * float64(items) / float64(min(items, sampled)), true
}
