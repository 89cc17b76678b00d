package executor

import (
	"slices"

	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/executor/sorter"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// timelineBytesPerRow is the memory that making timelines needs besides the rows.
const timelineBytesPerRow = sorter.BytesPerRow + 40

// timelines are the inner rows of a join with bounds, grouped by their keys. Each group
// is in ascending order of the bounds' column, which is called the time.
type timelines struct {
	// index finds a key's group. It is nil if the join has no keys, and so one group.
	index *hashtable.Index
	// starts has each group's first position, and then the number of positions.
	starts []int32
	// rows has each position's row. Those with a NULL that no bound admits are left out.
	rows  []int32
	times *sortedColumn
	// reaches has the greatest value of the Reach's column in the group so far, if the join has one.
	reaches *sortedColumn
}

// keyTypeOf returns the type in whose key form the sides of a bound are compared.
func (w *worker) keyTypeOf(bound plan.JoinBound) types.T {
	return w.run.plan.Columns.Type(bound.Inner).Underlying().Plain()
}

// newTimelines also returns the distinct keys, in key form.
func (w *worker) newTimelines(n *plan.Join, rows *vector.Batch) (t *timelines, keys []*vector.Vector, err error) {
	t = &timelines{}
	groups := &vector.Vector{}
	groups.Reset(vector.Word, rows.Rows)
	clear(groups.Words)
	count := 1
	if len(n.Keys) > 0 {
		distinct, err := w.groupByKeys(n, rows, groups.Words)
		if err != nil {
			return nil, nil, err
		}
		t.index = distinct.index
		keys = distinct.keys
		count = distinct.rows.Rows
	}
	columnOf := func(bound plan.JoinBound) *vector.Vector {
		return newPicker(n.Inner.Head().Columns, outputColumns{bound.Inner}).pick(rows).Columns[0]
	}
	inOrder := func(bound plan.JoinBound) *vector.Vector {
		sorted := &vector.Vector{}
		sorted.Gather(columnOf(bound), t.rows)
		return hashtable.NewKeyers([]types.T{w.keyTypeOf(bound)}).Keys([]*vector.Vector{sorted})[0]
	}
	time := columnOf(n.Bounds[0])
	sortTypes := []types.T{types.Int8, w.keyTypeOf(n.Bounds[0])}
	bothAscending := make([]logical.SortKey, 2)
	order, err := sorter.Order(w.ctx, []*vector.Vector{groups, time}, sortTypes, bothAscending)
	if err != nil {
		return nil, nil, err
	}
	t.rows = withoutNulls(order, time)
	if n.Reach != nil {
		t.rows = withoutNulls(t.rows, columnOf(*n.Reach))
	}
	t.starts = groupStarts(t.rows, groups.Words, count)
	t.times = newSortedColumn(inOrder(n.Bounds[0]), t.starts)
	if n.Reach != nil {
		t.reaches = newSortedColumn(runningMaxima(inOrder(*n.Reach), t.starts), t.starts)
	}
	return t, keys, nil
}

// groupStarts returns where each group begins among rows that are sorted by group, and then their number.
func groupStarts(rows []int32, groupOf []int64, groups int) []int32 {
	starts := make([]int32, groups+1)
	for _, row := range rows {
		starts[groupOf[row]+1]++
	}
	for group := range groups {
		starts[group+1] += starts[group]
	}
	return starts
}

func withoutNulls(rows []int32, v *vector.Vector) []int32 {
	return slices.DeleteFunc(rows, func(row int32) bool { return v.IsNull(int(row)) })
}

// runningMaxima returns, for each position, the greatest key from its group's start up to it.
func runningMaxima(keys *vector.Vector, starts []int32) *vector.Vector {
	greatest := vector.Sequence(nil, keys.Len())
	for group, start := range starts[:len(starts)-1] {
		for at := start + 1; at < starts[group+1]; at++ {
			if compareKeys(keys, int(greatest[at-1]), keys, int(at)) > 0 {
				greatest[at] = greatest[at-1]
			}
		}
	}
	maxima := &vector.Vector{}
	maxima.Gather(keys, greatest)
	return maxima
}

// groupByKeys notes each row's group, and returns a table of the groups.
func (w *worker) groupByKeys(n *plan.Join, rows *vector.Batch, groupOf []int64) (*joinTable, error) {
	_, inner, keyTypes := keyColumns(n.Keys)
	groups := hashtable.NewGroups(keyTypes)
	keys := newPicker(n.Inner.Head().Columns, inner).pick(rows)
	err := drain(slicing(keys), func(b *vector.Batch) error {
		for i, group := range groups.Find(b.Columns) {
			groupOf[i] = int64(group)
		}
		groupOf = groupOf[b.Rows:]
		return w.interrupted()
	})
	distinct := &joinTable{rows: &vector.Batch{Rows: groups.Len(), Columns: groups.Values()}}
	distinct.indexBy(inner, n.Keys, hashtable.BytesPerRow, hashtable.NewIndex)
	return distinct, err
}

// groupMatcher returns a matcher of outer rows with their groups.
func (t *timelines) groupMatcher(n *plan.Join) matcher {
	if t.index == nil {
		return &loneGroup{}
	}
	return newHashMatcher(n, t.index)
}

// loneGroup pairs every outer row with group 0.
type loneGroup struct {
	pending        int
	outers, groups []int32
}

func (m *loneGroup) start(outer *vector.Batch) { m.pending = outer.Rows }

func (m *loneGroup) Retire([]bool) {}

func (m *loneGroup) Next() (outers, groups []int32, ok bool) {
	m.outers = vector.Sequence(m.outers, m.pending)
	m.groups = vector.Resize(m.groups, m.pending)
	clear(m.groups)
	m.pending = 0
	return m.outers, m.groups, len(m.outers) > 0
}
