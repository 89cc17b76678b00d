package executor

import (
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
)

// looksBack reports whether an ASOF JOIN wants the latest time before the outer row's, and not the earliest after it.
func looksBack(n *plan.Join) bool {
	return n.Bounds[0].Op == function.Less || n.Bounds[0].Op == function.LessEqual
}

// nearestFirst sorts the inner rows of an ASOF JOIN so that an outer row meets its nearest match before any other.
func (w *worker) nearestFirst(n *plan.Join, inner operator) operator {
	byTime := []logical.SortKey{{Column: n.Bounds[0].Inner, Desc: looksBack(n)}}
	s := w.newSorter(n, w.newOrdering(n.Inner.Head().Columns, byTime))
	return deferred(func() (operator, error) { return s.sorted(inner) }, func() {
		inner.close()
		s.close()
	})
}

// nearestMatcher pairs each outer row with at most one inner row, the closest in its key's timeline.
type nearestMatcher struct {
	*timelines
	groups  matcher
	bound   *boundSearch
	retired []bool
}

func (w *worker) newNearestMatcher(n *plan.Join, t *timelines) matcher {
	return &nearestMatcher{timelines: t, groups: t.groupMatcher(n), bound: w.newBoundSearch(n, n.Bounds[0], t.times)}
}

func (m *nearestMatcher) start(outer *vector.Batch) {
	m.groups.start(outer)
	m.bound.start(outer)
	m.retired = nil
}

func (m *nearestMatcher) Retire(marked []bool) { m.retired = marked }

func (m *nearestMatcher) Next() (outers, inners []int32, ok bool) {
	outers, groups, ok := m.groups.Next()
	if !ok || len(m.rows) == 0 {
		return nil, nil, false
	}
	n := 0
	for i, edge := range m.bound.edges(outers, groups) {
		row, group := outers[i], groups[i]
		// The nearest match is the first past a lower bound, or the last before an upper one.
		position := edge - int32(vector.Bit(!m.bound.isLower))
		isWanted := !m.bound.targets.IsNull(int(row)) && (m.retired == nil || !m.retired[row])
		if position >= m.starts[group] && position < m.starts[group+1] && isWanted {
			outers[n], groups[n] = row, position
			n++
		}
	}
	inners = groups[:n]
	for i, position := range inners {
		inners[i] = m.rows[position]
	}
	return outers[:n], inners, true
}
