package executor

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/executor/sorter"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// timelineBytesPerRow is the memory that making timelines needs besides the rows.
const timelineBytesPerRow = sorter.BytesPerRow + 24

// timelines are the inner rows of an ASOF JOIN, grouped by their keys. Each group
// is in ascending order of the bound's column, which is called the time.
type timelines struct {
	// index finds a key's group. It is nil if the join has no keys, and so one group.
	index *hashtable.Index
	// starts has each group's first position, and then the number of positions.
	starts []int32
	// rows and times have each position's row, and its time in key form.
	rows  []int32
	times *vector.Vector
	// Times that are words also have a scale for each group, which cuts it into spans of equal
	// duration. spans has their first positions, so a search starts close to its end.
	scales []timeScale
	spans  []int32
}

// timeScale puts a time in the span first + (time - least) >> shift, and at most in the span last.
type timeScale struct {
	least       int64
	first, last int32
	shift       uint8
}

func (s *timeScale) spanOf(time int64) int32 {
	return s.first + int32(min(uint64(max(time, s.least)-s.least)>>s.shift, uint64(s.last-s.first)))
}

// rowsPerSpan is the least that a span has on average.
const rowsPerSpan = 2

func (t *timelines) cutIntoSpans() {
	t.scales = make([]timeScale, len(t.starts)-1)
	for group := range t.scales {
		start := t.starts[group]
		times := t.times.Words[start:t.starts[group+1]]
		s := &t.scales[group]
		s.first, s.last = int32(len(t.spans)), int32(len(t.spans))
		if len(times) > rowsPerSpan {
			s.least = times[0]
			duration := uint64(times[len(times)-1] - s.least)
			s.shift = uint8(bits.Len64(duration / uint64(len(times)/rowsPerSpan)))
			s.last += int32(duration >> s.shift)
		}
		for i, time := range times {
			for int32(len(t.spans)) <= s.spanOf(time) {
				t.spans = append(t.spans, start+int32(i))
			}
		}
		if len(times) == 0 {
			t.spans = append(t.spans, start)
		}
	}
	t.spans = append(t.spans, int32(len(t.rows)))
}

func (w *worker) timeType(n *plan.Join) types.T {
	return w.run.plan.Columns.Type(n.Bounds[0].Inner).Underlying().Plain()
}

// looksBack reports whether an ASOF JOIN wants the latest time before the outer row's, and not the earliest after it.
func looksBack(n *plan.Join) bool {
	return n.Bounds[0].Op == function.Less || n.Bounds[0].Op == function.LessEqual
}

func (w *worker) newTimelines(n *plan.Join, rows *vector.Batch) (*timelines, error) {
	t := &timelines{}
	columns := n.Inner.Head().Columns
	groups := &vector.Vector{}
	groups.Reset(vector.Word, rows.Rows)
	clear(groups.Words)
	count := 1
	if len(n.Keys) > 0 {
		var err error
		if count, err = t.groupByKeys(w, n, rows, groups.Words); err != nil {
			return nil, err
		}
	}
	time := newPicker(columns, outputColumns{n.Bounds[0].Inner}).pick(rows).Columns[0]
	order, err := sorter.Order(w.ctx, []*vector.Vector{groups, time}, []types.T{types.Int8, w.timeType(n)}, make([]logical.SortKey, 2))
	if err != nil {
		return nil, err
	}
	t.rows = slices.DeleteFunc(order, func(row int32) bool { return time.IsNull(int(row)) })
	t.starts = make([]int32, count+1)
	for row, group := range groups.Words {
		t.starts[group+1] += int32(vector.Bit(!time.IsNull(row)))
	}
	for group := range count {
		t.starts[group+1] += t.starts[group]
	}
	sorted := &vector.Vector{}
	sorted.Gather(time, t.rows)
	t.times = hashtable.NewKeyers([]types.T{w.timeType(n)}).Keys([]*vector.Vector{sorted})[0]
	if t.times.Kind != vector.Bytes {
		t.cutIntoSpans()
	}
	return t, nil
}

// groupByKeys notes each row's group, indexes the groups, and returns how many there are.
func (t *timelines) groupByKeys(w *worker, n *plan.Join, rows *vector.Batch, groupOf []int64) (int, error) {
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
	distinct.indexBy(inner, n.Keys, hashtable.BytesPerRow)
	t.index = distinct.index
	return groups.Len(), err
}

