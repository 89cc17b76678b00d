package window

import (
	"math"
	"slices"

	"github.com/gpgo/gpgo/internal/parallel"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// findFrames sets each row's frame, before any exclusion.
func (c *Computer) findFrames(call *call) error {
	frame := call.Frame
	c.frames = vector.Resize(c.frames, c.rows.Rows)
	if err := c.findEdges(frame.Unit, frame.Start, call.offsets[0], false); err != nil {
		return err
	}
	err := c.findEdges(frame.Unit, frame.End, call.offsets[1], true)
	for row := c.excerpt.From; row < c.excerpt.To; row++ {
		if frame.Start.Kind != logical.UnboundedPreceding {
			c.requireInside(row, int64(c.frames[row].from))
		}
		if frame.End.Kind != logical.UnboundedFollowing {
			c.requireInside(row, int64(c.frames[row].to))
		}
		if peers := c.peers.around(row); frame.Exclude >= logical.ExcludeGroup {
			c.requireInside(row, int64(peers.from), int64(peers.to))
		}
	}
	return err
}

func (s span) edge(isEnd bool) int32 {
	if isEnd {
		return s.to
	}
	return s.from
}

func (s *span) setEdge(isEnd bool, edge int32) {
	if isEnd {
		s.to = edge
	} else {
		s.from = edge
	}
}

// clamp returns the position within the span, or at its end, that is nearest to another.
func (s span) clamp(position int64) int32 {
	return int32(min(max(position, int64(s.from)), int64(s.to)))
}

func (c *Computer) findEdges(unit logical.FrameUnit, bound logical.Bound, offset *eval.Expr, isEnd bool) error {
	offsets, err := c.offsets(unit, bound, offset, isEnd)
	if err != nil {
		return err
	}
	if unit == logical.Range && bound.Offset != nil {
		return c.searchEdges(bound, offsets, isEnd)
	}
	parallel.Ranges(c.rows.Rows, func(from, to int) { c.countEdges(unit, bound.Kind, offsets, isEnd, from, to) })
	return nil
}

// countEdges sets an edge of some rows' frames that lies a number of rows or groups away.
func (c *Computer) countEdges(unit logical.FrameUnit, kind logical.BoundKind, offsets *vector.Vector, isEnd bool, from, to int) {
	direction := 1 - 2*int64(vector.Bit(kind == logical.Preceding))
	for i := from; i < to; i++ {
		steps := int64(vector.Bit(isEnd))
		if offsets != nil {
			steps += direction * min(offsets.Words[min(i, offsets.Len()-1)], math.MaxInt32)
		}
		var edge int32
		switch partition := c.partitions.around(i); {
		case kind == logical.UnboundedPreceding || kind == logical.UnboundedFollowing:
			edge = partition.edge(kind == logical.UnboundedFollowing)
		case unit == logical.Rows:
			edge = partition.clamp(int64(i) + steps)
		default:
			groups := span{c.peers.of[partition.from], c.peers.of[partition.to-1] + 1}
			edge = c.peers.starts[groups.clamp(int64(c.peers.of[i])+steps)]
		}
		c.frames[i].setEdge(isEnd, edge)
	}
}

// offsets returns a bound's offset for each row, or only one if it does not vary. It is nil if the bound has none.
func (c *Computer) offsets(unit logical.FrameUnit, bound logical.Bound, offset *eval.Expr, isEnd bool) (*vector.Vector, error) {
	if offset == nil {
		return nil, nil
	}
	rows := []int32{0}
	if c.varies(bound) {
		rows = nil
	}
	which := [...]string{"starting", "ending"}[vector.Bit(isEnd)]
	offsets, err := offset.EvalRows(c.rows, rows)
	switch {
	case err != nil:
	case offsets.HasNulls():
		err = pgerr.New(pgerr.NullValueNotAllowed, "frame %s offset must not be null", which)
	case unit != logical.Range && slices.Min(offsets.Words) < 0:
		err = pgerr.New(pgerr.InvalidPrecedingOrFollowingSize, "frame %s offset must not be negative", which)
	}
	return offsets, err
}

// varies reports whether a bound's offset reads the current row.
func (c *Computer) varies(bound logical.Bound) bool {
	return bound.Offset != nil && logical.Reads(bound.Offset).Meets(c.input)
}

// searchEdges finds the edges of a RANGE with an offset by binary search, taking
// one step for all rows with each call of the type's in_range.
func (c *Computer) searchEdges(bound logical.Bound, offsets *vector.Vector, isEnd bool) error {
	key := c.rows.Columns[c.orderColumn]
	desc := c.node.OrderBy[0].Desc
	value := &logical.Column{ID: 1, T: c.orderType}
	base := &logical.Column{ID: 2, T: c.orderType}
	offset := &logical.Column{ID: 3, T: bound.Offset.Type()}
	flag := func(b bool) logical.Expr { return &logical.Const{Value: types.BoolValue(b), T: types.Bool} }
	inRange := eval.Compile(c.context, &logical.Call{Fn: bound.InRange, T: types.Bool, Args: []logical.Expr{
		value, base, offset, flag((bound.Kind == logical.Preceding) != desc), flag(isEnd != desc),
	}}, []logical.ColumnID{value.ID, base.ID, offset.ID})

	var rows, middles []int32
	searches := make([]span, c.rows.Rows)
	for i := range searches {
		if key.IsNull(i) {
			c.frames[i].setEdge(isEnd, c.peers.around(i).edge(isEnd))
		} else {
			searches[i] = c.withoutNulls(c.partitions.around(i), key)
			rows = append(rows, int32(i))
		}
	}
	for pairs := vector.NewBatch(3); len(rows) > 0; {
		middles = middles[:0]
		for _, row := range rows {
			middles = append(middles, searches[row].from+searches[row].len()/2)
		}
		pairs.Rows = len(rows)
		pairs.Columns[0].Gather(key, middles)
		pairs.Columns[1].Gather(key, rows)
		if offsets.Len() == 1 {
			pairs.Columns[2].Fill(offset.T, offsets.Value(0, nil), len(rows))
		} else {
			pairs.Columns[2].Gather(offsets, rows)
		}
		within, err := inRange.Eval(pairs)
		if err != nil {
			return err
		}
		unfinished := rows[:0]
		for i, row := range rows {
			if (within.Words[i] != 0) == isEnd {
				searches[row].from = middles[i] + 1
			} else {
				searches[row].to = middles[i]
			}
			if searches[row].len() > 0 {
				unfinished = append(unfinished, row)
			} else {
				c.frames[row].setEdge(isEnd, searches[row].from)
			}
		}
		rows = unfinished
	}
	return nil
}

func (c *Computer) withoutNulls(partition span, key *vector.Vector) span {
	if key.IsNull(int(partition.from)) {
		partition.from = c.peers.around(int(partition.from)).to
	} else if key.IsNull(int(partition.to - 1)) {
		partition.to = c.peers.around(int(partition.to - 1)).from
	}
	return partition
}

// frameParts returns a row's frame without the excluded rows, in order. Parts may be empty.
func (c *Computer) frameParts(row int, exclude logical.Exclusion) (parts [3]span) {
	frame := c.frames[row]
	self := span{int32(row), int32(row + 1)}
	hole := c.peers.around(row)
	switch exclude {
	case logical.ExcludeNothing:
		return [3]span{frame}
	case logical.ExcludeCurrentRow:
		hole = self
	case logical.ExcludeTies:
		parts[1] = span{max(self.from, frame.from), min(self.to, frame.to)}
	case logical.ExcludeGroup:
	}
	parts[0] = span{frame.from, min(frame.to, hole.from)}
	parts[2] = span{max(frame.from, hole.to), frame.to}
	return parts
}
