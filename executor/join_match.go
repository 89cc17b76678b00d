package executor

import (
	"slices"
	stdsort "sort"

	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// matcher pairs the rows of an outer batch with the inner rows that they may join.
type matcher interface {
	start(outer *vector.Batch)
	// Next returns some pairs, which the caller may change, until ok is false.
	Next() (outers, inners []int32, ok bool)
	// Retire says that the marked outer rows need no more pairs.
	Retire(marked []bool)
}

func (w *worker) newMatcher(n *plan.Join, table *joinTable) matcher {
	switch {
	case table.timelines != nil:
		return w.newNearestMatcher(n, table.timelines)
	case len(n.Keys) > 0:
		return newHashMatcher(n, table.index)
	}
	columns := n.Outer.Head().Columns
	m := &rangeMatcher{bounds: n.Bounds, inners: table.rows.Rows}
	if len(n.Bounds) > 0 {
		var outer []logical.ColumnID
		for _, bound := range n.Bounds {
			outer = append(outer, bound.Outer)
		}
		keyType := w.run.plan.Columns.Type(n.Bounds[0].Inner).Underlying().Plain()
		keyTypes := slices.Repeat([]types.T{keyType}, len(outer))
		m.sorted = table.keys[0]
		m.limits = keyReader{newPicker(columns, outer), hashtable.NewKeyers(keyTypes)}
		// NULLs sort last, and are within no bounds.
		m.inners = stdsort.Search(m.inners, m.sorted.IsNull)
	}
	return m
}

type hashMatcher struct {
	hashtable.Probe
	index *hashtable.Index
	keys  keyReader
}

func newHashMatcher(n *plan.Join, index *hashtable.Index) matcher {
	outer, _, keyTypes := keyColumns(n.Keys)
	return &hashMatcher{index: index, keys: keyReader{newPicker(n.Outer.Head().Columns, outer), hashtable.NewKeyers(keyTypes)}}
}

func (m *hashMatcher) start(outer *vector.Batch) { m.Start(m.index, m.keys.keys(outer)) }

// rangeMatcher pairs each outer row with a range of the inner rows: those of a
// sorted column that are within its bounds, or all if there are none.
type rangeMatcher struct {
	bounds []plan.JoinBound
	sorted *vector.Vector
	limits keyReader
	inners int

	keys              []*vector.Vector
	rows, row         int
	from, to          int
	retired           []bool
	outRows, outInner []int32
}

func (m *rangeMatcher) start(outer *vector.Batch) {
	if m.sorted != nil {
		m.keys = m.limits.keys(outer)
	}
	m.rows = outer.Rows
	m.row = -1
	m.from = 0
	m.to = 0
	m.retired = nil
}

func (m *rangeMatcher) Retire(marked []bool) {
	m.retired = marked
	if m.row >= 0 && marked[m.row] {
		m.from = m.to
	}
}

func (m *rangeMatcher) Next() (outers, inners []int32, ok bool) {
	outers = m.outRows[:0]
	inners = m.outInner[:0]
	for len(outers) < vector.BatchRows {
		if m.from >= m.to {
			if m.row+1 == m.rows {
				break
			}
			m.nextRow()
			continue
		}
		for end := min(m.to, m.from+vector.BatchRows-len(outers)); m.from < end; m.from++ {
			outers = append(outers, int32(m.row))
			inners = append(inners, int32(m.from))
		}
	}
	m.outRows, m.outInner = outers, inners
	return outers, inners, len(outers) > 0
}

// nextRow moves to the next outer row, and finds its inner rows, [from, to), by binary search.
func (m *rangeMatcher) nextRow() {
	m.row++
	m.from, m.to = 0, m.inners
	if m.retired != nil && m.retired[m.row] {
		m.to = 0
	}
	for k, bound := range m.bounds {
		if m.keys[k].IsNull(m.row) {
			m.to = 0
			return
		}
		isLower := bound.Op == function.Greater || bound.Op == function.GreaterEqual
		edge := stdsort.Search(m.inners, func(i int) bool {
			return bound.Op.Holds(compareKeys(m.sorted, i, m.keys[k], m.row)) == isLower
		})
		if isLower {
			m.from = max(m.from, edge)
		} else {
			m.to = min(m.to, edge)
		}
	}
}
