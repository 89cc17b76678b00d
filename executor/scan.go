package executor

import (
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/internal/simd"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
)

func init() { register((*worker).newScan) }

// blockList hands out a table's blocks to one worker or to several.
type blockList struct {
	once   sync.Once
	blocks []storage.Block
	err    error
	taken  atomic.Int64
}

// scan reads a table. It filters packed columns first, and unpacks the others
// only for the rows that pass, some thousands at a time.
type scan struct {
	w      *worker
	node   *plan.Scan
	list   *blockList
	groups distribution.Range

	ranges  []*rangeFilter
	filters []*rowFilter
	// stored has a slot for each column that is read, with the output's first.
	stored []catalog.ColumnID
	packed []*vector.Packed

	block    storage.Block
	position int
	mask     vector.RowMask
	rows     []int32
	out      *vector.Batch
	// failure is the error of the row at which the scan ends.
	failure error
	// pacing is set under a cursor.
	pacing *pacing

	// usage has yet to be reported. isRerun is set in a tree that is opened again and again.
	usage   plan.Usage
	isRerun bool
	// isCopy is set if another segment reads the same rows of a replicated table, and counts them.
	isCopy bool
}

func (w *worker) newScan(n *plan.Scan) (operator, outputColumns) {
	s := &scan{w: w, node: n, groups: distribution.AllGroups, out: vector.NewBatch(len(n.Columns)), isRerun: w.rerunning}
	for _, id := range n.Columns {
		s.stored = append(s.stored, s.storedAs(id))
	}
	return s, n.Columns
}

// storedAs returns the table's column for one of the plan's.
func (s *scan) storedAs(id logical.ColumnID) catalog.ColumnID {
	return s.node.From.Stored[slices.Index(s.node.From.Columns, id)]
}

// slot returns a column's position in s.stored, and adds it if it is new.
func (s *scan) slot(stored catalog.ColumnID) int {
	if !slices.Contains(s.stored, stored) {
		s.stored = append(s.stored, stored)
	}
	return slices.Index(s.stored, stored)
}

// start chooses the scan's key groups, filters and blocks.
func (s *scan) start() error {
	s.list = &blockList{}
	switch {
	case s.node.Key != nil:
		group, err := s.keyGroup()
		if err != nil {
			return err
		}
		s.groups = distribution.Range{First: group, Last: group}
	case !s.node.Locus.Distributed():
		// This worker reads the whole table.
	case s.node.Pinned, s.w.mayStopBefore(s.node): // so a row that fails hides only later ones of its segment
		s.groups = distribution.SegmentRange(s.w.segment, s.w.gangSize)
	default:
		// Any worker may read any block, which evens out their work.
		s.list = shared[blockList](s.w.run, s.node)
	}
	s.addFilters()
	s.packed = make([]*vector.Packed, len(s.stored))
	if s.node.Demand != plan.AllRows && s.w.run.paced.Load() {
		s.pacing = &pacing{columns: make([]weak.Pointer[vector.Packed], len(s.stored)), reservation: s.w.essential(s.node)}
	}
	s.list.once.Do(func() { s.list.blocks, s.list.err = s.findBlocks() })
	return s.list.err
}

// keyGroup returns the only group that can hold the distribution key that the query asks for.
func (s *scan) keyGroup() (distribution.Group, error) {
	keyTypes := make([]types.T, len(s.node.Key))
	keys := vector.NewBatch(len(s.node.Key)).Columns
	for i, e := range s.node.Key {
		value, err := eval.Value(s.w.eval, e)
		if err != nil {
			return 0, err
		}
		keyTypes[i] = e.Type()
		keys[i].Fill(e.Type(), value, 1)
	}
	return distribution.NewPlacer(keyTypes).Groups(keys)[0], nil
}

func (s *scan) close() {
	s.report()
	s.block = nil
	s.packed = nil
	s.list = &blockList{}
	if s.pacing != nil {
		s.pacing.reservation.Release()
	}
}

func (s *scan) next() (*vector.Batch, error) {
	if s.list == nil {
		if err := s.start(); err != nil {
			return nil, err
		}
	}
	for s.failure == nil || s.pacing.holdsRows() {
		if err := s.w.interrupted(); err != nil {
			return nil, err
		}
		if s.pacing.holdsRows() {
			return s.yield(s.pacing.takeRows())
		}
		if s.block == nil || s.position == s.block.Rows() {
			if !s.nextBlock() {
				return nil, nil
			}
		}
		rows, err := s.nextRows()
		if err != nil {
			return nil, err
		}
		switch {
		case s.pacing != nil && rows.len() > s.pacing.batchRows():
			s.pacing.held = slices.Clone(s.listed(rows))
		case rows.len() > 0:
			return s.yield(rows)
		}
	}
	return nil, s.failure
}

