package hashtable

import (
	"github.com/gpgo/gpgo/internal/simd"
	"github.com/gpgo/gpgo/sql/vector"
)

// A shortcut's array may have freeCells, or cellsPerGroup for each group up to maxCells.
const freeCells, cellsPerGroup, maxCells = 1 << 19, 16, 1 << 25

// shortcut spares Groups most of its hashing. Keys with few possible words, such
// as dictionary codes and small integers, index an array of groups found before;
// otherwise a row that repeats the one before it takes its group.
type shortcut struct {
	axes   []axis
	groups []int32 // group plus one, by cell
	// rowsSeen limits the array to what the input has paid for.
	rowsSeen int
	tooWide  bool
	// exact is set if the keys are integers. Each then has one cell, so an empty cell means a new key.
	exact bool

	cells, ids, misses []int32
	changes            []bool
}

// axis maps one column's words to 1 to size, and NULL to 0.
type axis struct {
	least int64
	size  int
	dict  *vector.Vector
	scale int
}

func (s *shortcut) clear() {
	clear(s.axes)
	s.groups = s.groups[:0]
	s.rowsSeen = 0
	s.tooWide = false
}

func (s *shortcut) find(g *Groups, columns []*vector.Vector) (ids []int32, ok bool) {
	s.rowsSeen += columns[0].Len()
	if !weakened && s.fit(g, columns) {
		return s.findByCell(g, columns), true
	}
	return s.findByRun(g, columns)
}

// fit makes the axes cover a batch, if that takes few enough cells.
func (s *shortcut) fit(g *Groups, columns []*vector.Vector) bool {
	if s.tooWide {
		return false
	}
	if s.axes == nil {
		s.axes = make([]axis, len(columns))
	}
	cells, exact := 1, true
	for k, v := range columns {
		if v.Kind == vector.Bytes && v.Dict == nil {
			return false
		}
		exact = exact && v.Kind == vector.Word && g.keys[k] == g.values[k]
		a := s.axes[k].covering(v)
		if a != s.axes[k] {
			s.axes[k], s.groups = a, s.groups[:0]
		}
		if cells *= a.size + 1; cells > maxCells {
			s.tooWide = true
			return false
		}
	}
	affordable := max(freeCells, cellsPerGroup*max(g.count, g.expected)*vector.Bit(exact))
	if g.Frozen { // memory is short
		affordable = min(affordable, cap(s.groups))
	}
	if len(s.groups) == 0 && cells <= cellsPerGroup/2*max(s.rowsSeen, 2*g.expected) && cells <= affordable {
		s.groups = vector.Resize(s.groups, cells)
		s.exact = exact
		if clear(s.groups); exact {
			s.enterStoredKeys(g)
		}
	}
	return len(s.groups) > 0
}

// enterStoredKeys fills in the cells of the groups so far that lie on the axes.
func (s *shortcut) enterStoredKeys(g *Groups) {
	for group := range g.count {
		cell := 0
		for k, a := range s.axes {
			if cell *= a.size + 1; g.keys[k].IsNull(group) {
				continue
			}
			offset := uint64(g.keys[k].Words[group] - a.least)
			if cell += int(offset) + 1; offset >= uint64(a.size) {
				cell = -1
				break
			}
		}
		if cell >= 0 {
			s.groups[cell] = int32(group + 1)
		}
	}
}

func (a axis) covering(v *vector.Vector) axis {
	if v.Dict != nil {
		return axis{size: v.Dict.Len(), dict: v.Dict}
	}
	lo, hi := v.WordRange()
	if a.size > 0 && a.dict == nil && a.scale == v.Scale {
		if lo >= a.least && uint64(hi-a.least) < uint64(a.size) {
			return a
		}
		lo = min(lo, a.least)
		hi = max(hi, a.least+int64(a.size)-1)
	}
	if uint64(hi-lo) >= maxCells || lo < -1<<62 || hi > 1<<62 {
		return axis{size: maxCells}
	}
	// Room to spare makes it rare to start over.
	spare := (hi - lo) / 4
	return axis{least: lo - spare/2, size: int(hi-lo+spare) + 1 + int(spare), scale: v.Scale}
}

