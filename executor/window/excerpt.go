package window

import (
	"errors"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
)

// Excerpt says that the rows at hand are only part of one partition, which is too
// large for memory. The zero Excerpt stands for whole partitions.
//
// Ranks count on from the rows before. An aggregate with an unbounded frame takes
// the rest of the partition from its pieces' states. Anything else that a wanted
// row needs must be among the rows at hand.
type Excerpt struct {
	// RowsBefore and RowsAfter count the partition's other rows, and GroupsBefore
	// the groups of peers that ended earlier.
	RowsBefore, RowsAfter, GroupsBefore int64
	// Results are right only for the rows in [From, To); the others are context.
	From, To int
	// The rows at hand are the pieces from FirstPiece up to EndPiece.
	FirstPiece, EndPiece int
}

// ErrTooFar says that a call needs more of its partition than the excerpt has.
var ErrTooFar = errors.New("a window call reaches past the rows at hand")

// wants reports whether a row's result matters although the partition goes on.
func (e *Excerpt) wants(row int) bool { return row >= e.From && row < e.To }

// requireInside fails if a wanted row depends on what lies at or past a cut end of the rows.
func (c *Computer) requireInside(row int, positions ...int64) {
	for _, position := range positions {
		if c.excerpt.wants(row) && (position <= 0 && c.excerpt.RowsBefore > 0 || position >= int64(c.rows.Rows) && c.excerpt.RowsAfter > 0) {
			c.tooFar = true
		}
	}
}

func isUnbounded(f logical.WindowFrame) bool {
	return f.Start.Kind == logical.UnboundedPreceding || f.End.Kind == logical.UnboundedFollowing
}

func canMerge(call *call) bool {
	return call.Fn.Aggregate.State != nil && !call.Fn.Aggregate.OrderMatters
}

// Summarize notes the state of each unbounded aggregate over one piece of a large
// partition. Every piece is summarized, in order, before the first excerpt.
func (c *Computer) Summarize(piece int, rows *vector.Batch) error {
	c.rows = rows
	for _, call := range c.calls {
		if call.Fn.Aggregate == nil || !isUnbounded(call.Frame) {
			continue
		}
		if !canMerge(call) {
			return ErrTooFar
		}
		f, err := c.newFolder(call, nil)
		if err != nil {
			return err
		}
		f.start(1)
		f.addEach(0, 0, span{0, int32(rows.Rows)})
		var state vector.Vector
		if err := f.partial(1, &state); err != nil {
			return err
		}
		if piece == 0 {
			call.pieces.Reset(state.Kind, 0)
		}
		call.pieces.Append(&state, nil)
	}
	return nil
}

// outsideState returns one state for all the rows outside the excerpt that are in
// every frame, or nil if there are none.
func (f *folder) outsideState() (*vector.Vector, error) {
	var pieces []int32
	for piece := range f.call.pieces.Len() {
		if piece < f.excerpt.FirstPiece && f.call.Frame.Start.Kind == logical.UnboundedPreceding ||
			piece >= f.excerpt.EndPiece && f.call.Frame.End.Kind == logical.UnboundedFollowing {
			pieces = append(pieces, int32(piece))
		}
	}
	if f.excerpt.EndPiece == 0 || len(pieces) == 0 {
		return nil, nil
	}
	f.start(1)
	f.states.Gather(&f.call.pieces, pieces)
	if err := f.accumulator.(function.Merger).Merge(make([]int32, len(pieces)), &f.states); err != nil {
		return nil, err
	}
	state := &vector.Vector{}
	return state, f.partial(1, state)
}
