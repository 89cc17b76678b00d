package executor

import (
	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/logical"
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
	t := table.timelines
	switch {
	case n.Kind == logical.AsOfJoin:
		return w.newNearestMatcher(n, t)
	case t == nil && len(n.Keys) > 0:
		return newHashMatcher(n, table.index)
	case t == nil:
		return &rangeMatcher{groups: &loneGroup{}, starts: []int32{0, int32(table.rows.Rows)}}
	}
	m := &rangeMatcher{groups: t.groupMatcher(n), starts: t.starts, rows: t.rows}
	for _, bound := range n.Bounds {
		m.searches = append(m.searches, w.newBoundSearch(n, bound, t.times))
	}
	if n.Reach != nil {
		m.searches = append(m.searches, w.newBoundSearch(n, *n.Reach, t.reaches))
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

// rangeMatcher pairs each outer row with a range of its group's positions: those that
// its searches leave, or all if there are none.
type rangeMatcher struct {
	groups   matcher
	starts   []int32
	searches []*boundSearch
	// rows has each position's row. It is nil if they are the same.
	rows []int32

	// The outer rows from next on have yet to meet the positions in [from, to).
	outers, from, to   []int32
	next               int
	retired            []bool
	outRows, outInners []int32
}

func (m *rangeMatcher) start(outer *vector.Batch) {
	m.groups.start(outer)
	for _, search := range m.searches {
		search.start(outer)
	}
	m.outers, m.next, m.retired = nil, 0, nil
}

func (m *rangeMatcher) Retire(marked []bool) { m.retired = marked }

func (m *rangeMatcher) Next() (outers, inners []int32, ok bool) {
	if m.next == len(m.outers) && !m.findRanges() {
		return nil, nil, false
	}
	outers, inners = m.outRows[:0], m.outInners[:0]
	for ; m.next < len(m.outers); m.next++ {
		row, position, to := m.outers[m.next], m.from[m.next], m.to[m.next]
		if m.retired != nil && m.retired[row] {
			continue
		}
		for end := min(to, position+int32(vector.BatchRows-len(outers))); position < end; position++ {
			outers = append(outers, row)
			inners = append(inners, position)
		}
		if position < to {
			m.from[m.next] = position
			break
		}
	}
	for i := 0; m.rows != nil && i < len(inners); i++ {
		inners[i] = m.rows[inners[i]]
	}
	m.outRows, m.outInners = outers, inners
	return outers, inners, true
}

// findRanges takes the next outer rows that have a group, and reports whether there may be any.
func (m *rangeMatcher) findRanges() bool {
	outers, groups, ok := m.groups.Next()
	if !ok {
		return false
	}
	m.outers, m.next = outers, 0
	m.from, m.to = vector.Resize(m.from, len(outers)), vector.Resize(m.to, len(outers))
	for i, group := range groups {
		m.from[i], m.to[i] = m.starts[group], m.starts[group+1]
	}
	for _, search := range m.searches {
		for i, edge := range search.edges(outers, groups) {
			switch {
			case search.targets.IsNull(int(outers[i])):
				m.to[i] = 0
			case search.isLower:
				m.from[i] = max(m.from[i], edge)
			default:
				m.to[i] = min(m.to[i], edge)
			}
		}
	}
	return true
}