// nearestFirst sorts the inner rows of an ASOF JOIN so that an outer row meets its nearest match before any other.
func (w *worker) nearestFirst(n *plan.Join, inner operator) operator {
	s := w.newSorter(n, w.newOrdering(n.Inner.Head().Columns, []logical.SortKey{{Column: n.Bounds[0].Inner, Desc: looksBack(n)}}))
	return deferred(func() (operator, error) { return s.sorted(inner) }, func() {
		inner.close()
		s.close()
	})
}

// nearestMatcher pairs each outer row with at most one inner row, which it finds in its key's timeline by binary search.
type nearestMatcher struct {
	*timelines
	// groups pairs outer rows with groups.
	groups    matcher
	time      keyReader
	looksBack bool
	// passesEqual is 1 if a search ends after the times that equal its target, and 0 if before them.
	passesEqual int

	targets       *vector.Vector
	retired       []bool
	from, lengths []int32
}

func (w *worker) newNearestMatcher(n *plan.Join, t *timelines) matcher {
	bound := n.Bounds[0]
	m := &nearestMatcher{
		timelines:   t,
		groups:      &rangeMatcher{inners: 1},
		time:        keyReader{newPicker(n.Outer.Head().Columns, outputColumns{bound.Outer}), hashtable.NewKeyers([]types.T{w.timeType(n)})},
		looksBack:   looksBack(n),
		passesEqual: vector.Bit(bound.Op == function.LessEqual || bound.Op == function.Greater),
	}
	if t.index != nil {
		m.groups = newHashMatcher(n, t.index)
	}
	return m
}

func (m *nearestMatcher) start(outer *vector.Batch) {
	m.groups.start(outer)
	m.targets = m.time.keys(outer)[0]
	if m.targets.Nulls != nil {
		m.groups.Retire(m.targets.Nulls)
	}
	m.retired = nil
}

func (m *nearestMatcher) Retire(marked []bool) { m.retired = marked }

func (m *nearestMatcher) Next() (outers, inners []int32, ok bool) {
	outers, groups, ok := m.groups.Next()
	if !ok || len(m.rows) == 0 {
		return nil, nil, false
	}
	m.search(outers, groups)
	n := 0
	for i, group := range groups {
		position := m.from[i] - int32(vector.Bit(m.looksBack))
		if position >= m.starts[group] && position < m.starts[group+1] && (m.retired == nil || !m.retired[outers[i]]) {
			outers[n], groups[n] = outers[i], position
			n++
		}
	}
	inners = groups[:n]
	for i, position := range inners {
		inners[i] = m.rows[position]
	}
	return outers[:n], inners, true
}

// search sets from to the position in each row's group that divides the earlier times from the later.
// All rows take each step together, so that their cache misses overlap.
func (m *nearestMatcher) search(outers, groups []int32) {
	m.from, m.lengths = vector.Resize(m.from, len(outers)), vector.Resize(m.lengths, len(outers))
	from, lengths := m.from[:len(outers)], m.lengths[:len(outers)]
	times, targets := m.times.Words, m.targets.Words
	firsts, spans := m.starts, groups
	if m.scales != nil {
		for i, group := range groups {
			from[i] = m.scales[group].spanOf(targets[outers[i]])
		}
		firsts, spans = m.spans, from
	}
	var longest int32
	for i, span := range spans {
		from[i], lengths[i] = firsts[span], firsts[span+1]-firsts[span]
		longest = max(longest, lengths[i])
	}
	for last := int32(len(m.rows) - 1); longest > 0; longest >>= 1 {
		for i, row := range outers {
			// A step passes the first half of what is left, or none. A search that has ended has a half of nothing.
			half := (lengths[i] + 1) >> 1
			middle := min(from[i]+max(half-1, 0), last)
			var passes int
			if m.scales == nil {
				passes = vector.Bit(bytes.Compare(m.times.Bytes(int(middle)), m.targets.Bytes(int(row))) < m.passesEqual)
			} else {
				passes = vector.Bit(times[middle] < targets[row]) | vector.Bit(times[middle] == targets[row])&m.passesEqual
			}
			from[i] += half & -int32(passes)
			lengths[i] >>= 1
		}
	}
}