// yield unpacks some rows of the current block as the scan's next batch.
func (s *scan) yield(rows blockRows) (*vector.Batch, error) {
	s.out.Rows = rows.len()
	for slot, column := range s.out.Columns {
		if err := s.unpack(column, slot, rows); err != nil {
			return nil, err
		}
	}
	if s.pacing == nil {
		return s.out, nil
	}
	s.pacing.yielded += rows.len()
	return unlessFailed(s.out, s.detach())
}

// nextBlock moves on to the next block that the bounds of its columns do not rule out.
func (s *scan) nextBlock() bool {
	s.report()
	for {
		i := int(s.list.taken.Add(1)) - 1
		if i >= len(s.list.blocks) {
			return false
		}
		s.block = s.list.blocks[i]
		s.position = 0
		clear(s.packed)
		if s.pacing != nil {
			clear(s.pacing.columns)
		}
		if s.block.Rows() == 0 {
			continue
		}
		s.usage.Blocks++
		if !slices.ContainsFunc(s.ranges, func(f *rangeFilter) bool { return !f.enter(s) }) {
			return true
		}
		s.usage.Skipped++
		s.usage.Covered += int64(s.block.Rows())
	}
}

// blockRows is some rows of the current block: those listed, or all in [from, to).
type blockRows struct {
	list     []int32
	from, to int
}

func (r blockRows) len() int {
	if r.list != nil {
		return len(r.list)
	}
	return r.to - r.from
}

// nextRows returns the next rows that pass all filters. After a selective filter
// it goes on through the block, so that the operators above get full batches.
func (s *scan) nextRows() (blockRows, error) {
	s.rows = s.rows[:0]
	enough := s.pacing.rangeRows() / 2
	for s.position < s.block.Rows() && len(s.rows) < enough && s.failure == nil {
		rows, err := s.filterNextRange()
		if err != nil || len(s.rows) == 0 && rows.len() >= enough {
			return rows, err
		}
		s.rows = append(s.rows, s.listed(rows)...)
	}
	if len(s.rows) == 0 {
		return blockRows{}, nil
	}
	return blockRows{list: s.rows}, nil
}

// listed returns rows as a list, even if they are a range.
func (s *scan) listed(rows blockRows) []int32 {
	if rows.list != nil {
		return rows.list
	}
	s.mask.Fill(rows.len())
	return s.mask.Rows(rows.from)
}

// filterNextRange moves on by a batch's worth of the block's rows, and returns those that pass.
// It first clears bits of a mask, on packed columns, and then cuts down a list, on unpacked ones.
func (s *scan) filterNextRange() (rows blockRows, err error) {
	rows = blockRows{from: s.position, to: min(s.position+s.pacing.rangeRows(), s.block.Rows())}
	s.position = rows.to
	if s.pacing != nil {
		s.pacing.examined += rows.len()
	}
	s.mask.Fill(rows.len())
	if deleted := s.block.Deleted(); deleted != nil {
		for i := range s.mask.Bits {
			s.mask.Bits[i] &^= deleted[rows.from/64+i]
		}
	}
	ranges := s.ranges
	if s.groups != distribution.AllGroups { // other segments' rows are not this scan's to count
		if err := ranges[0].apply(s, rows); err != nil {
			return rows, err
		}
		ranges = ranges[1:]
	}
	s.countExamined(simd.Count(s.mask.Bits), rows.len())
	for _, f := range ranges {
		if err := f.apply(s, rows); err != nil {
			return rows, err
		}
	}
	filters := s.filters
	passing := simd.Count(s.mask.Bits)
	for len(filters) > 0 {
		applied, err := filters[0].applyPacked(s, rows, passing)
		if err != nil {
			return rows, err
		}
		if !applied {
			break
		}
		filters = filters[1:]
		passing = simd.Count(s.mask.Bits)
	}
	if passing < rows.len() {
		rows.list = s.mask.Rows(rows.from)
	}
	for _, f := range filters {
		if rows.len() == 0 {
			break
		}
		if rows, err = f.apply(s, rows); err != nil {
			return rows, err
		}
	}
	s.reorderFilters()
	return rows, nil
}

// column returns a packed column of the current block, which it reads on first use.
// A row's segment is not stored: unpack derives it from the key group.
func (s *scan) column(slot int) (_ *vector.Packed, err error) {
	if s.packed[slot] == nil && s.pacing != nil {
		s.packed[slot] = s.pacing.columns[slot].Value()
	}
	if s.packed[slot] == nil {
		stored := s.stored[slot]
		if stored == catalog.SegmentID {
			stored = catalog.KeyGroup
		}
		s.packed[slot], err = s.block.Column(stored)
	}
	return s.packed[slot], err
}

func (s *scan) unpack(dst *vector.Vector, slot int, rows blockRows) error {
	packed, err := s.column(slot)
	if err != nil {
		return err
	}
	if rows.list == nil {
		packed.Unpack(dst, rows.from, rows.to)
	} else {
		packed.Gather(dst, rows.list)
	}
	if s.stored[slot] == catalog.SegmentID {
		for i, group := range dst.Words {
			dst.Words[i] = int64(distribution.Group(group).Segment(s.w.run.plan.Segments))
		}
	}
	return nil
}
