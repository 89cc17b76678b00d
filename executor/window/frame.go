package window

import (
	"math"

	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// findFrames sets each row's frame, before any exclusion.
func (c *Computer) findFrames(frame logical.WindowFrame) error {
	c.frames = vector.Resize(c.frames, c.rows.Rows)
	if err := c.findEdges(frame.Unit, frame.Start, false, func(row int, edge int32) { c.frames[row].from = edge }); err != nil {
		return err
	}
	err := c.findEdges(frame.Unit, frame.End, true, func(row int, edge int32) { c.frames[row].to = edge })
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

func (c *Computer) findEdges(unit logical.FrameUnit, bound logical.Bound, isEnd bool, set func(row int, edge int32)) error {
	offset, err := c.offset(unit, bound, isEnd)
	if err != nil {
		return err
	}
	if unit == logical.Range && bound.Offset != nil {
		return c.searchEdges(bound, offset, isEnd, set)
	}
	steps := min(offset.Word, math.MaxInt32)
	if bound.Kind == logical.Preceding {
		steps = -steps
	}
	steps += int64(vector.Bit(isEnd))
	clamp := func(i int64, within span) int32 { return int32(min(max(i, int64(within.from)), int64(within.to))) }
	for i := range c.rows.Rows {
		switch partition := c.partitions.around(i); {
		case bound.Kind == logical.UnboundedPreceding || bound.Kind == logical.UnboundedFollowing:
			set(i, partition.edge(bound.Kind == logical.UnboundedFollowing))
		case unit == logical.Rows:
			set(i, clamp(int64(i)+steps, partition))
		default:
			groups := span{c.peers.of[partition.from], c.peers.of[partition.to-1] + 1}
			set(i, c.peers.starts[clamp(int64(c.peers.of[i])+steps, groups)])
		}
	}
	return nil
}

func (c *Computer) offset(unit logical.FrameUnit, bound logical.Bound, isEnd bool) (types.Value, error) {
	if bound.Offset == nil {
		return types.Value{}, nil
	}
	which := [...]string{"starting", "ending"}[vector.Bit(isEnd)]
	offset, err := eval.Value(c.context, bound.Offset)
	switch {
	case err != nil:
	case offset.Null:
		err = pgerr.New(pgerr.NullValueNotAllowed, "frame %s offset must not be null", which)
	case unit != logical.Range && offset.Word < 0:
		err = pgerr.New(pgerr.InvalidPrecedingOrFollowingSize, "frame %s offset must not be negative", which)
	}
	return offset, err
}

// searchEdges finds the edges of a RANGE with an offset by binary search, taking
// one step for all rows with each call of the type's in_range.
func (c *Computer) searchEdges(bound logical.Bound, offset types.Value, isEnd bool, set func(row int, edge int32)) error {
	key := c.rows.Columns[c.orderColumn]
	desc := c.node.OrderBy[0].Desc
	value := &logical.Column{ID: 1, T: c.orderType}
	base := &logical.Column{ID: 2, T: c.orderType}
	flag := func(b bool) logical.Expr { return &logical.Const{Value: types.BoolValue(b), T: types.Bool} }
	inRange := eval.Compile(c.context, &logical.Call{Fn: bound.InRange, T: types.Bool, Args: []logical.Expr{
		value, base, &logical.Const{Value: offset, T: bound.Offset.Type()}, flag((bound.Kind == logical.Preceding) != desc), flag(isEnd != desc),
	}}, []logical.ColumnID{value.ID, base.ID})

	var rows, middles []int32
	searches := make([]span, c.rows.Rows)
	for i := range searches {
		if key.IsNull(i) {
			set(i, c.peers.around(i).edge(isEnd))
		} else {
			searches[i] = c.withoutNulls(c.partitions.around(i), key)
			rows = append(rows, int32(i))
		}
	}
	for pairs := vector.NewBatch(2); len(rows) > 0; {
		middles = middles[:0]
		for _, row := range rows {
			middles = append(middles, searches[row].from+searches[row].len()/2)
		}
		pairs.Rows = len(rows)
		pairs.Columns[0].Gather(key, middles)
		pairs.Columns[1].Gather(key, rows)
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
				set(int(row), searches[row].from)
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
