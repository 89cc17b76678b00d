package window

import (
	"context"
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// treeFanOut is how many rows, or states, one state of the next level covers.
const treeFanOut = 8

// aggregate makes each distinct frame a group of an ordinary accumulator. Wide
// frames take most of their rows from a tree of partial states, so that a row
// costs the logarithm of its frame.
func (c *Computer) aggregate(call *call) error {
	if err := c.findFrames(call); err != nil {
		return err
	}
	f, err := c.newFolder(call, c.framedRows(call))
	if err != nil {
		return err
	}
	outside, err := f.outsideState()
	if err != nil {
		return err
	}
	advances := !c.varies(call.Frame.Start) && !c.varies(call.Frame.End)
	if outside == nil && advances && call.Frame.Exclude == logical.ExcludeNothing {
		if done, err := f.foldRanges(); done {
			return err
		}
	}
	var frames [][3]span
	var members int64
	c.picks = vector.Resize(c.picks, c.rows.Rows)
	for i := range c.picks {
		if parts := c.frameParts(i, call.Frame.Exclude); i == 0 || parts != frames[len(frames)-1] {
			frames = append(frames, parts)
			members += int64(parts[0].len() + parts[2].len())
		}
		c.picks[i] = int32(len(frames) - 1)
	}
	if canMerge(call) && members > 2*treeFanOut*int64(c.rows.Rows) {
		if err := f.buildTree(); err != nil {
			return err
		}
	}

	var results, some vector.Vector
	for from := 0; from < len(frames); from += vector.BatchRows {
		batch := frames[from:min(from+vector.BatchRows, len(frames))]
		f.start(len(batch))
		for group, parts := range batch {
			for _, part := range parts {
				f.addSpan(int32(group), part)
			}
		}
		if outside != nil && f.err == nil {
			f.states.Gather(outside, make([]int32, len(batch)))
			f.err = f.accumulator.(function.Merger).Merge(vector.Sequence(nil, len(batch)), &f.states)
		}
		if err := f.flushAll(); err != nil {
			return err
		}
		if err := f.accumulator.Final(0, len(batch), &some); err != nil {
			return err
		}
		results.Append(&some, nil)
	}
	call.out.Gather(&results, c.picks)
	return nil
}

// foldRanges gives each frame to the accumulator as a whole, if it can take them so.
func (f *folder) foldRanges() (done bool, err error) {
	if f.call.accumulator == nil {
		f.call.accumulator = f.newAccumulator()
	}
	adder, ok := f.call.accumulator.(function.RangeAdder)
	if !ok || f.counted == 0 {
		return false, nil
	}
	f.listRanges()
	args := f.call.values
	if f.countedBefore != nil {
		f.gathered.Gather(&vector.Batch{Columns: args}, f.positions)
		args = f.gathered.Columns
		f.skipUncounted()
	}
	f.call.accumulator.Resize(0)
	if f.call.accumulator.Resize(len(f.ranges)); !adder.AddRanges(f.ranges, args) {
		return false, nil
	}
	if len(f.ranges) == f.rows.Rows {
		return true, f.call.accumulator.Final(0, len(f.ranges), &f.call.out)
	}
	if err := f.call.accumulator.Final(0, len(f.ranges), &f.call.byFrame); err != nil {
		return true, err
	}
	f.call.out.Gather(&f.call.byFrame, f.picks)
	return true, nil
}

// listRanges lists each frame that is not the one before it, and makes it the pick of its rows.
func (c *Computer) listRanges() {
	ranges, picks := vector.Resize(c.ranges, len(c.frames)), vector.Resize(c.picks, len(c.frames))
	last, before := -1, span{-1, -1}
	for i, frame := range c.frames {
		last += vector.Bit(frame != before)
		ranges[last] = function.Range{From: frame.from, To: frame.to}
		picks[i], before = int32(last), frame
	}
	c.ranges, c.picks = ranges[:last+1], picks
}

// skipUncounted turns ranges of the rows into ranges of those that the aggregate takes.
func (f *folder) skipUncounted() {
	for i, r := range f.ranges {
		f.ranges[i] = function.Range{From: f.countedBefore[r.From], To: f.countedBefore[r.To]}
	}
}

// folder feeds an accumulator with rows and states, in batches.
type folder struct {
	*Computer
	call *call
	// counted is the number of rows that the aggregate takes. Unless that is all, countedBefore
	// has how many of them precede each row and the end, and positions where their arguments are.
	counted                  int
	countedBefore, positions []int32
	// levels[i] has the states of level i+1; level 0 is the rows.
	levels []*vector.Vector

	accumulator function.Accumulator
	queues      []queue // by level
	gathered    *vector.Batch
	states      vector.Vector
	err         error
}

type queue struct{ groups, members []int32 }

// framedRows returns the rows that are in some frame, or nil if each is in its own.
// The aggregate's arguments must not fail on the others.
func (c *Computer) framedRows(call *call) []int32 {
	frame := call.Frame
	startsInTime := frame.Start.Kind <= logical.CurrentRow
	if startsInTime && frame.End.Kind >= logical.CurrentRow && frame.Exclude == logical.ExcludeNothing {
		return nil
	}
	// opened[i] is how many more frames start at row i than end there.
	opened := make([]int32, c.rows.Rows+1)
	for i := range c.rows.Rows {
		for _, part := range c.frameParts(i, frame.Exclude) {
			if part.len() > 0 {
				opened[part.from]++
				opened[part.to]--
			}
		}
	}
	rows, open := []int32{}, int32(0)
	for i, change := range opened[:c.rows.Rows] {
		if open += change; open > 0 {
			rows = append(rows, int32(i))
		}
	}
	return rows
}

// newFolder evaluates a call's arguments on the given rows; nil means all.
func (c *Computer) newFolder(call *call, rows []int32) (*folder, error) {
	f := &folder{Computer: c, call: call, gathered: vector.NewBatch(len(call.args))}
	return f, f.evalArgs(rows)
}

func (f *folder) evalArgs(rows []int32) (err error) {
	if f.call.filter != nil && (rows == nil || len(rows) > 0) {
		if rows, err = f.call.filter.SelectRows(f.rows, rows); err != nil {
			return err
		}
	}
	var strictIn []*vector.Vector
	if rows == nil || len(rows) > 0 {
		if err := f.call.evalArgs(f.rows, rows); err != nil {
			return err
		}
		if !f.call.Fn.CalledOnNull {
			strictIn = f.call.values
		}
	}
	if rows == nil {
		if f.counted = f.rows.Rows; !slices.ContainsFunc(strictIn, (*vector.Vector).HasNulls) {
			return nil
		}
		f.picks = vector.Sequence(f.picks, f.rows.Rows)
		rows = f.picks
	}
	f.positions = f.notNull.NotNull(strictIn, len(rows))
	f.counted = len(f.positions)
	f.countedBefore = make([]int32, f.rows.Rows+1)
	for _, position := range f.positions {
		f.countedBefore[rows[position]+1] = 1
	}
	for row := range f.rows.Rows {
		f.countedBefore[row+1] += f.countedBefore[row]
	}
	return nil
}

func (f *folder) newAccumulator() function.Accumulator {
	return f.call.Fn.Aggregate.New(f.context.NewCall(f.call.Args, f.call.result))
}

func (f *folder) start(groups int) {
	f.accumulator = f.newAccumulator()
	f.accumulator.Resize(groups)
	f.queues = append(f.queues, make([]queue, len(f.levels)+1-len(f.queues))...)
}

func (f *folder) buildTree() error {
	for level, count := 0, int32(f.rows.Rows); count >= treeFanOut; level, count = level+1, count/treeFanOut {
		groups := count / treeFanOut
		f.start(int(groups))
		for group := range groups {
			f.addEach(level, group, span{group * treeFanOut, (group + 1) * treeFanOut})
		}
		states := &vector.Vector{}
		if err := f.partial(int(groups), states); err != nil {
			return err
		}
		f.levels = append(f.levels, states)
	}
	return nil
}

func (f *folder) partial(groups int, out *vector.Vector) error {
	if err := f.flushAll(); err != nil {
		return err
	}
	return f.accumulator.(function.Merger).Partial(0, groups, out)
}

func (f *folder) addSpan(group int32, s span) {
	top := len(f.levels)
	if s.len() <= function.ExactFloatRows && len(f.call.Args) > 0 && f.call.Args[0].Type().Rep == types.RepFloat {
		top = 0
	}
	for level := 0; s.len() > 0; level++ {
		whole := span{(s.from + treeFanOut - 1) / treeFanOut, s.to / treeFanOut}
		if level == top || whole.len() == 0 {
			f.addEach(level, group, s)
			return
		}
		f.addEach(level, group, span{s.from, whole.from * treeFanOut})
		f.addEach(level, group, span{whole.to * treeFanOut, s.to})
		s = whole
	}
}

func (f *folder) addEach(level int, group int32, s span) {
	skips := level == 0 && f.countedBefore != nil
	if skips && s.len() > 0 {
		s = span{f.countedBefore[s.from], f.countedBefore[s.to]}
	}
	for member := s.from; member < s.to && f.err == nil; member++ {
		if skips {
			f.add(level, group, f.positions[member])
		} else {
			f.add(level, group, member)
		}
	}
}

func (f *folder) add(level int, group, member int32) {
	q := &f.queues[level]
	q.groups = append(q.groups, group)
	q.members = append(q.members, member)
	if len(q.groups) == vector.BatchRows {
		f.flush(level)
	}
}

func (f *folder) flush(level int) {
	q := &f.queues[level]
	if f.err == nil {
		f.err = context.Cause(f.context.Ctx)
	}
	switch {
	case len(q.groups) == 0 || f.err != nil:
	case level == 0:
		f.gathered.Gather(&vector.Batch{Columns: f.call.values}, q.members)
		f.err = f.accumulator.Add(q.groups, f.gathered.Columns)
	default:
		f.states.Gather(f.levels[level-1], q.members)
		f.err = f.accumulator.(function.Merger).Merge(q.groups, &f.states)
	}
	q.groups = q.groups[:0]
	q.members = q.members[:0]
}

func (f *folder) flushAll() error {
	for level := range f.queues {
		f.flush(level)
	}
	return f.err
}