func (s *shortcut) findByCell(g *Groups, columns []*vector.Vector) []int32 {
	n := columns[0].Len()
	s.cells = vector.Resize(s.cells, n)
	s.ids = vector.Resize(s.ids, n)
	cells := s.cells
	ids := s.ids[:len(s.cells)]
	groups := s.groups
	clear(cells)
	for k, v := range columns {
		stride := int32(s.axes[k].size + 1)
		origin := s.axes[k].least - 1
		words := v.Words[:len(cells)]
		if v.Nulls == nil {
			simd.AppendDigit(cells, words, stride, int32(origin))
			continue
		}
		for i, null := range v.Nulls[:len(cells)] {
			cells[i] = cells[i]*stride + int32(words[i]-origin)*int32(vector.Bit(!null))
		}
	}
	if readCells(ids, groups, cells) {
		return ids
	}
	s.misses = vector.Resize(s.misses, n+1)
	misses := 0
	for i, id := range ids {
		s.misses[misses] = int32(i)
		misses += vector.Bit(id < 0)
	}
	if s.exact {
		s.addMisses(g, columns, s.misses[:misses])
		return ids
	}
	for i, id := range g.lookUpRows(columns, s.misses[:misses]) {
		row := s.misses[i]
		ids[row], groups[cells[row]] = id, id+1
	}
	return ids
}

// readCells sets each row's group, and reports whether all have one. It is not inlined, which keeps its loop in registers.
//
//go:noinline
func readCells(ids, groups, cells []int32) bool {
	ids = ids[:len(cells)]
	var missing int32
	for i, cell := range cells {
		id := groups[cell] - 1
		ids[i] = id
		missing |= id
	}
	return missing >= 0
}

// addMisses gives the rows with empty cells new groups, without any hashing.
func (s *shortcut) addMisses(g *Groups, columns []*vector.Vector, rows []int32) {
	if g.Frozen {
		return
	}
	g.added = g.added[:0]
	for _, row := range rows {
		group := &s.groups[s.cells[row]]
		if *group == 0 {
			g.count++
			*group = int32(g.count)
			g.added = append(g.added, row)
		}
		s.ids[row] = *group - 1
	}
	g.store(columns, columns)
}

func (s *shortcut) findByRun(g *Groups, columns []*vector.Vector) (_ []int32, ok bool) {
	n := columns[0].Len()
	const sample = 64
	if n < 2*sample || len(s.runStarts(columns, sample)) > sample*3/4 {
		return nil, false
	}
	found := g.lookUpRows(columns, s.runStarts(columns, n))
	s.ids = vector.Resize(s.ids, n)
	run := -1
	for i, changes := range s.changes {
		run += vector.Bit(changes)
		s.ids[i] = found[run]
	}
	return s.ids, true
}

// runStarts lists those of the first n rows whose words are not those of the row before.
func (s *shortcut) runStarts(columns []*vector.Vector, n int) []int32 {
	s.changes = vector.Resize(s.changes, n)
	s.misses = vector.Resize(s.misses, n+1)
	changes := s.changes
	clear(changes)
	changes[0] = true
	for _, v := range columns {
		for i, words := 1, v.Words[:len(changes)]; i < len(words); i++ {
			changes[i] = vector.Bit(changes[i])|vector.Bit(words[i] != words[i-1]) != 0
		}
		for i := 1; v.Nulls != nil && i < n; i++ {
			changes[i] = changes[i] || v.Nulls[i] != v.Nulls[i-1]
		}
	}
	starts := 0
	for i, change := range changes {
		s.misses[starts] = int32(i)
		starts += vector.Bit(change)
	}
	return s.misses[:starts]
}
